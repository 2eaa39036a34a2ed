// Reads and evaluates the value that the linker computes for each Reference. Only the simulator needs it.
#include "describe/read_expression.h"

namespace pleat::model {
namespace {

class ReferenceReader final : public ExpressionReader {
public:
  using ExpressionReader::ExpressionReader;

  Term readValue() {
    if (owner_.isValueUnset("value"))
      return input(ReferenceInput::Symbol);
    const Term value = readAs({&source_.dag(owner_, "value")}, description_.pointer());
    if (contains(value, [](Term term) {
          return term->is(Expression::Kind::State) ||
                 (term->is(Expression::Kind::Operation) && !isComputation(term->op));
        }))
      fail("the value of a reference may use only arithmetic");
    return value;
  }

private:
  Term input(ReferenceInput which) {
    return pool_.leaf(Expression::Kind::Operand, description_.pointer(), static_cast<size_t>(which));
  }

  Term readName(Argument argument) override {
    if (argument.name == "symbol")
      return input(ReferenceInput::Symbol);
    if (argument.name == "entry")
      return input(ReferenceInput::Entry);
    if (argument.name != "table")
      fail("the value of a reference may name $symbol, $entry and $table, but not $" + argument.name);
    return input(ReferenceInput::Table);
  }
};

std::optional<Datum> valueOf(Term term, llvm::function_ref<uint64_t(ReferenceInput)> addressOf) {
  if (term->is(Expression::Kind::Operand))
    return Datum::splat(term->type,
                        static_cast<int64_t>(addressOf(static_cast<ReferenceInput>(term->index))));
  if (!term->is(Expression::Kind::Operation))
    return term->is(Expression::Kind::Constant) ? Datum(term->type, term->bits)
                                                : Datum::undefined(term->type);
  llvm::SmallVector<Datum, 3> operands;
  for (const Term operand : term->operands) {
    std::optional<Datum> value = valueOf(operand, addressOf);
    if (!value)
      return std::nullopt;
    operands.push_back(std::move(*value));
  }
  return evaluate(term->op, term->type, operands, term->mask);
}

} // namespace

std::optional<Datum> evaluateReference(const Semantics &semantics, unsigned reference,
                                       llvm::function_ref<uint64_t(ReferenceInput)> addressOf) {
  return valueOf(semantics.references[reference], addressOf);
}

void readReferenceValues(Source &source, Description &description) {
  for (const Record *record : source.enumerate("Reference"))
    description.semantics.references.push_back(ReferenceReader(source, description, *record).readValue());
}

} // namespace pleat::model
