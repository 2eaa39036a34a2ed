#include "validate/carriers.h"

#include "prove/claim.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::validate {

using prove::Symbolic;
using prove::SymbolicLane;
using prove::Term;

namespace {

/// The bits of each lane from `from` up, as lanes of the type.
Symbolic fieldOf(const Symbolic &value, Type type, unsigned from) {
  Symbolic field{type};
  for (const SymbolicLane &lane : value.lanes)
    field.lanes.push_back({lane.bits.extract(type.elementBits(), from),
                           lane.unspecified.extract(type.elementBits(), from), lane.poison});
  return field;
}

/// The carrier of a condition has zeros above it, and that of a mask's lane has copies of it.
Term extendTruth(Term truth, Type type, unsigned width) {
  return isMask(type) ? truth.sext(width) : truth.zext(width);
}

} // namespace

Carriers::Carriers(const TypeShapes &shapes, const Snapshot &code) {
  for (const std::span<const Snapshot::Step> values : {code.inputs(), code.results()})
    for (const Snapshot::Step &value : values)
      note(shapes, value.type);
}

void Carriers::note(const TypeShapes &shapes, Type type) {
  if (type.isNone() || shapes_.contains(type.raw()))
    return;
  const Shape shape = shapes_[type.raw()] = shapes.shapeOf(type);
  note(shapes, shape.first);
  note(shapes, shape.second);
}

uint64_t Carriers::digest() const {
  prove::Key key("carriers");
  for (const auto &[type, shape] : shapes_)
    key.add(type).add(shape.first.raw()).add(shape.second.raw());
  return key.value();
}

void Carriers::spread(const Symbolic &value, std::vector<Symbolic> &leaves) const {
  const Type type = value.type;
  const auto [kind, first, second] = shapes_.at(type.raw());
  Symbolic carrier{first, value.lanes};
  switch (kind) {
  case Shape::Kind::Legal: return leaves.push_back(value);
  case Shape::Kind::Softened: break;
  case Shape::Kind::Promoted:
    for (SymbolicLane &lane : carrier.lanes)
      lane = SymbolicLane::exact(
          type == i1 || isMask(type)
              ? extendTruth(lane.bits, type, first.elementBits())
              : prove::concat({lane.bits, value.terms().variable(first.elementBits() - type.elementBits())}));
    break;
  case Shape::Kind::Widened:
    while (carrier.lanes.size() < first.lanes())
      carrier.lanes.push_back(SymbolicLane::exact(value.terms().variable(type.elementBits())));
    break;
  case Shape::Kind::Split:
    if (type.isVector()) {
      carrier.lanes.truncate(first.lanes());
      spread(carrier, leaves);
      carrier = {second, {value.lanes.begin() + first.lanes(), value.lanes.end()}};
      break;
    }
    [[fallthrough]];
  case Shape::Kind::Halved:
    spread(fieldOf(value, first, 0), leaves);
    carrier = fieldOf(value, second, first.elementBits());
  }
  spread(carrier, leaves);
}

Symbolic Carriers::gather(Type type, llvm::ArrayRef<Symbolic> &leaves) const {
  const auto [kind, first, second] = shapes_.at(type.raw());
  if (kind == Shape::Kind::Legal) {
    assert(leaves.front().type == type);
    return leaves.consume_front();
  }
  const Symbolic carrier = gather(first, leaves);
  Symbolic value{type, carrier.lanes};
  if (kind == Shape::Kind::Promoted) {
    value = fieldOf(carrier, type, 0);
    // A carrier that is not extended as it should be carries no definite value.
    if (type == i1 || isMask(type))
      for (auto [lane, whole] : llvm::zip(value.lanes, carrier.lanes))
        lane.unspecified =
            ~whole.isExact() | whole.bits.ne(extendTruth(lane.bits, type, first.elementBits()));
  } else if (kind == Shape::Kind::Widened) {
    value.lanes.truncate(type.lanes());
  } else if (kind == Shape::Kind::Split && type.isVector()) {
    value.lanes.append(gather(second, leaves).lanes);
  } else if (kind != Shape::Kind::Softened) {
    const Symbolic upper = gather(second, leaves);
    for (auto [lane, high] : llvm::zip(value.lanes, upper.lanes))
      lane = {prove::concat({lane.bits, high.bits}), prove::concat({lane.unspecified, high.unspecified}),
              lane.poison | high.poison};
  }
  return value;
}

} // namespace pleat::validate
