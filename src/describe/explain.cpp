#include "describe/explain.h"

#include "describe/derivation.h"
#include "describe/goals/goals.h"
#include "describe/source.h"
#include "ir/error.h"

#include <llvm/ADT/StringExtras.h>

namespace pleat {
namespace {

using namespace model;
using llvm::StringRef;
using Kind = Expression::Kind;

class Explainer {
public:
  Explainer(const std::string &path, const std::vector<std::string> &includeDirectories,
            llvm::raw_ostream &out)
      : source_(path, includeDirectories), out_(out) {
    derive(source_, description_);
    bytes_ = description_.tables.serialize();
    instructions_ = source_.enumerate("Instruction");
    states_ = source_.enumerate("State");
    registers_ = source_.enumerate("Register");
    opaques_ = source_.enumerate("Opaque");
  }

  void explain(StringRef name) {
    bool isFound = false;
    for (const Record *instruction : instructions_) {
      const Range forms = source_.forms.at(instruction);
      for (unsigned index = forms.first; index < forms.end(); ++index) {
        if (instruction->getName() != name && name != StringRef(text(form(index).name)))
          continue;
        out_ << (std::exchange(isFound, true) ? "\n" : "");
        explainForm(index);
      }
    }
    if (isFound)
      return;
    Records nearest = instructions_;
    std::ranges::sort(nearest, {}, [&](const Record *each) {
      return std::pair(name.edit_distance_insensitive(each->getName()), each->getID());
    });
    nearest.resize(std::min<size_t>(nearest.size(), 5));
    throw CompileError(
        "there is no instruction '" + name.str() + "'; the nearest are " +
        llvm::join(llvm::map_range(nearest, [](const Record *each) { return each->getName(); }), ", "));
  }

  void writeReference() {
    const TargetTables &tables = description_.tables;
    out_ << "# " << text(tables.machines[0].name) << " instruction reference\n\n## Registers\n\n"
         << "| Class | Bits | Types | Registers |\n|---|---|---|---|\n";
    for (const auto &[index, holder] : llvm::enumerate(tables.registerClasses)) {
      out_ << "| " << text(holder.name) << " | " << holder.bits << " |";
      for (const Type type : description_.typesOf(index))
        out_ << ' ' << type.name();
      out_ << " |";
      for (const Register reg : holder.members)
        out_ << " `" << nameOf(reg) << '`';
      out_ << " |\n";
    }
    out_ << "\n## Instructions\n";
    for (const Record *instruction : instructions_) {
      out_ << "\n### " << instruction->getName() << "\n\n```\n";
      const Range forms = source_.forms.at(instruction);
      for (unsigned index = forms.first; index < forms.end(); ++index)
        printDefinition(index);
      out_ << "```\n";
    }
  }

private:
  std::string_view text(Text run) const { return description_.text(run); }
  const Form &form(unsigned index) const { return description_.tables.forms[index]; }
  std::string_view nameOf(Register reg) const {
    const TargetTables &tables = description_.tables;
    return text(tables.texts[tables.registers[static_cast<unsigned>(reg)].names.first]);
  }
  std::string operandName(unsigned position) const {
    return "$" + std::string(text(form(current_).operands.of(description_.tables.operands)[position].name));
  }

  std::string textOf(ExpressionRef expression) const {
    switch (expression->kind) {
    case Kind::Constant:
      return expression->element() && !expression->type.isFloat()
                 ? std::to_string(*expression->element())
                 : "(" + Datum(expression->type, expression->bits).text() + ")";
    case Kind::Operand: return operandName(expression->index);
    case Kind::Capture: return expression->type.name() + ":" + operandName(expression->index);
    case Kind::State: return states_[expression->index]->getName().str();
    case Kind::Register: return registers_[expression->index]->getName().str();
    case Kind::Opaque:
    case Kind::Operation: break;
    default: return "(undefined)";
    }
    std::string result =
        "(" + std::string(expression->is(Kind::Opaque) ? opaques_[expression->index]->getName()
                                                       : StringRef(infoOf(expression->op).spelling));
    llvm::ListSeparator comma(",");
    if (expression->is(Op::Load) || (expression->has(OpInfo::Converts) && !expression->is(Op::ExtractLane)))
      result += StringRef(comma).str() + " " + expression->type.name();
    if (expression->is(Op::Reduce) && expression->reducesBy() != Op::Add)
      result += ", " + std::string(infoOf(expression->reducesBy()).spelling);
    for (const ExpressionRef operand : expression->operands)
      result += StringRef(comma).str() + " " + textOf(operand);
    if (expression->is(Op::Shuffle))
      result += ", [" + llvm::join(llvm::map_range(expression->mask, llvm::itostr), ", ") + "]";
    return result + ")";
  }

