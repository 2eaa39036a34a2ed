// The part of Widener that writes loads and stores.
#include "ir/evaluate.h"
#include "optimize/vectors/lanewise.h"
#include "optimize/vectors/records.h"
#include "optimize/vectors/widener.h"

#include <llvm/Support/MathExtras.h>

#include <numeric>

namespace pleat::optimize {
namespace {

int fieldOf(const AccessGroup &group, const LoopAccess &member) {
  return static_cast<int>((member.address.constant - group.start) / member.type.bytes());
}

} // namespace

/// In the first lane.
Value Widener::addressFor(const LoopAccess &access, int64_t offset) {
  const Value travel = scaled(code_, first_, access.address.stride);
  return code_.offsetAddress(
      computeLanes(code_, Op::Add, code_.typeOf(travel), {travel, bases_[access.base]}), offset);
}

/// For an address at this distance from the first lane's record. The iterations so far are a multiple of the
/// lanes.
uint64_t Widener::alignmentAt(const AccessGroup &group, int64_t offset) const {
  const int64_t travel = loop_.accesses[group.members[0]].address.stride * lanes_;
  return std::max(llvm::MinAlign(group.startAlignment, offset | travel),
                  llvm::MinAlign(group.alignment, offset));
}

Access Widener::descriptorOf(const AccessGroup &group) const {
  const Access first = function_[loop_.accesses[group.members[0]].node].access();
  return {.isNonTemporal = first.isNonTemporal && group.members.size() == 1 && group.fields == 1,
          .isInOtherSpace = first.isInOtherSpace};
}

Value Widener::maskOf(const AccessGroup &group, const LoopAccess &member) {
  return group.isMasked ? maskOf(loop_.values[member.position].block) : inRange_;
}

void Widener::writeGroup(const AccessGroup &group) {
  if (group.shape != AccessGroup::Shape::Uniform)
    return group.shape == AccessGroup::Shape::Adjacent ? writeAdjacent(group) : writeIndexed(group);
  if (loop_.accesses[group.members[0]].mayBeOverwritten)
    writeUniform(group);
}

void Widener::writeUniform(const AccessGroup &group) {
  const LoopAccess &load = loop_.accesses[group.members[0]];
  const Value loaded =
      code_.load(load.type, addressFor(load, group.start), group.alignment, descriptorOf(group));
  vectors_[load.position] = code_.splat(loaded, vectorOf(load.type));
}

Values Widener::fieldsToStore(const AccessGroup &group, Value &mask) {
  Values fields(group.fields);
  for (const uint32_t index : group.members) {
    const LoopAccess &store = loop_.accesses[index];
    const Value lanes = lanesOf(function_.operand(store.node, 0));
    Value &field = fields[fieldOf(group, store)];
    const Value runs = field || group.isMasked ? maskOf(loop_.values[store.position].block) : Value();
    if (group.isMasked)
      mask = field ? computeLanes(code_, Op::Or, vectorOf(i1), {mask, runs}) : runs;
    field = field && runs ? code_.select(runs, lanes, field) : lanes;
  }
  return fields;
}

void Widener::writeAdjacent(const AccessGroup &group) {
  const LoopAccess &first = loop_.accesses[group.members[0]];
  const int lanes = static_cast<int>(lanes_), fields = static_cast<int>(group.fields);
  const bool isReversed = first.address.stride < 0;
  const auto inMemoryOrder = [&](int lane) { return isReversed ? lanes - 1 - lane : lane; };
  const int64_t lowest = isReversed ? first.address.stride * (lanes - 1) : 0;
  const Type whole = first.type.withLanes(lanes * fields);
  Value mask = maskOf(group, first), data = function_.undefined(whole);
  if (first.stores)
    data = weaveRecords(code_, fieldsToStore(group, mask), isReversed);

  Values operands;
  if (mask || first.stores)
    operands.push_back(data);
  if (mask)
    operands.push_back(pickLanes(code_, mask, {}, whole.lanes(),
                                 [&](int element) { return inMemoryOrder(element / fields); }));
  operands.push_back(addressFor(first, group.start + lowest));
  const Op op = first.stores ? (mask ? Op::MaskedStore : Op::Store) : (mask ? Op::MaskedLoad : Op::Load);
  const uint64_t alignment = std::min<uint64_t>(alignmentAt(group, lowest), std::bit_ceil(whole.bytes()));
  const Value access =
      code_.addAccess(op, first.stores ? Type() : whole, operands, alignment, descriptorOf(group));
  for (const uint32_t index : first.stores ? llvm::ArrayRef<uint32_t>() : group.members) {
    const LoopAccess &load = loop_.accesses[index];
    vectors_[load.position] = pickLanes(code_, access, {}, lanes_, [&](int lane) {
      return inMemoryOrder(lane) * fields + fieldOf(group, load);
    });
  }
}

/// The lanes' distances from the address without its varying terms.
Widener::Indices Widener::indicesOf(const Linear &address) {
  if (address.stride == 0 && address.varying.size() == 1)
    if (const Linear::Term &term = address.varying[0];
        term.extension != Op::Undefined && term.factor > 0 && function_.typeOf(term.value) != i1) {
      const LoopValue &own = *loop_.find(term.value);
      const bool isNarrower = own.laneBits < function_.typeOf(term.value).bits() &&
                              (own.extension == Op::ZeroExtend || term.extension == Op::SignExtend);
      return {lanesOf(term.value, isNarrower ? own.laneBits : 0), term.factor,
              (isNarrower ? own.extension : term.extension) == Op::SignExtend};
    }
  const auto magnitude = [](int64_t number) { return llvm::isInt<32>(number) ? std::abs(number) : 1; };
  int64_t scale = magnitude(address.stride);
  for (const Linear::Term &term : address.varying)
    scale = std::gcd(scale, magnitude(term.factor));
  scale = std::max<int64_t>(scale, 1);
  Linear::Terms terms = address.varying;
  for (Linear::Term &term : terms)
    term.factor /= scale;
  const auto interval = loop_.intervalOf(terms, 0);
  const bool fitsInt = interval && llvm::isInt<32>(std::max(-interval->least, interval->most) +
                                                   std::abs(address.stride / scale) * lanes_);
  const Type type = vectorOf(fitsInt ? i32 : code_.typeOf(first_));
  const uint16_t flags = fitsInt ? Node::NoSignedWrap : 0;
  Value sum = scaled(code_, code_.laneNumbers(type), address.stride / scale);
  for (const Linear::Term &term : terms) {
    const Value own = lanesOf(term.value, std::min(function_.typeOf(term.value).bits(), type.elementBits()));
    const Value extended =
        term.extension == Op::Undefined ? own : computeLanes(code_, term.extension, type, {own});
    sum = computeLanes(code_, Op::Add, type, {scaled(code_, extended, term.factor, flags), sum}, flags);
  }
  return {sum, scale, true};
}

/// Constant indices that stay within one vector need no gather. None if they do not.
Value Widener::loadAndPick(const AccessGroup &group, Value base, const Indices &indices) {
  const LoopAccess &load = loop_.accesses[group.members[0]];
  const std::optional<Datum> known = datumOf(function_, indices.lanes);
  const int64_t size = load.type.bytes();
  if (!known || indices.scale != size)
    return {};
  const auto indexOf = [&](unsigned lane) {
    return indices.isSigned ? known->lane(lane).getSExtValue()
                            : static_cast<int64_t>(known->lane(lane).getZExtValue());
  };
  int64_t least = INT32_MAX, most = INT32_MIN;
  for (unsigned lane = 0; lane < lanes_; ++lane)
    least = std::min(least, indexOf(lane)), most = std::max(most, indexOf(lane));
  if (most != least + (lanes_ - 1))
    return {};
  const Value all = code_.load(vectorOf(load.type), code_.offsetAddress(base, least * size),
                               std::min<uint64_t>(load.address.stride == 0
                                                      ? llvm::MinAlign(group.startAlignment, least * size)
                                                      : group.alignment,
                                                  size * lanes_),
                               descriptorOf(group));
  return pickLanes(code_, all, {}, lanes_, [&](int lane) { return static_cast<int>(indexOf(lane) - least); });
}

void Widener::writeIndexed(const AccessGroup &group) {
  const LoopAccess &access = loop_.accesses[group.members[0]];
  const Type type = vectorOf(access.type), pointer = code_.typeOf(first_);
  const Value mask = maskOf(group, access), base = addressFor(access, group.start);
  const Indices indices = indicesOf(access.address);
  Value &result = vectors_[access.position];
  if (!access.stores && !mask && (result = loadAndPick(group, base, indices)))
    return;
  const Value operands[] = {access.stores ? lanesOf(function_.operand(access.node, 0))
                                          : function_.undefined(type),
                            mask ? mask : function_.constant(vectorOf(i1), -1),
                            base,
                            indices.lanes,
                            function_.constant(pointer, indices.scale),
                            function_.constant(pointer, indices.isSigned ? 1 : 0)};
  result = code_.addAccess(access.stores ? Op::Scatter : Op::Gather, access.stores ? Type() : type, operands,
                           group.alignment, descriptorOf(group));
}

} // namespace pleat::optimize
