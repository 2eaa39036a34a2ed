#include "import/import.h"

#include "import/debug_locations.h"
#include "import/function_importer.h"
#include "ir/error.h"
#include "read/bitcode/decoder.h"
#include "read/body_checker.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/AsmParser/LLParser.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>

namespace pleat {
namespace {

constexpr size_t maxMessageLines = 6;
constexpr size_t maxQuotedColumns = 200;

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

/// Finds the target while LLVM reads. An exception must not pass through LLVM, so it waits here.
class TargetChoice {
public:
  explicit TargetChoice(const ImportOptions &options) : options_(options) {}

  std::optional<std::string> layoutFor(llvm::StringRef triple, llvm::StringRef ownLayout) {
    try {
      target_ = &options_.chooseTarget(triple);
      return layoutOf(*target_, ownLayout);
    } catch (const CompileError &) {
      failure_ = std::current_exception();
      return std::nullopt;
    }
  }
  const Target &target() const {
    if (failure_)
      std::rethrow_exception(failure_);
    return *target_;
  }

private:
  const ImportOptions &options_;
  const Target *target_ = nullptr;
  std::exception_ptr failure_;
};

void check(llvm::Error error, std::string_view name) {
  if (error)
    throw CompileError(std::string(name) + ": invalid bitcode: " + llvm::toString(std::move(error)));
}

/// LLVM would take a body whose block ends at once for a declaration.
void readBody(llvm::Function &function, std::string_view name) {
  const bool isDefined = !function.isDeclaration();
  check(function.materialize(), name);
  if (isDefined && function.empty())
    throw CompileError(std::string(name) + ": invalid bitcode: a function has no blocks");
}

void verify(const llvm::Module &module, std::string_view name) {
  std::string report;
  llvm::raw_string_ostream out(report);
  bool hasBrokenDebugInfo = false;
  if (!llvm::verifyModule(module, &out, &hasBrokenDebugInfo) && !hasBrokenDebugInfo)
    return;
  llvm::StringRef rest = report;
  for (size_t line = 0; line < maxMessageLines; ++line)
    rest = rest.split('\n').second;
  throw CompileError(std::string(name) +
                     ": invalid IR: " + llvm::StringRef(report).drop_back(rest.size()).rtrim().str());
}

std::string describe(const llvm::SMDiagnostic &diagnostic) {
  std::string message = diagnostic.getFilename().str() + ":" + std::to_string(diagnostic.getLineNo()) + ":" +
                        std::to_string(diagnostic.getColumnNo() + 1) + ": " + diagnostic.getMessage().str();
  const llvm::StringRef line = diagnostic.getLineContents().trim();
  if (!line.empty() && line.size() <= maxQuotedColumns && llvm::all_of(line, llvm::isPrint))
    message += "\n  " + line.str();
  return message;
}

std::unique_ptr<llvm::Module> readText(std::string_view name, llvm::StringRef text,
                                       llvm::LLVMContext &context, TargetChoice &choice) {
  text.consume_front("\xef\xbb\xbf");
  // LLVM would take zero bytes for white space, and so a file of them for an empty module.
  if (text.contains('\0'))
    throw CompileError(std::string(name) + ": neither LLVM bitcode nor text");
  auto module = std::make_unique<llvm::Module>(name, context);
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text, name), llvm::SMLoc());
  llvm::SMDiagnostic diagnostic;
  // Upgrading debug information would run the verifier, and end the process if it failed.
  if (llvm::LLParser(text, sources, diagnostic, module.get(), nullptr, context)
          .Run(/*UpgradeDebugInfo=*/false, [&](llvm::StringRef triple, llvm::StringRef layout) {
            return choice.layoutFor(triple, layout);
          }))
    throw CompileError(describe(diagnostic));
  verify(*module, name);
  return module;
}

/// `types` gets the module's types, by their numbers.
std::unique_ptr<llvm::Module> readBitcode(std::string_view name, llvm::StringRef bytes,
                                          llvm::LLVMContext &context, TargetChoice &choice, bool verifies,
                                          std::vector<llvm::Type *> &types) {
  context.setDiscardValueNames(true);
  llvm::ParserCallbacks callbacks(
      [&](llvm::StringRef triple, llvm::StringRef layout) { return choice.layoutFor(triple, layout); });
  callbacks.ValueType = [&](llvm::Value *, unsigned, const llvm::GetTypeByIDTy &typeAt, const auto &) {
    while (llvm::Type *type = typeAt(types.size()))
      types.push_back(type);
  };
  auto module = llvm::getLazyBitcodeModule({bytes, name}, context, /*ShouldLazyLoadMetadata=*/false,
                                           /*IsImporting=*/false, callbacks);
  check(module.takeError(), name);
  if (verifies) {
    for (llvm::Function &function : **module)
      readBody(function, name);
  }
  verify(**module, name); // It passes over bodies that have not been read, which BodyChecker takes instead.
  return std::move(*module);
}

