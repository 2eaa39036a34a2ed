// Moves out of a loop what the loop does not change, and keeps in a value the memory that only it accesses
// there.
//
//   loop: %n = load %p                  before: %n = load %p
//         %s = load %q          ->              store (load %q), $0
//         store (add %s, %n), %q        loop:   store (add (load $0), %n), $0
//                                       after:  store (load $0), %q
//
// Promotion then makes a value of the new stack object. What runs on only some paths of a large loop is left
// to the pass `move-code`, which knows how often each block runs.
#include "ir/block_editor.h"
#include "ir/effects.h"
#include "optimize/loops/shape.h"

namespace pleat::optimize {
namespace {

constexpr size_t maxSmallLoopBlocks = 12, maxExits = 8, maxKept = 12;

class Hoisting final : public Step {
public:
  using Step::Step;

  bool run() override {
    constexpr int64_t baseBudget = 1 << 16, budgetPerBlock = 512;
    if (!prepareLoops(function_, flow_))
      return false;
    pointers_.analyze();
    bench_.notes.findResidents();
    budget_ = baseBudget + budgetPerBlock * static_cast<int64_t>(function_.order.size());
    hasChanged_ = false;
    isStale_.assign(flow_.loops().size(), false);
    for (LoopId id(0); id.index < flow_.loops().size() && budget_ > 0; ++id.index) {
      const LoopShape shape(function_, flow_, id);
      if (!isStale_[id]) {
        survey(shape);
        hoistFrom(shape);
        isStale_[id] = keepInValues(shape);
      }
      // The blocks on its exits are new to the analysis.
      if (shape.loop.parent)
        isStale_[shape.loop.parent] |= isStale_[id];
    }
    return hasChanged_;
  }

private:
  struct Touch {
    Value node;
    bool alwaysRuns; ///< In the first iteration, before anything can leave the loop.
  };

  /// Whether control may not come to the next instruction.
  bool mayLeave(Value value) const {
    const Node &node = function_[value];
    return node.op == Op::Call
               ? !program_.effectsOf(function_, value).alwaysContinues()
               : !isLifetime(node.op) && effectsOf(node).any(Effects::Opaque | Effects::Volatile);
  }

  void survey(const LoopShape &shape) {
    writers_.clear();
    touches_.clear();
    exits_.clear();
    hasTry_ = false;
    bool hasLeft = false;
    for (const BlockId block : shape.blocks()) {
      const bool isOnEveryPath =
          block == shape.header || (shape.latch.block && flow_.dominates(block, shape.latch.block));
      for (const Value value : instructionsOf(function_, block)) {
        const Node &node = function_[value];
        const Effects effects = effectsOf(node);
        --budget_;
        hasTry_ |= node.op == Op::Try || node.op == Op::IndirectJump;
        if (effects.any(Effects::WritesMemory | Effects::Opaque | Effects::Volatile))
          writers_.push_back(value);
        if (effects.any(Effects::AccessesMemory | Effects::Opaque) || isDivision(node.op))
          touches_.push_back({value, isOnEveryPath && !hasLeft});
        hasLeft = hasLeft || mayLeave(value);
      }
      for (const EdgeId edge : function_.successors(block)) {
        const BlockId to = function_[edge].to;
        if (!shape.contains(to))
          exits_.push_back({block, edge});
        hasLeft |= !shape.contains(to) || flow_.position(to) <= flow_.position(block);
      }
    }
  }

  bool isUnchanged(const Location &place) {
    return llvm::none_of(writers_,
                         [&](Value writer) { return --budget_ < 0 || pointers_.mayWrite(writer, place); });
  }

  bool canHoistLoad(Value load, bool alwaysRuns) {
    const Location place = pointers_.locationOf(load);
    if (!isPlainAccess(function_[load]) || !(alwaysRuns || pointers_.isAlwaysThere(place)) ||
        !isUnchanged(place))
      return false;
    if (!alwaysRuns)
      limitAlignment(load, place);
    return true;
  }

  /// For an access that will run where the source's promise about its alignment need not hold.
  void limitAlignment(Value access, const Location &place) {
    Node &node = function_[access];
    node.flags = (node.flags & ~Node::AlignmentMask) |
                 std::countr_zero(std::min(node.alignment(), pointers_.alignmentOf(place)));
  }

