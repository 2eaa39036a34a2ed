#include "import/debug_terms.h"

#include "import/globals.h"
#include "ir/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>

namespace pleat {
namespace {

using namespace llvm::dwarf;
using TermKind = DebugTerm::Kind;

/// LLVM itself salvages no expression with more operations.
constexpr size_t maxExpressionWords = 128;
constexpr uint64_t maxConstantBits = 4096;

unsigned wordsOf(const uint64_t *operation) { return llvm::DIExpression::ExprOperand(operation).getSize(); }

/// The position of the last operation.
size_t lastOf(llvm::ArrayRef<uint64_t> operations) {
  size_t last = 0;
  while (last + wordsOf(&operations[last]) < operations.size())
    last += wordsOf(&operations[last]);
  return last;
}

/// A comparison is signed here.
Op operationFor(uint64_t code) {
  switch (code) {
  case DW_OP_plus: return Op::Add;
  case DW_OP_minus: return Op::Sub;
  case DW_OP_mul: return Op::Mul;
  case DW_OP_div: return Op::SDiv;
  case DW_OP_mod: return Op::SRem;
  case DW_OP_and: return Op::And;
  case DW_OP_or: return Op::Or;
  case DW_OP_xor: return Op::Xor;
  case DW_OP_shl: return Op::Shl;
  case DW_OP_shr: return Op::LShr;
  case DW_OP_shra: return Op::AShr;
  case DW_OP_eq: return Op::Eq;
  case DW_OP_ne: return Op::Ne;
  case DW_OP_lt: return Op::SLt;
  case DW_OP_le: return Op::SLe;
  case DW_OP_gt: return Op::SGt;
  case DW_OP_ge: return Op::SGe;
  default: return Op::Undefined;
  }
}

} // namespace

DebugExpression::DebugExpression(const metadata::Expression *source) {
  if (!source || source->operations.empty())
    return;
  operations = source->operations;
  if (const size_t last = lastOf(operations);
      operations[last] == DW_OP_LLVM_fragment && last + 3 == operations.size()) {
    isFragment = true;
    offset = operations[last + 1];
    bits = operations[last + 2];
    operations = operations.take_front(last);
  }
}

DebugTermImporter::DebugTermImporter(const GlobalImporter &globals, const Function &function,
                                     const KeptPointers &keptPointers, FunctionDebugInfo &info)
    : globals_(globals), function_(function), keptPointers_(keptPointers), info_(info),
      pointerBits_(globals.addresses().pointer.bits()) {}

DebugTermId DebugTermImporter::termOfNode(Value value) {
  const Node &node = function_[value];
  if (node.op == Op::StackAddress)
    return info_.terms.append(
        {.kind = TermKind::StackAddress, .bits = pointerBits_, .immediate = node.immediate});
  return node.type.isNone() || isMask(node.type) ? DebugTermId() : info_.termFor(value, node.type.bits());
}

DebugTermId DebugTermImporter::termOf(const Item *item) {
  if (!item || item->type->isAggregateType())
    return {};
  if (const Value copy = keptPointers_.lookup(item))
    return info_.terms.append({TermKind::Load, pointerBits_, termOfNode(copy)});
  if (item->word != 0)
    return termOfNode(Value(item->word));
  if (item->isNumber())
    return info_.constant(item->number, item->type->getIntegerBitWidth());
  const auto *constant = item->as<llvm::Constant>();
  return constant && !llvm::isa<llvm::UndefValue>(constant) ? termOfConstant(*constant) : DebugTermId();
}

DebugTermId DebugTermImporter::termOfConstant(const llvm::Constant &constant) {
  const llvm::Type *type = constant.getType();
  const uint64_t bits =
      type->isPointerTy() ? pointerBits_ : type->getPrimitiveSizeInBits().getKnownMinValue();
  if (bits == 0 || bits > maxConstantBits)
    return {};
  if (llvm::isa<llvm::ConstantPointerNull, llvm::ConstantAggregateZero>(constant))
    return info_.constant(0, bits);
  if (const auto *lanes = llvm::dyn_cast<llvm::ConstantDataVector>(&constant))
    return info_.literal(llvm::arrayRefFromStringRef(lanes->getRawDataValues()));
  if (type->isVectorTy())
    return {};
  if (llvm::isa<llvm::ConstantInt, llvm::ConstantFP>(constant)) {
    const auto *real = llvm::dyn_cast<llvm::ConstantFP>(&constant);
    const llvm::APInt number = real ? real->getValue().bitcastToAPInt() : constant.getUniqueInteger();
    return bits <= 64
               ? info_.constant(number.getSExtValue(), bits)
               : info_.literal({reinterpret_cast<const uint8_t *>(number.getRawData()), (bits + 7) / 8});
  }
  try {
    const std::scoped_lock lock(globals_.lock());
    const std::optional<LinkerValue> value = globals_.evaluate(constant);
    if (value && value->isNumber())
      return info_.constant(value->addend, bits);
    if (value && !value->base && llvm::isInt<32>(value->addend) && bits == pointerBits_)
      return info_.terms.append(
          {.kind = TermKind::Symbol,
           .bits = pointerBits_,
           .immediate = Node::pack(value->symbol.raw, static_cast<int32_t>(value->addend))});
  } catch (const CompileError &) { // NOLINT(bugprone-empty-catch): no code needs this constant.
  }
  return {};
}

bool DebugTermImporter::combine(uint64_t code) {
  Op op = operationFor(code);
  if (op == Op::Undefined || stack_.size() < 2)
    return false;
  const Entry right = stack_.pop_back_val();
  Entry &left = stack_.back();
  if ((!left.term && !right.term) || (left.term && right.term && bitsOf(left.term) != bitsOf(right.term)))
    return false;
  if (isSignedComparison(op)) {
    if (right.term)
      return false;
    op = right.isSigned ? op : withOtherSignedness(op);
  }
  const unsigned bits = bitsOf(left.term ? left.term : right.term);
  const auto typed = [&](const Entry &entry) {
    return entry.term ? entry.term : info_.constant(entry.number, bits);
  };
  const DebugTermId first = typed(left), second = typed(right);
  left = {info_.operation(op, isIntegerComparison(op) ? 1 : bits, first, second)};
  return true;
}

/// Conversions come in pairs. The first says what the value is, and the second what it becomes.
bool DebugTermImporter::convert(uint64_t bits, bool isSigned) {
  Entry &top = stack_.back();
  if (bits == 0 || bits > maxConstantBits)
    return false;
  if (!top.term)
    top.term = info_.constant(top.number, bits);
  else if (bits != bitsOf(top.term))
    top.term = info_.operation(bits < bitsOf(top.term)                       ? Op::Truncate
                               : (top.isConverted ? top.isSigned : isSigned) ? Op::SignExtend
                                                                             : Op::ZeroExtend,
                               bits, top.term);
  top.isSigned = isSigned;
  top.isConverted = true;
  return true;
}

bool DebugTermImporter::apply(const uint64_t *operation, llvm::ArrayRef<const Item *> operands,
                              unsigned bits) {
  const uint64_t code = operation[0];
  const auto push = [&](uint64_t number, bool isSigned = false) {
    stack_.push_back({{}, static_cast<int64_t>(number), isSigned});
    return true;
  };
  if (code >= DW_OP_lit0 && code <= DW_OP_lit31)
    return push(code - DW_OP_lit0);
  if (code == DW_OP_constu || code == DW_OP_consts)
    return push(operation[1], code == DW_OP_consts);
  if (code == DW_OP_LLVM_arg)
    return operation[1] < operands.size() && stack_.emplace_back(Entry{termOf(operands[operation[1]])}).term;
  if (stack_.empty())
    return false;
  switch (code) {
  case DW_OP_plus_uconst: return push(operation[1]) && combine(DW_OP_plus);
  case DW_OP_not: return push(~uint64_t{0}) && combine(DW_OP_xor);
  case DW_OP_neg: return push(~uint64_t{0}) && combine(DW_OP_mul);
  case DW_OP_LLVM_convert: return convert(operation[1], operation[2] == DW_ATE_signed);
  case DW_OP_LLVM_extract_bits_sext:
  case DW_OP_LLVM_extract_bits_zext:
    return push(operation[1]) && combine(DW_OP_shr) && operation[2] <= bitsOf(stack_.back().term) &&
           convert(operation[2], code == DW_OP_LLVM_extract_bits_sext) && convert(bits, false);
  case DW_OP_deref:
  case DW_OP_deref_size: {
    const uint64_t loaded = code == DW_OP_deref ? globals_.layout().getPointerSizeInBits() : 8 * operation[1];
    const DebugTermId address = stack_.back().term;
    if (!address || loaded == 0 || loaded > pointerBits_ || bitsOf(address) != pointerBits_)
      return false;
    stack_.back() = {info_.terms.append({TermKind::Load, static_cast<uint32_t>(loaded), address})};
    return true;
  }
  default: return combine(code);
  }
}

/// `bits` is the width of a result that has none of its own.
DebugTermId DebugTermImporter::evaluate(llvm::ArrayRef<uint64_t> operations,
                                        llvm::ArrayRef<const Item *> operands, unsigned bits) {
  if (operations.empty())
    return operands.size() == 1 ? termOf(operands[0]) : DebugTermId();
  if (operations.size() > maxExpressionWords)
    return {};
  bool namesOperands = false;
  size_t end = 0;
  for (; end < operations.size(); end += wordsOf(&operations[end]))
    namesOperands |= operations[end] == DW_OP_LLVM_arg;
  stack_.clear();
  if (end != operations.size() ||
      (!namesOperands && !operands.empty() && !stack_.emplace_back(Entry{termOf(operands[0])}).term))
    return {};
  for (size_t index = 0; index < end; index += wordsOf(&operations[index]))
    if (!apply(&operations[index], operands, bits))
      return {};
  return stack_.empty()       ? DebugTermId()
         : stack_.back().term ? stack_.back().term
                              : info_.constant(stack_.back().number, bits);
}

DebugTermId DebugTermImporter::importAddress(llvm::ArrayRef<uint64_t> operations, const Item *operand) {
  const DebugTermId address = evaluate(operations, {operand}, pointerBits_);
  if (!address || bitsOf(address) != pointerBits_ || info_.terms[address].kind == TermKind::Constant)
    return {};
  return address;
}

FunctionDebugInfo::Meaning DebugTermImporter::importValue(llvm::ArrayRef<uint64_t> operations,
                                                          llvm::ArrayRef<const Item *> operands,
                                                          uint64_t bits) {
  const size_t last = operations.empty() ? 0 : lastOf(operations);
  const uint64_t ending = operations.empty() ? uint64_t{DW_OP_stack_value} : operations[last];
  if (ending == DW_OP_deref) {
    const DebugTermId address = evaluate(operations.take_front(last), operands, pointerBits_);
    return {address && bitsOf(address) == pointerBits_ ? address : DebugTermId(), true};
  }
  if (bits > maxConstantBits ||
      (ending != DW_OP_stack_value && ending != DW_OP_LLVM_arg && ending != DW_OP_deref_size))
    return {};
  const unsigned wanted = bits != 0 ? bits : pointerBits_;
  DebugTermId term =
      evaluate(ending == DW_OP_stack_value ? operations.take_front(last) : operations, operands, wanted);
  if (!term)
    return {};
  if (const DebugTerm found = info_.terms[term];
      found.bits == 1 || (found.bits < bits && found.kind == TermKind::Constant && found.immediate >= 0))
    term = found.kind == TermKind::Constant
               ? info_.constant(found.bits == 1 ? found.immediate & 1 : found.immediate, wanted)
               : info_.operation(Op::ZeroExtend, wanted, term);
  if (bitsOf(term) % 8 != 0 && bitsOf(term) < wanted)
    return {};
  return {.term = term, .isPadded = operations.empty() && !operands[0]->type->isIntOrPtrTy()};
}

} // namespace pleat
