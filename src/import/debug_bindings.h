// Reads a function's debug records: which variables it has, and where each gets a new meaning.
//
// A variable that clang keeps in memory has a record for each assignment, which is linked to its store. The
// optimizer may have moved or deleted that store:
//
//   store 1, %x, !DIAssignID !1
//   #dbg_assign(1, !x, !1, %x)       x is in memory
//   #dbg_assign(2, !x, !2, %x)       x is 2, since the memory is stale
//   call @f()                        x is unknown, since anything that writes memory may assign to it
//
// The memory counts again after a store that came late, and after a call that is given its address.
#pragma once

#include "import/debug_scopes.h"
#include "import/debug_terms.h"
#include "ir/debug_points.h"

namespace pleat {

class DebugBindings {
public:
  /// Fills the variables, labels, pieces and meanings of `info`, but for their entries.
  void read(const Body &body, llvm::ArrayRef<uint32_t> blocks, const DebugScopes &scopes,
            DebugTermImporter &terms, FunctionDebugInfo &info);

  std::vector<const metadata::Entity *> variables, labels; ///< For those of `info`.
  std::vector<DebugChange> changes;                        ///< Sorted by position.

private:
  using Record = Body::DebugRecord;
  static constexpr uint32_t none = ~0U;
  /// Of the bindings at one position, in their order.
  enum class Rank : uint8_t { EndsAfterStore, FollowsWrite, Recorded, EndsBeforeCall };
  struct Binding {
    uint32_t position;
    Rank rank;
    bool isDeclaration;
    uint32_t variable;
    uint32_t start, end; ///< Bytes of the variable.
    uint32_t meaning;
  };
  struct Variable {
    const metadata::Entity *entity;
    uint32_t scope;
    uint32_t bytes; ///< 0 if that is not known.
    bool hasMemory = false, lacksSomeStore = false, leavesMemory = false;
    Range bindings = {}; ///< In byVariable_.
  };
  /// An assignment's record, with what it would mean if the memory were up to date.
  struct Assignment {
    const metadata::Any *identity;
    Binding inMemory;
  };

  uint32_t variableFor(const metadata::Entity *entity, const metadata::Location *call);
  void addLabel(const Record &record);
  uint32_t addMeaning(const FunctionDebugInfo::Meaning &meaning);
  uint32_t meaningAt(DebugTermId address, uint32_t offset);
  void bind(const Record &record);
  bool isStored(const Record &record, const Binding &inMemory);
  void endAtNextWrite(Binding binding);
  void followStores();
  void followCalls();
  void orderVariables();
  void split(uint32_t number);
  void sortChanges();
  bool isSteady(const Binding &binding) const;

  const Body *body_ = nullptr;
  const DebugScopes *scopes_ = nullptr;
  DebugTermImporter *terms_ = nullptr;
  FunctionDebugInfo *info_ = nullptr;
  std::vector<uint32_t> ranks_; ///< By block: its position in reverse postorder, or `none`.
  llvm::DenseMap<DebugInstance, uint32_t> numbers_;
  std::vector<Variable> variables_;
  std::vector<uint32_t> order_;
  std::vector<Binding> bindings_;
  std::vector<uint32_t> byVariable_; ///< Indexes bindings_.
  std::vector<uint32_t> values_;     ///< The bindings to values, which may have to be ended.
  std::vector<std::pair<const metadata::Any *, uint32_t>> stores_; ///< Each identity and position, sorted.
  std::vector<Assignment> assignments_;
  std::vector<Binding> allocations_; ///< The assignments that are linked to an alloca.
  std::vector<uint32_t> bounds_;
  std::vector<DebugChange> unsorted_;
  uint32_t nextWrite_ = 0;
};

} // namespace pleat
