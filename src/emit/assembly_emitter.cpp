// Prints a laid-out function by filling in the syntax of its forms:
//
//   syntax "addq $src, $dst", operands 8 and rax   ->   addq $8, %rax
//
// If the target has encodings, the function is first encoded, so that each branch is printed in the form that
// it would have in an object file. Otherwise every branch takes its longest form.
#include "emit/assembly_names.h"
#include "emit/dwarf/writer.h"
#include "emit/exception_table.h"
#include "emit/inline_text.h"
#include "emit/object_emitter.h"
#include "emit/unwind.h"
#include "emit/writers.h"
#include "ir/evaluate.h"
#include "target/immediates.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace pleat {
namespace {

/// Appends decimal digits that read back as the same number, or the bits of an infinity or a NaN.
void appendFloat(std::string &text, Type type, int64_t element) {
  const llvm::APInt bits = Datum::splat(type.element(), element).bits;
  const llvm::APFloat number(floatSemanticsOf(type), bits);
  llvm::SmallString<32> digits;
  if (!number.isFinite()) {
    text += "0x" + llvm::toString(bits, 16, false);
    return;
  }
  // An assembler reads a double, so the digits that identify a half are too few.
  number.toString(digits, type.elementBits() < 32 ? std::numeric_limits<double>::max_digits10 : 0);
  text.append(digits.str()).append(digits.find_first_of(".E") == llvm::StringRef::npos ? ".0" : "");
}

class AssemblyEmitter final : public Emitter {
public:
  AssemblyEmitter(const Target &target, const Module &module, const CodeOptions &options)
      : target_(target), module_(module), options_(options), hooks_(hooksOf(target)),
        encoded_(target, module, options), splits_(target) {}

  FunctionCode emit(const Function &function) override;
  std::string textOf(const Function &function, Value instruction);

private:
  void printLabel(SymbolId label);
  void printCallRangeLabel(uint32_t number);
  void printPosition();
  void printBlock(BlockId block);
  void printUnwind(const Node &node);
  void printBranch(Value branch);
  void printHalves(const SplitReferences::Halves &halves);
  void printInstruction(const Instruction &instruction, Value skipped = {});
  void printShortest(const Instruction &instruction, bool mayShorten = true, Value skipped = {}) {
    printInstruction(*Shortened(instruction, mayShorten && !target_.machine().assemblerShortens), skipped);
  }
  void printOperand(const Instruction &instruction, const Operand &operand);
  void printAddress(const Instruction &instruction);
  void printRegister(const Instruction &instruction, unsigned slot, unsigned whichName);
  void printReference(std::string &text, const Node &node, int64_t offset, bool isLabel);
  bool printSymbol(std::string &text, SymbolId symbol, bool needsSymbol);

  const Target &target_;
  const Module &module_;
  const CodeOptions &options_;
  const Hooks &hooks_;
  ObjectEmitter encoded_;
  LocalSymbols locals_;
  SplitReferences splits_;
  uint32_t highParts_ = 0,
           sharedHighPart_ = 0; ///< How many have labels, and which is in the scratch register.
  std::string part_;            ///< The text of the half of a split reference that is being printed.

