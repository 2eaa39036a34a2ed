// Decides whether two terms are equal on every path through a graph whose vertices read and write variables.
//
// It puts the variables into SSA form, so each read becomes a symbol or a phi. Two terms are equal if they
// have the same symbol, or if they are equal on every edge into the later of their phis. A pair that is met
// again on the way round a loop may be assumed, which is induction on the length of the path. No pair is
// proved twice, and no vertex has a table of all variables, so the time is near linear.
#pragma once

#include "check/graph.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>
#include <tuple>

namespace pleat::check {

using VariableId = Id<struct VariableTag>;
using AtomId = Id<struct AtomTag>;

/// The low `bytes` bytes of the sum of a symbol and a number. Nothing is known of the bytes above.
struct Term {
  static constexpr uint32_t allBytes = 1U << 30;
  AtomId atom;
  uint32_t bytes = allBytes;
  int64_t offset = 0;

  Term low(uint32_t count) const { return {atom, std::min(bytes, count), offset}; }
  Term operator+(int64_t distance) const { return {atom, bytes, offset + distance}; }
};

class Equalities {
public:
  /// Equals nothing, not even itself.
  static constexpr Term nothing{AtomId(0)};
  /// Any term will do where this one is wanted.
  static constexpr Term undefined{AtomId(1)};

  /// Reads and writes, in the order in which they happen.
  struct Script {
    struct Access {
      VariableId variable;
      Term term; ///< A read gives a meaning to this term's atom.
      bool isWrite;
    };
    std::vector<Access> accesses;
  };

  explicit Equalities(const Graph &graph);

  /// If `isAlwaysWritten`, every path to a read passes a write.
  VariableId addVariable(Term initial, bool isAlwaysWritten = false);
  /// A symbol that gets a new value each time that the vertex runs. The root runs once.
  Term addSymbol(VertexId vertex);
  Script &scriptOf(VertexId vertex) { return scripts_[vertex]; }
  /// The result may be written only later in the same vertex.
  Term read(Script &script, VariableId variable);
  static void write(Script &script, VariableId variable, Term term) {
    script.accesses.push_back({variable, term, true});
  }

  /// Must be called once the scripts are complete, and before any of the following.
  void solve();

  /// What two terms come to on some path on which they differ.
  struct Difference {
    Term found, wanted;
  };
  /// Says how many low bytes two different symbols are known to share.
  using Likeness = llvm::function_ref<uint32_t(AtomId found, AtomId wanted)>;
  /// Both terms must be from one vertex. Gives nothing if `found` has all the bytes of `wanted`.
  std::optional<Difference> compare(Term found, Term wanted, Likeness sharedBytes);
  /// For a phi: the vertex at which its paths meet. None for a symbol.
  VertexId meetingOf(AtomId atom) const { return atoms_[atom].variable ? atoms_[atom].vertex : VertexId(); }

private:
  struct Atom {
    VertexId vertex;
    VariableId variable = {}; ///< Set for a phi.
    Term meaning = {};        ///< Set for a read.
  };
  struct Variable {
    Term current;
    bool isAlwaysWritten;
    llvm::SmallVector<VertexId, 2> writers = {};
    VertexId aboveReads = {}; ///< Dominates each vertex that reads it before writing it.
    /// If it has phis: what it holds at the ends of the vertices, from each rank on.
    std::vector<std::pair<uint32_t, Term>> history = {};
  };
  /// A goal that must hold on each edge into a phi.
  struct Split {
    Difference goal;
    bool splitsFound, splitsWanted;
    std::span<const VertexId> sources; ///< Of the edges that are still to do.
  };
  using Pair = std::tuple<uint32_t, uint32_t, uint32_t, uint32_t>;

  void survey();
  IdVector<VertexId, std::vector<VertexId>> findFrontiers() const;
  VertexId scopeOf(const Variable &variable) const;
  void placePhis();
  void rename();
  /// Puts what the term's atom stands for in its place.
  static Term substitute(Term term, Term meaning) { return meaning.low(term.bytes) + term.offset; }
  Term resolve(Term term) const;
  Term argumentOf(Term phi, VertexId from) const;
  bool split(const Difference &goal);
  std::optional<Difference> nextGoal();

  const Graph &graph_;
  IdVector<VertexId, Script> scripts_;
  IdVector<AtomId, Atom> atoms_;
  IdVector<VariableId, Variable> variables_;
  IdVector<VertexId, std::vector<AtomId>> phis_;
  IdVector<VertexId, uint32_t> ranks_; ///< In a preorder walk of the dominator tree.
  /// Pairs that are proved or assumed, each with the difference of its offsets.
  llvm::DenseMap<Pair, int64_t> known_;
  std::vector<Pair> assumed_; ///< By the comparison at hand.
  std::vector<Split> splits_;
  std::optional<Difference> late_; ///< The first goal whose found symbol `split` had to give up.
};

} // namespace pleat::check
