#include "ir/dominators.h"

namespace pleat {

DominatorTree::Vertex DominatorTree::leastOnPath(Vertex vertex, Vertex current) {
  for (Vertex step = vertex; vertices_[step].linked > current; step = vertices_[step].linked)
    path_.push_back(step);
  for (; !path_.empty(); path_.pop_back()) {
    Facts &below = vertices_[path_.back()];
    const Facts &above = vertices_[below.linked];
    below.least = std::min(below.least, above.least);
    below.linked = above.linked;
  }
  return vertices_[vertex].least;
}

void DominatorTree::linkTree() {
  const auto count = static_cast<Vertex>(vertices_.size());
  for (Vertex vertex = 1; vertex < count; ++vertex) {
    Facts &facts = vertices_[vertex];
    facts.dominator = climb(facts.parent, [&](Vertex above) { return above <= facts.semidominator; });
    const Facts &above = vertices_[facts.dominator], &far = vertices_[above.jump];
    facts.depth = above.depth + 1;
    facts.jump =
        above.depth - far.depth == far.depth - vertices_[far.jump].depth ? far.jump : facts.dominator;
  }
  // Each treeNumber starts as an offset from the dominator's, and is then made absolute.
  for (Vertex vertex = count; --vertex > 0;) {
    uint32_t &size = vertices_[vertices_[vertex].dominator].treeSize;
    vertices_[vertex].treeNumber = size;
    size += vertices_[vertex].treeSize;
  }
  for (Vertex vertex = 1; vertex < count; ++vertex)
    vertices_[vertex].treeNumber += vertices_[vertices_[vertex].dominator].treeNumber;
}

} // namespace pleat
