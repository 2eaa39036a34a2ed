// Prints a target's tables for people to read. It looks only at the tables, so it shows what the passes see.
#include "describe/explain.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace pleat {
namespace {

class Dumper {
public:
  Dumper(const Target &target, llvm::raw_ostream &out, Op only = noForm, const EntryNotes *notes = nullptr)
      : target_(target), out_(out), only_(only), notes_(notes) {}

  void run() {
    if (only_ == noForm)
      printMachine();
    for (const Form &form : target_.forms) {
      if (isWanted(Target::formOp(&form - target_.forms.data())))
        printForm(form);
      printFolds(form);
      printShortForms(form);
    }
    for (const Fusion &fusion : target_.fusions)
      if (isWanted(fusion.form) || isWanted(fusion.parts[0].form) || isWanted(fusion.parts[1].form))
        printFusion(fusion);
    for (const CarryStep &step : target_.carrySteps)
      if (isWanted(step.form))
        printCarryStep(step);
    static constexpr const char *kindNames[ruleKindCount] = {"select", "condition", "expand"};
    for (unsigned kind = 0; kind < ruleKindCount; ++kind) {
      for (unsigned op = 0; op < genericOpCount; ++op) {
        const size_t row =
            Target::ruleRow(static_cast<RuleKind>(kind), static_cast<Op>(op), target_.legalTypes.size());
        for (const Range cell : target_.ruleIndex.subspan(row, target_.legalTypes.size() + 1))
          for (const Rule &rule : cell.of(target_.rules))
            printRule(static_cast<Op>(op) == Op::Reference ? "select reference" : kindNames[kind], rule);
      }
    }
    for (const Permutation &permutation : target_.permutations)
      if (isWanted(permutation.form))
        printPermutation(permutation);
  }

private:
  bool isWanted(Op form) const { return only_ == noForm || form == only_; }

  std::string_view nameOf(Op op) const {
    return op == noForm ? "none" : isGeneric(op) ? infoOf(op).spelling : target_.text(target_.form(op).name);
  }

  void printFeatures(FeatureSet features) {
    for (size_t index = 0; index < target_.features.size(); ++index)
      if ((features >> index & 1) != 0)
        out_ << " +" << target_.text(target_.features[index].name);
  }

  void printMachine() {
    const Machine &machine = target_.machine();
    out_ << "machine " << target_.text(machine.name) << ": jump " << nameOf(machine.jump)
         << ", indirect jump " << nameOf(machine.indirectJump) << ", call " << nameOf(machine.call)
         << ", indirect call " << nameOf(machine.indirectCall) << ", return " << nameOf(machine.ret)
         << ", push " << nameOf(machine.push) << ", pop " << nameOf(machine.pop) << ", nop "
         << nameOf(machine.nop) << '\n';
    for (const RegisterClass &holder : target_.registerClasses)
      for (const Transfer &transfer : holder.transfers.of(target_.transfers))
        out_ << "transfer " << target_.text(holder.name) << ' ' << transfer.bytes
             << " bytes: " << nameOf(transfer.move) << ", " << nameOf(transfer.load) << ", "
             << nameOf(transfer.store) << ", aligned " << transfer.alignment << '\n';
    for (const LegalType &legal : target_.legalTypes)
      if (legal.loadAddress != noForm)
        out_ << "address " << legal.type.name() << ": " << nameOf(legal.loadAddress) << '\n';
    for (const Condition &condition : target_.conditions)
      if (condition.inverse != noIndex)
        out_ << "inverse " << target_.text(condition.name) << ": "
             << target_.text(target_.conditions[condition.inverse].name) << '\n';
    for (size_t index = 0; index < target_.symbolAccesses.size(); ++index) {
      if (target_.symbolAccesses[index].empty())
        continue;
      out_ << "symbol class " << index << ": ";
      printSteps(target_.symbolAccesses[index]);
      out_ << '\n';
    }
  }

