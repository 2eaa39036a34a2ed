// Splits IR text into words, numbers, strings and punctuation, as the parser asks for them. A statement takes
// one line, but may go on to the next after a comma or an opening bracket. A comment runs from a semicolon to
// the end of its line.
#pragma once

#include <llvm/ADT/StringExtras.h>

namespace pleat::text {

/// The characters of keywords, types, and the names of values and symbols.
inline bool isWordCharacter(char c) { return llvm::isAlnum(c) || c == '_' || c == '.'; }
/// The characters of a name that no offset can follow, such as "x86-64".
inline bool isNameCharacter(char c) { return isWordCharacter(c) || c == '-'; }
/// Such as "b3".
inline bool isBlockName(llvm::StringRef word) {
  return word.consume_front("b") && !word.empty() && llvm::all_of(word, llvm::isDigit);
}

class Scanner {
public:
  Scanner(std::string_view fileName, std::string_view text);

  /// These throw CompileError, with the file's name and a line.
  [[noreturn]] void fail(const llvm::Twine &message) const { failAt(line_, message); }
  [[noreturn]] void failAt(unsigned line, const llvm::Twine &message) const;
  /// Says what stands here instead.
  [[noreturn]] void failExpecting(const llvm::Twine &wanted) const;

  unsigned line() const { return line_; }
  /// Changes whenever a token is taken.
  const char *position() const { return rest_.data(); }
  bool isAtEnd() const { return rest_.empty(); }
  bool isAtLineEnd() const { return peek() == '\n'; }
  /// The first character of the next token, or a newline at the end of a line or of the text.
  char peek() const { return rest_.empty() ? '\n' : rest_.front(); }
  llvm::StringRef peekWord() const { return rest_.take_while(isWordCharacter); }
  bool isAt(llvm::StringRef token) const;
  bool isAtNumber() const {
    return llvm::isDigit(peek()) || (rest_.size() > 1 && peek() == '-' && llvm::isDigit(rest_[1]));
  }
  /// Whether no space parts the next token from the last.
  bool isAdjoining() const { return isAdjoining_; }

  /// Takes the word or the punctuation, if it is next.
  bool accept(llvm::StringRef token);
  void expect(llvm::StringRef token);
  /// Requires the end of the line, and goes on to the next statement.
  void endLine();

  llvm::StringRef word();
  /// A run of the characters that pass the test, or else a string.
  std::string name(bool (*isCharacter)(char) = isNameCharacter);
  /// In double quotes, with \\ for a backslash and \XX for any byte.
  std::string string();
  float fraction();
  template <class Integer>
  Integer number() {
    Integer value = 0;
    llvm::StringRef after = rest_;
    if (after.consumeInteger(10, value))
      failExpecting("a number from " + llvm::Twine(+std::numeric_limits<Integer>::min()) + " to " +
                    llvm::Twine(+std::numeric_limits<Integer>::max()));
    take(rest_.size() - after.size());
    return value;
  }

private:
  /// Moves past so many characters, and past the spaces and the comment that follow them.
  llvm::StringRef take(size_t count);
  void skipEmptyLines();

  llvm::StringRef fileName_, rest_;
  unsigned line_ = 1;
  bool isAdjoining_ = false;
};

} // namespace pleat::text
