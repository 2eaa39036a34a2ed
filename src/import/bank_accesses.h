// Loads and stores for a target with a bank, where a program has ordinary byte addresses but the machine
// moves only rows, or a row for each lane. What fits that becomes BankLoad and BankStore. The rest is built
// from them.
#pragma once

#include "ir/builder.h"
#include "target/target.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

namespace pleat {

class BankAccesses {
public:
  /// In the bank, or else in ordinary memory.
  struct Place {
    Value address;
    uint64_t alignment;
    bool isInBank;
    uint16_t flags = 0;
  };
  /// The operands of a Gather or a Scatter.
  struct Lanes {
    Value value, mask;
    Place base; ///< Its alignment is each lane's.
    Value indices;
    int64_t scale;
    bool isSigned;
    bool stores;
    unsigned addressBits; ///< Addresses wrap at this width.
  };
  using AlignedValues = llvm::SmallVector<std::pair<Value, uint64_t>, 4>;

  /// `aligned` has the parameters whose alignment is promised.
  BankAccesses(const Target &target, Builder &builder, AlignedValues aligned)
      : target_(target), builder_(builder), function_(builder.function()), row_(target.machine().bank.row),
        pointer_(target.machine().pointer), aligned_(std::move(aligned)) {}

  // bank_accesses.cpp
  Value load(Type type, Place place);
  void store(Value value, Place place);
  /// memmove, or memset if `from` has no address and `byte` is given.
  void transfer(Place to, Place from, Value byte, Value size);

  // bank_lanes.cpp. If it is slow, `whySlow` says why. A store gives no value.
  Value access(const Lanes &lanes, std::string &whySlow);

private:
  /// Lane i's address is base + the sum of the terms + offsets[i].
  struct Sum {
    struct Item {
      Value value;
      int64_t factor;
      Op extension;
    };
    llvm::SmallVector<Item, 4> scalars, vectors;
    std::vector<int64_t> offsets;
  };

  Sum::Item inRows(Sum::Item term);
  Value number(int64_t value) { return function_.constant(pointer_, value); }
  Value resize(Value value, Type type, Op extension = Op::ZeroExtend);
  Value bitcast(Value value, Type type);
  Value splat(Value scalar);
  Value laneNumbers(Type type);
  /// `count` lanes from `first` on. Those past the end come from `filler`, or are unspecified without one.
  Value slice(Value vector, unsigned first, unsigned count, Value filler = {});
  Value concatenate(Value low, Value high);
  Place temporary(uint64_t bytes);
  Place offset(Place place, uint64_t bytes);
  uint64_t alignmentOf(Value value, unsigned depth = 0) const;
  /// Runs `body` for 0, `step`, and so on, up to `end`, which is a multiple of `step`.
  void repeat(Value end, int64_t step, llvm::function_ref<void(Value)> body);
  /// Gives the value of the arm that ran, if they give any.
  Value choose(Value condition, float probability, llvm::function_ref<Value()> ifTrue,
               llvm::function_ref<Value()> ifFalse);

  bool canMoveWords(Type type, const Place &place) const;
  Value rowOf(Value address);
  Value columnOf(Value address);
  Value loadWords(unsigned count, Place place);
  void storeWords(Value words, Place place);
  Value accessRow(Op op, Value value, Value mask, Value place, uint16_t flags);
  llvm::SmallVector<Value, 4> copyRowsOut(uint64_t bytes, Place place, Place &copy, Place &within);

  void addTerm(Sum &sum, Sum::Item term, unsigned addressBits, unsigned depth);
  Value accessColumns(const Lanes &lanes, const Sum &sum, Value base);
  Value accessOneByOne(const Lanes &lanes);

  const Target &target_;
  Builder &builder_;
  Function &function_;
  const Type row_, pointer_;
  AlignedValues aligned_;
};

} // namespace pleat
