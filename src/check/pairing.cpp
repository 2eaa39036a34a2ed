#include "check/pairing.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

#include <utility>

namespace pleat::check {
namespace {

/// How many selected instructions a final one may have moved ahead of.
constexpr unsigned maxOvertaken = 64;

class Walk : Versions {
public:
  explicit Walk(const Versions &versions)
      : Versions(versions), following_(laidOut.blocks.size()), lastSettled_(selected.blocks.size()) {
    for (size_t position = 1; position < laidOut.order.size(); ++position)
      following_[laidOut.order[position - 1]] = laidOut.order[position];
    for (const BlockId block : laidOut.order)
      if (laidOut[block].label)
        labelled_[laidOut[block].label.raw] = block;
    if (laidOut.jumpTableEdges.size() != selected.jumpTableEdges.size())
      fail({}, "its jump tables have changed in size");
    for (const auto [ours, theirs] : llvm::zip(selected.jumpTableEdges, laidOut.jumpTableEdges))
      if (auto &blocks = tableEntries_[ours.index]; !llvm::is_contained(blocks, laidOut[theirs].to))
        blocks.push_back(laidOut[theirs].to);
  }

  Pairing run() {
    at_ = {.place = {laidOut.order.front()}, .due = {selected.order.front()}};
    schedule(at_);
    while (!pending_.empty()) {
      at_ = pending_.back();
      pending_.pop_back();
      const auto first = static_cast<uint32_t>(result_.actions.size());
      walkVertex();
      result_.runs[at_.vertex] = {first, static_cast<uint32_t>(result_.actions.size() - first)};
    }
    checkProgress();
    result_.graph.analyze();
    return std::move(result_);
  }

private:
  /// Where the walk stands in both versions.
  struct Cursor {
    VertexId vertex = {};
    Place place, due;
    // What happens first in a new vertex, in this order.
    Place thrower = {};
    EdgeId edge = {};
    bool entersBlock = false;
    bool hasSkippedBranch = false;
  };

  Value selectedAt(Place place) const { return selected.code(place.block)[place.position]; }
  Value due() const { return selectedAt(at_.due); }
  /// A pass that replaces an instruction leaves an Alias.
  Value imageOf(Value instruction) const { return laidOut.resolve(instruction); }
  void add(Action::Kind kind, Value instruction = {}, EdgeId edge = {}) {
    result_.actions.append({.kind = kind, .place = at_.place, .selected = instruction, .edge = edge});
  }

  VertexId addVertex(Place start) {
    result_.runs.append({});
    result_.starts.append(start);
    idleSuccessors_.append({});
    return result_.graph.addVertex();
  }
  VertexId schedule(Cursor cursor) {
    cursor.vertex = addVertex(cursor.place);
    pending_.push_back(cursor);
    return cursor.vertex;
  }
  void fork(const Cursor &cursor) { result_.graph.addEdge(at_.vertex, schedule(cursor)); }

  void walkVertex() {
    if (at_.thrower.block)
      result_.actions.append({.kind = Action::Kind::Landing, .place = at_.thrower});
    if (at_.edge)
      take(at_.edge);
    if (at_.edge || at_.vertex == VertexId(0))
      settle();
    isIdle_ = !at_.edge;
    if (at_.entersBlock)
      return enter(at_.place.block);
    while (selected[due()].op != Op::Unreachable && step())
      ++at_.place.position;
  }

  void take(EdgeId edge) {
    add(Action::Kind::Edge, {}, edge);
    at_.due = {selected[edge].to};
  }

  /// Runs the selected code up to the next instruction that needs a final one. In an endless loop of jumps it
  /// stops at a jump.
  void settle() {
    for (++settleCount_;;) {
      const Node &node = selected[due()];
      if (node.op == Op::Jump) {
        if (std::exchange(lastSettled_[at_.due.block], settleCount_) == settleCount_)
          return;
        take(selected.successors(at_.due.block)[0]);
        continue;
      }
      const auto *early = llvm::find(early_, due());
      if (early != early_.end()) {
        early_.erase(early);
        add(Action::Kind::Overtaken, due());
      } else if (!isConstant(node)) {
        if (node.op != Op::Entry && node.op != Op::MoveStackAddress)
          return;
        add(Action::Kind::Definition, due());
      }
      ++at_.due.position;
    }
  }

  void requireNoneEarly() const {
    if (!early_.empty())
      fail(at_.place, "the " + nameOfSelected(due()) + " is missing before it");
  }

