// Reads and evaluates the value that the linker computes for each Reference. Only the simulator needs it.
#include "describe/read_expression.h"

namespace pleat::model {
namespace {

class ReferenceReader final : public ExpressionReader {
public:
  using ExpressionReader::ExpressionReader;

  ExpressionRef readValue() {
    if (owner_.isValueUnset("value"))
      return input(ReferenceInput::Symbol);
    const ExpressionRef value = readAs({&source_.dag(owner_, "value")}, description_.pointer());
    if (contains(value, [](ExpressionRef expression) {
          return expression->is(Expression::Kind::State) ||
                 (expression->is(Expression::Kind::Operation) && !isComputation(expression->op));
        }))
      fail("the value of a reference may use only arithmetic");
    return value;
  }

private:
  ExpressionRef input(ReferenceInput which) {
    return pool_.leaf(Expression::Kind::Operand, description_.pointer(), static_cast<size_t>(which));
  }

  ExpressionRef readName(Argument argument) override {
    if (argument.name == "symbol")
      return input(ReferenceInput::Symbol);
    if (argument.name == "entry")
      return input(ReferenceInput::Entry);
    if (argument.name != "table")
      fail("the value of a reference may name $symbol, $entry and $table, but not $" + argument.name);
    return input(ReferenceInput::Table);
  }
};

std::optional<Datum> valueOf(ExpressionRef expression,
                             llvm::function_ref<uint64_t(ReferenceInput)> addressOf) {
  if (expression->is(Expression::Kind::Operand))
    return Datum::splat(expression->type,
                        static_cast<int64_t>(addressOf(static_cast<ReferenceInput>(expression->index))));
  if (!expression->is(Expression::Kind::Operation))
    return expression->is(Expression::Kind::Constant) ? Datum(expression->type, expression->bits)
                                                      : Datum::undefined(expression->type);
  llvm::SmallVector<Datum, 3> operands;
  for (const ExpressionRef operand : expression->operands) {
    std::optional<Datum> value = valueOf(operand, addressOf);
    if (!value)
      return std::nullopt;
    operands.push_back(std::move(*value));
  }
  return evaluate(expression->op, expression->type, operands, expression->mask);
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
