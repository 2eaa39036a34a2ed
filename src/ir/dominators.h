// The dominator tree of a graph, in time O(edges * log vertices) whatever its shape.
//
// The method is Georgiadis's semi-NCA: Lengauer and Tarjan's semidominators, and then for each vertex the
// nearest ancestor of its parent that is not below its semidominator. Each vertex also keeps a pointer far up
// the tree (Myers's skew-binary scheme), so that no climb takes more than a logarithm of steps.
#pragma once

#include "ir/id.h"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace pleat {

class DominatorTree {
public:
  /// Vertices are numbered in the order in which a depth-first search from vertex 0 first reaches them.
  using Vertex = uint32_t;

  void clear() { vertices_.clear(); }
  /// `parent` is the vertex from which the search came. The root is its own.
  Vertex add(Vertex parent) {
    const auto vertex = static_cast<Vertex>(vertices_.size());
    appendInPlace(vertices_, {.parent = parent, .linked = parent, .semidominator = vertex, .least = vertex});
    return vertex;
  }

  /// `forEachPredecessor(vertex, visit)` calls `visit` with each predecessor that the search reached.
  void build(auto forEachPredecessor) {
    for (auto vertex = static_cast<Vertex>(vertices_.size()); --vertex > 0;) {
      Vertex best = vertices_[vertex].parent;
      forEachPredecessor(vertex, [&](Vertex from) {
        if (from != vertex)
          best = std::min(best, from < vertex ? from : leastOnPath(from, vertex));
      });
      vertices_[vertex].semidominator = vertices_[vertex].least = best;
    }
    linkTree();
  }

  Vertex dominator(Vertex vertex) const { return vertices_[vertex].dominator; }
  uint32_t treeNumber(Vertex vertex) const { return vertices_[vertex].treeNumber; }
  bool dominates(Vertex above, Vertex below) const {
    return vertices_[below].treeNumber - vertices_[above].treeNumber < vertices_[above].treeSize;
  }
  Vertex commonDominator(Vertex left, Vertex right) const {
    return climb(left, [&](Vertex vertex) { return dominates(vertex, right); });
  }

private:
  struct Facts {
    Vertex parent;
    Vertex linked; ///< An ancestor in the search's tree, as far up as paths have been shortened.
    Vertex semidominator;
    Vertex least; ///< The least semidominator on the way from here to just below `linked`.
    Vertex dominator = 0, jump = 0;
    uint32_t depth = 0;
    uint32_t treeNumber = 0; ///< In a preorder walk of the dominator tree.
    uint32_t treeSize = 1;
  };

  /// The nearest dominator of the vertex, or the vertex itself, that passes the test. The test must hold for
  /// every dominator of a vertex for which it holds.
  Vertex climb(Vertex vertex, auto test) const {
    while (!test(vertex))
      vertex = test(vertices_[vertex].jump) ? vertices_[vertex].dominator : vertices_[vertex].jump;
    return vertex;
  }
  /// The least semidominator among the vertex and those of its ancestors that are numbered after `current`.
  Vertex leastOnPath(Vertex vertex, Vertex current);
  void linkTree();

  std::vector<Facts> vertices_;
  std::vector<Vertex> path_;
};

} // namespace pleat