  void printForm(const Form &form) {
    out_ << "form " << target_.text(form.name) << ": cost " << form.cost;
    static constexpr const char *properties[] = {"loads", "stores", "has effects", "may trap",
                                                 "calls", "jumps",  "branches",    "keeps upper bits"};
    for (unsigned bit = 0; bit < std::size(properties); ++bit)
      if (form.is(1U << bit))
        out_ << ", " << properties[bit];
    out_ << (form.reads != 0 ? ", reads state" : "") << (form.writes != 0 ? ", writes state" : "")
         << (form.commutes[0] != noIndex ? ", commutes" : "") << (form.adds ? ", adds" : "")
         << (form.zeroes ? ", zeroes" : "");
    if (form.zeroFrom != 0)
      out_ << ", zero from " << form.zeroFrom;
    if (form.zeroExtends != 0)
      out_ << ", zero-extends " << form.zeroExtends;
    for (const Operand &operand : form.operands.of(target_.operands))
      if (operand.readBits != 0)
        out_ << ", reads " << unsigned{operand.readBits} << " bits of $" << target_.text(operand.name);
    if (form.whole != noForm)
      out_ << ", low bits as " << nameOf(form.whole);
    if (form.inverse != noForm)
      out_ << ", inverse " << nameOf(form.inverse);
    if (form.longer != noForm)
      out_ << ", longer " << nameOf(form.longer);
    for (const uint32_t other : form.otherModes.of(target_.numbers))
      out_ << ", other mode " << nameOf(Target::formOp(other));
    for (const Twin &twin : form.twins.of(target_.twins))
      out_ << ", twin " << nameOf(twin.form);
    const Op op = Target::formOp(&form - target_.forms.data());
    for (const Crossing &crossing : target_.crossings)
      if (crossing.form == op)
        out_ << ", crosses " << crossing.bits << " bits";
    for (const AccessIntrinsic &access : target_.accessIntrinsics)
      if ((access.kind == AccessIntrinsic::Kind::InterleavedLoad ||
           access.kind == AccessIntrinsic::Kind::InterleavedStore) &&
          target_.steps[target_.rules[target_.intrinsics[access.intrinsic].rule].steps.first].op == op)
        out_ << ", interleaves";
    out_ << (form.isShort ? ", short" : "");
    printFeatures(form.features);
    out_ << '\n';
  }

  /// Each line gives the place of every operand in the short form.
  void printShortForms(const Form &form) {
    for (const ShortForm &entry : form.shortForms.of(target_.shortForms)) {
      if (!isWanted(entry.form) && !isWanted(Target::formOp(&form - target_.forms.data())))
        continue;
      out_ << "short " << target_.text(form.name) << " -> " << nameOf(entry.form);
      llvm::ListSeparator separator(",");
      for (const Operand &operand : form.operands.of(target_.operands)) {
        const uint8_t slot = entry.slots[std::min(operand.inputSlot, operand.outputSlot)];
        out_ << separator << " $" << target_.text(operand.name) << (slot == noIndex ? " if zero" : " as $");
        for (const Operand &place : target_.form(entry.form).operands.of(target_.operands))
          if (slot != noIndex && (place.inputSlot == slot || place.outputSlot == slot))
            out_ << target_.text(place.name);
      }
      out_ << '\n';
    }
  }

  void printFolds(const Form &form) {
    static constexpr const char *foldKinds[] = {"load", "store", "load and store", "broadcast"};
    for (const Fold &fold : form.folds.of(target_.folds))
      if (isWanted(fold.form) || isWanted(Target::formOp(&form - target_.forms.data())))
        out_ << "fold " << target_.text(form.name) << " $"
             << target_.text(form.operands.of(target_.operands)[fold.operand].name) << " -> "
             << nameOf(fold.form) << ": " << foldKinds[static_cast<unsigned>(fold.kind)] << ' ' << fold.bytes
             << " bytes, aligned " << fold.alignment
             << (notes_ ? notes_->ofFold(Target::formOp(&form - target_.forms.data()), fold) : "") << '\n';
  }

  /// The parts are shown with the fused form's operands.
  void printFusion(const Fusion &fusion) {
    const auto names = target_.form(fusion.form).operands.of(target_.operands);
    llvm::ListSeparator semicolon(";");
    out_ << "fuse";
    for (const Fusion::Part &part : fusion.parts) {
      out_ << semicolon << ' ' << nameOf(part.form);
      llvm::ListSeparator comma(",");
      for (const auto [operand, place] :
           llvm::zip(target_.form(part.form).operands.of(target_.operands), part.places)) {
        const std::string name = place == noIndex ? std::to_string(part.number)
                                                  : "$" + std::string(target_.text(names[place].name));
        out_ << comma << ' ';
        if (operand.kind == Operand::Kind::Address)
          out_ << '[' << name << (part.number != 0 ? " + " + std::to_string(part.number) : "") << ']';
        else
          out_ << (operand.kind == Operand::Kind::Immediate && part.negates ? "-" : "") << name;
      }
    }
    out_ << " -> " << nameOf(fusion.form) << (notes_ ? notes_->ofFusion(fusion) : "") << '\n';
  }

  void printCarryStep(const CarryStep &step) {
    out_ << "carry " << nameOf(step.form) << ": " << nameOf(step.operation);
    for (const auto &[words, condition] : {std::pair(", takes ", step.takes),
                                           {", gives ", step.gives},
                                           {", signed less is ", step.signedLess}})
      if (condition != noIndex)
        out_ << words << target_.text(target_.conditions[condition].name);
    out_ << (notes_ ? notes_->ofCarryStep(step) : "") << '\n';
  }

