#include "ir/debug_points.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat {
namespace {

constexpr int64_t baseBudget = 1 << 18, budgetPerInstruction = 32;
constexpr unsigned maxMergeRounds = 12;
/// The meaning of a merge that no input has reached yet.
constexpr uint32_t undecided = ~0U;

} // namespace

void DebugPoints::findDominators() {
  tree_.clear();
  blocks_.clear();
  vertices_.assign(flow_->blockCount(), none);
  llvm::SmallVector<std::pair<Vertex, llvm::ArrayRef<uint32_t>>, 32> path;
  llvm::SmallVector<Vertex, 64> postorder;
  const auto enter = [&](uint32_t block, Vertex from) {
    vertices_[block] = tree_.add(from);
    blocks_.push_back({block});
    path.emplace_back(vertices_[block], flow_->successorsOf(block));
  };
  for (enter(flow_->entry(), 0); !path.empty();) {
    const Vertex from = path.back().first;
    if (path.back().second.empty()) {
      postorder.push_back(from);
      path.pop_back();
      continue;
    }
    const uint32_t to = path.back().second.consume_front();
    if (vertices_[to] == none)
      enter(to, from);
    push(blocks_[vertices_[to]].predecessors, from);
  }
  tree_.build([&](Vertex vertex, auto visit) { forEach(blocks_[vertex].predecessors, visit); });
  // The walk then meets a block after its predecessors, but for those that lead back.
  for (const Vertex vertex : llvm::drop_begin(llvm::reverse(postorder)))
    push(blocks_[tree_.dominator(vertex)].children, vertex);
}

void DebugPoints::findFrontiers() {
  for (Vertex join = 1; join < blocks_.size(); ++join)
    forEach(blocks_[join].predecessors, [&](Vertex from) {
      for (; from != tree_.dominator(join) && --budget_ > 0; from = tree_.dominator(from)) {
        uint32_t &frontier = blocks_[from].frontier;
        if (frontier != none && links_[frontier].item == join)
          break;
        push(frontier, join);
      }
    });
}

/// A block that the changes' common dominator does not dominate strictly can be reached without any change,
/// and so needs no merge to leave the piece unknown. False if the budget is spent.
bool DebugPoints::placeMerges(uint32_t piece) {
  pending_.clear();
  placed_.clear();
  Vertex common = links_[pieces_[piece].blocks].item;
  forEach(pieces_[piece].blocks, [&](Vertex vertex) {
    common = tree_.commonDominator(common, vertex);
    blocks_[vertex].lastQueued = piece;
    pending_.push_back(vertex);
  });
  while (!pending_.empty() && budget_ > 0) {
    const Vertex changing = pending_.back();
    pending_.pop_back();
    forEach(blocks_[changing].frontier, [&](Vertex join) {
      --budget_;
      BlockFacts &facts = blocks_[join];
      if (join == common || !tree_.dominates(common, join) || std::exchange(facts.lastMerged, piece) == piece)
        return;
      placed_.push_back(join);
      forEach(facts.predecessors, [&](Vertex) { --budget_; });
      if (std::exchange(facts.lastQueued, piece) != piece)
        pending_.push_back(join);
    });
  }
  if (budget_ <= 0)
    return false;
  for (const Vertex join : placed_) {
    push(blocks_[join].merges, merges_.size());
    merges_.push_back({piece, blocks_[join].block});
  }
  return true;
}

void DebugPoints::addPoint(uint32_t piece, uint32_t meaning) {
  const auto added = static_cast<uint32_t>(info_->points.size());
  info_->points.push_back(
      {std::exchange(point_, added), piece, meaning, std::exchange(pieces_[piece].current, added)});
}

void DebugPoints::visit(Vertex vertex) {
  BlockFacts &facts = blocks_[vertex];
  for (const uint32_t start = vertex == 0 ? 0 : blocks_[tree_.dominator(vertex)].end; point_ != start;) {
    const FunctionDebugInfo::Point &undone = info_->points[point_];
    pieces_[undone.piece].current = undone.overridden;
    point_ = undone.parent;
  }
  forEach(facts.merges, [&](uint32_t merge) {
    addPoint(merges_[merge].piece, undecided);
    merges_[merge].point = point_;
    visited_.push_back(merge);
  });

  const Range code = flow_->positionsOf(facts.block);
  const auto first = std::ranges::lower_bound(changes_, code.first, {}, &DebugChange::position);
  auto change = first;
  // The prologue shows each variable's first meaning, if it has that before any line has run.
  bool isOpening = vertex == 0;
  for (uint32_t position = code.first; position < code.end(); ++position) {
    for (; change != changes_.end() && change->position == position; ++change) {
      isOpening &= pieces_[change->piece].current == 0;
      addPoint(change->piece, change->meaning);
      if (isOpening)
        info_->locations[FunctionDebugInfo::openingLocation].point = point_;
    }
    FunctionDebugInfo::Location &location = info_->locations[FunctionDebugInfo::firstLocation + position];
    location.point = point_;
    isOpening &= location.line == 0;
  }
  for (const DebugChange &made : std::span(first, change))
    if (pieces_[made.piece].staysInBlock)
      addPoint(made.piece, 0);
  facts.end = point_;

  for (const uint32_t successor : flow_->successorsOf(facts.block))
    if (BlockFacts &next = blocks_[vertices_[successor]];
        std::exchange(next.lastPredecessor, vertex) != vertex)
      forEach(next.merges, [&](uint32_t merge) {
        push(merges_[merge].inputs, inputs_.size());
        inputs_.emplace_back(facts.block, pieces_[merges_[merge].piece].current);
      });
}

