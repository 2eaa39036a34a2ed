// The part of FunctionImporter that makes accesses which only some instructions can: those that pass the
// cache by, and atomic loads wider than a pointer. A description lists the instructions as intrinsics of
// these names.
#include "import/function_importer.h"

#include "target/type_shapes.h"

namespace pleat {
namespace {

constexpr std::string_view streamingLoad = "streamingload", streamingStore = "streamingstore",
                           atomicLoad = "atomicload";

struct Way {
  const TargetIntrinsic *intrinsic = nullptr;
  Type type;
};

/// The widest that the function can use, at this alignment, on equal pieces of the type.
Way widestWay(const Target &target, FeatureSet features, std::string_view name, Type whole,
              llvm::Align alignment) {
  const TypeShapes shapes(target, features);
  Way best;
  for (const TargetIntrinsic &way :
       std::ranges::equal_range(target.intrinsics, name, {},
                                [&](const TargetIntrinsic &each) { return target.text(each.name); })) {
    const Rule &rule = target.rules[way.rule];
    const auto pattern = rule.pattern.of(target.patterns);
    const Type type = name == streamingStore ? pattern.back().type : pattern.front().type;
    const bool isAligned = std::ranges::all_of(rule.steps.of(target.steps), [&](const Step &step) {
      return isGeneric(step.op) || target.form(step.op).alignment <= alignment.value();
    });
    if ((rule.features & ~features) == 0 && shapes.isLegal(type) && isAligned &&
        whole.bits() % type.bits() == 0 && whole.bits() / type.elementBits() <= Type::maxLanes &&
        type.bits() > best.type.bits())
      best = {&way, type};
  }
  return best;
}

} // namespace

Value FunctionImporter::tryWideAtomicLoad(Type type, Value address, llvm::Align alignment) {
  const Way way = widestWay(target_, function().attributes.features, atomicLoad, type, alignment);
  // If the stores go to the library, which may take a lock, so must the loads.
  const bool isLockFree = std::ranges::any_of(
      target_.rulesFor(RuleKind::Selection, Op::CompareAndSwap, way.type),
      [&](const Rule &rule) { return (rule.features & ~function().attributes.features) == 0; });
  return way.type.bits() == type.bits() && isLockFree
             ? reinterpret(applyIntrinsic(*way.intrinsic, {address}), type)
             : Value();
}

Value FunctionImporter::tryStreamingLoad(Type type, Value address, llvm::Align alignment) {
  const Way way = widestWay(target_, function().attributes.features, streamingLoad, type, alignment);
  if (!way.intrinsic)
    return {};
  Values pieces;
  for (uint32_t offset = 0; offset < type.bytes(); offset += way.type.bytes())
    pieces.push_back(applyIntrinsic(*way.intrinsic, {builder_.offsetAddress(address, offset)}));
  // Joining them in pairs keeps the work in proportion to the length. An odd one out is joined to itself.
  while (pieces.size() > 1) {
    const auto mask = llvm::to_vector(llvm::seq<int>(2 * static_cast<int>(typeOf(pieces[0]).lanes())));
    Values joined;
    for (size_t index = 0; index < pieces.size(); index += 2)
      joined.push_back(importShuffle(pieces[index], pieces[std::min(index + 1, pieces.size() - 1)], mask));
    pieces = joined;
  }
  const auto lanes = static_cast<int>(type.bits() / way.type.elementBits());
  return reinterpret(typeOf(pieces[0]).bits() == type.bits()
                         ? pieces[0]
                         : importShuffle(pieces[0], pieces[0], llvm::to_vector(llvm::seq<int>(lanes))),
                     type);
}

void FunctionImporter::importStreamingStore(const Item &store, Value address) {
  Values parts;
  appendParts(store.operand(0), parts);
  for (auto [value, part] : llvm::zip_equal(parts, types_.partsOf(store.operand(0).type))) {
    const Value place = builder_.offsetAddress(address, static_cast<int64_t>(part.offset));
    const llvm::Align alignment = llvm::commonAlignment(store.alignment(), part.offset);
    if (!tryStreamingStore(value, place, alignment))
      builder_.store(value, place, alignment.value(), store.flags & Node::Volatile);
  }
}

bool FunctionImporter::tryStreamingStore(Value value, Value address, llvm::Align alignment) {
  const Type type = typeOf(value);
  const Way way = widestWay(target_, function().attributes.features, streamingStore, type, alignment);
  if (!way.intrinsic)
    return false;
  const auto lanes = static_cast<int>(way.type.lanes());
  const Value whole = reinterpret(value, way.type.withLanes(type.bits() / way.type.elementBits()));
  for (int first = 0; first < static_cast<int>(typeOf(whole).lanes()); first += lanes) {
    const Value piece =
        typeOf(whole) == way.type
            ? whole
            : importShuffle(whole, whole, llvm::to_vector(llvm::seq<int>(first, first + lanes)));
    applyIntrinsic(*way.intrinsic,
                   {builder_.offsetAddress(address, int64_t{first} * way.type.element().bytes()), piece});
  }
  return true;
}

} // namespace pleat
