#include "validate/memory.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::validate {

using prove::Symbolic;
using prove::SymbolicLane;
using prove::Term;

SymbolicMemory::SymbolicMemory(prove::Terms &terms, const Snapshot &code, llvm::ArrayRef<Symbolic> contents)
    : code_(&code) {
  for (const auto &[index, object] : llvm::enumerate(code.objects)) {
    objects.emplace_back();
    for (unsigned offset = 0; offset < object.size; ++offset)
      objects.back().push_back({index < contents.size() ? contents[index].lanes[offset]
                                : !object.contents.empty()
                                    ? SymbolicLane::exact(terms.constant(8, object.contents[offset]))
                                    : SymbolicLane::any(terms, 8),
                                terms.truth(false), terms.truth(false)});
  }
}

int64_t SymbolicMemory::addressOf(const Snapshot &code, size_t object) {
  constexpr int64_t spacing = int64_t{1} << 20;
  return static_cast<int64_t>(object + 1) * spacing + code.objects[object].alignment;
}

void SymbolicMemory::forEachPlace(const Access &access, unsigned size,
                                  llvm::function_ref<void(std::span<Byte>, Term)> visit) {
  Term isValid = ~access.when;
  for (auto [index, bytes] : llvm::enumerate(objects)) {
    const int64_t base = addressOf(*code_, index);
    for (size_t offset = 0; offset + size <= bytes.size(); ++offset) {
      const int64_t place = base + static_cast<int64_t>(offset);
      if (place % access.alignment != 0 ||
          (access.address.isConstant() && access.address->bits != static_cast<uint64_t>(place)))
        continue;
      if (const Term isHere = access.address.eq(place); !isHere.isZero()) {
        visit(std::span(bytes).subspan(offset, size), isHere);
        isValid |= isHere;
      }
    }
  }
  faults.push_back(~isValid);
}

Symbolic SymbolicMemory::load(Type type, const Access &access) {
  Symbolic result = Symbolic::undefined(access.address.terms(), type);
  bool isFirst = true;
  forEachPlace(access, type.bytes(), [&](std::span<Byte> bytes, Term isHere) {
    Symbolic found{i8.withLanes(type.bytes())};
    for (Byte &byte : bytes) {
      found.lanes.push_back(byte.value);
      byte.isRead |= isHere & access.when;
    }
    // The first place also stands for those that are faults.
    found = found.reinterpreted(type);
    result = std::exchange(isFirst, false) ? found : choose(isHere, found, result);
  });
  return result;
}

void SymbolicMemory::store(const Symbolic &value, const Access &access) {
  const Symbolic written = value.reinterpreted(i8.withLanes(value.type.bytes()));
  forEachPlace(access, value.type.bytes(), [&](std::span<Byte> bytes, Term isHere) {
    for (auto [byte, lane] : llvm::zip(bytes, written.lanes)) {
      byte.value = choose(isHere & access.when, lane, byte.value);
      byte.isWritten |= isHere & access.when;
    }
  });
}

} // namespace pleat::validate
