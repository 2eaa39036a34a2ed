#include "read/source_module.h"

#include "ir/error.h"
#include "read/bitcode/named_metadata.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/AsmParser/LLParser.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/AutoUpgrade.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>

namespace pleat {
namespace {

constexpr size_t maxMessageLines = 6;
constexpr size_t maxQuotedColumns = 200;

/// LLVM asks for the data layout while it reads. An exception must not pass through LLVM, so it is kept in
/// `failure`.
auto layoutCallback(SourceModule::LayoutChoice choose, std::exception_ptr &failure) {
  return [choose, &failure](llvm::StringRef triple, llvm::StringRef layout) -> std::optional<std::string> {
    try {
      return choose(triple, layout);
    } catch (const CompileError &) {
      failure = std::current_exception();
      return std::nullopt;
    }
  };
}

std::string describe(const llvm::SMDiagnostic &diagnostic) {
  std::string message = diagnostic.getFilename().str() + ":" + std::to_string(diagnostic.getLineNo()) + ":" +
                        std::to_string(diagnostic.getColumnNo() + 1) + ": " + diagnostic.getMessage().str();
  const llvm::StringRef line = diagnostic.getLineContents().trim();
  if (!line.empty() && line.size() <= maxQuotedColumns && llvm::all_of(line, llvm::isPrint))
    message += "\n  " + line.str();
  return message;
}

/// Deleting a block would change the constants that hold its address, which other functions may still need.
void dropBody(llvm::Function &function) {
  if (llvm::none_of(function, [](const llvm::BasicBlock &block) { return block.hasAddressTaken(); }))
    function.dropAllReferences();
}

} // namespace

SourceModule::SourceModule(std::string_view name, llvm::StringRef contents, const Options &options)
    : name_(name), context_(std::in_place), aliasClasses_(options.aliasClasses),
      readsLoops_(options.readsLoops), copier_(aliasClasses_) {
  if (contents.size() >= 4 && llvm::isBitcode(contents.bytes_begin(), contents.bytes_end()))
    readBitcode(contents, options);
  else
    readText(contents, options);
  findDebugRoots();
}

SourceModule::SourceModule(llvm::Module &borrowed, const Options &options)
    : name_(borrowed.getName()), module_(&borrowed), aliasClasses_(options.aliasClasses),
      readsLoops_(options.readsLoops), copier_(aliasClasses_) {
  const std::string layout =
      options.chooseLayout(borrowed.getTargetTriple().str(), borrowed.getDataLayoutStr());
  check(borrowed.materializeAll());
  borrowed.setDataLayout(layout);
  if (options.verifies)
    verify();
  for (llvm::Function &function : borrowed)
    function.renumberBlocks(); // As the reader would have numbered them, whatever passes have done since.
  findDebugRoots();
}

void SourceModule::readText(llvm::StringRef text, const Options &options) {
  text.consume_front("\xef\xbb\xbf");
  // LLVM would take zero bytes for white space, and so a file of them for an empty module.
  if (text.contains('\0'))
    throw CompileError(name_ + ": neither LLVM bitcode nor text");
  owned_ = std::make_unique<llvm::Module>(name_, *context_);
  module_ = owned_.get();
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text, name_), llvm::SMLoc());
  llvm::SMDiagnostic diagnostic;
  std::exception_ptr failure;
  // Upgrading debug information would run the verifier, and end the process if it failed.
  if (llvm::LLParser(text, sources, diagnostic, module_, nullptr, *context_)
          .Run(/*UpgradeDebugInfo=*/false, layoutCallback(options.chooseLayout, failure)))
    throw CompileError(describe(diagnostic));
  verify();
  if (failure)
    std::rethrow_exception(failure);
}

void SourceModule::readBitcode(llvm::StringRef bytes, const Options &options) {
  context_->setDiscardValueNames(true);
  std::exception_ptr failure;
  std::vector<llvm::Type *> types;
  llvm::ParserCallbacks callbacks(layoutCallback(options.chooseLayout, failure));
  callbacks.ValueType = [&](llvm::Value *, unsigned, const llvm::GetTypeByIDTy &typeAt, const auto &) {
    while (llvm::Type *type = typeAt(types.size()))
      types.push_back(type);
  };
  auto module = llvm::getLazyBitcodeModule({bytes, name_}, *context_, /*ShouldLazyLoadMetadata=*/true,
                                           /*IsImporting=*/false, callbacks);
  check(module.takeError());
  owned_ = std::move(*module);
  module_ = owned_.get();
  hasUncheckedBodies_ = !options.verifies;
  try {
    if (!options.verifies)
      index_ = bitcode::ModuleIndex::create(bytes, *module_, std::move(types), lock_);
  } catch (const bitcode::ModuleIndex::DamagedMetadata &) {
    rejectBitcode("the module's metadata is damaged");
  }
  // LLVM has read the metadata already if it has had to read a body, for the addresses of its blocks.
  if (!index_ || index_->metadata.debugRoots().units.empty() || !module_->named_metadata_empty() ||
      !bitcode::copyNamedMetadata(index_->metadata, *module_))
    check(module_->materializeMetadata());
  // Older modules ask for branch protection by their flags. LLVM upgrades that only when it reads all bodies.
  llvm::copyModuleAttrToFunctions(*module_);
  if (options.verifies)
    for (llvm::Function &function : *module_)
      materialize(function);
  verify(); // It passes over bodies that have not been read, which BodyChecker takes instead.
  if (failure)
    std::rethrow_exception(failure);
}

