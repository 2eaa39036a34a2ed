#include "emit/assembler/cursor.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace pleat {
namespace {

using llvm::StringRef;

constexpr unsigned maxNesting = 64;

bool isWordCharacter(char character) {
  return llvm::isAlnum(character) || character == '_' || character == '.' || character == '$' ||
         !llvm::isASCII(character);
}

/// The length of the string or character constant that the text starts with, or 0.
size_t quotedLength(StringRef text) {
  if (text.starts_with("'")) {
    const size_t end = text.substr(1).starts_with("\\") ? 3 : 2;
    return text.substr(end).starts_with("'") ? end + 1 : 0;
  }
  if (text.starts_with("\""))
    for (size_t end = 1; end < text.size(); end += text[end] == '\\' ? 2 : 1)
      if (text[end] == '"')
        return end + 1;
  return 0;
}

std::string unescaped(StringRef text) {
  std::string bytes;
  while (!text.empty()) {
    const bool isEscape = text.consume_front("\\");
    const bool isHexadecimal = isEscape && text.consume_front_insensitive("x");
    const StringRef digits = isHexadecimal ? text.take_while(llvm::isHexDigit)
                                           : text.take_front(isEscape ? 3 : 0).take_while([](char digit) {
                                               return digit >= '0' && digit < '8';
                                             });
    if (unsigned number = 0; !digits.take_back(3).getAsInteger(isHexadecimal ? 16 : 8, number)) {
      bytes += static_cast<char>(number);
      text = text.drop_front(digits.size());
    } else if (!text.empty()) {
      const size_t letter = isEscape ? StringRef("bfnrt").find(text[0]) : StringRef::npos;
      bytes += letter == StringRef::npos ? text[0] : "\b\f\n\r\t"[letter];
      text = text.drop_front();
    }
  }
  return bytes;
}

struct Operator {
  StringRef spelling;
  unsigned precedence;
  uint64_t (*apply)(int64_t, int64_t);
};
constexpr uint64_t truth(bool holds) { return holds ? ~uint64_t{0} : 0; }
// The first match wins, so "<<" must come before "<".
constexpr Operator operators[] = {
    {"||", 1, [](int64_t a, int64_t b) -> uint64_t { return a != 0 || b != 0; }},
    {"&&", 2, [](int64_t a, int64_t b) -> uint64_t { return a != 0 && b != 0; }},
    {"<<", 6, [](int64_t a, int64_t b) { return static_cast<uint64_t>(a) << (b & 63); }},
    {">>", 6, [](int64_t a, int64_t b) { return static_cast<uint64_t>(a) >> (b & 63); }},
    {"==", 3, [](int64_t a, int64_t b) { return truth(a == b); }},
    {"!=", 3, [](int64_t a, int64_t b) { return truth(a != b); }},
    {"<>", 3, [](int64_t a, int64_t b) { return truth(a != b); }},
    {"<=", 3, [](int64_t a, int64_t b) { return truth(a <= b); }},
    {">=", 3, [](int64_t a, int64_t b) { return truth(a >= b); }},
    {"<", 3, [](int64_t a, int64_t b) { return truth(a < b); }},
    {">", 3, [](int64_t a, int64_t b) { return truth(a > b); }},
    {"+", 4, nullptr},
    {"-", 4, nullptr},
    {"|", 5, [](int64_t a, int64_t b) -> uint64_t { return a | b; }},
    {"&", 5, [](int64_t a, int64_t b) -> uint64_t { return a & b; }},
    {"^", 5, [](int64_t a, int64_t b) -> uint64_t { return a ^ b; }},
    {"*", 6, [](int64_t a, int64_t b) { return static_cast<uint64_t>(a) * b; }},
    {"/", 6, [](int64_t a, int64_t b) -> uint64_t { return b == -1 ? -static_cast<uint64_t>(a) : a / b; }},
    {"%", 6, [](int64_t a, int64_t b) -> uint64_t { return b == -1 ? 0 : a % b; }},
};

Sum negated(Sum sum) {
  std::swap(sum.plus, sum.minus);
  sum.number = static_cast<int64_t>(-static_cast<uint64_t>(sum.number));
  return sum;
}

class ExpressionReader {
public:
  ExpressionReader(Cursor &cursor, Scope &scope) : cursor_(cursor), scope_(scope) {}

