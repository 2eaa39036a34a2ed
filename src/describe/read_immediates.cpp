// Reads an Immediate. One with a `decoding` is inverted by trying every value of its field.
#include "describe/read_expression.h"
#include "describe/samples.h"

#include <map>

namespace pleat::model {
namespace {

constexpr unsigned mostDecodedBits = 13;

/// Reads an expression of $field.
class DecodingReader final : public ExpressionReader {
public:
  DecodingReader(const Source &source, Description &description, const Record &immediate)
      : ExpressionReader(source, description, immediate), type_(source.type(immediate, "type").element()) {}

  /// For each number, the least field that gives it.
  std::map<int64_t, int64_t> invert(unsigned bits, bool isSigned) {
    if (bits > mostDecodedBits || type_.bits() > 64)
      fail("an immediate with a decoding has at most " + llvm::Twine(mostDecodedBits) +
           " bits in its field, and 64 in its type; describe a wider one as several");
    const ExpressionRef decoding = readAs({&source_.dag(owner_, "decoding")}, type_);
    const ExpressionRef onlyIf =
        owner_.isValueUnset("onlyIf") ? nullptr : readAs({&source_.dag(owner_, "onlyIf")}, i1);
    std::map<int64_t, int64_t> fields;
    SampledMachine machine(description_.semantics, 0);
    for (int64_t field = 0; field < int64_t{1} << bits; ++field) {
      const auto valueOf = [&](ExpressionRef expression) {
        const std::optional<Datum> value = evaluateExpression(expression, machine, [&](ExpressionRef leaf) {
          return Datum::splat(leaf->type, isSigned && bits > 0 ? llvm::SignExtend64(field, bits) : field);
        });
        if (!value || !value->isExact())
          fail("its decoding is undefined where the field is " + llvm::Twine(field) +
               "; exclude that field with onlyIf");
        return value->bits.getSExtValue();
      };
      if (!onlyIf || valueOf(onlyIf) != 0)
        fields.try_emplace(valueOf(decoding), field);
    }
    if (fields.empty())
      fail("onlyIf excludes every value of its field");
    return fields;
  }

private:
  ExpressionRef readName(Argument argument) override {
    if (argument.name != "field")
      fail("a decoding may use only $field, not $" + argument.name);
    return pool_.leaf(Expression::Kind::Operand, type_.asInteger());
  }

  ExpressionRef readOther(const Record &record, const llvm::DagInit *, Type) override {
    fail("a decoding has only generic operations, constants and $field, not " + record.getName());
  }

  Type type_;
};

} // namespace

ImmediateKind readImmediate(const Source &source, Description &description, const Record &immediate) {
  ImmediateKind kind = source.immediateKind(immediate);
  if (immediate.isValueUnset("decoding"))
    return kind;
  if (kind.multipleOf != 1 || kind.references != 0 || kind.signedLowBits != 0 ||
      source.number(immediate, "bias", INT32_MIN) != 0 || !source.strings(immediate, "names").empty())
    source.fail(immediate,
                "with a decoding, it can have no multipleOf, bias, signedLowBits, names or references");
  std::vector<ComputedNumber> &table = description.tables.computedNumbers;
  const auto [entry, isNew] = description.decodedImmediates.try_emplace(&immediate);
  if (isNew) {
    const size_t first = table.size();
    for (const auto &[number, field] :
         DecodingReader(source, description, immediate).invert(kind.bits, source.flag(immediate, "isSigned")))
      table.push_back({number, field});
    entry->second = rangeFrom(first, table);
  }
  kind.computed = entry->second;
  kind.min = table[kind.computed.first].number;
  kind.max = table[kind.computed.end() - 1].number;
  return kind;
}

} // namespace pleat::model
