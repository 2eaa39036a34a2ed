// Compiles a query to machine code, and counts the rows of a table for which it holds:
//
//   query 'price * quantity > 500 & (id < 10 | price = 7)'
#include <pleat/builder.h>
#include <pleat/jit.h>

#include <cctype>
#include <charconv>
#include <cstddef>
#include <iostream>
#include <stdexcept>

namespace {

using Builder = pleat::FunctionBuilder;
using Binary = Builder::Binary;
using Type = Builder::Type;
using Value = Builder::Value;

struct Row {
  int64_t id, price, quantity;
};
constexpr std::pair<std::string_view, size_t> columns[] = {
    {"id", offsetof(Row, id)}, {"price", offsetof(Row, price)}, {"quantity", offsetof(Row, quantity)}};

struct Operator {
  std::string_view spelling;
  int precedence;
  Binary operation;
};
constexpr Operator operators[] = {{"|", 1, Binary::Or},  {"&", 2, Binary::And}, {"<", 3, Binary::SLt},
                                  {">", 3, Binary::SGt}, {"=", 3, Binary::Eq},  {"+", 4, Binary::Add},
                                  {"-", 4, Binary::Sub}, {"*", 5, Binary::Mul}};

/// Builds code as it parses. The builder checks the types.
class Parser {
public:
  Parser(std::string_view text, Builder &builder, Value row) : rest_(text), builder_(builder), row_(row) {}

  Value query() {
    const Value result = expression(0);
    expect(rest_.empty());
    return result;
  }

private:
  void expect(bool holds) const {
    if (!holds)
      throw std::runtime_error("syntax error at '" + std::string(rest_) + "'");
  }

  bool take(std::string_view word) {
    while (!rest_.empty() && std::isspace(static_cast<unsigned char>(rest_[0])))
      rest_.remove_prefix(1);
    const bool isThere = rest_.substr(0, word.size()) == word;
    rest_.remove_prefix(isThere ? word.size() : 0);
    return isThere;
  }

  const Operator *takeOperator(int above) {
    for (const Operator &each : operators)
      if (each.precedence > above && take(each.spelling))
        return &each;
    return nullptr;
  }

  Value expression(int above) {
    Value left = operand();
    while (const Operator *next = takeOperator(above))
      left = builder_.binary(next->operation, left, expression(next->precedence));
    return left;
  }

  Value operand() {
    if (take("(")) {
      const Value inner = expression(0);
      expect(take(")"));
      return inner;
    }
    for (const auto &[name, offset] : columns)
      if (take(name))
        return builder_.load(Type::I64,
                             builder_.binary(Binary::Add, row_, builder_.integer(Type::I64, offset)));
    int64_t number = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    expect(error == std::errc());
    rest_.remove_prefix(end - rest_.data());
    return builder_.integer(Type::I64, number);
  }

  std::string_view rest_;
  Builder &builder_;
  Value row_;
};

/// int64_t count(const Row *begin, const Row *end)
Builder countingFunction(std::string_view query) {
  Builder builder("count", {Type::Pointer, Type::Pointer}, Type::I64);
  const Builder::Block head = builder.addBlock({Type::Pointer, Type::I64});
  const Builder::Block body = builder.addBlock(), done = builder.addBlock();
  const Value row = builder.parameter(head, 0), count = builder.parameter(head, 1);
  builder.jump({head, {builder.parameter(0), builder.integer(Type::I64, 0)}});

  builder.open(head);
  builder.branch(builder.binary(Binary::Ne, row, builder.parameter(1)), {body}, {done});

  builder.open(body);
  const Value holds = builder.select(Parser(query, builder, row).query(), builder.integer(Type::I64, 1),
                                     builder.integer(Type::I64, 0));
  builder.jump({head,
                {builder.binary(Binary::Add, row, builder.integer(Type::I64, sizeof(Row))),
                 builder.binary(Binary::Add, count, holds)}});

  builder.open(done);
  builder.returnValue(count);
  return builder;
}

template <class T>
T valueOf(pleat::Result<T> result) {
  if (!result)
    throw std::runtime_error(result.error());
  return std::move(*result);
}

} // namespace

int main(int argc, char **argv) try {
  if (argc != 2)
    throw std::runtime_error("expected one query, such as 'price * quantity > 500'");
  std::vector<Row> table;
  for (int64_t id = 0; id < 1000; ++id)
    table.push_back({id, id * 7 % 100, id % 13});

  const std::string object = valueOf(countingFunction(argv[1]).compile());
  const pleat::LoadedObject code = valueOf(pleat::LoadedObject::load(object));
  const auto count = code.find<int64_t(const Row *, const Row *)>("count");
  std::cout << count(table.data(), table.data() + table.size()) << " rows\n";
} catch (const std::runtime_error &error) {
  std::cerr << "query: " << error.what() << '\n';
  return 1;
}
