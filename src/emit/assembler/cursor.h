// The words and expressions of the GNU assembler's syntax.
#pragma once

#include "emit/assembler/assembled.h"

#include <llvm/ADT/StringRef.h>

namespace pleat {

/// What names in expressions stand for.
class Scope {
public:
  /// The value of a symbol, of ".", or of a numbered label such as "1f".
  virtual Sum valueOf(llvm::StringRef name) = 0;
  /// The distance between two labels, if both are defined and nothing of unknown size lies between them.
  virtual std::optional<int64_t> distance(llvm::StringRef to, llvm::StringRef from) const = 0;

protected:
  ~Scope() = default;
};

/// Reads one statement from left to right. Spaces are skipped, and what fails to be read consumes nothing.
class Cursor {
public:
  explicit Cursor(llvm::StringRef text) : rest(text.trim()) {}

  bool atEnd() const { return rest.empty(); }
  void skip(size_t count) { rest = rest.drop_front(count).ltrim(); }
  /// Consumes the text if it comes next, in upper or lower case.
  bool take(llvm::StringRef text);
  /// Reads letters, digits, dots, underscores and, after the first, dollar signs. Empty if there is none.
  llvm::StringRef word();
  /// Reads a word, or any text in quotes.
  std::optional<std::string> name();
  std::optional<std::string> string();
  std::optional<Sum> expression(Scope &scope);
  /// Reads up to the next comma outside quotes and brackets.
  llvm::StringRef argument();

  llvm::StringRef rest;
};

/// Splits at newlines and semicolons, and drops comments and empty statements.
std::vector<std::string> splitStatements(llvm::StringRef text, llvm::StringRef commentPrefix);

} // namespace pleat
