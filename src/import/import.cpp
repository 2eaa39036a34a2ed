#include "import/import.h"

#include "import/function_importer.h"
#include "ir/error.h"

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

/// Finds the target while LLVM reads. An exception must not pass through LLVM, so it waits here.
class TargetChoice {
public:
  explicit TargetChoice(const ImportOptions &options) : options_(options) {}

  std::optional<std::string> layoutFor(llvm::StringRef triple) {
    try {
      target_ = &options_.chooseTarget(triple);
      return std::string(target_->text(target_->machine().dataLayout));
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

void verify(const llvm::Module &module, std::string_view name) {
  std::string report;
  llvm::raw_string_ostream out(report);
  bool hasBrokenDebugInfo = false;
  if (!llvm::verifyModule(module, &out, &hasBrokenDebugInfo))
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
          .Run(/*UpgradeDebugInfo=*/false,
               [&](llvm::StringRef triple, llvm::StringRef) { return choice.layoutFor(triple); }))
    throw CompileError(describe(diagnostic));
  verify(*module, name);
  return module;
}

std::unique_ptr<llvm::Module> readBitcode(std::string_view name, llvm::StringRef bytes,
                                          llvm::LLVMContext &context, TargetChoice &choice, bool verifies) {
  context.setDiscardValueNames(true);
  const llvm::ParserCallbacks callbacks(
      [&](llvm::StringRef triple, llvm::StringRef) { return choice.layoutFor(triple); });
  auto module = llvm::getLazyBitcodeModule({bytes, name}, context, /*ShouldLazyLoadMetadata=*/false,
                                           /*IsImporting=*/false, callbacks);
  check(module.takeError(), name);
  if (verifies) {
    for (llvm::Function &function : **module)
      check(function.materialize(), name);
    verify(**module, name);
  }
  return std::move(*module);
}

/// Deleting a block would change the constants that hold its address, which other functions may still need.
void dropBody(llvm::Function &function) {
  if (llvm::none_of(function, [](const llvm::BasicBlock &block) { return block.hasAddressTaken(); }))
    function.dropAllReferences();
}

} // namespace

struct Importer::State {
  std::string name;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> source;
  const Target *target = nullptr;
  Module module;
  std::vector<llvm::Function *> definitions;
  std::optional<TypeImporter> types;
  std::optional<GlobalImporter> globals;
  std::optional<FunctionImporter> functions;
};

Importer::Importer(std::string_view name, std::string_view contents, const ImportOptions &options)
    : state_(std::make_unique<State>()) {
  State &state = *state_;
  state.name = name;
  const llvm::StringRef bytes = contents;
  TargetChoice choice(options);
  state.source = bytes.size() >= 4 && llvm::isBitcode(bytes.bytes_begin(), bytes.bytes_end())
                     ? readBitcode(state.name, bytes, state.context, choice, options.verifiesBitcode)
                     : readText(state.name, bytes, state.context, choice);
  state.target = &choice.target();
  state.types.emplace(state.source->getDataLayout(), state.target->machine().pointer);
  state.globals.emplace(*state.source, *state.types, options.isPositionIndependent, state.module);
  state.globals->noteProtections(state.target->machine());
  state.functions.emplace(*state.target, options, *state.types, *state.globals);
  for (llvm::Function &function : *state.source)
    if (!function.isDeclarationForLinker())
      state.definitions.push_back(&function);
}

Importer::~Importer() = default;

const Target &Importer::target() const { return *state_->target; }
const Module &Importer::module() const { return state_->module; }
size_t Importer::functionCount() const { return state_->definitions.size(); }

void Importer::importFunction(size_t index, Function &function) {
  llvm::Function &source = *state_->definitions[index];
  function.clear();
  function.symbol = state_->globals->symbolOf(source);
  check(source.materialize(), state_->name);
  state_->functions->run(source, function);
  dropBody(source);
}

} // namespace pleat
