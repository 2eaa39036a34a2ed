// Runs the pipeline on the module, and then on a stub for each library function that it names.
#include "ir/error.h"
#include "simulate/program.h"
#include "target/c_types.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/raw_ostream.h>

namespace pleat::simulation {
namespace {

class StubSource final : public FunctionSource {
public:
  StubSource(const Target &target, const LibraryFunction &callee, FeatureSet features)
      : target_(target), callee_(callee), features_(features) {}
  size_t functionCount() const override { return 1; }
  Reader createReader(const BackEnd &) override {
    return [this](size_t, Function &function) {
      function.clear();
      function.symbol = SymbolId::global(0);
      function.attributes.features = features_;
      buildStub(target_, callee_, function);
    };
  }

private:
  const Target &target_;
  const LibraryFunction &callee_;
  FeatureSet features_;
};

/// `features` are those of a caller, since they decide how floats are passed.
void addLibraryRoutine(Program &program, std::string_view name, FeatureSet features) {
  Routine &routine = program.routines.emplace_back(std::string(name));
  const auto found = program.library.find(name);
  if (found == program.library.end()) {
    routine.whyMissing = "neither the module nor the simulator defines it";
    return;
  }
  const Module module{.symbols = {{.name = routine.name, .isDefined = true}}};
  StubSource source(program.target, found->second, features);
  PipelineOptions options;
  options.code.emitsAssembly = true;
  options.code.assumesLibrary = true;
  options.receiver = [&](const Function &function) { routine.function = function; };
  try {
    compile(program.target, module, source, options, llvm::nulls());
    routine.library = &found->second;
  } catch (const CompileError &error) {
    routine.whyMissing =
        std::string("the target cannot do what a call to the simulator needs: ") + error.what();
  }
}

} // namespace

void compileRoutines(Program &program, FunctionSource &source, const PipelineOptions &options) {
  const Type integer = cIntOf(program.target);
  addCLibrary(program.library, pointerOf(program.target, program.module), integer);
  addArithmetic(program.library, integer, program.target.machine().longDoubleIsQuad);
  if (!program.semantics.floatUnits.empty())
    addFloatEnvironment(program.library, program.semantics.floatUnits.front(), integer);

  PipelineOptions inOrder = options;
  inOrder.threads = 1;
  inOrder.code.emitsAssembly = true;
  inOrder.receiver = [&](const Function &function) {
    program.routines.push_back({program.module.symbols[function.symbol.index()].name, function});
  };
  compile(program.target, program.module, source, inOrder, llvm::nulls());
  if (program.routines.empty())
    return;

  llvm::StringSet<> known{hostEntryName};
  for (const Symbol &symbol : program.module.symbols)
    if (symbol.isDefined)
      known.insert(symbol.name);
  for (const Symbol &symbol : program.module.symbols) {
    const bool isWanted = symbol.linkage != Linkage::Weak || program.library.contains(symbol.name);
    if (symbol.kind == Symbol::Kind::Function && isWanted && known.insert(symbol.name).second)
      addLibraryRoutine(program, symbol.name, program.routines[0].function.attributes.features);
  }
  // The list grows during this loop, since a stub may itself call library functions.
  for (size_t index = 0; index < program.routines.size(); ++index) {
    const Function &function = program.routines[index].function;
    for (const LocalSymbol &local : function.localSymbols)
      if (local.kind == LocalSymbol::Kind::Library && known.insert(local.name).second)
        addLibraryRoutine(program, local.name, function.attributes.features);
  }
}

} // namespace pleat::simulation
