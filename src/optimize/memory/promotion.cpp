// Turns stack objects into values: scalar replacement of aggregates, and SSA construction.
//
//   store %a, $0                          ; struct { int x, y; }
//   store %b, $0+4               ->       store %a, %p
//   memcpy %p, $0, 8                      store %b, %p + 4
//
// slices.h cuts the objects, and ssa_builder.h merges the values that meet.
#include "optimize/memory/bytes.h"
#include "optimize/memory/slices.h"
#include "optimize/workbench.h"

namespace pleat::optimize {
namespace {

class Promotion final : public Step {
public:
  using Step::Step;

  bool run() override {
    flow_.updateOrder(function_);
    if (!slices_.plan(program_.pointer))
      return false;
    flow_.updateShape(function_);
    notes_.findResidents();
    ssa_.start();
    homes_.clear();
    for (StackObjectId object(0); object.index < function_.stackObjects.size(); ++object.index) {
      for (Slice &slice : slices_.of(object))
        if (slice.kind == Slice::Kind::Value) {
          slice.variable = ssa_.add(slice.type);
          homes_.push_back({object, slice.start, slice.end});
        }
      if (slices_.vanishes(object))
        function_.stackObjects[object].size = 0;
    }
    builder_.rewrite(function_, [&](Value node) { visit(node); });
    ssa_.finish(program_.pointer);
    if (notes_.isOn()) {
      for (const SsaBuilder::Merge &merge : ssa_.merges())
        for (const Value bind : notes_.bindValue(homes_[merge.variable.index], merge.parameter))
          insertions_.atStart(merge.block, bind);
      insertions_.commit(function_);
    }
    return true;
  }

private:
  /// Where an access goes. It has slices only if that is an object which is being promoted.
  struct Place {
    Value address;
    uint64_t alignment;
    std::span<const Slice> slices;
    uint32_t start;
  };

  Place placeOf(Value access, unsigned position) {
    const Value address = function_.operand(access, position);
    const Node &node = function_[address];
    if (node.op != Op::StackAddress)
      return {address, function_[access].alignment(), {}, 0};
    return {address, function_[access].alignment(), slices_.of(StackObjectId(node.index())),
            static_cast<uint32_t>(node.offset())};
  }

  /// Visits each slice that overlaps the bytes, with the offset and the size of the overlap. A place without
  /// slices counts as one of memory.
  void forEachPart(const Place &place, uint32_t offset, uint32_t size, auto visit) {
    if (place.slices.empty())
      return visit(Slice{0, 0, Slice::Kind::Memory}, offset, size);
    const uint32_t start = place.start + offset, end = start + size;
    for (auto slice = std::ranges::upper_bound(place.slices, start, {}, &Slice::end);
         slice != place.slices.end() && slice->start < end; ++slice) {
      const uint32_t first = std::max(start, slice->start);
      visit(*slice, first - place.start, std::min(end, slice->end) - first);
    }
  }

  Value addressAt(const Place &place, uint32_t offset) {
    const bool isFixed = has(function_[place.address].op, OpInfo::Blockless);
    return offset == 0 || isFixed
               ? builder_.offsetAddress(place.address, offset)
               : builder_.add(Op::Add, program_.pointer,
                              {place.address, function_.constant(program_.pointer, offset)}, 0,
                              Node::Indexes | Node::InBounds);
  }

  Value valueOf(const Slice &slice) {
    if (const Value defined = ssa_.definitionIn(slice.variable, builder_.block()))
      return defined;
    const Value standIn = function_.undefined(slice.type);
    ssa_.use(slice.variable, builder_.block(), standIn);
    return standIn;
  }

  void define(const Slice &slice, Value value) {
    ssa_.define(slice.variable, builder_.block(), value);
    if (notes_.isOn())
      placeAll(notes_.bindValue(homes_[slice.variable.index], value));
  }

  void placeAll(const Values &nodes) {
    for (const Value node : nodes)
      builder_.place(node);
  }

  Value read(const Place &place, uint32_t offset, Type type) {
    Values parts;
    forEachPart(place, offset, type.bytes(), [&](const Slice &slice, uint32_t at, uint32_t size) {
      const Type part = size == type.bytes() ? type
                        : slice.kind == Slice::Kind::Value && size == slice.type.bytes()
                            ? slice.type
                            : Type::integer(8 * size);
      parts.push_back(slice.kind == Slice::Kind::Value
                          ? bytes_.extract(valueOf(slice), place.start + at - slice.start, part)
                          : builder_.load(part, addressAt(place, at), llvm::MinAlign(place.alignment, at)));
    });
    return bytes_.join(parts, type);
  }

  /// `partAt(offset, type)` gives those bytes of what is written.
  void writeSlice(const Place &place, const Slice &slice, uint32_t at, uint32_t size, auto partAt) {
    if (size == slice.type.bytes())
      return define(slice, partAt(at, slice.type));
    const Type part = size == slice.type.element().bytes() ? slice.type.element() : Type::integer(8 * size);
    define(slice, bytes_.insert(valueOf(slice), place.start + at - slice.start, partAt(at, part)));
  }

