// The part of FunctionImporter that copies, fills and orders blocks of memory.
#include "import/function_importer.h"

namespace pleat {
namespace {

constexpr uint64_t maxStraightBytes = 256;

llvm::Align lesserAlignmentOf(const Item &call, Op op) {
  return op == Op::MemSet ? call.alignmentOf(0) : std::min(call.alignmentOf(0), call.alignmentOf(1));
}

uint16_t volatilityOf(const Item &call) { return call.operand(3).isNumber(0) ? 0 : Node::Volatile; }

/// Runs `body` for `first`, `first + step` and so on, up to `end`, which it meets exactly.
void addCountedLoop(Builder &builder, Value first, Value end, int64_t step,
                    llvm::function_ref<void(Value)> body) {
  constexpr float leaving = 0.125F;
  Function &function = builder.function();
  const BlockId loop = function.addBlock(), done = function.addBlock();
  function.setParameters(loop, std::array{function.typeOf(end)});
  const auto enterAt = [&](Value position) {
    const Value isLeft = builder.compare(Op::Ne, end, position);
    builder.branch(isLeft, {loop, function.addValues({&position, 1}), 1 - leaving}, {done, {}, leaving});
  };
  if (function.isConstant(first) && function.isConstant(end) && !areAlike(function, first, end))
    builder.jump(loop, {&first, 1});
  else
    enterAt(first);
  builder.open(loop);
  const Value position = function.parametersOf(loop).front();
  body(position);
  enterAt(builder.binary(Op::Add, position, step));
  builder.open(done);
}

} // namespace

void FunctionImporter::importTransfer(const Item &call, Op op) {
  // The library may touch a byte twice, which a device's register would notice.
  if (const Item &size = call.operand(2); volatilityOf(call) != 0 && op != Op::MemMove && size.isNumber() &&
                                          size.unsignedNumber() <= maxStraightBytes)
    return importInlineTransfer(call, op);
  builder_.add(op, Type(),
               {valueOf(call.operand(0)), valueOf(call.operand(1)),
                resize(valueOf(call.operand(2)), pointer_, Op::ZeroExtend)},
               0, llvm::Log2(lesserAlignmentOf(call, op)) | volatilityOf(call));
}

/// The library's own memcpy and memset may be written with these, so they must never become calls.
void FunctionImporter::importInlineTransfer(const Item &call, Op op) {
  constexpr int64_t oneInEachByte = 0x0101010101010101;
  const Value to = valueOf(call.operand(0)), from = valueOf(call.operand(1));
  const Value size = resize(valueOf(call.operand(2)), pointer_, Op::ZeroExtend);
  const Value word = op == Op::MemSet
                         ? builder_.binary(Op::Mul, resize(from, pointer_, Op::ZeroExtend), oneInEachByte)
                         : Value();
  // The legalizer splits a pair of words where there are no vectors.
  const Type pair = pointer_.withLanes(2);
  const auto move = [&](Type type, Value offset) {
    const auto at = [&](Value base) {
      return function().isConstant(offset) ? builder_.offsetAddress(base, function()[offset].immediate)
                                           : binary(Op::Add, pointer_, base, offset);
    };
    const uint64_t alignment = std::min<uint64_t>(lesserAlignmentOf(call, op).value(), type.bytes());
    const Value value = !word          ? builder_.load(type, at(from), alignment, volatilityOf(call))
                        : type == pair ? splat(word, pair)
                                       : resize(word, type, Op::ZeroExtend);
    builder_.store(value, at(to), alignment, volatilityOf(call));
  };
  const auto number = [&](uint64_t bytes) {
    return function().constant(pointer_, static_cast<int64_t>(bytes));
  };
  const auto moveInLoop = [&](Type type, Value first, Value end) {
    addCountedLoop(builder_, first, end, type.bytes(), [&](Value offset) { move(type, offset); });
  };

  if (!function().isConstant(size)) {
    const Value inPairs = builder_.binary(Op::And, size, -int64_t{pair.bytes()});
    moveInLoop(pair, number(0), inPairs);
    moveInLoop(i8, inPairs, size);
    return;
  }
  const uint64_t bytes = function()[size].unsignedImmediate();
  uint64_t offset = bytes > maxStraightBytes ? llvm::alignDown(bytes, pair.bytes()) : 0;
  if (offset != 0)
    moveInLoop(pair, number(0), number(offset));
  while (offset < bytes) {
    const uint64_t left = bytes - offset;
    const Type type = left >= pair.bytes() ? pair : Type::integer(8 * std::bit_floor(left));
    move(type, number(offset));
    offset += type.bytes();
  }
}

/// With their bytes reversed, words compare as their memory does. Two that may overlap cover the block.
bool FunctionImporter::importShortOrdering(const Item &call) {
  const uint64_t bytes = call.operand(2).isNumber() ? call.operand(2).unsignedNumber() : 0;
  if (bytes < 2 || bytes > 2 * pointer_.bytes() ||
      !target_.allowsUnalignedAccess(function().attributes.features) || hasOtherPointers_ ||
      function().attributes.optimizesForSize || call.has(Item::MustTail))
    return false;
  const Type word = Type::integer(std::min<unsigned>(8 * std::bit_floor(bytes), pointer_.bits()));
  const auto wordsAt = [&](uint64_t offset) {
    const auto read = [&](const Item &block) {
      return builder_.load(word, builder_.offsetAddress(valueOf(block), static_cast<int64_t>(offset)), 1);
    };
    return std::array{read(call.operand(0)), read(call.operand(1))};
  };
  std::array words = wordsAt(0);
  if (bytes != word.bytes()) {
    const std::array last = wordsAt(bytes - word.bytes());
    const Value differ = builder_.compare(Op::Ne, words[0], words[1]);
    words = {select(differ, words[0], last[0]), select(differ, words[1], last[1])};
  }
  for (Value &each : words)
    each = builder_.add(Op::ByteSwap, word, {each});
  const auto oneIf = [&](Op op) {
    return resize(builder_.compare(op, words[0], words[1]), i32, Op::ZeroExtend);
  };
  const Value isGreater = oneIf(Op::UGt);
  call.word = builder_.binary(Op::Sub, isGreater, oneIf(Op::ULt)).index;
  return true;
}

/// A function whose convention has no va_list of its own may still be given C's.
void FunctionImporter::importVaCopy(const Item &call) {
  Range fields = target_.conventions[function().signature.convention].vaList;
  if (fields.empty())
    fields = target_.conventions[conventionOf(llvm::CallingConv::C)].vaList;
  if (fields.empty())
    refuse("va_copy on this target");
  uint64_t bytes = 0;
  for (const VaListField &field : fields.of(target_.vaListFields)) {
    const unsigned size = field.kind == VaListField::Kind::RegisterOffset ? i32.bytes() : pointer_.bytes();
    bytes = llvm::alignTo(bytes, size) + size;
  }
  builder_.add(Op::MemCopy, Type(),
               {valueOf(call.operand(0)), valueOf(call.operand(1)),
                function().constant(pointer_, static_cast<int64_t>(bytes))},
               0, std::countr_zero(pointer_.bytes()));
}

} // namespace pleat
