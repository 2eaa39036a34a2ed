// Reads the numbers, types and values of a rewrite: everything in it but the shape of its pattern.
#pragma once

#include "describe/rewrite_graph.h"

namespace pleat::model {

/// What the operators of rewrites mean. It remembers, since each of them occurs many times.
class RewriteVocabulary {
public:
  enum class Word : uint8_t {
    None,
    Operation,
    Type,
    // In a pattern, or in a replacement.
    OneOf,
    AnyOrder,
    Provided,
    Define,
    Flag,
    Interleave,
    Again,
    Reload,
    Settled,
    // Types.
    TypeOf,
    DerivedType,
    // Numbers.
    OneUse,
    OfValue,
    OfType,
    OfOperation,
    BitsOf,
    LowMask,
    IsPowerOfTwo,
    Fits,
    Unless,
    MadeBy,
    IsScale,
    Selects,
    Covers,
    ForSize,
  };
  struct Meaning {
    Word word = Word::None;
    uint8_t arguments = 0;       ///< How many it takes. 0 also if that varies.
    RewriteStep::Kind step = {}; ///< The step that it becomes, if its Word serves several.
    uint16_t flag = 0;
    Op op = Op::Undefined;
    bool givesNumber = false;
  };

  /// That of the record, or of the dag's operator.
  Meaning meaningOf(const llvm::Init *value);

private:
  llvm::DenseMap<const llvm::Init *, Meaning> meanings_;
};

class RewriteTermReader {
protected:
  using Kind = RewriteStep::Kind;
  using Step = RewriteGraph::Step;
  using Word = RewriteVocabulary::Word;
  using Meaning = RewriteVocabulary::Meaning;

  /// One argument of a dag: `value`, `$name` or `value:$name`.
  struct Argument {
    const llvm::Init *value;
    llvm::StringRef name = {};

    const llvm::DagInit *dag() const { return llvm::dyn_cast<llvm::DagInit>(value); }
    bool isBareName() const { return !name.empty() && llvm::isa<llvm::UnsetInit>(value); }
    std::string text() const { return isBareName() ? "$" + name.str() : rewriteText(*value); }
  };
  using Arguments = llvm::SmallVector<Argument, 4>;

  struct Typed {
    Step value, type;
  };
  struct Binding {
    llvm::StringRef name;
    Typed matched = {};       ///< For a name in the pattern.
    bool isConstant = false;  ///< It also stands for a number.
    bool isLeaf = true;       ///< Nothing is asked of how it is computed.
    Argument definition = {}; ///< For a name that `define` gives.
  };
  /// An operation's arguments, after its optional type.
  struct Application {
    Op op;
    Argument type;
    Arguments operands;
  };

  RewriteTermReader(const Source &source, RewriteVocabulary &vocabulary, DraftRewrite &draft)
      : source_(source), vocabulary_(vocabulary), draft_(draft) {}

  [[noreturn]] void fail(const llvm::Twine &message) const { source_.fail(*draft_.record, message); }
  Meaning meaningOf(Argument argument) { return vocabulary_.meaningOf(argument.value); }
  /// It checks their number, if the operator takes a fixed one.
  Arguments argumentsOf(Argument dag);
  Application applicationOf(Argument dag);
  Binding *find(llvm::StringRef name);

  bool isNumber(Argument argument);
  /// Whether it is `(sitofp n)`, which stands for a float constant of any format.
  bool isFloatNumber(Argument argument);
  Step readNumber(Argument argument);
  /// A number, or the element of a float constant of this type.
  Step readElement(Argument argument, Step type);
  Step readType(Argument argument);
  /// `hint` is the type for a value that has none of its own.
  Typed readValue(Argument argument, Step hint);
  void requireType(Argument argument, Step actual, Step wanted);
  void checkFlags(Op op, uint16_t flags, Argument argument) const;

  const Source &source_;
  RewriteVocabulary &vocabulary_;
  DraftRewrite &draft_;
  RewriteGraph graph_;
  llvm::SmallVector<Binding, 12> bindings_;

private:
  /// What a defined name stands for. Any other argument stays as it is.
  Argument expanded(Argument argument);
  bool isType(Argument argument);
  bool isUntyped(Argument argument);
  const Binding &readName(Argument argument);
  Op readOperator(Argument argument);
  /// A type, or a value of the pattern that stands for its type.
  Step readTypeOrValue(Argument argument);
  Step readWord(Meaning meaning, const Arguments &arguments);
  Step readFits(Kind kind, const Arguments &arguments);
  llvm::SmallVector<Typed, 3> readAlike(llvm::ArrayRef<Argument> arguments, Step hint);
  Typed readOperation(Argument argument, Step hint, Kind making, uint16_t flags);
  Typed readReload(Argument argument, Step hint);
  Step neededType(Argument argument, Step hint) const;

  unsigned expansions_ = 0;
};

} // namespace pleat::model
