#include "text/reader.h"

#include "text/records.h"

namespace pleat::text {

void Reader::setFunction(Function *function) {
  function_ = function;
  aliasClasses_.clear();
  attributeSets_.clear();
}

void Reader::anyOrder(llvm::function_ref<void()> visit) {
  for (const char *start = nullptr; start != in.position();) {
    start = in.position();
    visit();
  }
}

void Reader::require(bool holds, std::string_view fault) {
  if (!holds)
    in.fail(fault);
}

bool Reader::acceptSharedDeclaration() {
  if (in.accept("!")) {
    const std::string name = in.name();
    in.expect("=");
    AliasClasses::Class described{name};
    transcribe(*this, described, name);
    const uint32_t number = module_.aliasClasses->numberOf(described.name, described.parent);
    require(aliasClasses_.try_emplace(name, number).second, "the alias class is declared twice");
    return true;
  }
  if (!in.accept("^"))
    return false;
  const llvm::StringRef name = in.word();
  in.expect("=");
  std::vector<SourceAttributes::Entry> entries;
  transcribe(*this, entries);
  require(attributeSets_.try_emplace(name, module_.sourcePool->intern(entries)).second,
          "the attributes are declared twice");
  return true;
}

void Reader::aliasClass(uint32_t &number) {
  in.expect("!");
  const std::string name = in.name();
  require(aliasClasses_.contains(name), "!" + name + " is not declared");
  number = aliasClasses_[name];
}

void Reader::value(const SourceAttributes *&attributes) {
  in.expect("^");
  const llvm::StringRef name = in.word();
  require(attributeSets_.contains(name), "^" + name.str() + " is not declared");
  attributes = attributeSets_[name];
}

void Reader::value(std::vector<uint8_t> &bytes) {
  const std::string digits = in.string();
  std::string decoded;
  require(digits.size() % 2 == 0 && llvm::tryGetFromHex(digits, decoded),
          "expected two hexadecimal digits for each byte");
  bytes.assign(decoded.begin(), decoded.end());
}

void Reader::value(Type &type) {
  const std::optional<Type> named = typeNamed(in.peekWord());
  if (!named)
    in.failExpecting("a type");
  in.word();
  type = *named;
}

SymbolId Reader::globalSymbol() {
  in.expect("@");
  const std::string name = in.name(isWordCharacter);
  require(!name.empty(), "a symbol needs a name");
  const auto [found, isNew] = symbols_.try_emplace(name, SymbolId::global(module_.symbols.size()));
  if (isNew)
    module_.symbols.push_back({.name = name});
  return found->second;
}

void Reader::value(SymbolId &symbol) {
  if (in.accept("_")) {
    symbol = {};
  } else if (function_ && in.accept("#")) {
    const auto number = in.number<uint32_t>();
    require(number < function_->localSymbols.size(), "#" + std::to_string(number) + " is not declared");
    symbol = SymbolId::local(number);
  } else {
    symbol = globalSymbol();
  }
}

void Reader::value(BlockId &block) {
  constexpr uint32_t maxNumber = 1U << 22; // Every lower number costs a Block.
  uint32_t number = 0;
  if (!isAtBlock() || in.peekWord().drop_front().getAsInteger(10, number) || number > maxNumber)
    in.failExpecting("a block, such as b1");
  in.word();
  while (function_->blocks.size() <= number)
    function_->addBlock();
  block = BlockId(number);
}

void Reader::value(Register &reg) {
  reg = Register::None;
  if (in.accept("_"))
    return;
  in.expect("$");
  reg = static_cast<Register>(find(in.name(isWordCharacter), names.registers));
}

int64_t Reader::signedNumber(int64_t, int64_t least, int64_t most) {
  const auto number = in.number<int64_t>();
  require(number >= least && number <= most, std::to_string(number) + " is out of range");
  return number;
}

uint64_t Reader::unsignedNumber(uint64_t, uint64_t most) {
  const auto number = in.number<uint64_t>();
  require(number <= most, std::to_string(number) + " is out of range");
  return number;
}

uint32_t Reader::find(const std::string &name, const NameTable &table) const {
  const std::optional<uint32_t> position = table.find(name);
  if (!position)
    in.fail("'" + llvm::Twine(name) + "' is not " + table.kind() + " of " +
            names.target.text(names.target.machine().name));
  return *position;
}

bool Reader::nextItem(size_t position, size_t) {
  if (in.accept("]"))
    return false;
  if (position != 0 && !in.accept(","))
    in.failExpecting("',' or ']'");
  return true;
}

} // namespace pleat::text
