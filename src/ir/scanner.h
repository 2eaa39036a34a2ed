// Splits IR text into words, numbers, strings and punctuation, as the parser asks for them. White space, and
// comments from a semicolon to the end of the line, separate them.
#pragma once

#include "ir/error.h"
#include "ir/text.h"

#include <llvm/ADT/StringExtras.h>

namespace pleat::text {

class Scanner {
public:
  Scanner(std::string_view name, std::string_view text) : name_(name), text_(text), rest_(text) {}

  [[noreturn]] void fail(const std::string &message) const {
    const size_t line = text_.drop_back(rest_.size()).count('\n') + 1;
    throw CompileError(name_.str() + ":" + std::to_string(line) + ": " + message);
  }

  /// The first character of the next token, or 0 at the end.
  char peek() {
    for (rest_ = rest_.ltrim(); rest_.starts_with(";");)
      rest_ = rest_.split('\n').second.ltrim();
    return rest_.empty() ? '\0' : rest_.front();
  }
  bool isAtEnd() { return peek() == '\0' && rest_.empty(); }
  bool isAtLineEnd() const {
    const llvm::StringRef next = rest_.ltrim(" \t\r");
    return next.empty() || next.front() == '\n' || next.front() == ';';
  }
  /// Directly after the last token, with no space.
  bool isAtNegativeNumber() const { return rest_.size() > 1 && rest_[0] == '-' && llvm::isDigit(rest_[1]); }
  llvm::StringRef peekWord() {
    peek();
    return rest_.take_while(isWordCharacter);
  }

  /// Takes the word or the punctuation, if it is next.
  bool accept(llvm::StringRef token) {
    const llvm::StringRef next = peekWord();
    return (!isWordCharacter(token.front()) || next == token) && rest_.consume_front(token);
  }
  /// The same, but only on this line: for what may trail an instruction.
  bool acceptOnLine(llvm::StringRef token) { return !isAtLineEnd() && accept(token); }
  void expect(llvm::StringRef token) {
    if (!accept(token))
      fail("expected '" + token.str() + "'");
  }

  llvm::StringRef word() {
    const llvm::StringRef next = peekWord();
    if (next.empty())
      fail("expected a word");
    rest_ = rest_.drop_front(next.size());
    return next;
  }
  template <class Integer>
  Integer number() {
    Integer value = 0;
    peek();
    if (rest_.consumeInteger(10, value))
      fail("expected a number within range");
    return value;
  }
  float fraction() {
    peek();
    const llvm::StringRef digits = rest_.take_while([](char c) { return isWordCharacter(c) || c == '-'; });
    double value = 0;
    if (digits.getAsDouble(value))
      fail("expected a probability");
    rest_ = rest_.drop_front(digits.size());
    return static_cast<float>(value);
  }
  /// In double quotes, with \\ for a backslash and \XX for any byte.
  std::string string() {
    expect("\"");
    std::string contents;
    while (!rest_.consume_front("\"")) {
      uint8_t byte = 0;
      if (rest_.empty())
        fail("the string does not end");
      if (rest_.consume_front("\\\\")) {
        contents += '\\';
      } else if (rest_.size() > 2 && rest_.front() == '\\' &&
                 llvm::tryGetHexFromNibbles(rest_[1], rest_[2], byte)) {
        contents += static_cast<char>(byte);
        rest_ = rest_.drop_front(3);
      } else {
        contents += rest_.front();
        rest_ = rest_.drop_front();
      }
    }
    return contents;
  }

private:
  llvm::StringRef name_, text_, rest_;
};

} // namespace pleat::text
