// The Channel that parses. It also keeps the names that the text has declared so far.
#pragma once

#include "text/channel.h"
#include "text/scanner.h"

namespace pleat::text {

class Reader final : public Channel {
public:
  Reader(const TargetNames &names, Scanner &scanner, Module &module)
      : Channel(names), in(scanner), module_(module) {}

  Scanner &in;

  /// Blocks and local symbols belong to this function from now on. Null between functions.
  void setFunction(Function *function);
  /// Reads the declaration of an alias class or of a set of attributes, if one is next.
  bool acceptSharedDeclaration();
  /// Reads "@name". A name that is new becomes an external symbol.
  SymbolId globalSymbol();
  bool isAtBlock() const { return isBlockName(in.peekWord()); }
  template <class T>
  T read() {
    T result = {};
    value(result);
    return result;
  }

  using Channel::value;
  bool keyword(std::string_view word, bool) override { return in.accept(word); }
  void token(std::string_view text) override { in.expect(text); }
  void anyOrder(llvm::function_ref<void()> visit) override;
  void require(bool holds, std::string_view fault) override;
  void value(std::string &text) override { text = in.string(); }
  void value(std::string_view &name) override { name = module_.sourcePool->intern(in.name()); }
  void value(std::vector<uint8_t> &bytes) override;
  void value(Type &type) override;
  void value(SymbolId &symbol) override;
  void value(BlockId &block) override;
  void value(Register &reg) override;
  void value(const SourceAttributes *&attributes) override;
  void aliasClass(uint32_t &number) override;

private:
  int64_t signedNumber(int64_t, int64_t least, int64_t most) override;
  uint64_t unsignedNumber(uint64_t, uint64_t most) override;
  uint32_t entry(uint32_t, const NameTable &table) override { return find(in.name(), table); }
  bool nextItem(size_t position, size_t) override;

  uint32_t find(const std::string &name, const NameTable &table) const;

  Module &module_;
  Function *function_ = nullptr;
  llvm::StringMap<SymbolId> symbols_;
  llvm::StringMap<uint32_t> aliasClasses_;
  llvm::StringMap<const SourceAttributes *> attributeSets_;
};

} // namespace pleat::text
