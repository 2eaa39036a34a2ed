// The part of GlobalImporter that turns constants into bytes and references to symbols.
#include "import/globals.h"
#include "read/text_of.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/Operator.h>

namespace pleat {
namespace {

static_assert(std::endian::native == std::endian::little, "constants are copied in the host's byte order");

std::span<uint8_t> bytesAt(Variable &variable, uint64_t offset, uint64_t count) {
  if (offset + count > INT32_MAX)
    refuse("an initializer of more than 2 GiB");
  if (variable.bytes.size() < offset + count)
    variable.bytes.resize(offset + count);
  return {variable.bytes.data() + offset, count};
}

void writeBits(const llvm::APInt &bits, size_t position, std::span<uint8_t> bytes) {
  if (position % 8 == 0) {
    std::memcpy(&bytes[position / 8], bits.getRawData(), llvm::divideCeil(bits.getBitWidth(), 8));
    return;
  }
  for (unsigned bit = 0; bit < bits.getBitWidth(); ++bit, ++position)
    bytes[position / 8] |= bits[bit] << position % 8;
}

uint8_t characterBytesOf(const llvm::Constant &constant) {
  const auto *array = llvm::dyn_cast<llvm::ConstantDataArray>(&constant);
  if (!array || !array->getElementType()->isIntegerTy() || array->getElementByteSize() > 4)
    return 0;
  if (array->isString())
    return array->isCString() ? 1 : 0;
  const uint64_t last = array->getNumElements() - 1;
  for (uint64_t index = 0; index <= last; ++index)
    if ((array->getElementAsInteger(index) == 0) != (index == last))
      return 0;
  return static_cast<uint8_t>(array->getElementByteSize());
}

std::optional<LinkerValue> sum(LinkerValue left, LinkerValue right) {
  auto cancel = [](SymbolId &added, SymbolId &subtracted) {
    if (added == subtracted)
      added = subtracted = {};
  };
  cancel(left.symbol, right.base);
  cancel(right.symbol, left.base);
  if ((left.symbol && right.symbol) || (left.base && right.base))
    return std::nullopt;
  return LinkerValue{left.symbol ? left.symbol : right.symbol, left.base ? left.base : right.base,
                     static_cast<int64_t>(static_cast<uint64_t>(left.addend) + right.addend)};
}

LinkerValue negated(LinkerValue value) {
  return {value.base, value.symbol, static_cast<int64_t>(-static_cast<uint64_t>(value.addend))};
}

std::optional<LinkerValue> combine(unsigned opcode, LinkerValue left, LinkerValue right) {
  if (opcode == llvm::Instruction::Add || opcode == llvm::Instruction::Sub)
    return sum(left, opcode == llvm::Instruction::Sub ? negated(right) : right);
  if (opcode == llvm::Instruction::Xor && left.isNumber() && right.isNumber())
    return LinkerValue{.addend = left.addend ^ right.addend};
  return std::nullopt;
}

} // namespace

bool writeNumbers(const llvm::Constant &constant, Type type, std::span<uint8_t> bytes) {
  if (const auto *sequence = llvm::dyn_cast<llvm::ConstantDataVector>(&constant)) {
    std::ranges::copy(sequence->getRawDataValues(), bytes.begin());
    return true;
  }
  for (unsigned lane = 0; lane < type.lanes(); ++lane) {
    const llvm::Constant *element =
        constant.getType()->isVectorTy() ? constant.getAggregateElement(lane) : &constant;
    const size_t position = size_t{lane} * type.elementBits();
    if (const auto *integer = llvm::dyn_cast_if_present<llvm::ConstantInt>(element))
      writeBits(integer->getValue(), position, bytes);
    else if (const auto *number = llvm::dyn_cast_if_present<llvm::ConstantFP>(element))
      writeBits(number->getValue().bitcastToAPInt(), position, bytes);
    else if (!llvm::isa_and_present<llvm::UndefValue, llvm::ConstantPointerNull>(element))
      return false;
  }
  return true;
}

std::optional<LinkerValue> GlobalImporter::evaluate(const llvm::Constant &constant) const {
  if (const auto *global = llvm::dyn_cast<llvm::GlobalValue>(&constant))
    return fixedAddresses_.contains(global)
               ? LinkerValue{.addend = static_cast<int64_t>(fixedAddresses_.lookup(global))}
               : LinkerValue{symbolOf(*global)};
  const Type type = types_.convert(constant.getType());
  if (!type.isScalarInteger() || constant.getType()->isVectorTy() || type.bits() > 64)
    return std::nullopt;
  if (const auto *integer = llvm::dyn_cast<llvm::ConstantInt>(&constant))
    return LinkerValue{.addend = integer->getSExtValue()};
  if (llvm::isa<llvm::ConstantPointerNull, llvm::UndefValue>(constant))
    return LinkerValue{};
  if (const auto *address = llvm::dyn_cast<llvm::BlockAddress>(&constant)) {
    if (isMereLabel(*address->getBasicBlock()))
      return LinkerValue{symbolOf(*address->getFunction())};
    const auto known = blockAddresses_.find(address->getBasicBlock());
    return known == blockAddresses_.end() ? std::nullopt : std::optional(known->second);
  }
  if (const auto *plain = llvm::dyn_cast<llvm::NoCFIValue>(&constant))
    return evaluate(*plain->getGlobalValue());
  if (const auto *local = llvm::dyn_cast<llvm::DSOLocalEquivalent>(&constant))
    return local->getGlobalValue()->isDSOLocal() ? evaluate(*local->getGlobalValue()) : std::nullopt;

  const auto *expression = llvm::dyn_cast<llvm::ConstantExpr>(&constant);
  if (!expression)
    return std::nullopt;
  requireFewTerms(*expression);
  const std::optional<LinkerValue> left = evaluate(*expression->getOperand(0));
  if (!left || expression->getOpcode() == llvm::Instruction::AddrSpaceCast)
    return std::nullopt;
  if (expression->isCast()) {
    const llvm::Type *source = expression->getOperand(0)->getType();
    const unsigned sourceBits = types_.convertStored(source).bits();
    if (sourceBits >= type.bits() || (left->symbol && source->isPointerTy()))
      return left;
    if (!left->isNumber())
      return std::nullopt;
    return LinkerValue{.addend =
                           left->addend & static_cast<int64_t>(llvm::maskTrailingOnes<uint64_t>(sourceBits))};
  }
  if (const auto *address = llvm::dyn_cast<llvm::GEPOperator>(expression)) {
    llvm::APInt offset(types_.layout().getIndexSizeInBits(address->getPointerAddressSpace()), 0);
    if (!address->accumulateConstantOffset(types_.layout(), offset))
      return std::nullopt;
    return sum(*left, {.addend = offset.getSExtValue()});
  }
  if (!llvm::Instruction::isBinaryOp(expression->getOpcode()))
    return std::nullopt;
  const std::optional<LinkerValue> right = evaluate(*expression->getOperand(1));
  return right ? combine(expression->getOpcode(), *left, *right) : std::nullopt;
}

void GlobalImporter::defineVariable(const llvm::GlobalVariable &source) {
  Variable &variable = module_.variables.emplace_back();
  variable.symbol = symbolOf(source);
  variable.size = types_.strideOf(source.getValueType());
  variable.isConstant = source.isConstant();
  variable.isMergeable = source.isConstant() && source.hasGlobalUnnamedAddr();
  variable.characterBytes = characterBytesOf(*source.getInitializer());
  variable.placement = placementOf(source);
  write(*source.getInitializer(), 0, variable);
}

void GlobalImporter::appendPrefix(const llvm::Constant &constant, std::vector<uint8_t> &bytes) const {
  const std::scoped_lock held(lock_);
  Variable data;
  write(constant, 0, data);
  if (!data.references.empty())
    refuse("prefix data that holds an address");
  llvm::append_range(bytes, bytesAt(data, 0, types_.strideOf(constant.getType())));
}

void GlobalImporter::write(const llvm::Constant &constant, uint64_t offset, Variable &variable) const {
  if (llvm::isa<llvm::UndefValue>(constant) || constant.isNullValue())
    return;
  if (const auto *sequence = llvm::dyn_cast<llvm::ConstantDataSequential>(&constant)) {
    const llvm::StringRef contents = sequence->getRawDataValues();
    std::memcpy(bytesAt(variable, offset, contents.size()).data(), contents.data(), contents.size());
    return;
  }
  if (const auto *structure = llvm::dyn_cast<llvm::ConstantStruct>(&constant)) {
    const llvm::StructLayout *members = types_.layout().getStructLayout(structure->getType());
    for (unsigned index = 0; index < structure->getNumOperands(); ++index)
      write(*structure->getOperand(index), offset + members->getElementOffset(index), variable);
    return;
  }
  auto writeElements = [&](uint64_t stride) {
    for (unsigned index = 0; index < constant.getNumOperands(); ++index)
      write(*llvm::cast<llvm::Constant>(constant.getOperand(index)), offset + index * stride, variable);
  };
  if (const auto *array = llvm::dyn_cast<llvm::ConstantArray>(&constant))
    return writeElements(types_.strideOf(array->getType()->getElementType()));

  const Type type = types_.convertStored(constant.getType());
  if (llvm::isa<llvm::ConstantVector>(constant) && type.elementBits() % 8 == 0)
    return writeElements(type.element().bytes());
  const std::span<uint8_t> bytes = bytesAt(variable, offset, type.bytes());
  if (writeNumbers(constant, type, bytes))
    return;
  const std::optional<LinkerValue> value = evaluate(constant);
  if (value && value->isNumber())
    writeBits(llvm::APInt(64, value->addend).trunc(type.bits()), 0, bytes);
  else if (value && value->symbol && type.bits() >= 8 && std::has_single_bit(type.bits()))
    variable.references.push_back(
        {offset, static_cast<uint8_t>(type.bytes()), value->symbol, value->base, value->addend});
  else
    refuse("the initializer " + textOf(constant));
}

} // namespace pleat
