// A directed graph with its dominators. Vertex 0 is the root: it reaches all others, and no edge leads to it.
#pragma once

#include "ir/dominators.h"
#include "ir/id.h"

#include <llvm/ADT/SmallVector.h>

namespace pleat::check {

using VertexId = Id<struct VertexTag>;

class Graph {
public:
  VertexId addVertex() { return vertices_.append({}); }
  void addEdge(VertexId from, VertexId to) {
    vertices_[from].successors.push_back(to);
    vertices_[to].predecessors.push_back(from);
  }
  size_t size() const { return vertices_.size(); }
  std::span<const VertexId> successors(VertexId vertex) const { return vertices_[vertex].successors; }
  std::span<const VertexId> predecessors(VertexId vertex) const { return vertices_[vertex].predecessors; }

  /// Must be called after the last edge is added, and before any of the following.
  void analyze();

  /// The vertices in reverse postorder, so each comes after its dominators.
  std::span<const VertexId> order() const { return order_; }
  uint32_t position(VertexId vertex) const { return vertices_[vertex].position; }
  /// False only if the vertex lies on no cycle.
  bool mayRepeat(VertexId vertex) const { return vertices_[vertex].mayRepeat; }
  /// The root is its own.
  VertexId dominator(VertexId vertex) const { return found_[tree_.dominator(vertices_[vertex].number)]; }
  bool dominates(VertexId above, VertexId below) const {
    return tree_.dominates(vertices_[above].number, vertices_[below].number);
  }
  VertexId commonDominator(VertexId left, VertexId right) const {
    return found_[tree_.commonDominator(vertices_[left].number, vertices_[right].number)];
  }

private:
  struct Vertex {
    llvm::SmallVector<VertexId, 2> successors, predecessors;
    DominatorTree::Vertex number = ~0U;
    uint32_t position = 0;
    bool mayRepeat = false;
  };

  IdVector<VertexId, Vertex> vertices_;
  std::vector<VertexId> order_;
  std::vector<VertexId> found_; ///< By their numbers in the tree.
  DominatorTree tree_;
};

} // namespace pleat::check
