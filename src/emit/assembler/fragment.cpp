#include "emit/assembler/fragment.h"

#include "emit/assembler/assembler.h"
#include "emit/assembler/placer.h"
#include "ir/error.h"

namespace pleat {
namespace {

/// An object that holds nothing but the fragment, so that labels are resolved as in any other.
class FragmentObject : ObjectBuilder {
public:
  FragmentObject(const Target &target, const Module &module, const CodeOptions &options)
      : ObjectBuilder(target, module, options) {}

  CodeFragment assemble(std::string_view text, const std::string &origin) {
    const Assembled assembled = Assembler(target_).assembleModule(text, origin);
    if (assembled.destinations.size() != 1 || !assembled.procedures.empty())
      throw CompileError(origin + ": sections and unwind directives are not allowed here");
    AssemblyPlacer placer(*this, origin);
    placer.add(assembled);
    placer.finish();

    const SectionContents &code = contents(sections_.forDirective(assembled.destinations[0].section, false));
    const Machine &machine = target_.machine();
    CodeFragment fragment{.bytes = code.bytes};
    for (const ElfRelocation &relocation : code.relocations) {
      if (!relocation.symbol)
        throw CompileError(origin + ": no linker will compute a part of a number here");
      const ElfSymbol &symbol = object_.symbols[relocation.symbol];
      if (symbol.section)
        throw CompileError(origin + ": the code may be anywhere, so it cannot hold its own address");
      if (relocation.type != machine.absoluteRelocations[std::countr_zero(machine.pointer.bytes())] ||
          relocation.addend != 0)
        throw CompileError(origin + ": '" + std::string(symbol.name) +
                           "' is not defined here, so it can only stand for a whole pointer");
      fragment.pointers.push_back({std::string(symbol.name), static_cast<uint32_t>(relocation.offset)});
    }
    return fragment;
  }
};

} // namespace

CodeFragment assembleFragment(const Target &target, std::string_view text, const std::string &origin) {
  const Module module;
  const CodeOptions options;
  return FragmentObject(target, module, options).assemble(text, origin);
}

} // namespace pleat
