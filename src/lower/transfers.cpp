// Copies and fills that must not become calls. `simplify` and the legalizer see to the others.
#include "lower/accesses.h"

#include <llvm/Support/MathExtras.h>

namespace pleat {
namespace {

constexpr uint64_t maxStraightBytes = 256;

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

void expandTransfer(Lowering &code, Value node) {
  constexpr int64_t oneInEachByte = 0x0101010101010101;
  Function &function = code.function();
  const Node transfer = function[node];
  const uint16_t volatility = transfer.flags & Node::Volatile;
  const Value to = function.operand(node, 0), from = function.operand(node, 1),
              size = function.operand(node, 2);
  const Value word =
      transfer.op == Op::MemSet
          ? code.binary(Op::Mul, code.resize(from, code.pointer, Op::ZeroExtend), oneInEachByte)
          : Value();
  // The legalizer splits a pair of words where there are no vectors.
  const Type pair = code.pointer.withLanes(2);
  const auto move = [&](Type type, Value offset) {
    const auto at = [&](Value base) {
      return function.isConstant(offset) ? code.offsetAddress(base, function[offset].immediate)
                                         : code.canonical(Op::Add, code.pointer, base, offset);
    };
    const uint64_t alignment = std::min<uint64_t>(transfer.alignment(), type.bytes());
    const Value value = !word          ? code.load(type, at(from), alignment, volatility)
                        : type == pair ? code.splat(word, pair)
                                       : code.resize(word, type, Op::ZeroExtend);
    code.store(value, at(to), alignment, volatility);
  };
  const auto number = [&](uint64_t bytes) {
    return function.constant(code.pointer, static_cast<int64_t>(bytes));
  };
  const auto moveInLoop = [&](Type type, Value first, Value end) {
    addCountedLoop(code, first, end, type.bytes(), [&](Value offset) { move(type, offset); });
  };

  if (!function.isConstant(size)) {
    const Value inPairs = code.binary(Op::And, size, -int64_t{pair.bytes()});
    moveInLoop(pair, number(0), inPairs);
    moveInLoop(i8, inPairs, size);
    return;
  }
  const uint64_t bytes = function[size].unsignedImmediate();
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

} // namespace

void lowerTransfer(Lowering &code, Value node) {
  const Function &function = code.function();
  const Node &transfer = function[node], &size = function[function.operand(node, 2)];
  const TransferFacts facts = TransferFacts::of(transfer);
  // The library may touch a byte twice, which a device's register would notice.
  const bool isShortAndVolatile = transfer.is(Node::Volatile) && transfer.op != Op::MemMove &&
                                  size.op == Op::Constant && size.unsignedImmediate() <= maxStraightBytes;
  if ((facts.isInline || isShortAndVolatile) && !facts.isSourceInOtherSpace &&
      !transfer.access().isInOtherSpace)
    expandTransfer(code, node);
  else
    code.place(node);
}

} // namespace pleat