/// Whether the phi takes on each edge what the piece means there.
bool DebugPoints::passes(uint32_t phi, const Merge &merge) {
  for (uint32_t link = merge.inputs; link != none; link = links_[link].next) {
    const auto [from, point] = inputs_[links_[link].item];
    const uint32_t given = info_->points[point].meaning;
    if (given == undecided)
      continue;
    const FunctionDebugInfo::Meaning &meaning = info_->meanings[given];
    const DebugTerm &term = info_->terms[meaning.term];
    const DebugFlow::Incoming taken = flow_->incomingOf(merge.block, phi, from);
    budget_ -= 1 + taken.searched / 16;
    if (meaning.isAddress || meaning.offset != info_->pieces[merge.piece].offset ||
        (term.kind == DebugTerm::Kind::Node
             ? taken.node.index != term.immediate
             : term.kind != DebugTerm::Kind::Constant || taken.number != term.immediate))
      return false;
  }
  return true;
}

/// By the inputs that are decided so far.
uint32_t DebugPoints::meaningOf(Merge &merge) {
  uint32_t common = undecided;
  bool agree = true;
  const DebugTerm *node = nullptr;
  for (uint32_t link = merge.inputs; link != none; link = links_[link].next) {
    const uint32_t given = info_->points[inputs_[links_[link].item].second].meaning;
    if (given == 0)
      return 0;
    if (given == undecided)
      continue;
    agree = agree && (common == undecided || info_->areAlike(common, given));
    common = common == undecided ? given : common;
    if (const DebugTerm &term = info_->terms[info_->meanings[given].term];
        !node || term.kind == DebugTerm::Kind::Node)
      node = &term;
  }
  if (agree)
    return common;
  if (merge.phi != none && passes(merge.phi, merge))
    return merge.phiMeaning;
  const uint32_t bits = node->bits;
  for (uint32_t phi = 0; flow_->hasPhi(merge.block, phi) && budget_ > 0; ++phi) {
    const Value value = flow_->phiOf(merge.block, phi, bits);
    if (!value || !passes(phi, merge))
      continue;
    merge.phi = phi;
    merge.phiMeaning = info_->meanings.size();
    info_->meanings.push_back(
        {.term = info_->termFor(value, bits), .offset = info_->pieces[merge.piece].offset});
    return merge.phiMeaning;
  }
  return 0;
}

/// It starts from the hope that nothing changes on the edges that lead back.
void DebugPoints::resolveMerges() {
  std::vector<FunctionDebugInfo::Point> &points = info_->points;
  bool hasChanged = true;
  for (unsigned round = 0; hasChanged && round < maxMergeRounds; ++round) {
    hasChanged = false;
    for (const uint32_t merge : visited_)
      if (uint32_t &merged = points[merges_[merge].point].meaning; merged != 0) {
        const uint32_t found = meaningOf(merges_[merge]);
        hasChanged |= std::exchange(merged, found) != found;
      }
  }
  for (const Merge &merge : merges_)
    if (uint32_t &merged = points[merge.point].meaning; hasChanged || merged == undecided)
      merged = 0;
}

void DebugPoints::build(const DebugFlow &flow, std::span<const DebugChange> changes,
                        FunctionDebugInfo &info) {
  if (changes.empty())
    return;
  flow_ = &flow;
  info_ = &info;
  changes_ = changes;
  budget_ = baseBudget + budgetPerInstruction * static_cast<int64_t>(flow.positionCount() + changes.size());
  links_.clear();
  merges_.clear();
  inputs_.clear();
  visited_.clear();
  pieces_.assign(info.pieces.size(), {});
  findDominators();
  findFrontiers();
  for (const DebugChange &change : changes) {
    const Vertex vertex = vertices_[flow.blockAt(change.position)];
    if (uint32_t &blocks = pieces_[change.piece].blocks; blocks == none || links_[blocks].item != vertex)
      push(blocks, vertex);
  }
  for (uint32_t piece = 0; piece < pieces_.size(); ++piece)
    if (const uint32_t blocks = pieces_[piece].blocks; blocks != none && links_[blocks].next != none)
      pieces_[piece].staysInBlock = !placeMerges(piece);

  info.points.reserve(1 + changes.size() + merges_.size());
  point_ = 0;
  for (pending_.assign(1, 0); !pending_.empty();) {
    const Vertex vertex = pending_.back();
    pending_.pop_back();
    visit(vertex);
    forEach(blocks_[vertex].children, [&](Vertex child) { pending_.push_back(child); });
  }
  resolveMerges();
}

} // namespace pleat