  /// Such as `strlen(s)` in a loop that writes nothing.
  bool canHoistCall(Value call) {
    const CallEffects effects = program_.effectsOf(function_, call);
    const auto isHarmless = [&](Value writer) {
      return --budget_ > 0 && function_[writer].op == Op::Call &&
             program_.effectsOf(function_, writer).isRemovable();
    };
    const CallSite &site = siteOf(function_, call);
    return effects.isRemovable() && !site.landing &&
           !sourceOf(function_, call).has(SourceAttributes::NoDuplicate) &&
           ((effects.memory == 0 &&
             llvm::none_of(site.signature.parameters.of(function_.passings),
                           [](const Passing &passing) { return passing.is(Passing::InMemory); })) ||
            llvm::all_of(writers_, isHarmless));
  }

  void hoistFrom(const LoopShape &shape) {
    const bool isSmall = shape.loop.blocks.count <= maxSmallLoopBlocks;
    const Touch *touch = touches_.data(), *const end = touch + touches_.size();
    for (const BlockId block : shape.blocks()) {
      const bool isWorthwhile = isSmall || block == shape.header ||
                                (shape.latch.block && flow_.dominates(block, shape.latch.block));
      Range &code = function_[block].code;
      uint32_t kept = 0;
      for (const Value value : code.of(function_.schedule)) {
        const bool alwaysRuns = touch != end && touch->node == value && (touch++)->alwaysRuns;
        const Op op = function_[value].op;
        const bool moves =
            isWorthwhile &&
            llvm::all_of(function_.operands(value),
                         [&](Value operand) { return shape.isInvariant(operand); }) &&
            (op == Op::Load   ? canHoistLoad(value, alwaysRuns)
             : op == Op::Call ? alwaysRuns && canHoistCall(value)
                              : canSpeculate(function_, value) || (alwaysRuns && isDivision(op)));
        if (!moves) {
          function_.schedule[code.first + kept++] = value;
          continue;
        }
        hoisted_.push_back(value);
        function_[value].block = shape.entry.block;
        if (op == Op::Call)
          for (const Value result : siteOf(function_, value).results.of(function_.values))
            function_[result].block = shape.entry.block;
        else
          function_[value].location = 0;
      }
      code.count = kept;
    }
    appendTo(shape.entry.block);
  }

  /// Puts hoisted_ before the block's terminator.
  void appendTo(BlockId block) {
    if (hoisted_.empty())
      return;
    const size_t last = editor_.open(block).size() - 1;
    for (const Value node : hoisted_)
      editor_.insert(last, node);
    editor_.commit();
    hoisted_.clear();
    hasChanged_ = true;
  }

  /// All the accesses to one place in a loop.
  struct Accesses {
    Values loads, stores;
    Access merged;
    uint64_t alignment = ~uint64_t{0};
    bool isSureToBeThere = false;
    bool storesMustStay = false; ///< Something else reads the place, or an exit may come before any store.
  };

  std::optional<Accesses> findAccesses(const LoopShape &shape, Value store) {
    const Location place = pointers_.locationOf(store);
    const Type type = function_.typeOf(function_.operand(store, 0));
    Accesses found{.merged = function_[store].access(), .isSureToBeThere = pointers_.isAlwaysThere(place)};
    bool isAlwaysStored =
        place.origin.isLocal() && !pointers_.hasEscaped(place.origin) && found.isSureToBeThere;
    for (const auto [value, alwaysRuns] : touches_) {
      const Node &node = function_[value];
      if (--budget_ < 0)
        return std::nullopt;
      if (!shape.contains(node.block))
        continue;
      if (isOneOf(node.op, {Op::Load, Op::Store}) && isPlainAccess(node) &&
          pointers_.locationOf(value).covers(place) &&
          function_.typeOf(node.op == Op::Load ? value : function_.operand(value, 0)) == type) {
        (node.op == Op::Load ? found.loads : found.stores).push_back(value);
        found.merged = found.merged.mergedWith(node.access());
        found.alignment = std::min(found.alignment, node.alignment());
        found.isSureToBeThere |= alwaysRuns;
        isAlwaysStored |=
            node.op == Op::Store && exits_.size() <= maxExits &&
            llvm::all_of(exits_, [&](const auto &exit) { return flow_.dominates(node.block, exit.block); });
      } else if (pointers_.mayWrite(value, place)) {
        return std::nullopt;
      } else {
        found.storesMustStay = found.storesMustStay || pointers_.mayRead(value, place);
      }
    }
    found.storesMustStay |= !isAlwaysStored || hasTry_ || exits_.empty() || exits_.size() > maxExits;
    if (found.merged.aliasClass != place.aliasClass || !found.isSureToBeThere ||
        (found.storesMustStay && found.loads.empty()))
      return std::nullopt;
    if (pointers_.isAlwaysThere(place))
      found.alignment = std::min(found.alignment, pointers_.alignmentOf(place));
    return found;
  }

