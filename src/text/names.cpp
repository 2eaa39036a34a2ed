#include "text/names.h"

#include "text/scanner.h"

namespace pleat::text {

void NameTable::add(std::string_view name) {
  const Entry entry{static_cast<uint32_t>(names_.size())};
  auto added = entries_.try_emplace(name, entry);
  for (Entry &original = added.first->second; !added.second;)
    added = entries_.try_emplace(std::string(name) + "." + std::to_string(++original.repeats), entry);
  names_.push_back(added.first->first());
}

std::optional<uint32_t> NameTable::find(std::string_view name) const {
  const auto found = entries_.find(name);
  return found == entries_.end() ? std::nullopt : std::optional(found->second.position);
}

TargetNames::TargetNames(const Target &itsTarget) : target(itsTarget) {
  const auto addAll = [&](NameTable &table, const auto &records) {
    for (const auto &record : records)
      table.add(target.text(record.name));
  };
  const auto firstOf = [&](Range names) {
    return names.empty() ? "" : target.text(target.texts[names.first]);
  };
  const auto nameOf = [&](Op form) { return std::string(operations[static_cast<size_t>(form)]); };

  for (const OpInfo &operation : OpInfo::table)
    operations.add(operation.spelling);
  addAll(operations, target.forms);
  addAll(registerClasses, target.registerClasses);
  addAll(conditions, target.conditions);
  addAll(references, target.references);
  addAll(processors, target.processors);
  addAll(features, target.features);
  addAll(intrinsics, target.intrinsics);
  for (const RegisterInfo &info : target.registers) {
    std::string name(firstOf(info.names));
    std::erase_if(name, [](char c) { return !isWordCharacter(c); }); // The text has a prefix of its own.
    registers.add(name);
  }
  for (const Convention &convention : target.conventions)
    conventions.add(firstOf(convention.names));
  for (const Permutation &entry : target.permutations)
    permutations.add(nameOf(entry.form) + (entry.hasImmediate ? "-" + std::to_string(entry.immediate) : ""));
  for (const LaneLookup &entry : target.laneLookups)
    laneLookups.add(nameOf(entry.form));
}

std::optional<Type> typeNamed(llvm::StringRef name) {
  unsigned lanes = 1, bits = 0;
  if (name.consume_front("v") && name.consumeInteger(10, lanes))
    return std::nullopt;
  const Type::Kind kind = name.consume_front("i")    ? Type::Kind::Integer
                          : name.consume_front("f")  ? Type::Kind::Float
                          : name.consume_front("bf") ? Type::Kind::BrainFloat
                                                     : Type::Kind::None;
  if (kind == Type::Kind::None || name.getAsInteger(10, bits) || bits - 1 >= Type::maxElementBits ||
      lanes - 1 >= Type::maxLanes)
    return std::nullopt;
  if (kind == Type::Kind::Float ? !llvm::is_contained({16U, 32U, 64U, 80U, 128U}, bits)
                                : kind == Type::Kind::BrainFloat && bits != 16)
    return std::nullopt;
  return Type(kind, bits, lanes);
}

} // namespace pleat::text