/// Deleting a block would change the constants that hold its address, which other functions may still need.
void dropBody(llvm::Function &function) {
  if (llvm::none_of(function, [](const llvm::BasicBlock &block) { return block.hasAddressTaken(); }))
    function.dropAllReferences();
}

} // namespace

struct Importer::State {
  void start(llvm::Module &source, const ImportOptions &options);

  std::string name;
  std::optional<llvm::LLVMContext> context;
  ContextLock lock;
  std::unique_ptr<llvm::Module> owned; ///< Null if the module is borrowed.
  const Target *target = nullptr;
  Module module;
  std::vector<llvm::Function *> definitions;
  std::optional<TypeImporter> types;
  std::optional<SettingChecker> settings;
  std::optional<GlobalImporter> globals;
  std::unique_ptr<DebugImporter> debug;
  std::unique_ptr<bitcode::Decoder> decoder; ///< Null if LLVM reads every body.
  Body body;
  std::optional<BodyChecker> checker; ///< Unless the module is known to be valid.
  std::optional<FunctionImporter> functions;
  size_t decodedCount = 0;
};

Importer::Importer(std::string_view name, std::string_view contents, const ImportOptions &options)
    : state_(std::make_unique<State>()) {
  State &state = *state_;
  state.name = name;
  const llvm::StringRef bytes = contents;
  TargetChoice choice(options);
  llvm::LLVMContext &context = state.context.emplace();
  const bool isBitcode = bytes.size() >= 4 && llvm::isBitcode(bytes.bytes_begin(), bytes.bytes_end());
  std::vector<llvm::Type *> types;
  state.owned = isBitcode ? readBitcode(state.name, bytes, context, choice, options.verifiesBitcode, types)
                          : readText(state.name, bytes, context, choice);
  state.target = &choice.target();
  state.start(*state.owned, options);
  if (isBitcode && !options.verifiesBitcode)
    state.checker.emplace();
  if (state.checker && !state.debug)
    state.decoder =
        bitcode::Decoder::create(bytes, *state.owned, std::move(types), state.settings->refusedMetadata());
}

Importer::Importer(llvm::Module &source, const ImportOptions &options) : state_(std::make_unique<State>()) {
  State &state = *state_;
  state.name = source.getName();
  state.target = &options.chooseTarget(source.getTargetTriple().str());
  check(source.materializeAll(), state.name);
  source.setDataLayout(layoutOf(*state.target, source.getDataLayoutStr()));
  if (options.verifiesBitcode)
    verify(source, state.name);
  for (llvm::Function &function : source)
    function.renumberBlocks(); // As the reader would have numbered them, whatever passes have done since.
  state.start(source, options);
}

void Importer::State::start(llvm::Module &source, const ImportOptions &options) {
  types.emplace(source.getDataLayout(), target->machine().pointer, target->machine().bank.addressSpace);
  settings.emplace(*target, source);
  globals.emplace(source, *target, options, *types, *settings, module);
  debug = DebugImporter::create(source, *globals, module);
  functions.emplace(*target, options, *types, *globals, *settings, lock);
  for (llvm::Function &function : source)
    if (!function.isDeclarationForLinker())
      definitions.push_back(&function);
}

Importer::~Importer() = default;

const Target &Importer::target() const { return *state_->target; }
const Module &Importer::module() const { return state_->module; }
size_t Importer::functionCount() const { return state_->definitions.size(); }

const llvm::Function &Importer::sourceOf(size_t index) const { return *state_->definitions[index]; }
size_t Importer::decodedCount() const { return state_->decodedCount; }

void Importer::importFunction(size_t index, Function &function) {
  State &state = *state_;
  llvm::Function &source = *state.definitions[index];
  function.clear();
  function.symbol = state.globals->symbolOf(source);
  const bool isDecoded =
      state.decoder && source.isMaterializable() && state.decoder->decode(source, state.body);
  if (isDecoded) {
    ++state.decodedCount;
  } else {
    readBody(source, state.name);
    state.body.copy(source);
    for (const Item *item : state.body.code)
      state.settings->checkMetadata(*item->as<llvm::Instruction>());
  }
  if (state.checker)
    state.checker->check(state.body);
  if (state.debug)
    state.debug->start(state.body, function);
  state.functions->run(state.body, function);
  if (function.debugInfo)
    state.debug->finish(state.body, state.functions->importedBlocks());
  state.body.pool.clear(); // The passes can use its memory.
  if (state.owned && !isDecoded)
    dropBody(source);
}

} // namespace pleat