  Value createAccess(Op op, Type type, std::initializer_list<Value> operands, uint64_t alignment,
                     Access access) {
    const Value node = function_.create(op, type, operands, 0, std::countr_zero(alignment));
    function_[node].setAccess(access);
    return node;
  }

  void keepInValue(const LoopShape &shape, const Accesses &found) {
    const Value address = function_.operand(found.stores[0], 1);
    const Location place = pointers_.locationOf(found.stores[0]);
    const Type type = function_.typeOf(function_.operand(found.stores[0], 0));
    const Value slot = createStackObject(function_, type.bytes(), found.alignment, program_.pointer);
    const auto copy = [&](Value from, Value to) {
      const Value value = createAccess(Op::Load, type, {from}, found.alignment, found.merged);
      hoisted_.insert(hoisted_.end(),
                      {value, createAccess(Op::Store, Type(), {value, to}, found.alignment, found.merged)});
    };
    // A variable that lies there is unknown while its memory is stale.
    const bool isExact = function_[place.base].op == Op::StackAddress;
    const DebugNotes::Bytes bytes{
        place.origin.is(Origin::Kind::Stack) && !found.storesMustStay ? StackObjectId(place.origin.id)
                                                                      : StackObjectId(),
        isExact ? place.offset : 0, isExact ? place.offset + type.bytes() : INT32_MAX};
    copy(address, slot);
    appendTo(shape.entry.block);
    for (const Value load : found.loads)
      function_.operands(load)[0] = slot;
    for (const Value store : found.stores) {
      const Value value = function_.operand(store, 0);
      for (const Value bind : bench_.notes.bindValue(bytes, isExact ? value : Value()))
        insertions_.after(store, bind);
      if (found.storesMustStay)
        insertions_.after(store,
                          createAccess(Op::Store, Type(), {value, slot}, found.alignment, found.merged));
      else
        function_.operands(store)[1] = slot;
    }
    for (const ControlFlow::Predecessor &exit :
         found.storesMustStay ? llvm::ArrayRef<ControlFlow::Predecessor>() : exits_) {
      if (flow_.isReachable(function_[exit.edge].to)) {
        const BlockId onTheWay = addForwardingBlock(function_, function_[exit.edge].to);
        function_[exit.edge].to = onTheWay;
      }
      copy(slot, address);
      llvm::append_range(hoisted_, bench_.notes.bindMemory(bytes));
      appendTo(function_[exit.edge].to);
    }
  }

  /// Returns whether it has added blocks.
  bool keepInValues(const LoopShape &shape) {
    const size_t blockCount = function_.blocks.size();
    llvm::SmallVector<Accesses, 4> chosen;
    llvm::SmallVector<Location, 8> tried;
    for (const auto [store, alwaysRuns] : touches_) {
      if (function_[store].op != Op::Store || !isPlainAccess(function_[store]) ||
          !shape.isInvariant(function_.operand(store, 1)) || tried.size() == maxKept)
        continue;
      const Location place = pointers_.locationOf(store);
      if (llvm::any_of(tried, [&](const Location &other) { return other.covers(place); }))
        continue;
      tried.push_back(place);
      if (std::optional<Accesses> found = findAccesses(shape, store))
        chosen.push_back(std::move(*found));
    }
    for (const Accesses &found : chosen)
      keepInValue(shape, found);
    insertions_.commit(function_);
    return function_.blocks.size() != blockCount;
  }

  Pointers &pointers_ = bench_.pointers;
  BlockEditor editor_{function_};
  Insertions insertions_;
  IdVector<LoopId, uint8_t> isStale_;
  std::vector<Value> writers_, hoisted_;
  std::vector<Touch> touches_;
  llvm::SmallVector<ControlFlow::Predecessor, 8> exits_;
  bool hasTry_ = false, hasChanged_ = false;
  int64_t budget_ = 0;
};

} // namespace

StepPointer createHoisting(Workbench &bench) { return std::make_unique<Hoisting>(bench); }

} // namespace pleat::optimize