  /// Takes one final instruction. Returns false if the vertex ends with it.
  bool step() {
    if (at_.place.position == laidOut[at_.place.block].code.count) {
      if (!following_[at_.place.block])
        fail(at_.place, "control runs off the end, where the " + nameOfSelected(due()) + " is due");
      enter(following_[at_.place.block]);
      return false;
    }
    const Value instruction = finalAt(at_.place);
    const Node &node = laidOut[instruction];
    if (const BlockId label = labelOf(node)) {
      if (node.op == machine.jump)
        enter(label);
      else
        pairBranch(node, label);
      return false;
    }
    if (imageOf(due()) == instruction && !isGenericEnd(selected[due()]))
      return pairDue(node);
    if (const Value later = findOvertaking(instruction)) {
      early_.push_back(later);
      add(Action::Kind::Early, later);
    } else if (node.op != Op::Unwind) {
      addAddition(instruction);
    }
    if (isFormThat(node, Form::Jumps | Form::Branches | Form::Calls))
      fail(at_.place, "it stands where the " + nameOfSelected(due()) + " is due");
    return true;
  }

  void addAddition(Value instruction) {
    llvm::SmallVector<Value, 3> parts = fusedParts.lookup(instruction.index);
    if (parts.empty())
      parts.emplace_back();
    for (const Value part : parts)
      result_.actions.append({.kind = Action::Kind::Added,
                              .place = {at_.place.block, at_.place.position, part},
                              .selected = due()});
  }

  static bool isGenericEnd(const Node &node) {
    return isGeneric(node.op) && has(node.op, OpInfo::Terminates);
  }

  BlockId labelOf(const Node &node) const {
    const unsigned slot = isGeneric(node.op) ? noIndex : target.form(node.op).labelSlot;
    const Value label = slot == noIndex ? Value() : node.operands.of(laidOut.values)[slot];
    return label.isLiteral() ? BlockId(label.asLiteral()) : BlockId();
  }

  bool hasEffects(const Node &node) const {
    return isGeneric(node.op) ||
           isFormThat(node, Form::Loads | Form::Stores | Form::HasEffects | Form::Calls);
  }

  /// The selected instruction that this final one stands for, if that comes soon after the one that is due.
  Value findOvertaking(Value instruction) const {
    if (target.hazards.empty() && machine.laneMask == 0)
      return {};
    Value passedEffect;
    Place place = at_.due;
    for (unsigned count = 0; count < maxOvertaken; ++count) {
      const Value later = selectedAt(place);
      const Node &node = selected[later];
      if (node.op == Op::Jump) {
        place = {selected[selected.successors(place.block)[0]].to};
        continue;
      }
      if (++place.position == selected[place.block].code.count)
        break;
      if (isConstant(node) || isOneOf(node.op, {Op::Entry, Op::MoveStackAddress}) ||
          llvm::is_contained(early_, later))
        continue;
      if (imageOf(later) == instruction) {
        if (passedEffect && hasEffects(node))
          fail(at_.place, "it has moved ahead of the " + nameOfSelected(passedEffect));
        return later;
      }
      if (!passedEffect && hasEffects(node))
        passedEffect = later;
    }
    return {};
  }

  bool pairDue(const Node &node) {
    const Node &original = selected[due()];
    if (isFormThat(original, Form::Branches))
      fail(at_.place, "it leads to no block");
    add(Action::Kind::Paired, due());
    isIdle_ = false;
    if (isFormWith(original, MachineFlags::mayLand) != isFormWith(node, MachineFlags::mayLand))
      fail(at_.place, "it has gained or lost a landing pad");
    if (isFormThat(original, Form::Jumps | Form::Calls))
      requireNoneEarly();
    if (isFormThat(original, Form::Jumps)) {
      if (!leavesFunction(original))
        jumpIndirectly();
      return false;
    }
    ++at_.due.position;
    if (isFormWith(original, MachineFlags::mayLand)) {
      forkAtCall(laidOut.landings[node.block]);
      return false;
    }
    settle();
    return true;
  }

  void forkAtCall(const Landing &landing) {
    if (landing.action != selected[due()].immediate)
      fail(at_.place, "it asks for other handlers than in the selected code");
    const IdRange<EdgeId> edges = selected.successors(at_.due.block);
    fork({.place = {landing.pad}, .thrower = at_.place, .edge = edges[1], .entersBlock = true});
    fork({.place = {at_.place.block, at_.place.position + 1}, .edge = edges[0]});
  }

  void pairBranch(const Node &node, BlockId label) {
    const Node &original = selected[due()];
    if (!isFormThat(node, Form::Branches) || !isFormThat(original, Form::Branches))
      fail(at_.place, "it stands where the " + nameOfSelected(due()) + " is due");
    requireNoneEarly();
    const Form &form = target.form(original.op);
    const unsigned slot = target.form(node.op).conditionSlot;
    add(Action::Kind::Paired, due());
    const bool isInverted = result_.actions.back().isInverted =
        form.conditionSlot == noIndex || slot == noIndex
            ? node.op == form.inverse
            : node.operands.of(laidOut.values)[slot] != selected.operand(due(), form.conditionSlot);
    const IdRange<EdgeId> edges = selected.successors(at_.due.block);
    fork({.place = {label}, .edge = edges[isInverted ? 1 : 0], .entersBlock = true});
    fork({.place = {at_.place.block, at_.place.position + 1}, .edge = edges[isInverted ? 0 : 1]});
  }