  std::string textOf(const Statement &statement) const {
    const std::string value = statement.value ? textOf(statement.value) : "";
    std::string result;
    switch (statement.kind) {
    case Statement::Kind::SetOperand: result = "set " + operandName(statement.index) + ", " + value; break;
    case Statement::Kind::SetState:
      result = "set " + states_[statement.index]->getName().str() + ", " + value;
      break;
    case Statement::Kind::SetRegister:
      result = "set " + registers_[statement.index]->getName().str() + ", " + value;
      break;
    case Statement::Kind::Store: result = "store " + value + ", " + textOf(statement.address); break;
    case Statement::Kind::Jump: result = "jump " + value; break;
    case Statement::Kind::Call: result = "call " + value; break;
    case Statement::Kind::Return: result = "ret"; break;
    case Statement::Kind::Trap: result = "trap"; break;
    default: result = StringRef(value).drop_front().drop_back();
    }
    return statement.guard ? "(when " + textOf(statement.guard) + ", (" + result + "))" : "(" + result + ")";
  }

  void printOperand(const OperandSemantics &operand) {
    const TargetTables &tables = description_.tables;
    switch (operand.kind) {
    case Operand::Kind::Register:
      out_ << (!operand.isOutput ? "input "
               : operand.isInput ? "input and output "
                                 : "output ")
           << operand.type.name() << " in "
           << (operand.fixed != Register::None ? nameOf(operand.fixed)
                                               : text(tables.registerClasses[operand.registerClass].name));
      if (operand.runPosition != 0)
        out_ << ", number " << unsigned{operand.runPosition} << " of a run";
      return;
    case Operand::Kind::Condition: out_ << "condition"; return;
    case Operand::Kind::Address: {
      const AddressMode &mode = tables.addressModes[operand.detail];
      out_ << (operand.type.isNone() ? "address" : operand.type.name() + " in memory")
           << (mode.scales != 0 ? ", with an index" : "") << ", displacement " << mode.min << " to "
           << mode.max;
      return;
    }
    default: {
      const ImmediateKind &kind = tables.immediates[operand.detail];
      out_ << (operand.kind == Operand::Kind::Label ? "label" : operand.type.name() + " immediate");
      if (!operand.type.isFloat())
        out_ << ", " << kind.min << " to " << kind.max;
      if (kind.multipleOf > 1)
        out_ << " in steps of " << kind.multipleOf;
      if (!kind.computed.empty())
        out_ << ", of which it holds " << kind.computed.count;
    }
    }
  }

  /// From the highest bit down. A hook's numbers mean something only to the hook.
  void printEncoding(const Form &encoded) {
    const TargetTables &tables = description_.tables;
    const auto numbers = encoded.encoding.of(tables.numbers);
    if (numbers.empty() || encoded.isEncodedByHook)
      return;
    static constexpr const char *parts[] = {"", "_base", "_index", "_displacement"};
    const auto fields = encoded.fields.of(tables.fields);
    out_ << "  encoding:";
    bool continuesBits = false;
    for (size_t end = 8 * numbers.size(); end > 0;) {
      const auto field = std::ranges::find(
          fields, end, [](const Field &each) { return size_t{each.instructionBit} + each.width; });
      out_ << (continuesBits && field == fields.end() ? "" : " ");
      continuesBits = field == fields.end();
      if (continuesBits) {
        --end;
        out_ << (numbers[end / 8] >> end % 8 & 1);
        continue;
      }
      out_ << operandName(field->operand) << parts[static_cast<unsigned>(field->part)] << '{'
           << field->operandBit + field->width - 1 << '-' << unsigned{field->operandBit} << '}';
      end -= field->width;
    }
    out_ << '\n';
  }

  void printDefinition(unsigned index) {
    current_ = index;
    const FormSemantics &meaning = description_.semantics.forms[index];
    out_ << text(form(index).name) << ": " << text(form(index).syntax) << '\n';
    for (const auto &[position, operand] : llvm::enumerate(meaning.operands)) {
      out_ << "  " << operandName(position) << ": ";
      printOperand(operand);
      out_ << '\n';
    }
    for (const Statement &statement : meaning.statements)
      out_ << "  " << textOf(statement) << '\n';
    printEncoding(form(index));
    for (const auto &[bit, feature] : llvm::enumerate(description_.tables.features))
      if ((form(index).features >> bit & 1) != 0)
        out_ << "  needs +" << text(feature.name) << '\n';
  }

