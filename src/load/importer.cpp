#include "load/importer.h"

#include "import/debug_importer.h"
#include "import/function_importer.h"
#include "ir/error.h"
#include "load/target_module.h"
#include "read/module_flags.h"
#include "read/source_module.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>

#include <condition_variable>

namespace pleat {
namespace {

/// The target's data layout, with the widths of pointers that it takes from the module's own.
std::string layoutOf(const Target &target, llvm::StringRef layout) {
  const Machine &machine = target.machine();
  std::string kept(target.text(machine.dataLayout));
  for (const llvm::StringRef part : llvm::split(layout, '-')) {
    const auto [space, rest] = part.split(':');
    const llvm::StringRef bits = rest.split(':').first;
    if (!machine.takesNarrowPointers ||
        (space != "p" && space != "p0" && space != "p" + std::to_string(machine.bank.addressSpace)))
      continue;
    if (bits != "16" && bits != "32" && bits != std::to_string(machine.pointer.bits()))
      refuse("pointers of " + bits + " bits");
    kept += "-" + part.str();
  }
  return kept;
}

unsigned dwarfVersionOf(const llvm::Module &module, const ImportOptions &options) {
  unsigned version = options.dwarfVersion;
  if (version == 0)
    llvm::to_integer(moduleFlag(module, "Dwarf Version"), version);
  if (version == 1 || version > 5)
    refuse("DWARF version " + llvm::Twine(version));
  return version != 0 ? version : 4;
}

/// Lets the threads do one step of their functions in the module's order.
class Turns {
public:
  /// Returns when every earlier function has ended its turn.
  void await(size_t index) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return current_ == index; });
  }
  /// Every function must call it, even one that has not waited.
  void end(size_t index) {
    const std::scoped_lock lock(mutex_);
    hasEnded_.resize(std::max(hasEnded_.size(), index + 2));
    hasEnded_[index] = true;
    while (hasEnded_[current_])
      ++current_;
    changed_.notify_all();
  }

private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<bool> hasEnded_;
  size_t current_ = 0;
};

} // namespace

struct Importer::State {
  /// `input` is the start of the arguments for SourceModule.
  template <class... Input>
  explicit State(const LoadOptions &given, Input &...input);

  LoadOptions options;
  const Target *target = nullptr;
  Module module;
  std::optional<SourceModule> source;
  std::vector<llvm::Function *> definitions;
  std::optional<TargetModule> loaded;
  std::optional<DebugEntries> debug;
  /// DWARF entries and files are numbered as they are met, so functions add theirs in order.
  Turns debugTurns;
  std::atomic<size_t> decodedCount = 0;
};

template <class... Input>
Importer::State::State(const LoadOptions &given, Input &...input) : options(given) {
  const auto chooseLayout = [&](llvm::StringRef triple, llvm::StringRef layout) {
    target = &options.chooseTarget(triple);
    return layoutOf(*target, layout);
  };
  module.aliasClasses->tellsMembersApart = options.import.feedsOptimizer;
  llvm::Module &read =
      source
          .emplace(input..., SourceModule::Options{chooseLayout, options.verifiesBitcode,
                                                   *module.aliasClasses, options.import.feedsOptimizer})
          .module();
  loaded.emplace(read, *target, options, source->lock(), module);
  if (!source->debugRoots().units.empty()) {
    module.debugInfo = std::make_shared<DebugInfo>(DebugInfo{dwarfVersionOf(read, options.import)});
    debug.emplace(*source, loaded->globals(), *module.debugInfo);
  }
  for (llvm::Function &function : read)
    if (options.import.feedsOptimizer ? !function.isDeclaration() : !function.isDeclarationForLinker())
      definitions.push_back(&function);
}

Importer::Importer(std::string_view name, std::string_view contents, const LoadOptions &options)
    : state_(std::make_unique<State>(options, name, contents)) {}

Importer::Importer(llvm::Module &source, const LoadOptions &options)
    : state_(std::make_unique<State>(options, source)) {}

Importer::~Importer() = default;

const Target &Importer::target() const { return *state_->target; }
Module &Importer::module() { return state_->module; }
size_t Importer::functionCount() const { return state_->definitions.size(); }

const llvm::Function &Importer::sourceOf(size_t index) const { return *state_->definitions[index]; }

std::vector<SymbolId> Importer::symbols() const {
  std::vector<SymbolId> symbols;
  for (const llvm::Function *function : state_->definitions)
    symbols.push_back(state_->loaded->globals().symbolOf(*function));
  return symbols;
}

size_t Importer::decodedCount() const { return state_->decodedCount; }

/// What one thread needs to import functions.
class Importer::Thread {
public:
  explicit Thread(State &state)
      : state_(state), bodies_(*state.source, state.loaded->settings().refusedMetadata()),
        functions_(state.loaded->globals(), state.loaded->attributeChecks()),
        debug_(state.loaded->globals()) {}

  void import(size_t index, Function &function) {
    const bool takesTurns = state_.debug && !state_.options.import.feedsOptimizer;
    const llvm::scope_exit endTurn([&] {
      if (takesTurns)
        state_.debugTurns.end(index);
    });
    llvm::Function &source = *state_.definitions[index];
    function.clear();
    function.symbol = state_.loaded->globals().symbolOf(source);
    Body &body = bodies_.read(source, [&](Body &read, bool isDecoded) {
      state_.loaded->settings().checkMetadata(source);
      if (isDecoded)
        ++state_.decodedCount;
      else
        for (const Item *item : read.code)
          state_.loaded->settings().checkMetadata(*item->as<llvm::Instruction>());
      if (state_.debug)
        DebugImporter::dropUnwanted(read);
      functions_.run(read, function);
      if (read.subprogram)
        debug_.read(read, functions_, function);
    });
    if (body.subprogram) {
      if (takesTurns)
        state_.debugTurns.await(index);
      debug_.addEntries(*state_.debug, *function.debugInfo);
    }
    body.pool.clear(); // The passes can use its memory.
  }

private:
  State &state_;
  BodyReader bodies_;
  FunctionImporter functions_;
  DebugImporter debug_;
};

void Importer::release() {
  state_->debug.reset();
  state_->source->release();
}

Importer::Reader Importer::createReader() {
  return [thread = std::make_shared<Thread>(*state_)](size_t index, Function &function) {
    thread->import(index, function);
  };
}

} // namespace pleat