  std::optional<Sum> read(unsigned precedence, unsigned depth) {
    std::optional<Sum> left = depth < maxNesting ? primary(depth + 1) : std::nullopt;
    while (left) {
      const Operator *found = std::ranges::find_if(
          operators, [&](const Operator &each) { return cursor_.rest.starts_with(each.spelling); });
      if (found == std::end(operators) || found->precedence < precedence)
        break;
      cursor_.skip(found->spelling.size());
      const std::optional<Sum> right = read(found->precedence + 1, depth + 1);
      if (!right)
        return {};
      if (!found->apply)
        left = add(*left, found->spelling == "-" ? negated(*right) : *right);
      else if (left->isNumber() && right->isNumber() &&
               (right->number != 0 || !StringRef("/%").contains(found->spelling)))
        left->number = static_cast<int64_t>(found->apply(left->number, right->number));
      else
        return {};
    }
    return left;
  }

private:
  std::optional<Sum> add(Sum left, const Sum &right) const {
    if ((!left.plus.empty() && !right.plus.empty()) || (!left.minus.empty() && !right.minus.empty()))
      return {};
    left.plus += right.plus;
    left.minus += right.minus;
    left.decoration += right.decoration;
    left.number = static_cast<int64_t>(static_cast<uint64_t>(left.number) + right.number);
    if (const std::optional<int64_t> distance = scope_.distance(left.plus, left.minus);
        distance && left.decoration.empty())
      return Sum{left.number + *distance};
    return left;
  }

  std::optional<Sum> primary(unsigned depth) {
    constexpr unsigned unary = 7;
    if (cursor_.take("(")) {
      const std::optional<Sum> inner = read(0, depth);
      return cursor_.take(")") ? inner : std::nullopt;
    }
    for (const StringRef sign : {"+", "#", "-", "~", "!"}) {
      if (!cursor_.take(sign))
        continue;
      const std::optional<Sum> operand = read(unary, depth);
      if (!operand || sign == "+" || sign == "#")
        return operand;
      if (sign == "-")
        return negated(*operand);
      return operand->isNumber() ? std::optional(Sum{sign == "~" ? ~operand->number : operand->number == 0})
                                 : std::nullopt;
    }
    if (const size_t length = quotedLength(cursor_.rest); length != 0 && cursor_.rest[0] == '\'') {
      const std::string character = unescaped(cursor_.rest.substr(1, length - 2));
      cursor_.skip(length);
      return Sum{static_cast<uint8_t>(character[0])};
    }
    const bool isNumeric = !cursor_.atEnd() && llvm::isDigit(cursor_.rest[0]);
    const std::optional<std::string> name = cursor_.name();
    if (!name)
      return {};
    if (uint64_t number = 0; isNumeric && !StringRef(*name).rtrim("ULul").getAsInteger(0, number))
      return Sum{static_cast<int64_t>(number)};
    if (const StringRef direction = StringRef(*name).drop_while(llvm::isDigit);
        isNumeric && direction != "f" && direction != "b")
      return {};
    Sum sum = scope_.valueOf(*name);
    if (cursor_.take("@"))
      sum.decoration = "@" + cursor_.word().upper();
    return sum;
  }

  Cursor &cursor_;
  Scope &scope_;
};

} // namespace

bool Cursor::take(StringRef text) {
  if (!rest.starts_with_insensitive(text))
    return false;
  skip(text.size());
  return true;
}

StringRef Cursor::word() {
  const StringRef found = rest.starts_with("$") ? "" : rest.take_while(isWordCharacter);
  skip(found.size());
  return found;
}

std::optional<std::string> Cursor::name() {
  if (const StringRef found = word(); !found.empty())
    return found.str();
  return rest.starts_with("\"\"") ? std::nullopt : string();
}

std::optional<std::string> Cursor::string() {
  const size_t length = quotedLength(rest);
  if (length == 0 || rest[0] != '"')
    return {};
  std::string bytes = unescaped(rest.substr(1, length - 2));
  skip(length);
  return bytes;
}

std::optional<Sum> Cursor::expression(Scope &scope) {
  const StringRef start = rest;
  std::optional<Sum> sum = ExpressionReader(*this, scope).read(0, 0);
  if (!sum)
    rest = start;
  return sum;
}

StringRef Cursor::argument() {
  size_t end = 0;
  for (int depth = 0; end < rest.size() && (depth > 0 || rest[end] != ',');) {
    depth += StringRef("([{").contains(rest[end]) - StringRef(")]}").contains(rest[end]);
    end += std::max<size_t>(1, quotedLength(rest.substr(end)));
  }
  const StringRef found = rest.take_front(end).rtrim();
  skip(end);
  return found;
}

std::vector<std::string> splitStatements(StringRef text, StringRef commentPrefix) {
  std::vector<std::string> statements(1);
  while (!text.empty()) {
    size_t length = 1;
    if (text.starts_with("/*")) {
      length = std::min(text.find("*/", 2), text.size()) + 2;
      statements.back() += ' ';
    } else if (text.starts_with(commentPrefix) || text.starts_with("//") ||
               (text[0] == '#' && StringRef(statements.back()).trim().empty())) {
      length = text.find('\n');
    } else if (text[0] == '\n' || text[0] == ';') {
      statements.emplace_back();
    } else {
      length = std::max<size_t>(1, quotedLength(text));
      statements.back() += text.take_front(length);
    }
    text = text.substr(length);
  }
  std::erase_if(statements, [](StringRef statement) { return statement.trim().empty(); });
  return statements;
}

} // namespace pleat
