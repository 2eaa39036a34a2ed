#include "check/graph.h"

#include <utility>

namespace pleat::check {

void Graph::analyze() {
  std::vector<std::pair<VertexId, size_t>> path;
  const auto enter = [&](VertexId vertex, DominatorTree::Vertex parent) {
    vertices_[vertex].number = tree_.add(parent);
    found_.push_back(vertex);
    path.emplace_back(vertex, 0);
  };
  for (enter(VertexId(0), 0); !path.empty();) {
    const VertexId vertex = path.back().first;
    if (const size_t next = path.back().second++; next == successors(vertex).size()) {
      order_.push_back(vertex);
      path.pop_back();
    } else if (const VertexId to = successors(vertex)[next]; vertices_[to].number == ~0U) {
      enter(to, vertices_[vertex].number);
    }
  }
  assert(order_.size() == size());
  std::ranges::reverse(order_);
  for (uint32_t index = 0; index < order_.size(); ++index)
    vertices_[order_[index]].position = index;
  tree_.build([&](DominatorTree::Vertex number, auto visit) {
    for (const VertexId from : predecessors(found_[number]))
      visit(vertices_[from].number);
  });
  // Each vertex of a cycle lies between the two ends of some edge that leads backwards.
  uint32_t end = 0;
  for (const VertexId vertex : order_) {
    for (const VertexId from : predecessors(vertex))
      if (position(from) >= position(vertex))
        end = std::max(end, position(from) + 1);
    vertices_[vertex].mayRepeat = position(vertex) < end;
  }
}

} // namespace pleat::check
