// Type-checks TableGen dags and turns them into expressions. Subclasses say what names mean, and add
// operators of their own.
#pragma once

#include "describe/source.h"

namespace pleat::model {

class ExpressionReader {
public:
  /// One argument of a dag: `value`, `$name` or `value:$name`.
  struct Argument {
    const llvm::Init *value;
    llvm::StringRef name = {};
  };
  using Arguments = llvm::SmallVector<Argument, 4>;

  /// Errors are reported at the record `owner`.
  ExpressionReader(const Source &source, Description &description, const Record &owner)
      : source_(source), description_(description), pool_(description.semantics.pool), owner_(owner) {}
  virtual ~ExpressionReader() = default;

  /// `hint` is the type for an expression that has none of its own, such as a bare number.
  ExpressionRef read(Argument argument, Type hint = {});
  ExpressionRef readAs(Argument argument, Type type);

protected:
  virtual ExpressionRef readName(Argument argument);
  /// Reads a bare record, or a dag whose operator is neither an operation nor a type.
  virtual ExpressionRef readOther(const Record &record, const llvm::DagInit *dag, Type hint);

  static Arguments argumentsOf(const llvm::DagInit &dag);
  /// Whether the argument has no type of its own, and must take one from its context.
  static bool isUntyped(Argument argument);
  const Record &operatorOf(const llvm::DagInit &dag) const;
  Arguments expectArguments(const llvm::DagInit &dag, size_t count) const;
  [[noreturn]] void fail(const llvm::Twine &message) const { source_.fail(owner_, message); }

  const Source &source_;
  Description &description_;
  ExpressionPool &pool_;
  const Record &owner_;

private:
  ExpressionRef readConstant(Type type, const llvm::DagInit &dag);
  llvm::APInt readElement(Type type, const llvm::Init *value) const;
  ExpressionRef readOperation(Op op, const llvm::DagInit &dag, Type hint);
  ExpressionRef readAccess(Op op, const llvm::DagInit &dag, Type hint);
  ExpressionList readAlike(llvm::ArrayRef<Argument> arguments, Type hint);
  std::vector<int32_t> readMask(Argument argument, unsigned sourceLanes) const;
};

/// Works out an operation on constants, and drops an operand of 0 that changes nothing.
ExpressionRef simplified(ExpressionPool &pool, ExpressionRef expression);

} // namespace pleat::model