  void printConstant(const Constant &constant) {
    if (constant.bytes.empty()) {
      out_ << constant.element;
      return;
    }
    out_ << "0x";
    for (const uint32_t byte : llvm::reverse(constant.bytes.of(target_.numbers)))
      out_ << llvm::utohexstr(byte, true, 2);
  }

  void printPattern(const PatternNode *&next) {
    const PatternNode &node = *next++;
    if (node.kind == PatternNode::Kind::Operation) {
      out_ << '(' << nameOf(node.op) << (node.type.isNone() ? "" : "." + node.type.name());
      const int count = infoOf(node.op).operandCount;
      for (unsigned operand = 0; operand < (count < 0 ? node.type.lanes() : count); ++operand) {
        out_ << ' ';
        printPattern(next);
      }
      out_ << ')';
      return;
    }
    switch (node.kind) {
    case PatternNode::Kind::Constant:
      out_ << node.type.name() << ':';
      return printConstant(target_.constants[node.detail]);
    case PatternNode::Kind::Any: out_ << node.type.name() << ':'; break;
    case PatternNode::Kind::Immediate:
      out_ << node.type.name() << (target_.immediates[node.detail].min < 0 ? ".s" : ".u")
           << std::bit_width(static_cast<uint64_t>(target_.immediates[node.detail].max) -
                             target_.immediates[node.detail].min)
           << ':';
      break;
    case PatternNode::Kind::Address: out_ << "address:"; break;
    case PatternNode::Kind::Condition: out_ << "condition:"; break;
    default: break;
    }
    out_ << '$' << unsigned{node.capture};
  }

  void printArgument(const StepArgument &argument) {
    switch (argument.kind) {
    case StepArgument::Kind::Capture: out_ << '$' << argument.index; break;
    case StepArgument::Kind::Opposite: out_ << "!$" << argument.index; break;
    case StepArgument::Kind::Step: out_ << '%' << argument.index; break;
    case StepArgument::Kind::Constant: printConstant(target_.constants[argument.index]); break;
    case StepArgument::Kind::Undefined: out_ << "undefined"; break;
    case StepArgument::Kind::Condition: out_ << target_.text(target_.conditions[argument.index].name); break;
    case StepArgument::Kind::Scratch: out_ << "scratch+" << argument.index; break;
    case StepArgument::Kind::Reference: out_ << "reference" << argument.index; break;
    case StepArgument::Kind::Output:
      out_ << '%' << argument.index % maxSteps << '#' << argument.index / maxSteps;
      break;
    }
  }

  void printSteps(Range steps) {
    llvm::ListSeparator separator("; ");
    for (const Step &step : steps.of(target_.steps)) {
      out_ << separator << nameOf(step.op);
      if (isGeneric(step.op))
        out_ << '.' << step.type.name();
      else if (step.resultSlot != 0 && step.resultSlot != noIndex)
        out_ << '#' << unsigned{step.resultSlot};
      for (const StepArgument &argument : step.arguments.of(target_.stepArguments)) {
        out_ << ' ';
        printArgument(argument);
      }
    }
  }

  void printRule(const char *kind, const Rule &rule) {
    if (only_ != noForm &&
        llvm::none_of(rule.steps.of(target_.steps), [&](const Step &step) { return step.op == only_; }))
      return;
    out_ << kind << ' ';
    const PatternNode *pattern = &target_.patterns[rule.pattern.first];
    printPattern(pattern);
    out_ << " -> ";
    printSteps(rule.steps);
    if (rule.condition != noIndex)
      out_ << " if " << target_.text(target_.conditions[rule.condition].name);
    out_ << ", cost " << rule.cost;
    printFeatures(rule.features);
    out_ << (notes_ ? notes_->ofRule(&rule - target_.rules.data()) : "") << '\n';
  }

  void printPermutation(const Permutation &permutation) {
    out_ << "permute " << nameOf(permutation.form);
    if (permutation.hasImmediate)
      out_ << ' ' << permutation.immediate;
    if (permutation.packedBytes != 0)
      out_ << " of lanes that fit " << (permutation.packsSigned ? "s" : "u") << 8 * permutation.packedBytes
           << (permutation.saturates ? ", saturating" : "");
    out_ << ':';
    for (const uint32_t source : permutation.sources.of(target_.numbers))
      out_ << ' ' << (source == Permutation::zeroByte ? "z" : std::to_string(source));
    out_ << (notes_ ? notes_->ofPermutation(&permutation - target_.permutations.data()) : "") << '\n';
  }

  const Target &target_;
  llvm::raw_ostream &out_;
  Op only_; ///< Unless this is noForm, only the lines about this form are printed.
  const EntryNotes *notes_;
};

} // namespace

void dumpTables(const Target &target, llvm::raw_ostream &out) { Dumper(target, out).run(); }

void dumpForm(const Target &target, Op form, const EntryNotes &notes, llvm::raw_ostream &out) {
  Dumper(target, out, form, &notes).run();
}

} // namespace pleat
