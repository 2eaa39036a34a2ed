// Reduced, ordered binary decision diagrams (Bryant), with complemented edges. Equal functions are the same
// Diagram, so a diagram can be satisfied unless it is `never`.
#pragma once

#include <cstdint>
#include <vector>

namespace pleat::prove {

/// A function of numbered bits. It is valid as long as its Diagrams.
struct Diagram {
  uint32_t edge = 0; ///< Twice a node's index, plus one for that node's complement.

  Diagram operator~() const { return {edge ^ 1}; }
  bool operator==(const Diagram &) const = default;
};

class Diagrams {
public:
  static constexpr Diagram never{0}, always{1};
  /// Thrown when the effort is spent.
  struct Exhausted {};

  /// The effort is a number of steps, each of which may make a node.
  explicit Diagrams(unsigned effort);

  /// Bits with lower numbers are tested first.
  Diagram bit(uint32_t number) { return node(number, always, never); }
  Diagram choose(Diagram condition, Diagram ifTrue, Diagram ifFalse);
  Diagram both(Diagram a, Diagram b) { return choose(a, b, never); }
  Diagram either(Diagram a, Diagram b) { return choose(a, always, b); }
  Diagram differ(Diagram a, Diagram b) { return choose(a, ~b, b); }
  /// The function holds if just these bits are set. It must not be `never`.
  std::vector<uint32_t> satisfy(Diagram function) const;
  void spend();

private:
  struct Node {
    uint32_t bit;
    Diagram ifSet, ifClear; ///< `ifClear` is never a complement.
  };
  struct Choice {
    Diagram condition, ifTrue, ifFalse, result;
  };

  Diagram node(uint32_t bit, Diagram ifSet, Diagram ifClear);
  uint32_t &slotOf(const Node &wanted);
  Diagram given(Diagram function, uint32_t bit, bool isSet) const;

  std::vector<Node> nodes_;
  std::vector<uint32_t> slots_; ///< A hash table of the nodes' indices.
  std::vector<Choice> recent_;  ///< A cache, in which a new entry displaces an old one.
  unsigned effort_;
};

} // namespace pleat::prove
