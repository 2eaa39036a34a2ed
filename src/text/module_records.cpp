// Symbols, variables and the other things that a module holds beside its functions.
#include "text/records.h"

namespace pleat::text {
namespace {

constexpr Spelled<Symbol::Kind> symbolKinds[] = {{"function", Symbol::Kind::Function},
                                                 {"variable", Symbol::Kind::Variable},
                                                 {"alias", Symbol::Kind::Alias},
                                                 {"ifunc", Symbol::Kind::IndirectFunction},
                                                 {"label", Symbol::Kind::Label}};
constexpr Spelled<Linkage> linkages[] = {{"private", Linkage::Private},
                                         {"internal", Linkage::Internal},
                                         {"weak", Linkage::Weak},
                                         {"common", Linkage::Common}};
constexpr Spelled<Visibility> visibilities[] = {{"hidden", Visibility::Hidden},
                                                {"protected", Visibility::Protected}};
constexpr Spelled<ThreadLocalModel> threadModels[] = {{"generaldynamic", ThreadLocalModel::GeneralDynamic},
                                                      {"localdynamic", ThreadLocalModel::LocalDynamic},
                                                      {"initialexec", ThreadLocalModel::InitialExec},
                                                      {"localexec", ThreadLocalModel::LocalExec}};

void transcribeGroup(Channel &io, SectionGroup &group) {
  io.field("group", group.name);
  group.isComdat = !io.flag("nocomdat", !group.isComdat);
}

void transcribeNeededSymbol(Channel &io, SymbolId &symbol) {
  io.value(symbol);
  io.require(static_cast<bool>(symbol), "expected a symbol");
}

} // namespace

void transcribe(Channel &io, Symbol &symbol, std::string_view label) {
  io.value(symbol.kind, symbolKinds);
  io.anyOrder([&] {
    io.field("name", symbol.name, std::string(label));
    io.choice(symbol.linkage, linkages);
    io.choice(symbol.visibility, visibilities);
    io.choice(symbol.threadLocal, threadModels);
    io.field("preemptible", symbol.isPreemptible);
    io.field("retained", symbol.isRetained);
    io.field("eager", symbol.bindsEagerly);
    io.field("conventionflags", symbol.conventionFlags);
    io.powerField("align", symbol.alignment);
    io.field("section", symbol.section);
    transcribeGroup(io, symbol.group);
  });
  io.require(!symbol.name.empty(), "a symbol needs a name");
  io.require(symbol.kind == Symbol::Kind::Variable || symbol.linkage != Linkage::Common,
             "only a variable can be common");
}

void transcribeAliasee(Channel &io, Symbol &alias) {
  io.token("of");
  transcribeNeededSymbol(io, alias.aliasee);
  io.field("offset", alias.aliaseeOffset);
}

void transcribe(Channel &io, AliasClasses::Class &aliasClass, std::string_view label) {
  io.token("class");
  io.field("name", aliasClass.name, std::string(label));
  if (io.keyword("under", aliasClass.parent != 0))
    io.aliasClass(aliasClass.parent);
}

void transcribe(Channel &io, SectionChoice &placement) {
  io.field("sectionprefix", placement.sectionPrefix);
  if (io.keyword("associated", placement.associated.has_value()))
    io.value(placement.associated.emplace(placement.associated.value_or(SymbolId())));
  io.field("excluded", placement.isExcluded);
  io.field("prefix", placement.prefix);
}

void transcribe(Channel &io, Variable &variable) {
  transcribeNeededSymbol(io, variable.symbol);
  io.anyOrder([&] {
    io.field("size", variable.size);
    io.field("constant", variable.isConstant);
    io.field("mergeable", variable.isMergeable);
    io.powerField("characters", variable.characterBytes, 0);
    transcribe(io, variable.placement);
    io.field("bytes", variable.bytes);
    io.listField("references", variable.references, [&](DataReference &reference) {
      transcribeNeededSymbol(io, reference.symbol);
      io.anyOrder([&] {
        io.field("plus", reference.addend);
        io.field("minus", reference.base);
        io.field("at", reference.offset);
        io.field("size", reference.bytes);
      });
    });
  });
  io.require(variable.bytes.size() <= variable.size, "the variable has more bytes than its size");
  uint64_t end = 0;
  for (const DataReference &reference : variable.references) {
    io.require(std::has_single_bit(reference.bytes) && reference.bytes <= 8,
               "a reference takes 1, 2, 4 or 8 bytes");
    io.require(reference.offset >= end && reference.offset < variable.size &&
                   reference.bytes <= variable.size - reference.offset,
               "the references must lie within the variable, in order and apart");
    end = reference.offset + reference.bytes;
  }
}

void transcribe(Channel &io, Initializer &initializer) {
  transcribeNeededSymbol(io, initializer.function);
  io.anyOrder([&] {
    io.field("priority", initializer.priority, Initializer().priority);
    transcribeGroup(io, initializer.group);
  });
}

void transcribeSettings(Channel &io, Module &module) {
  io.anyOrder([&] {
    io.field("source", module.sourceName);
    io.field("system", module.system);
    io.field("abi", module.abi);
    io.field("elfabi", module.elfAbi);
    io.field("executable", module.isForExecutable);
    io.field("executablestack", module.needsExecutableStack);
    io.field("anywhere", module.mayLieAnywhere);
    io.field("eagerlibrary", module.bindsLibraryEagerly);
    io.field("threaddescriptors", module.usesThreadDescriptors);
    io.field("markstargets", module.marksBranchTargets);
    io.field("protectsreturns", module.protectsReturns);
    io.field("pointerbits", module.pointerBits);
    io.field("otherpointerbits", module.otherPointerBits);
    io.field("bankimage", module.bankImage);
    io.field("bankbytes", module.bankBytes);
    io.listField("producers", module.producers);
    io.listField("commandlines", module.commandLines);
    io.field("assembly", module.assembly);
  });
  for (const unsigned bits : {module.pointerBits, module.otherPointerBits})
    io.require(bits == 0 || bits == 16 || bits == 32 || bits == 64, "a pointer has 16, 32 or 64 bits");
}

} // namespace pleat::text