  void visitLoad(Value load) {
    const Place place = placeOf(load, 0);
    if (place.slices.empty())
      return void(builder_.place(load));
    const Slice &first = place.slices.front();
    if (first.type != function_.typeOf(load) || first.start != place.start)
      return function_.replace(load, read(place, 0, function_.typeOf(load)));
    if (const Value defined = ssa_.definitionIn(first.variable, builder_.block()))
      function_.replace(load, defined);
    else
      ssa_.use(first.variable, builder_.block(), load);
  }

  void visitStore(Value store) {
    const Place place = placeOf(store, 1);
    if (place.slices.empty())
      return void(builder_.place(store));
    const Value value = function_.operand(store, 0);
    const Type type = function_.typeOf(value);
    if (const Slice &first = place.slices.front(); first.type == type && first.start == place.start)
      return define(first, value);
    const auto partAt = [&](uint32_t at, Type part) { return bytes_.extract(value, at, part); };
    forEachPart(place, 0, type.bytes(), [&](const Slice &slice, uint32_t at, uint32_t size) {
      if (slice.kind == Slice::Kind::Value)
        writeSlice(place, slice, at, size, partAt);
      else if (slice.kind == Slice::Kind::Memory)
        builder_.store(partAt(at, size == type.bytes() ? type : Type::integer(8 * size)),
                       addressAt(place, at), llvm::MinAlign(place.alignment, at));
    });
  }

  void addTransfer(Op op, const Place &to, Value source, uint32_t at, uint32_t size) {
    builder_.add(op, Type(), {addressAt(to, at), source, function_.constant(program_.pointer, size)}, 0,
                 std::countr_zero(llvm::MinAlign(to.alignment, at)));
  }

  void copyToMemory(Op op, const Place &to, const Place &from, uint32_t offset, uint32_t bytes) {
    forEachPart(from, offset, bytes, [&](const Slice &slice, uint32_t at, uint32_t size) {
      if (slice.kind != Slice::Kind::Value)
        return addTransfer(op, to, addressAt(from, at), at, size);
      const Value value = read(from, at, size == slice.type.bytes() ? slice.type : Type::integer(8 * size));
      builder_.store(value, addressAt(to, at), llvm::MinAlign(to.alignment, at));
    });
  }

  void visitTransfer(Value transfer) {
    const Op op = function_[transfer].op;
    const Place to = placeOf(transfer, 0), from = placeOf(transfer, 1);
    if (to.slices.empty() && from.slices.empty())
      return void(builder_.place(transfer));
    const auto partAt = [&](uint32_t at, Type part) {
      return op == Op::MemSet ? repeatByte(function_, function_[from.address].immediate, part)
                              : read(from, at, part);
    };
    const uint32_t bytes = function_[function_.operand(transfer, 2)].immediate;
    forEachPart(to, 0, bytes, [&](const Slice &slice, uint32_t at, uint32_t size) {
      if (slice.kind == Slice::Kind::Value)
        writeSlice(to, slice, at, size, partAt);
      else if (slice.kind == Slice::Kind::Memory)
        op == Op::MemSet ? addTransfer(op, to, from.address, at, size) : copyToMemory(op, to, from, at, size);
    });
  }

  void visitLifetime(Value marker) {
    const StackObjectId object(function_[function_.operand(marker, 0)].index());
    if (!slices_.vanishes(object))
      builder_.place(marker);
    if (function_[marker].op == Op::LifetimeStart)
      for (const Slice &slice : slices_.of(object))
        if (slice.kind == Slice::Kind::Value)
          ssa_.define(slice.variable, builder_.block(), function_.undefined(slice.type));
  }

  void visitBind(Value bind) {
    const auto isPromoted = [&](Value operand) {
      const Node &node = function_[operand];
      return node.op == Op::StackAddress && (slices_.vanishes(StackObjectId(node.index())) ||
                                             !slices_.of(StackObjectId(node.index())).empty());
    };
    if (llvm::none_of(function_.operands(bind), isPromoted))
      return void(builder_.place(bind));
    if (!notes_.declaresResident(bind))
      return void(builder_.place(notes_.forget(bind)));
    const StackObjectId object(function_[function_.operand(bind, 0)].index());
    for (const Slice &slice : slices_.of(object))
      if (slice.kind == Slice::Kind::Memory)
        placeAll(notes_.bindMemory({object, slice.start, slice.end}, true));
  }

  void visit(Value node) {
    switch (function_[node].op) {
    case Op::Load: return visitLoad(node);
    case Op::Store: return visitStore(node);
    case Op::MemCopy:
    case Op::MemMove:
    case Op::MemSet: return visitTransfer(node);
    case Op::LifetimeStart:
    case Op::LifetimeEnd: return visitLifetime(node);
    case Op::Bind: return visitBind(node);
    default: builder_.place(node);
    }
  }

  /// Adds a node for ByteComposer.
  struct Adder {
    Builder &builder;
    Value operator()(Op op, Type type, std::span<const Value> operands) const {
      return builder.add(op, type, operands);
    }
  };

  SsaBuilder &ssa_ = bench_.ssa;
  DebugNotes &notes_ = bench_.notes;
  Slices slices_{function_};
  Builder builder_;
  const Adder adder_{builder_};
  ByteComposer bytes_{function_, adder_};
  Insertions insertions_;
  std::vector<DebugNotes::Bytes> homes_; ///< By variable.
};

} // namespace

StepPointer createPromotion(Workbench &bench) { return std::make_unique<Promotion>(bench); }

} // namespace pleat::optimize