  const Function *function_ = nullptr;
  FunctionCode code_;
  std::span<const Gap> gaps_; ///< The relaxed branches that are still to be printed.
  bool hasInstructions_ = false;
  uint32_t position_ = 0;
  std::vector<bool> isMarked_;                     ///< By position: the function's description names it.
  std::span<const FunctionDescription::Row> rows_; ///< Those that are still to be printed.
  std::string text_, displacement_, name_;
};

/// Returns whether what it printed is a label of this file.
bool AssemblyEmitter::printSymbol(std::string &text, SymbolId id, bool needsSymbol) {
  if (id.isLocal()) {
    const uint32_t number = locals_.use(id, *function_, code_).index();
    const LocalSymbol &local = code_.localSymbols[number];
    if (local.kind == LocalSymbol::Kind::Library)
      appendName(text, local.name);
    else if (local.kind == LocalSymbol::Kind::Label)
      appendLabel(text, SymbolId::global(local.contents.first), LabelKind::Address, local.contents.count);
    else
      appendLabel(text, function_->symbol, LabelKind::Local, number);
    return local.kind != LocalSymbol::Kind::Library;
  }
  if (!needsSymbol && hasLocalAlias(module_, options_, id)) {
    appendLocalAlias(text, module_, id);
    return true;
  }
  const Symbol &symbol = module_.symbols[id.index()];
  if (!symbol.isDefined)
    code_.undefinedSymbols.push_back(id);
  appendSymbol(text, module_, id);
  return isLocal(symbol) && symbol.threadLocal == ThreadLocalModel::None &&
         !definitionOf(module_, id).isIndirect;
}

void AssemblyEmitter::printReference(std::string &text, const Node &node, int64_t offset, bool isLabel) {
  if (!part_.empty() && isSplitReference(target_, node)) {
    text += part_;
    return;
  }
  const Reference &reference = target_.references[node.flags];
  offset += node.offset();
  name_.clear();
  const bool isOwnLabel = printSymbol(name_, node.symbol(), !isLabel && !reference.takesOffset);
  appendOffset(name_, offset);
  if (isLabel && isOwnLabel) // A label in this file needs no linker's stub.
    text += name_;
  else
    text.append(target_.text(reference.prefix)).append(name_).append(target_.text(reference.suffix));
}

void AssemblyEmitter::printRegister(const Instruction &instruction, unsigned slot, unsigned whichName) {
  if (instruction.slots[slot])
    text_ += target_.text(instruction.registerAt(slot).names.of(target_.texts)[whichName]);
}

void AssemblyEmitter::printAddress(const Instruction &instruction) {
  const unsigned first = instruction.form.addressSlot;
  displacement_.clear();
  if (const Value anchor = instruction.slots[first + anchorSlot])
    printReference(displacement_, (*function_)[anchor], instruction.displacement(), false);
  else
    appendDecimal(displacement_, instruction.displacement());
  appendAddress(text_, hooks_, instruction, displacement_);
}

void AssemblyEmitter::printOperand(const Instruction &instruction, const Operand &operand) {
  const unsigned slot = Instruction::slotOf(operand);
  switch (operand.kind) {
  case Operand::Kind::Register: return printRegister(instruction, slot, operand.detail);
  case Operand::Kind::Address: return printAddress(instruction);
  case Operand::Kind::Condition: text_ += target_.text(instruction.conditionAt(slot).name); return;
  case Operand::Kind::Immediate:
    if (const ImmediateKind &kind = target_.immediates[operand.detail]; !kind.names.empty()) {
      text_ += target_.text(
          kind.names.of(target_.texts)[(instruction.numberAt(slot) - kind.min) / kind.multipleOf]);
      return;
    }
    text_ += hooks_.immediatePrefix;
    if (instruction.referenceAt(slot))
      return printReference(text_, (*function_)[instruction.slots[slot]], 0, false);
    if (const ImmediateKind &kind = target_.immediates[operand.detail]; kind.printsField)
      return appendDecimal(text_, fieldForNumber(target_.computedNumbers, kind, instruction.numberAt(slot)) &
                                      static_cast<int64_t>(llvm::maxUIntN(kind.bits)));
    if (operand.type.isFloat())
      return appendFloat(text_, operand.type, instruction.numberAt(slot));
    if (target_.immediates[operand.detail].min >= 0 &&
        operand.type.elementBits() < 64) // Constants are sign-extended.
      return appendDecimal(text_,
                           instruction.numberAt(slot) & ((int64_t{1} << operand.type.elementBits()) - 1));
    return appendDecimal(text_, instruction.numberAt(slot));
  case Operand::Kind::Label:
    if (instruction.referenceAt(slot))
      return printReference(text_, (*function_)[instruction.slots[slot]], 0, true);
    return appendLabel(text_, function_->symbol, LabelKind::Block, instruction.slots[slot].asLiteral());
  }
}

/// If `skipped` is given, the instruction's label is replaced by the end of that branch's Detour.
void AssemblyEmitter::printInstruction(const Instruction &instruction, Value skipped) {
  hasInstructions_ = true;
  text_ += '\t';
  expandSyntax(target_.text(instruction.form.syntax), text_, [&](std::string_view name) {
    const auto operands = instruction.operands();
    const auto operand =
        std::ranges::find(operands, name, [&](const Operand &each) { return target_.text(each.name); });
    assert(operand != operands.end());
    if (skipped && operand->kind == Operand::Kind::Label)
      appendLabel(text_, function_->symbol, LabelKind::Skip, skipped.index);
    else
      printOperand(instruction, *operand);
  });
  text_ += '\n';
}

void AssemblyEmitter::printHalves(const SplitReferences::Halves &halves) {
  const auto print = [&](const Instruction &instruction, const Reference &part, const std::string &name) {
    part_.append(target_.text(part.prefix)).append(name).append(target_.text(part.suffix));
    printInstruction(instruction);
    part_.clear();
  };
  std::string symbol, label;
  printSymbol(symbol, halves.symbol, !halves.highPart.takesOffset);
  appendOffset(symbol, halves.offset);
  const uint32_t highPart = halves.high ? highParts_++ : sharedHighPart_;
  if (halves.isShared)
    sharedHighPart_ = highPart;
  if (halves.lowPart.namesHighPart)
    appendLabel(label, function_->symbol, LabelKind::HighPart, highPart);
  if (halves.high) {
    text_.append(label).append(label.empty() ? "" : ":\n");
    print(*halves.high, halves.highPart, symbol);
  }
  print(halves.low, halves.lowPart, label.empty() ? symbol : label);
}

void AssemblyEmitter::printBranch(Value branch) {
  while (!gaps_.front().branch)
    gaps_ = gaps_.subspan(1);
  const Gap &gap = gaps_.front();
  gaps_ = gaps_.subspan(1);
  assert(gap.branch == branch);
  if (!gap.isDetour)
    return printShortest({target_, *function_, (*function_)[branch], target_.form(gap.form)}, gap.isShort);
  const Detour detour(target_, *function_, gap);
  printShortest(detour.skip, true, branch);
  if (detour.needsNop())
    printInstruction({target_, *function_, Node(), target_.form(target_.machine().nop)});
  printInstruction(detour.jump);
  appendLabel(text_, function_->symbol, LabelKind::Skip, branch.index);
  text_ += ":\n";
}

void AssemblyEmitter::printUnwind(const Node &node) {
  constexpr std::string_view directives[] = {"\t.cfi_def_cfa ", "\t.cfi_def_cfa_offset ", "\t.cfi_offset ",
                                             "\t.cfi_restore "};
  const auto kind = static_cast<UnwindKind>(node.flags);
  if (kind == UnwindKind::SigningToggled) {
    text_.append("\t").append(target_.text(target_.machine().signingToggleDirective)) += '\n';
    return;
  }
  const bool hasRegister = kind != UnwindKind::FrameOffset, hasOffset = kind != UnwindKind::Restored;
  text_ += directives[node.flags];
  if (hasRegister)
    appendDecimal(text_, dwarfNumberIn(target_, node));
  if (hasRegister && hasOffset)
    text_ += ", ";
  if (hasOffset)
    appendDecimal(text_, node.offset());
  text_ += '\n';
}

void AssemblyEmitter::printLabel(SymbolId label) {
  printSymbol(text_, label, true);
  text_ += ":\n";
}

/// The label marks both the start of this call range and the end of the previous one.
void AssemblyEmitter::printCallRangeLabel(uint32_t number) {
  appendLabel(text_, function_->symbol, LabelKind::CallRange, number);
  text_ += ":\n";
}

void AssemblyEmitter::printPosition() {
  if (!code_.description)
    return;
  if (isMarked_[position_]) {
    appendLabel(text_, function_->symbol, LabelKind::Position, position_);
    text_ += ":\n";
  }
  for (; !rows_.empty() && rows_.front().start == markAt(position_); rows_ = rows_.subspan(1)) {
    const FunctionDescription::Row &row = rows_.front();
    text_ += "\t.loc";
    for (const uint32_t number : {row.file, row.line, uint32_t{row.column}})
      appendDecimal(text_ += ' ', number);
    text_.append(row.endsPrologue ? " prologue_end" : "")
        .append(row.startsStatement ? " is_stmt 1\n" : " is_stmt 0\n");
  }
  ++position_;
}

void AssemblyEmitter::printBlock(BlockId block) {
  const Function &function = *function_;
  if (function[block].alignmentLog2 != 0 && target_.machine().nop != noForm) {
    appendDecimal(text_ += "\t.p2align ", function[block].alignmentLog2);
    text_ += '\n';
  }
  if (function[block].label)
    printLabel(function[block].label);
  appendLabel(text_, function.symbol, LabelKind::Block, block.index);
  text_ += ":\n";

  splits_.startBlock();
  const std::span<const Value> values = function.code(block);
  for (const Value &value : values) {
    const Node &node = function[value];
    if (hasPosition(node))
      printPosition();
    if (node.op == Op::Assembly) {
      text_ += inlineTextOf(target_, module_, options_, function, value, code_);
      continue;
    }
    if (isGeneric(node.op)) {
      assert(node.op == Op::Unwind);
      if (code_.hasUnwindTable)
        printUnwind(node);
      continue;
    }
    const Form &form = target_.form(node.op);
    if (function.exceptions.personality && form.is(Form::Calls) &&
        addCallRange(node, code_.callRanges, function))
      printCallRangeLabel(code_.callRanges.size() - 1);
    if (splits_.slotIn(function, node) != noIndex)
      printHalves(splits_.split(function, values.subspan(&value - values.data())));
    else if (form.labelSlot == noIndex)
      printShortest({target_, function, node, form});
    else if (target_.machine().elfMachine != 0 && function.operand(value, form.labelSlot).isLiteral())
      printBranch(value);
    else
      printInstruction({target_, function, node, longestForm(target_, form)});
  }
  printPosition();
}

FunctionCode AssemblyEmitter::emit(const Function &function) {
  const Machine &machine = target_.machine();
  if (machine.elfMachine != 0) {
    encoded_.emit(function);
    gaps_ = encoded_.gaps();
  }
  function_ = &function;
  code_ = encoded_.startCode(function);
  if ((code_.description = encoded_.describe(function))) {
    position_ = 0;
    isMarked_.assign(positionOf(code_.description->end) + 1, false);
    code_.description->forEachMark([&](CodeMark mark) { isMarked_[positionOf(mark)] = true; });
    rows_ = std::span(code_.description->rows)
                .first(leavesLinesToAssembler(module_, options_) ? code_.description->rows.size() : 0);
  }
  locals_.start(function);
  text_.clear();
  hasInstructions_ = false;
  highParts_ = 0;

  for (const SymbolId label : labelsWithoutCode(function))
    printLabel(label);
  for (const BlockId block : function.order)
    printBlock(block);
  if (!hasInstructions_ && machine.nop != noForm) // Its address must still differ from the next function's.
    printInstruction({target_, function, Node(), target_.form(machine.nop)});
  printPosition();
  if (function.exceptions.personality)
    printCallRangeLabel(code_.callRanges.size());
  code_.exceptions = function.exceptions;
  code_.text = text_;
  return std::move(code_);
}

std::string AssemblyEmitter::textOf(const Function &function, Value instruction) {
  function_ = &function;
  locals_.start(function);
  const Node &node = function[instruction];
  printInstruction({target_, function, node, target_.form(node.op)});
  return llvm::StringRef(text_).trim().str();
}

} // namespace

std::string assemblyOf(const Target &target, const Module &module, const Function &function,
                       Value instruction) {
  const CodeOptions options;
  return AssemblyEmitter(target, module, options).textOf(function, instruction);
}

std::unique_ptr<Emitter> createAssemblyEmitter(const Target &target, const Module &module,
                                               const CodeOptions &options) {
  return std::make_unique<AssemblyEmitter>(target, module, options);
}

} // namespace pleat