  /// The destinations depend on tables and labels alone, so all copies of one jump share a vertex for them.
  void jumpIndirectly() {
    const auto [entry, isNew] = dispatchers_.try_emplace(due().index);
    if (isNew)
      entry->second = addVertex(at_.place);
    const VertexId dispatcher = entry->second;
    result_.graph.addEdge(at_.vertex, dispatcher);
    if (!isNew)
      return;
    for (const EdgeId edge : selected.successors(at_.due.block)) {
      llvm::SmallVector<BlockId, 1> blocks = tableEntries_.lookup(edge.index);
      if (const SymbolId label = selected[selected[edge].to].label; blocks.empty())
        blocks.push_back(label ? labelled_.lookup(label.raw) : laidOut[edge].to);
      for (const BlockId block : blocks) {
        if (!block)
          fail(at_.place, "no block has the label of selected b" + llvm::Twine(selected[edge].to.index));
        result_.graph.addEdge(dispatcher, schedule({.place = {block}, .edge = edge, .entersBlock = true}));
      }
    }
  }

  /// Layout leaves out a branch whose outcome is known or does not matter. The allocated branch, which is
  /// still in the pool, shows whether it has done so. This goes on as the selected branch may.
  bool skipsBranch(BlockId block) {
    if (!isFormThat(selected[due()], Form::Branches))
      return false;
    const Form &form = target.form(selected[due()].op);
    const Node &image = laidOut[imageOf(due())];
    const auto operands = image.operands.of(laidOut.values);
    const auto finalEdges = laidOut[image.block].successors.of(laidOut.edges);
    const IdRange<EdgeId> edges = selected.successors(at_.due.block);
    const auto follow = [&](EdgeId edge) {
      fork({.place = {block}, .edge = edge, .entersBlock = true, .hasSkippedBranch = true});
    };
    if (finalEdges.size() == 2 && finalEdges[0].to == finalEdges[1].to) {
      follow(edges[0]);
      follow(edges[1]);
      return true;
    }
    if (form.registers < Form::Registers::Distinct || operands[0] != operands[1])
      return false;
    if (selected.operand(due(), 0).isNode() && selected.operand(due(), 1).isNode())
      add(Action::Kind::Foregone, due());
    else if (selected.operand(due(), 0) != selected.operand(due(), 1))
      return false;
    follow(edges[form.branchesIfSame ? 0 : 1]);
    return true;
  }

  /// Ends the vertex. At most one branch is skipped on the way into a block, so the final code keeps moving.
  void enter(BlockId block) {
    requireNoneEarly();
    if (selected[due()].op == Op::Unreachable || (!at_.hasSkippedBranch && skipsBranch(block)))
      return;
    const auto [entry, isNew] = meetings_.try_emplace({block.index, due().index});
    if (isNew)
      entry->second = schedule({.place = {block}, .due = at_.due});
    result_.graph.addEdge(at_.vertex, entry->second);
    if (isIdle_ && selected[due()].op != Op::Jump)
      idleSuccessors_[at_.vertex] = entry->second;
  }

  /// The final code must not go round a loop in which the selected code stands still.
  void checkProgress() const {
    IdVector<VertexId, VertexId> reachedFrom(idleSuccessors_.size());
    for (VertexId start(0); start.index < reachedFrom.size(); ++start.index) {
      VertexId vertex = start;
      for (; vertex && !reachedFrom[vertex]; vertex = idleSuccessors_[vertex])
        reachedFrom[vertex] = start;
      if (vertex && reachedFrom[vertex] == start)
        fail(result_.starts[vertex], "it is in an endless loop that the selected code lacks");
    }
  }

  Pairing result_;
  Cursor at_;
  std::vector<Cursor> pending_;
  llvm::SmallVector<Value, 4> early_; ///< The selected instructions that have run, but are not yet due.
  bool isIdle_ = false;               ///< The selected code has not moved in this vertex.
  IdVector<VertexId, VertexId> idleSuccessors_;
  IdVector<BlockId, BlockId> following_; ///< In the final order.
  IdVector<BlockId, uint32_t> lastSettled_;
  uint32_t settleCount_ = 0;
  llvm::DenseMap<uint64_t, BlockId> labelled_;
  /// For a selected edge: the final blocks that jump tables have in its place.
  llvm::DenseMap<uint32_t, llvm::SmallVector<BlockId, 1>> tableEntries_;
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, VertexId> meetings_;
  llvm::DenseMap<uint32_t, VertexId> dispatchers_;
};

} // namespace

Pairing pairInstructions(const Versions &versions) { return Walk(versions).run(); }

} // namespace pleat::check
