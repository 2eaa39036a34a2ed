#include "text/scanner.h"

#include "ir/error.h"

#include <llvm/Support/raw_ostream.h>

#include <charconv>

namespace pleat::text {

Scanner::Scanner(std::string_view fileName, std::string_view text) : fileName_(fileName), rest_(text) {
  rest_.consume_front("\xef\xbb\xbf"); // A byte order mark.
  take(0);
  skipEmptyLines();
}

void Scanner::failAt(unsigned line, const llvm::Twine &message) const {
  throw CompileError((fileName_ + ":" + llvm::Twine(line) + ": " + message).str());
}

void Scanner::failExpecting(const llvm::Twine &wanted) const {
  constexpr size_t maxShown = 40;
  std::string found;
  llvm::raw_string_ostream out(found);
  if (isAtLineEnd()) {
    out << "the end of the " << (isAtEnd() ? "file" : "line");
  } else {
    out << '\'';
    llvm::printEscapedString(rest_.take_until(llvm::isSpace).take_front(maxShown), out);
    out << '\'';
  }
  fail("expected " + wanted + ", but found " + found);
}

llvm::StringRef Scanner::take(size_t count) {
  const llvm::StringRef taken = rest_.take_front(count);
  rest_ = rest_.drop_front(count).ltrim(" \t\r");
  if (rest_.starts_with(";"))
    rest_ = rest_.substr(rest_.find('\n'));
  isAdjoining_ = rest_.begin() == taken.end();
  return taken;
}

void Scanner::skipEmptyLines() {
  while (rest_.starts_with("\n")) {
    take(1);
    line_ += isAtEnd() ? 0 : 1;
  }
}

bool Scanner::isAt(llvm::StringRef token) const {
  return isWordCharacter(token.front()) ? peekWord() == token : rest_.starts_with(token);
}

bool Scanner::accept(llvm::StringRef token) {
  if (!isAt(token))
    return false;
  take(token.size());
  if (token == "," || token == "(" || token == "[")
    skipEmptyLines();
  return true;
}

void Scanner::expect(llvm::StringRef token) {
  if (!accept(token))
    failExpecting("'" + token + "'");
}

void Scanner::endLine() {
  if (!isAtLineEnd())
    failExpecting("the end of the line");
  skipEmptyLines();
}

llvm::StringRef Scanner::word() {
  if (peekWord().empty())
    failExpecting("a word");
  return take(peekWord().size());
}

std::string Scanner::name(bool (*isCharacter)(char)) {
  if (peek() == '"')
    return string();
  if (!isCharacter(peek()))
    failExpecting("a name");
  return take(rest_.take_while(isCharacter).size()).str();
}

std::string Scanner::string() {
  if (peek() != '"')
    failExpecting("a string");
  std::string contents;
  llvm::StringRef after = rest_.drop_front();
  while (!after.consume_front("\"")) {
    uint8_t byte = 0;
    if (after.empty() || after.front() == '\n')
      fail("the string does not end");
    if (after.consume_front("\\\\")) {
      contents += '\\';
    } else if (after.size() > 2 && after.front() == '\\' &&
               llvm::tryGetHexFromNibbles(after[1], after[2], byte)) {
      contents += static_cast<char>(byte);
      after = after.drop_front(3);
    } else {
      contents += after.front();
      after = after.drop_front();
    }
  }
  take(rest_.size() - after.size());
  return contents;
}

float Scanner::fraction() {
  float value = 0;
  const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
  if (error != std::errc())
    failExpecting("a probability");
  take(end - rest_.begin());
  return value;
}

} // namespace pleat::text
