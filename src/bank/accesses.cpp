// Accesses to adjacent bytes. A word is one lane of a row. An aligned run of words is one access to a row. An
// unaligned run straddles two rows: each lane reads the row that holds its word, and a rotation puts the
// words in order. Any other access copies the rows that it touches to ordinary memory, and works there.
#include "bank/accesses.h"

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace pleat {

//===--- Building blocks ---===//

Value BankAccesses::splat(Value scalar) { return builder_.splat(resize(scalar, row_.element()), row_); }

Value BankAccesses::slice(Value vector, unsigned first, unsigned count, Value filler) {
  const Type type = function_.typeOf(vector), part = type.withLanes(count);
  if (part == type && first == 0)
    return vector;
  if (function_.isConstant(vector) && (!filler || first + count <= type.lanes()))
    return function_.constant(part, function_[vector].immediate);
  if (count == 1)
    return builder_.add(Op::ExtractLane, part, {vector, function_.constant(i32, first)});
  if (!type.isVector())
    return builder_.add(
        Op::InsertLane, part,
        {filler ? function_.constant(part, function_[filler].immediate) : function_.undefined(part), vector,
         function_.constant(i32, 0)});
  const size_t start = function_.masks.size();
  for (unsigned lane = first; lane < first + count; ++lane)
    function_.masks.push_back(lane < type.lanes() ? static_cast<int32_t>(lane)
                              : filler            ? static_cast<int32_t>(type.lanes())
                                                  : -1);
  return builder_.add(Op::Shuffle, part, {vector, filler ? filler : vector}, Node::pack(start));
}

/// Joins two vectors. `low` may be none; otherwise it has at least as many lanes as `high`.
Value BankAccesses::concatenate(Value low, Value high) {
  if (!low)
    return high;
  const Type type = function_.typeOf(low),
             whole = type.withLanes(type.lanes() + function_.typeOf(high).lanes());
  const Value padded = slice(high, 0, type.lanes());
  const size_t start = function_.masks.size();
  for (unsigned lane = 0; lane < whole.lanes(); ++lane)
    function_.masks.push_back(static_cast<int32_t>(lane));
  return builder_.add(Op::Shuffle, whole, {low, padded}, Node::pack(start));
}

BankAccesses::Pointer BankAccesses::temporary(uint64_t bytes) {
  const uint32_t alignment = target_.machine().stackAlignment;
  return {function_.addressOf(function_.stackObjects.append({bytes, alignment}), pointer_), alignment, false};
}

BankAccesses::Pointer BankAccesses::offset(Pointer pointer, uint64_t bytes) {
  pointer.address = function_.isConstant(pointer.address)
                        ? number(static_cast<int64_t>(function_[pointer.address].unsignedImmediate() + bytes))
                        : builder_.offsetAddress(pointer.address, static_cast<int64_t>(bytes));
  pointer.alignment = llvm::MinAlign(pointer.alignment, bytes);
  return pointer;
}

/// A power of two that divides the value, up to the size of a row.
uint64_t BankAccesses::alignmentOf(Value value, unsigned depth) const {
  constexpr unsigned maxDepth = 6;
  const Node &node = function_[value];
  const auto of = [&](unsigned position) {
    return alignmentOf(function_.operand(value, position), depth + 1);
  };
  uint64_t alignment = 1;
  if (node.op == Op::Constant) {
    alignment = node.immediate;
  } else if (node.op == Op::Parameter) {
    for (const auto &[parameter, promised] : aligned_)
      alignment = parameter == value ? promised : alignment;
  } else if (depth < maxDepth) {
    switch (node.op) {
    case Op::Add:
    case Op::Sub:
    case Op::Or: alignment = std::min(of(0), of(1)); break;
    case Op::And: alignment = std::max(of(0), of(1)); break;
    case Op::Mul: alignment = of(0) * of(1); break;
    case Op::Shl: {
      const Node &count = function_[function_.operand(value, 1)];
      alignment = of(0) << (count.op == Op::Constant ? std::min<uint64_t>(count.immediate, 31) : 0);
      break;
    }
    case Op::ZeroExtend:
    case Op::SignExtend: alignment = of(0); break;
    default: break;
    }
  }
  return llvm::MinAlign(alignment, row_.bytes());
}

void BankAccesses::repeat(Value end, int64_t step, llvm::function_ref<void(Value)> body) {
  const bool isKnown = function_.isConstant(end) && function_[end].immediate >= step;
  const float leaving =
      isKnown ? static_cast<float>(step) / static_cast<float>(function_[end].immediate) : 0.03F;
  const BlockId loop = function_.addBlock(), done = function_.addBlock();
  function_.setParameters(loop, {&pointer_, 1});
  const Value position = function_.parametersOf(loop).front(), zero = number(0);
  builder_.branch(builder_.compare(Op::Ne, end, number(0)),
                  {loop, function_.addValues({&zero, 1}), 1 - leaving}, {done, {}, leaving});
  builder_.open(loop);
  body(position);
  const Value next = builder_.binary(Op::Add, position, step);
  builder_.branch(builder_.compare(Op::Ne, next, end),
                  {loop, function_.addValues({&next, 1}), 1 - leaving, isKnown},
                  {done, {}, leaving, isKnown});
  builder_.open(done);
}

Value BankAccesses::choose(Value condition, float probability, llvm::function_ref<Value()> ifTrue,
                           llvm::function_ref<Value()> ifFalse) {
  const BlockId first = function_.addBlock(), second = function_.addBlock(), join = function_.addBlock();
  builder_.branch(condition, {first, {}, probability, true}, {second, {}, 1 - probability, true});
  Value result;
  for (const auto &[block, arm] : {std::pair(first, ifTrue), std::pair(second, ifFalse)}) {
    builder_.open(block);
    result = arm();
    builder_.jump(join, {&result, result ? 1U : 0U});
  }
  builder_.open(join);
  if (!result)
    return {};
  function_.setParameters(join, std::array{function_.typeOf(result)});
  return function_.parametersOf(join).front();
}

//===--- Words ---===//

Value BankAccesses::rowOf(Value address) {
  const int shift = std::countr_zero(row_.bytes());
  return function_.isConstant(address) ? number(function_[address].immediate >> shift)
                                       : builder_.binary(Op::LShr, address, shift);
}

Value BankAccesses::columnOf(Value address) {
  if (function_.isConstant(address))
    return function_.constant(row_.element(), function_[address].immediate / 2 & (row_.lanes() - 1));
  return resize(builder_.binary(Op::And, builder_.binary(Op::LShr, address, 1), row_.lanes() - 1),
                row_.element());
}

/// Without a mask, all lanes take part.
Value BankAccesses::accessRow(Op op, Value value, Value mask, Value where, Access access) {
  const Value enabled = mask ? resize(mask, row_, Op::SignExtend) : function_.constant(row_, -1);
  // A row holds more than the access asked for.
  access.aliasClass = 0;
  access.isInvariant = false;
  access.isInOtherSpace = true;
  return builder_.addAccess(op, op == Op::BankLoad ? row_ : Type(),
                            std::array{value ? value : function_.undefined(row_), enabled, where}, 1, access);
}

bool BankAccesses::canMoveWords(Type type, const Pointer &pointer) const {
  const bool canRotate = !target_.rulesFor(RuleKind::Selection, Op::RotateLanes, row_).empty();
  return type.bits() % row_.elementBits() == 0 && pointer.alignment >= row_.element().bytes() &&
         (type == row_.element() || (type.isVector() && (canRotate || pointer.alignment >= row_.bytes())));
}

/// Loads adjacent words, at most as many as a row has.
Value BankAccesses::loadWords(unsigned count, Pointer pointer) {
  const bool isAligned = pointer.alignment >= row_.bytes();
  if (isAligned || count == 1) {
    const Value row = accessRow(Op::BankLoad, {}, {}, pointer.address, pointer.access);
    return isAligned
               ? slice(row, 0, count)
               : builder_.add(Op::ExtractLane, row_.element(), {row, resize(columnOf(pointer.address), i32)});
  }
  // Lanes to the left of the first word's column read the next row. That row is sure to exist only if a word
  // lies in it, so the row numbers are clamped.
  const Value column = columnOf(pointer.address), last = offset(pointer, 2 * (count - 1)).address;
  const Value wraps =
      resize(builder_.compare(Op::ULt, builder_.laneNumbers(row_), splat(column)), row_, Op::SignExtend);
  Value rows = builder_.binary(Op::Sub, splat(rowOf(pointer.address)), wraps);
  if (count < row_.lanes())
    rows = builder_.binary(Op::UMin, rows, splat(rowOf(last)));
  return slice(
      builder_.add(Op::RotateLanes, row_, {accessRow(Op::BankLoad, {}, {}, rows, pointer.access), column}), 0,
      count);
}

void BankAccesses::storeWords(Value words, Pointer pointer) {
  const unsigned count = function_.typeOf(words).lanes();
  const bool isAligned = pointer.alignment >= row_.bytes();
  if (isAligned && count == row_.lanes()) {
    accessRow(Op::BankStore, words, {}, pointer.address, pointer.access);
    return;
  }
  const Value column = isAligned ? function_.constant(row_.element(), 0) : columnOf(pointer.address);
  Value row = count == 1 ? splat(words) : slice(words, 0, row_.lanes()), rows = splat(rowOf(pointer.address));
  Value positions = builder_.laneNumbers(row_); // For each column, which of the words goes there.
  if (!isAligned)
    positions = builder_.binary(Op::Sub, positions, splat(column));
  if (!isAligned && count > 1) {
    const Value back = builder_.binary(Op::Sub, function_.constant(row_.element(), 0), column);
    row = builder_.add(Op::RotateLanes, row_, {row, back});
    rows = builder_.binary(Op::Sub, rows, builder_.binary(Op::AShr, positions, row_.elementBits() - 1));
    positions = builder_.binary(Op::And, positions, row_.lanes() - 1);
  }
  const Value mask =
      count < row_.lanes() ? builder_.compare(Op::ULt, positions, function_.constant(row_, count)) : Value();
  accessRow(Op::BankStore, row, mask, rows, pointer.access);
}

//===--- Any bytes ---===//

/// Copies the rows that hold the bytes to the temporary `copy`, and returns their addresses. The count allows
/// for the worst alignment, so at run time the last two may be the same row. `within` is set to where the
/// bytes lie in the copy.
llvm::SmallVector<Value, 4> BankAccesses::copyRowsOut(uint64_t bytes, Pointer pointer, Pointer &copy,
                                                      Pointer &within) {
  const uint64_t count = llvm::divideCeil(bytes + row_.bytes() - pointer.alignment, row_.bytes());
  copy = temporary(count * row_.bytes());
  llvm::SmallVector<Value, 4> rows;
  for (uint64_t index = 0; index < count; ++index) {
    rows.push_back(offset(pointer, index + 1 < count ? index * row_.bytes() : bytes - 1).address);
    store(accessRow(Op::BankLoad, {}, {}, rows.back(), pointer.access), offset(copy, index * row_.bytes()));
  }
  within = {
      builder_.binary(Op::Add, builder_.binary(Op::And, pointer.address, row_.bytes() - 1), copy.address),
      std::min(pointer.alignment, copy.alignment), false};
  return rows;
}

Value BankAccesses::load(Type type, Pointer pointer) {
  if (!pointer.isInBank)
    return builder_.addAccess(Op::Load, type, {&pointer.address, 1}, pointer.alignment, pointer.access);
  pointer.alignment =
      std::max(std::min<uint64_t>(pointer.alignment, row_.bytes()), alignmentOf(pointer.address));
  if (!canMoveWords(type, pointer)) {
    Pointer copy, within;
    copyRowsOut(type.bytes(), pointer, copy, within);
    return load(type, within);
  }
  const unsigned count = type.bits() / row_.elementBits();
  Value words;
  for (unsigned first = 0; first < count; first += row_.lanes())
    words = concatenate(
        words, loadWords(std::min(row_.lanes(), count - first), offset(pointer, uint64_t{2} * first)));
  return builder_.bitcast(words, type);
}

void BankAccesses::store(Value value, Pointer pointer) {
  const Type type = function_.typeOf(value);
  if (!pointer.isInBank) {
    builder_.addAccess(Op::Store, Type(), std::array{value, pointer.address}, pointer.alignment,
                       pointer.access);
    return;
  }
  pointer.alignment =
      std::max(std::min<uint64_t>(pointer.alignment, row_.bytes()), alignmentOf(pointer.address));
  if (!canMoveWords(type, pointer)) {
    Pointer copy, within;
    const auto rows = copyRowsOut(type.bytes(), pointer, copy, within);
    store(value, within);
    // Backwards, so that a row which is there twice ends up with the copy that was changed.
    for (size_t index = rows.size(); index-- > 0;)
      accessRow(Op::BankStore, load(row_, offset(copy, index * row_.bytes())), {}, rows[index],
                pointer.access);
    return;
  }
  const unsigned count = type.bits() / row_.elementBits();
  const Value words = builder_.bitcast(value, row_.withLanes(count));
  for (unsigned first = 0; first < count; first += row_.lanes())
    storeWords(slice(words, first, std::min(row_.lanes(), count - first)),
               offset(pointer, uint64_t{2} * first));
}

/// A loop that moves whole rows if the size and the alignments allow that, and else words or bytes.
void BankAccesses::transfer(Pointer to, Pointer from, Value byte, Value size) {
  for (Pointer *pointer : {&to, &from})
    if (pointer->address)
      pointer->alignment = std::max(pointer->alignment, alignmentOf(pointer->address));
  const uint64_t unit = alignmentOf(size);
  const bool hasWords = unit > 1 && to.alignment > 1 && (byte || from.alignment > 1);
  const Type type = !hasWords ? i8 : row_.withLanes(unit == row_.bytes() ? row_.lanes() : 1);
  if (byte && hasWords)
    byte = builder_.binary(Op::Mul, resize(byte, row_.element()), 0x101);
  if (byte && type == row_)
    byte = splat(byte);
  const auto at = [&](Pointer pointer, Value position) {
    pointer.address = builder_.binary(Op::Add, position, pointer.address);
    pointer.alignment = std::min<uint64_t>(pointer.alignment, type.bytes());
    return pointer;
  };
  const Value isBackwards =
      !byte && to.isInBank == from.isInBank ? builder_.compare(Op::UGt, to.address, from.address) : Value();
  repeat(size, type.bytes(), [&](Value position) {
    if (isBackwards) {
      const Value mirrored =
          builder_.binary(Op::Add, builder_.binary(Op::Sub, size, position), -int64_t{type.bytes()});
      position = builder_.add(Op::Select, pointer_, {isBackwards, mirrored, position});
    }
    const Value moved = byte ? byte : load(type, at(from, position));
    store(moved, at(to, position));
  });
}

} // namespace pleat
