// Walks the selected and the final code together, and so checks that control takes the same ways in both,
// that no instruction is lost, and that those with effects keep their order.
//
// The result has a vertex for each pair of a final block and the selected instruction that is due there. So a
// tail that two blocks share gives two vertices, and so does a block that layout has repeated. Each vertex
// has a run of actions, and each path from the root is one way through both versions.
#pragma once

#include "check/graph.h"
#include "check/versions.h"

namespace pleat::check {

using ActionId = Id<struct ActionTag>;

struct Action {
  enum class Kind : uint8_t {
    Paired,  ///< The final instruction at `place` stands for `selected`.
    Early,   ///< The same, but it has moved ahead. An Overtaken action follows in the same vertex.
    Added,   ///< The final instruction at `place` stands for no selected one.
    Landing, ///< The call at `place` has thrown.
    // These happen in the selected code alone.
    Overtaken,  ///< It is the turn of `selected`, whose final instruction has run early.
    Definition, ///< `selected` is an Entry or a MoveStackAddress.
    Edge,       ///< Control takes `edge`.
    Foregone,   ///< `selected` is a branch that the final code lacks, because its two inputs are equal.
  };
  Kind kind;
  bool isInverted = false; ///< Of a branch: the final one has the opposite test.
  Place place;
  Value selected = {};
  EdgeId edge = {};

  bool isPaired() const { return kind == Kind::Paired || kind == Kind::Early; }
};

struct Pairing {
  Graph graph;
  IdVector<ActionId, Action> actions;
  IdVector<VertexId, Range> runs; ///< In `actions`.
  IdVector<VertexId, Place> starts;

  IdRange<ActionId> actionsOf(VertexId vertex) const { return IdRange<ActionId>(runs[vertex]); }
};

Pairing pairInstructions(const Versions &versions);

} // namespace pleat::check
