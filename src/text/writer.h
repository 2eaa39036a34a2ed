// The Channel that prints. It also puts the spaces between tokens.
#pragma once

#include "text/channel.h"
#include "text/scanner.h"

#include <llvm/ADT/MapVector.h>

namespace pleat::text {

class Writer final : public Channel {
public:
  /// `symbols` has a name for each of the module's symbols.
  Writer(const TargetNames &names, const Module &module, const NameTable &symbols)
      : Channel(names), module_(module), symbols_(symbols) {}

  /// Gives what has been written, and starts afresh.
  std::string take() { return std::exchange(text_, {}); }
  /// With no space before it.
  void append(std::string_view text) { text_ += text; }
  void endLine() { text_ += '\n'; }
  /// Starts a line within a function.
  void indent() { text_ += "  "; }
  /// In quotes unless all its characters pass the test.
  void name(std::string_view text, std::string_view sigil = "", bool (*isCharacter)(char) = isNameCharacter);
  /// A line for each alias class and each set of attributes that has been written.
  void declareShared();

  template <class T>
  void print(T copy) {
    value(copy);
  }

  using Channel::value;
  bool keyword(std::string_view word, bool isPresent) override;
  void token(std::string_view text) override;
  void anyOrder(llvm::function_ref<void()> visit) override { visit(); }
  void require(bool, std::string_view) override {} // Broken code must print too, so that it can be studied.
  void value(std::string &text) override { token(quoted(text)); }
  void value(std::string_view &text) override { name(text); }
  void value(std::vector<uint8_t> &bytes) override;
  void value(Type &type) override { token(type.name()); }
  void value(SymbolId &symbol) override;
  void value(BlockId &block) override { token("b" + std::to_string(block.index)); }
  void value(Register &reg) override;
  void value(const SourceAttributes *&attributes) override;
  void aliasClass(uint32_t &number) override { name(aliasClassName(number), "!"); }

private:
  int64_t signedNumber(int64_t number, int64_t, int64_t) override;
  uint64_t unsignedNumber(uint64_t number, uint64_t) override;
  uint32_t entry(uint32_t position, const NameTable &table) override;
  bool nextItem(size_t position, size_t count) override;

  static std::string quoted(std::string_view text);
  std::string_view aliasClassName(uint32_t number);

  const Module &module_;
  const NameTable &symbols_;
  std::string text_;
  // These are in the order of their first use, since their numbers and addresses vary from run to run.
  NameTable aliasClassNames_{"an alias class"};
  llvm::MapVector<uint32_t, size_t> aliasClasses_;
  llvm::MapVector<const SourceAttributes *, size_t> attributeSets_;
};

} // namespace pleat::text
