#include "lower/protection_note.h"

#include "ir/error.h"

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/Support/MathExtras.h>

namespace pleat {

void addProtectionNote(const Machine &machine, uint32_t bits, Module &module) {
  if (bits == 0)
    return;
  if (machine.protectionProperty == 0 || machine.branchMark == noForm)
    refuse("control-flow protection on this target");
  const uint32_t alignment = machine.pointer.bytes(), propertyBytes = llvm::alignTo(12, alignment);
  const uint32_t words[] = {4,
                            propertyBytes,
                            llvm::ELF::NT_GNU_PROPERTY_TYPE_0,
                            'G' | 'N' << 8 | 'U' << 16,
                            machine.protectionProperty,
                            4,
                            bits};
  Variable note{
      .symbol = SymbolId::global(module.symbols.size()), .size = 16 + propertyBytes, .isConstant = true};
  for (const uint32_t word : words)
    for (unsigned shift = 0; shift < 32; shift += 8)
      note.bytes.push_back(word >> shift);
  module.variables.push_back(std::move(note));
  module.symbols.push_back({.name = "gnu.property",
                            .kind = Symbol::Kind::Variable,
                            .linkage = Linkage::Private,
                            .isDefined = true,
                            .alignment = alignment,
                            .section = ".note.gnu.property"});
}

} // namespace pleat
