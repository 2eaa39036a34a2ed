// What a FunctionBuilder holds. It makes imported code, as if from LLVM's IR. All of this throws
// CompileError.
#pragma once

#include "ir/composer.h"
#include "ir/error.h"
#include "library/guard.h"
#include "library/source_positions.h"
#include "pleat/builder.h"

#include <llvm/ADT/StringMap.h>

#include <deque>

namespace pleat {

struct FunctionBuilder::State {
  // The names of the public types hide those of the IR here.
  using IrType = pleat::Type;
  using IrValue = pleat::Value;

  Module module;
  llvm::StringMap<SymbolId> symbols;
  std::deque<Function> functions;
  Composer builder;
  std::optional<SourcePositions> positions;
  IrType resultType;
  bool isOpen = false;
  uint32_t earlierValues = 0, earlierBlocks = 0; ///< Handles count on from those of the earlier functions.
  std::optional<Failure> failure;

  static void require(bool holds, const char *fault) {
    if (!holds)
      throw CompileError(fault);
  }
  /// For a table that a public enumeration indexes.
  template <class Entry, size_t Count, class Enumeration>
  static Entry entryFor(const Entry (&table)[Count], Enumeration which) {
    require(static_cast<size_t>(which) < Count, "no such type or operation");
    return table[static_cast<size_t>(which)];
  }
  static IrType typeOf(Type type);
  static IrType valueType(Type type);
  static std::vector<IrType> typesOf(const std::vector<Type> &list);
  static Op operationOf(Binary operation);

  /// Runs the step and remembers its error, unless an earlier step has failed.
  template <class Step>
  Value attempt(const char *method, Step step) {
    IrValue result;
    if (!failure && (failure = runGuarded([&] { result = step(); })))
      failure->message = std::string(method) + ": " + failure->message;
    return static_cast<Value>(result ? earlierValues + result.index : 0);
  }

  Function &function() { return functions.back(); }
  IrValue known(Value value);
  IrValue known(Value value, IrType type);
  BlockId known(Block block);
  IrValue nth(Range list, unsigned index);
  Composer &code();
  /// For the instruction that ends the open block.
  Composer &lastCode();
  Edge edgeTo(const Destination &to, float probability);
  SymbolId symbolNamed(const std::string &name);
  Signature signatureOf(const std::vector<IrType> &parameters, IrType result);
  ValueLayout layoutOfResult(IrType type);

  /// The value, which must be a vector that has the lane.
  IrValue withLane(Value vector, unsigned lane);
  static Access accessFor(Ordering ordering);
  IrValue addAtomic(Op op, IrType accessed, std::initializer_list<IrValue> operands, Ordering ordering,
                    int32_t kind = 0);

  void startFunction(const std::string &name, const std::vector<Type> &parameters, Type result,
                     Linkage linkage);
  void requireFinished() const;
};

} // namespace pleat
