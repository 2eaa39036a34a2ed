#include "read/bitcode/value_table.h"

#include <llvm/Bitcode/LLVMBitCodes.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/Error.h>

namespace pleat::bitcode {
namespace {

namespace bitc = llvm::bitc;
using llvm::Constant;

/// Larger constants are initializers, and code hardly ever uses them.
constexpr size_t maxConstantFields = 256;
constexpr unsigned maxConstantDepth = 16;

/// A scalar or a splat.
Constant *fromBits(llvm::Type *type, const llvm::APInt &bits) {
  if (type->isIntOrIntVectorTy())
    return llvm::ConstantInt::get(type, bits);
  return llvm::ConstantFP::get(type, llvm::APFloat(type->getScalarType()->getFltSemantics(), bits));
}

Constant *makeInteger(llvm::Type *type, Fields fields) {
  require(type->isIntOrIntVectorTy());
  return fromBits(type, fields.takeInteger(type->getScalarSizeInBits()));
}

Constant *makeFloat(llvm::Type *type, Fields fields) {
  require(type->isFPOrFPVectorTy());
  const unsigned bits = type->getScalarSizeInBits();
  const uint64_t first = fields.take(), second = bits > 64 ? fields.take() : 0;
  // An extended float has its highest 64 bits first.
  return fromBits(type, bits == 80 ? llvm::APInt(bits, {first << 16 | (second & 0xffff), first >> 48})
                                   : llvm::APInt(bits, {first, second}));
}

Constant *makeData(llvm::Type *type, Fields fields) {
  auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  require(vector && vector->getNumElements() == fields.size() &&
          llvm::ConstantDataVector::isElementTypeCompatible(vector->getElementType()));
  const size_t width = vector->getScalarSizeInBits() / 8;
  llvm::SmallVector<char, 64> bytes;
  for (const uint64_t &element : fields.rest)
    bytes.append(reinterpret_cast<const char *>(&element), reinterpret_cast<const char *>(&element) + width);
  return llvm::ConstantDataVector::getRaw({bytes.data(), bytes.size()}, fields.size(),
                                          vector->getElementType());
}

/// Its length, and then its characters.
std::string takeText(Fields &fields) {
  const uint64_t length = fields.take();
  const uint64_t *first = fields.rest.data();
  fields.skip(length);
  return {first, first + length};
}

llvm::InlineAsm &makeAssembly(llvm::Type *type, Fields fields) {
  const uint64_t marks = fields.take();
  const std::string text = takeText(fields), constraints = takeText(fields);
  auto *signature = llvm::dyn_cast<llvm::FunctionType>(type);
  require(signature && !llvm::errorToBool(llvm::InlineAsm::verify(signature, constraints)));
  return *llvm::InlineAsm::get(
      signature, text, constraints, /*hasSideEffects=*/marks & 1, /*isAlignStack=*/marks >> 1 & 1,
      static_cast<llvm::InlineAsm::AsmDialect>(marks >> 2 & 1), /*canThrow=*/marks >> 3 & 1);
}

bool hasValues(const llvm::Type *type) {
  return type->isIntOrPtrTy() || type->isFloatingPointTy() || type->isVectorTy() || type->isAggregateType();
}

} // namespace

unsigned castOpcodeOf(uint64_t field) {
  using enum llvm::Instruction::CastOps;
  static constexpr uint8_t opcodes[] = {Trunc,    ZExt,    SExt,          FPToUI,   FPToSI,
                                        UIToFP,   SIToFP,  FPTrunc,       FPExt,    PtrToInt,
                                        IntToPtr, BitCast, AddrSpaceCast, PtrToAddr};
  static_assert(std::size(opcodes) == bitc::CAST_PTRTOADDR + 1);
  require(field < std::size(opcodes));
  return opcodes[field];
}

ValueTable::ValueTable(const ValueTable &module)
    : context_(module.context_), lock_(module.lock_), types_(module.types_), entries_(module.entries_),
      moduleValueCount_(module.size()) {
  for (Entry &entry : entries_) {
    entry.isReady = false;
    entry.isShared = true;
  }
  const std::scoped_lock lock(lock_);
  pointerType_ = llvm::PointerType::getUnqual(context_);
}

void ValueTable::startFunction(const Body &body) {
  entries_.resize(moduleValueCount_);
  for (Item *argument : body.arguments)
    add(*argument);
}

void ValueTable::readConstants(const Stream &stream, const BlockPlace &place, ItemPool &pool) {
  llvm::Type *current = nullptr;
  for (BlockReader reader(stream, place); reader.next();) {
    require(!reader.inner);
    if (reader.code == bitc::CST_CODE_SETTYPE) {
      current = type(reader.fields.take());
      continue;
    }
    // The type starts out as i32.
    Item &item = pool.make<Item>(current ? current : llvm::Type::getInt32Ty(context_));
    Entry &entry = entries_.emplace_back(Entry{&item});
    if (item.type->isIntegerTy() &&
        (reader.code == bitc::CST_CODE_INTEGER || reader.code == bitc::CST_CODE_NULL)) {
      item.opcode = Item::Number;
      item.number = llvm::SignExtend64(reader.code == bitc::CST_CODE_NULL ? 0 : reader.fields.takeSigned(),
                                       std::min(item.type->getIntegerBitWidth(), 64U));
    } else if (reader.code == bitc::CST_CODE_INLINEASM) {
      llvm::Type *signature = type(reader.fields.take());
      const std::scoped_lock lock(lock_);
      item.standFor(makeAssembly(signature, reader.fields));
    } else {
      entry.isReady = false;
      if (reader.fields.size() <= maxConstantFields && reader.code != bitc::CST_CODE_CSTRING) {
        entry.code = reader.code;
        entry.fields = pool.copy(reader.fields.rest);
      }
    }
  }
}

metadata::Number *ValueTable::numberAt(uint64_t number, ItemPool &pool) {
  if (number >= size())
    return nullptr;
  const Entry &entry = entries_[number];
  if (const Item &item = *entry.item; item.isNumber())
    return &metadata::Number::make(
        pool, llvm::APInt(item.type->getIntegerBitWidth(), item.number, /*isSigned=*/true));
  if (!(entry.item->type->isIntegerTy() || entry.item->type->isFloatingPointTy()) ||
      !llvm::is_contained<unsigned>({bitc::CST_CODE_NULL, bitc::CST_CODE_FLOAT, bitc::CST_CODE_WIDE_INTEGER},
                                    entry.code))
    return nullptr;
  const std::scoped_lock lock(lock_);
  const Constant *constant = constantAt(number, 0);
  if (const auto *real = llvm::dyn_cast<llvm::ConstantFP>(constant))
    return &metadata::Number::make(pool, real->getValue().bitcastToAPInt(), true);
  return &metadata::Number::make(pool, constant->getUniqueInteger());
}

void ValueTable::prepare(uint64_t number, unsigned depth) {
  Entry &entry = entries_[number];
  if (std::exchange(entry.isShared, false))
    entry.item = &copies_.make<Item>(*entry.item);
  if (Item &item = *entry.item; item.opcode == Item::Unread) {
    require(hasValues(item.type) && depth < maxConstantDepth);
    const std::scoped_lock lock(lock_);
    const Constant *made = makeConstant(item.type, entry.code, entry.fields, depth + 1);
    require(made->getType() == item.type);
    item.standFor(*made);
  }
  entry.isReady = true;
}

/// This and the functions that follow run with the ContextLock held.
Constant *ValueTable::constantAt(uint64_t number, unsigned depth) {
  require(number < entries_.size());
  prepare(number, depth);
  const Item &item = *entries_[number].item;
  require(item.isConstant());
  return const_cast<Constant *>(item.constant());
}

Constant *ValueTable::makeConstant(llvm::Type *type, unsigned code, Fields fields, unsigned depth) {
  switch (code) {
  case bitc::CST_CODE_NULL: return Constant::getNullValue(type);
  case bitc::CST_CODE_UNDEF: return llvm::UndefValue::get(type);
  case bitc::CST_CODE_POISON: return llvm::PoisonValue::get(type);
  case bitc::CST_CODE_INTEGER: require(type->getScalarSizeInBits() <= 64); [[fallthrough]];
  case bitc::CST_CODE_WIDE_INTEGER: return makeInteger(type, fields);
  case bitc::CST_CODE_FLOAT: return makeFloat(type, fields);
  case bitc::CST_CODE_DATA: return makeData(type, fields);
  case bitc::CST_CODE_AGGREGATE: return makeAggregate(type, fields, depth);
  case bitc::CST_CODE_CE_GEP:
  case bitc::CST_CODE_CE_GEP_WITH_INRANGE: return makeAddress(code, fields, depth);
  case bitc::CST_CODE_CE_CAST: {
    const auto opcode = static_cast<llvm::Instruction::CastOps>(castOpcodeOf(fields.take()));
    fields.skip(1);
    Constant *operand = constantAt(fields.take(), depth);
    require(llvm::ConstantExpr::isSupportedCastOp(opcode) &&
            llvm::CastInst::castIsValid(opcode, operand, type));
    return llvm::ConstantExpr::getCast(opcode, operand, type);
  }
  case bitc::CST_CODE_CE_BINOP: {
    const uint64_t operation = fields.take();
    Constant *left = constantAt(fields.take(), depth), *right = constantAt(fields.take(), depth);
    require(type->isIntegerTy() && left->getType() == type && right->getType() == type &&
            fields.takeOptional() == 0);
    require(operation == bitc::BINOP_ADD || operation == bitc::BINOP_SUB);
    return llvm::ConstantExpr::get(
        operation == bitc::BINOP_ADD ? llvm::Instruction::Add : llvm::Instruction::Sub, left, right);
  }
  case bitc::CST_CODE_BLOCKADDRESS: return makeBlockAddress(fields, depth);
  default: throw Declined();
  }
}

/// A block has an address only if LLVM has read its function, as it has when an initializer names one of the
/// blocks.
Constant *ValueTable::makeBlockAddress(Fields fields, unsigned depth) {
  fields.skip(1);
  auto *function = llvm::dyn_cast<llvm::Function>(constantAt(fields.take(), depth));
  const uint64_t index = fields.take();
  require(function && index < function->size());
  llvm::BlockAddress *address =
      llvm::BlockAddress::lookup(&*std::next(function->begin(), static_cast<ptrdiff_t>(index)));
  require(address);
  return address;
}

Constant *ValueTable::makeAggregate(llvm::Type *type, Fields fields, unsigned depth) {
  auto *structure = llvm::dyn_cast<llvm::StructType>(type);
  auto *array = llvm::dyn_cast<llvm::ArrayType>(type);
  auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  require(!fields.empty() && fields.size() == (structure ? structure->getNumElements()
                                               : array   ? array->getNumElements()
                                               : vector  ? vector->getNumElements()
                                                         : 0));
  llvm::SmallVector<Constant *, 16> members;
  for (const uint64_t number : fields.rest) {
    llvm::Type *wanted = type->getContainedType(structure ? members.size() : 0);
    require(members.emplace_back(constantAt(number, depth))->getType() == wanted);
  }
  return structure ? llvm::ConstantStruct::get(structure, members)
         : array   ? llvm::ConstantArray::get(array, members)
                   : llvm::ConstantVector::get(members);
}

Constant *ValueTable::makeAddress(unsigned code, Fields fields, unsigned depth) {
  llvm::Type *indexed = type(fields.take());
  const uint64_t flags = fields.take();
  if (code == bitc::CST_CODE_CE_GEP_WITH_INRANGE)
    fields.skipRange(fields.take());
  llvm::SmallVector<Constant *, 4> operands;
  do {
    fields.skip(1);
    const llvm::Type *found = operands.emplace_back(constantAt(fields.take(), depth))->getType();
    require(operands.size() == 1 ? found->isPointerTy() : found->isIntegerTy());
  } while (!fields.empty());
  const auto indices = llvm::ArrayRef(operands).drop_front();
  require(llvm::GetElementPtrInst::getIndexedType(indexed, indices));
  using Flags = llvm::GEPNoWrapFlags;
  return llvm::ConstantExpr::getGetElementPtr(indexed, operands.front(), indices,
                                              flags >> bitc::GEP_INBOUNDS & 1 ? Flags::inBounds()
                                              : flags >> bitc::GEP_NUSW & 1   ? Flags::noUnsignedSignedWrap()
                                                                              : Flags::none());
}

} // namespace pleat::bitcode
