// Lets one function both print and parse a record. It hands each member to a Channel, which either writes the
// member or reads it:
//
//   io.field("size", object.size);        // Writes "size 16" unless the size is 0; reads it if it is there.
//   io.field("cold", block.isCold);       // Writes or reads the bare word.
//
// So the two directions cannot disagree, and a new member takes one line, in a file of records.h.
#pragma once

#include "text/names.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace pleat::text {

/// How the text spells one member of an enumeration.
template <class T>
struct Spelled {
  std::string_view word;
  T meaning;
};

class Channel {
public:
  explicit Channel(const TargetNames &itsNames) : names(itsNames) {}
  const TargetNames &names;

  /// Writes the word if `isPresent`, or takes it if it is next. Returns whether it did.
  virtual bool keyword(std::string_view word, bool isPresent) = 0;
  /// A word or punctuation that is always there.
  virtual void token(std::string_view text) = 0;
  /// The fields that `visit` goes through may stand in any order.
  virtual void anyOrder(llvm::function_ref<void()> visit) = 0;
  /// Rejects text that says something impossible.
  virtual void require(bool holds, std::string_view fault) = 0;

  // A value on its own.
  virtual void value(std::string &text) = 0;
  virtual void value(std::string_view &name) = 0;      ///< One that is read lives as long as the module.
  virtual void value(std::vector<uint8_t> &bytes) = 0; ///< In hexadecimal.
  virtual void value(Type &type) = 0;
  virtual void value(SymbolId &symbol) = 0;
  virtual void value(BlockId &block) = 0;
  virtual void value(Register &reg) = 0;
  virtual void value(const SourceAttributes *&attributes) = 0;
  virtual void aliasClass(uint32_t &number) = 0;
  template <std::integral Integer>
  void value(Integer &number) {
    if constexpr (std::is_signed_v<Integer>)
      number = static_cast<Integer>(
          signedNumber(number, std::numeric_limits<Integer>::min(), std::numeric_limits<Integer>::max()));
    else
      number = static_cast<Integer>(unsignedNumber(number, std::numeric_limits<Integer>::max()));
  }
  /// A position in the table, by its name.
  template <class Index>
  void value(Index &position, const NameTable &table) {
    position = static_cast<Index>(entry(static_cast<uint32_t>(position), table));
  }
  /// One of the words.
  template <class T, size_t Count>
  void value(T &choice, const Spelled<T> (&words)[Count]) {
    std::string all;
    for (const auto &[word, meaning] : words) {
      if (keyword(word, choice == meaning))
        return void(choice = meaning);
      all += (all.empty() ? "" : ", ") + std::string(word);
    }
    require(false, "expected one of: " + all);
  }
  /// "[item, item]". An item that is read starts as `blank`.
  template <class Item, class Visit>
  void list(std::vector<Item> &items, Visit visit, const Item &blank = {}) {
    size_t count = 0;
    for (token("["); nextItem(count, items.size()); ++count)
      visit(count < items.size() ? items[count] : items.emplace_back(blank));
    items.resize(count);
  }

  // A word and a value, both left out if the value is the usual one.
  void field(std::string_view word, bool &flag) { flag |= keyword(word, flag); }
  template <class T>
  void field(std::string_view word, T &member, const std::type_identity_t<T> &usual = {}) {
    if (keyword(word, member != usual))
      value(member);
  }
  template <class Index>
  void field(std::string_view word, Index &position, const NameTable &table, Index usual = {}) {
    if (keyword(word, position != usual))
      value(position, table);
  }
  template <class Item, class Visit>
  void listField(std::string_view word, std::vector<Item> &items, Visit visit, const Item &blank = {}) {
    if (keyword(word, !items.empty()))
      list(items, visit, blank);
  }
  template <class Item>
  void listField(std::string_view word, std::vector<Item> &items) {
    listField(word, items, [&](Item &item) { value(item); });
  }
  /// For a power of two.
  template <class Integer>
  void powerField(std::string_view word, Integer &power, std::type_identity_t<Integer> usual = 1) {
    field(word, power, usual);
    require(power == usual || std::has_single_bit(power), "an alignment or a scale is a power of two");
  }
  /// The same, for one that is kept as its logarithm. Returns that.
  uint8_t logarithmField(std::string_view word, unsigned logarithm) {
    uint64_t power = uint64_t{1} << logarithm;
    powerField(word, power);
    require(power <= uint64_t{1} << 32, "the alignment is too large");
    return std::countr_zero(power);
  }

  // Bare words.
  /// For a bit field, to which there can be no reference. Returns its new value.
  bool flag(std::string_view word, bool isSet) { return keyword(word, isSet) || isSet; }
  /// The word of each bit that is set.
  template <class Bits, class Bit, size_t Count>
  void flags(Bits &bits, const Spelled<Bit> (&words)[Count]) {
    for (const auto &[word, bit] : words)
      bits |= keyword(word, (bits & bit) != 0) ? bit : 0;
  }
  /// At most one of the words: the usual choice has none.
  template <class T, size_t Count>
  void choice(T &chosen, const Spelled<T> (&words)[Count]) {
    for (const auto &[word, meaning] : words)
      chosen = keyword(word, chosen == meaning) ? meaning : chosen;
  }

protected:
  ~Channel() = default;

private:
  virtual int64_t signedNumber(int64_t number, int64_t least, int64_t most) = 0;
  virtual uint64_t unsignedNumber(uint64_t number, uint64_t most) = 0;
  virtual uint32_t entry(uint32_t position, const NameTable &table) = 0;
  /// Deals with the comma before an item, or else with the bracket that ends the list.
  virtual bool nextItem(size_t position, size_t count) = 0;
};

} // namespace pleat::text
