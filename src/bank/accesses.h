// Loads and stores for a target with a bank, where a program has ordinary byte addresses but the machine
// moves only rows, or a row for each lane. An access of that shape becomes one BankLoad or BankStore. Any
// other is built from several.
#pragma once

#include "ir/composer.h"
#include "target/target.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

namespace pleat {

class BankAccesses {
public:
  /// An address in the bank, or else in ordinary memory, with what is known about the access through it.
  struct Pointer {
    Value address;
    uint64_t alignment;
    bool isInBank;
    Access access = {};
  };
  /// The operands of a Gather or a Scatter.
  struct Lanes {
    Value value, mask;
    Pointer base; ///< Its alignment is each lane's.
    Value indices;
    int64_t scale;
    bool isSigned;
    bool stores;
    unsigned addressBits; ///< Addresses wrap at this width.
  };
  using AlignedValues = llvm::SmallVector<std::pair<Value, uint64_t>, 4>;

  /// `aligned` has the parameters whose alignment is promised.
  BankAccesses(const Target &target, Composer &builder, AlignedValues aligned)
      : target_(target), builder_(builder), function_(builder.function()), row_(target.machine().bank.row),
        pointer_(target.machine().pointer), aligned_(std::move(aligned)) {}

  Value load(Type type, Pointer pointer);
  void store(Value value, Pointer pointer);
  /// memmove, or memset if `from` has no address and `byte` is given.
  void transfer(Pointer to, Pointer from, Value byte, Value size);

  /// If it is slow, `whySlow` says why. A store gives no value.
  Value access(const Lanes &lanes, std::string &whySlow);

private:
  /// The extended value times the factor.
  struct Summand {
    Value value;
    int64_t factor;
    Op extension;
  };
  /// Lane i's address is the sum of the scalars, of lane i of the vectors, and of offsets[i].
  struct Sum {
    llvm::SmallVector<Summand, 4> scalars, vectors;
    std::vector<int64_t> offsets;
  };

  Summand inRows(Summand term);
  Value number(int64_t value) { return function_.constant(pointer_, value); }
  Value resize(Value value, Type type, Op extension = Op::ZeroExtend) {
    return builder_.resize(value, type, extension);
  }
  Value splat(Value scalar);
  /// `count` lanes from `first` on. Those past the end come from `filler`, or are unspecified without one.
  Value slice(Value vector, unsigned first, unsigned count, Value filler = {});
  Value concatenate(Value low, Value high);
  Pointer temporary(uint64_t bytes);
  Pointer offset(Pointer pointer, uint64_t bytes);
  uint64_t alignmentOf(Value value, unsigned depth = 0) const;
  /// Runs `body` for 0, `step`, and so on, up to `end`, which is a multiple of `step`.
  void repeat(Value end, int64_t step, llvm::function_ref<void(Value)> body);
  /// Builds an if-then-else. If its arms return values, it returns that of the arm which ran.
  Value choose(Value condition, float probability, llvm::function_ref<Value()> ifTrue,
               llvm::function_ref<Value()> ifFalse);

  bool canMoveWords(Type type, const Pointer &pointer) const;
  Value rowOf(Value address);
  Value columnOf(Value address);
  Value loadWords(unsigned count, Pointer pointer);
  void storeWords(Value words, Pointer pointer);
  Value accessRow(Op op, Value value, Value mask, Value where, Access access);
  llvm::SmallVector<Value, 4> copyRowsOut(uint64_t bytes, Pointer pointer, Pointer &copy, Pointer &within);

  void addSummand(Sum &sum, Summand term, unsigned addressBits, unsigned depth);
  Value accessColumns(const Lanes &lanes, const Sum &sum, Value base);
  Value accessOneByOne(const Lanes &lanes);

  const Target &target_;
  Composer &builder_;
  Function &function_;
  const Type row_, pointer_;
  AlignedValues aligned_;
};

} // namespace pleat