  /// The pattern with its type, which its leaves do not always give.
  std::string viewText(ExpressionRef pattern) const {
    return textOf(pattern) + (pattern->type.isNone() ? "" : " as " + pattern->type.name());
  }

  /// The views that hold, but that another form serves too, at no more cost and with no more features.
  void printBeatenViews(unsigned index) {
    const auto isView = [&](const DraftRule &rule) {
      return rule.kind == RuleKind::Selection && rule.steps.size() == 1 && !isGeneric(rule.steps[0].op);
    };
    const auto rank = [&](const DraftRule &rule) {
      return std::tuple(costInUse(form(formIndex(rule.steps[0].op))) + rule.penalty, !rule.isNative, &rule);
    };
    for (const DraftRule &rule : description_.rules) {
      const auto isNoOperand = [&](ExpressionRef part) { return part->index >= form(index).operands.count; };
      if (!isView(rule) || formIndex(rule.steps[0].op) != index ||
          contains(rule.pattern,
                   [&](ExpressionRef part) { return part->is(Kind::Capture) && isNoOperand(part); }))
        continue;
      const auto rival = llvm::find_if(description_.rules, [&](const DraftRule &other) {
        return other.pattern == rule.pattern && isView(other) && rank(other) < rank(rule) &&
               passesTrial(description_, other) &&
               (form(formIndex(other.steps[0].op)).features & ~form(index).features) == 0;
      });
      if (rival != description_.rules.end() && passesTrial(description_, rule))
        out_ << "second choice for " << viewText(rule.pattern) << ": "
             << text(form(formIndex(rival->steps[0].op)).name) << " is cheaper, or defined first\n";
    }
  }

  /// The form's entries in the tables, each with its status, and then its other claims.
  void printEntries(unsigned index) {
    llvm::DenseSet<uint64_t> shown;
    const auto note = [&](uint64_t key) {
      shown.insert(key);
      return key == 0 ? ", by definition" : ", " + prove::nameOf(description_.claims.statusOf(key)).str();
    };
    const EntryNotes notes{
        [&](size_t rule) { return note(description_.ruleClaims[rule]); },
        [&](size_t permutation) { return note(description_.permutationClaims[permutation]); },
        [&](Op plain, const Fold &fold) {
          return note(claimOfFold(description_,
                                  {formIndex(plain), formIndex(fold.form), fold.kind, fold.operand}, false)
                          .key);
        },
        [&](const Fusion &fusion) { return note(claimOfFusion(description_, fusion).key); },
        [&](const CarryStep &step) { return note(claimOfCarryStep(description_, step).key); }};
    dumpForm(Target(bytes_), Target::formOp(index), notes, out_);
    for (const auto &[claim, forms, fail] : description_.claims.entries()) {
      if (!llvm::is_contained(forms, index) || shown.contains(claim.key))
        continue;
      out_ << claim.kind << ' ' << claim.name() << ", " << prove::nameOf(claim.status);
      out_ << (claim.status == prove::Status::Refuted ? ": " + counterexampleTo(claim) : "") << '\n';
    }
  }

  void explainForm(unsigned index) {
    printDefinition(index);
    printEntries(index);
    printBeatenViews(index);
    for (const RefusedView &view : refusedViewsOf(description_, index)) {
      out_ << "refused " << (view.pattern ? viewText(view.pattern) : "every view") << ": " << view.cause;
      llvm::ListSeparator separator;
      out_ << (view.inputs.empty() ? "" : ", with ");
      for (const auto &[input, value] : view.inputs)
        out_ << separator << (input->is(Kind::Capture) ? operandName(input->index) : "a load") << " = "
             << value.text();
      out_ << '\n';
    }
  }

  Source source_;
  Description description_;
  std::vector<std::byte> bytes_;
  Records instructions_, states_, registers_, opaques_;
  unsigned current_ = 0; ///< The form whose operands are being named.
  llvm::raw_ostream &out_;
};

} // namespace

void explainInstruction(const std::string &path, const std::vector<std::string> &includeDirectories,
                        const std::string &name, llvm::raw_ostream &out) {
  Explainer(path, includeDirectories, out).explain(name);
}

void writeReference(const std::string &path, const std::vector<std::string> &includeDirectories,
                    llvm::raw_ostream &out) {
  Explainer(path, includeDirectories, out).writeReference();
}

} // namespace pleat