void SourceModule::release() {
  index_.reset();
  debugRoots_ = {};
}

void SourceModule::findDebugRoots() {
  if ((!index_ && module_->debug_compile_units().empty()) ||
      llvm::getDebugMetadataVersionFromModule(*module_) != llvm::DEBUG_METADATA_VERSION)
    return;
  debugRoots_ = index_ ? index_->metadata.debugRoots() : copier_.copyDebugRoots(*module_);
  std::erase_if(debugRoots_.units, [](const metadata::Entity *unit) {
    return unit->kind != metadata::Entity::Kind::Unit ||
           unit->emission == metadata::Entity::Emission::Nothing;
  });
}

void SourceModule::materialize(llvm::Function &function) const {
  const bool isDefined = !function.isDeclaration();
  check(function.materialize());
  // LLVM would take a body whose block ends at once for a declaration.
  if (isDefined && function.empty())
    rejectBitcode("a function has no blocks");
}

void SourceModule::verify() {
  const std::scoped_lock lock(lock_);
  std::string report;
  llvm::raw_string_ostream out(report);
  bool hasBrokenDebugInfo = false;
  if (!llvm::verifyModule(*module_, &out, &hasBrokenDebugInfo) && !hasBrokenDebugInfo)
    return;
  llvm::StringRef rest = report;
  for (size_t line = 0; line < maxMessageLines; ++line)
    rest = rest.split('\n').second;
  throw CompileError(name_ + ": invalid IR: " + llvm::StringRef(report).drop_back(rest.size()).rtrim().str());
}

void SourceModule::check(llvm::Error error) const {
  if (error)
    rejectBitcode(llvm::toString(std::move(error)));
}

void SourceModule::rejectBitcode(const llvm::Twine &fault) const {
  throw CompileError((name_ + ": invalid bitcode: " + fault).str());
}

BodyReader::BodyReader(SourceModule &source, llvm::ArrayRef<unsigned> refusedMetadata)
    : source_(source), checker_(source.lock_) {
  if (source.index_)
    decoder_.emplace(*source.index_,
                     bitcode::Decoder::Options{source.aliasClasses_, refusedMetadata,
                                               !source.debugRoots_.units.empty(), source.readsLoops_});
}

Body &BodyReader::read(llvm::Function &function, llvm::function_ref<void(Body &, bool)> use) {
  const auto checkAndUse = [&](bool isDecoded) {
    if (source_.hasUncheckedBodies_)
      checker_.check(body_);
    use(body_, isDecoded);
  };
  {
    const std::shared_lock shared(source_.readerLock_);
    const bool isDecoded = decoder_ && decoder_->decode(function, body_);
    if (isDecoded || !function.isMaterializable()) {
      if (!isDecoded)
        copy(function);
      checkAndUse(isDecoded);
      return body_;
    }
  }
  const std::scoped_lock exclusive(source_.readerLock_);
  const std::scoped_lock lock(source_.lock_);
  if (decoder_ && !source_.debugRoots_.units.empty() && !decoder_->hasSoundMetadata(function, body_))
    source_.rejectBitcode("a function's metadata is damaged");
  source_.materialize(function);
  copy(function);
  checkAndUse(false);
  dropBody(function);
  return body_;
}

void BodyReader::copy(const llvm::Function &function) {
  body_.copy(function);
  const bool hasDebugInfo = !source_.debugRoots_.units.empty();
  if (hasDebugInfo && decoder_ && !decoder_->decodeDebugInfo(body_))
    source_.rejectBitcode("a function's debug information is damaged");
  const std::scoped_lock lock(source_.lock_);
  source_.copier_.copyAliasClasses(body_);
  if (source_.readsLoops_)
    source_.copier_.copyLoops(body_);
  if (hasDebugInfo && !decoder_)
    source_.copier_.copyDebugInfo(body_);
}

} // namespace pleat
