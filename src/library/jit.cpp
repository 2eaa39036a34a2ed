// LLVM's JITLink does the linking, with none of ORC's sessions and layers around it. Its memory manager maps
// pages as writable, and makes code executable only once it is no longer writable.
#include "pleat/jit.h"

#include "ir/error.h"
#include "library/debugger_entry.h"
#include "library/guard.h"
#include "library/jitdump.h"
#include "library/perf_map.h"
#include "library/perf_unwind.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/ExecutionEngine/JITLink/JITLink.h>
#include <llvm/TargetParser/Host.h>

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" void __register_frame(void *section);
extern "C" void __deregister_frame(void *section);
extern "C" void __cxa_finalize(void *handle);
// NOLINTEND(readability-identifier-naming)

namespace pleat {
namespace {

namespace jitlink = llvm::jitlink;
namespace orc = llvm::orc;
using llvm::StringRef;
LLVM_ENABLE_BITMASK_ENUMS_IN_NAMESPACE();

/// C++ code registers its destructors under the address of this symbol.
constexpr StringRef handleName = "__dso_handle";

/// Pointers to constructors or destructors, from one section of the object.
struct Routines {
  unsigned priority;
  const jitlink::Block *block; ///< Valid until the object is linked.
  bool isReversed;
  llvm::ArrayRef<void (*)()> list = {};
};

/// The addresses of all that the graph has in memory. They are one mapping, which starts with a block.
orc::ExecutorAddrRange extentOf(jitlink::LinkGraph &graph) {
  orc::ExecutorAddrRange extent;
  for (const jitlink::Block *block : graph.blocks())
    if (block->getSection().getMemLifetime() == orc::MemLifetime::Standard && block->getSize() != 0) {
      extent.Start = extent.Start ? std::min(extent.Start, block->getAddress()) : block->getAddress();
      extent.End = std::max(extent.End, block->getRange().End);
    }
  return extent;
}

/// Frees the pages' memory, but lets nothing else have their addresses.
bool freeButReserve(orc::ExecutorAddrRange pages) {
  return mmap(pages.Start.toPtr<void *>(), pages.size(), PROT_NONE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS,
              -1, 0) != MAP_FAILED;
}

/// A linked object.
struct Image {
  ~Image() {
    debuggerEntry.reset(); // The debugger removes its breakpoints from the code.
    if (!allocation)
      return;
    if (keepsAddresses && freeButReserve(pages))
      allocation.release();
    else
      llvm::consumeError(memory.deallocate(std::move(allocation)));
  }

  jitlink::InProcessMemoryManager memory{static_cast<uint64_t>(sysconf(_SC_PAGESIZE))};
  jitlink::JITLinkMemoryManager::FinalizedAlloc allocation;
  llvm::StringMap<void *> symbols;
  void *unwindTable = nullptr;
  std::vector<Routines> constructors, destructors; ///< In the order of a linker's arrays.
  std::optional<DebuggerEntry> debuggerEntry;
  orc::ExecutorAddrRange pages;
  bool keepsAddresses = false; ///< Even after it is destroyed.
};

/// In .ctors and .dtors, both the priorities and the entries run the opposite way from .init_array's.
void addRoutines(jitlink::LinkGraph &graph, jitlink::Section &section, StringRef prefix, bool isOld,
                 std::vector<Routines> &routines) {
  constexpr unsigned lastPriority = 65535;
  StringRef rest = section.getName();
  if (!rest.consume_front(prefix) || !(rest.empty() || rest.consume_front(".")))
    return;
  unsigned priority = 0;
  priority = rest.getAsInteger(10, priority) ? lastPriority + 1 : isOld ? lastPriority - priority : priority;
  for (jitlink::Block *block : section.blocks())
    if (!block->isZeroFill()) {
      // The linker would drop a block that no symbol names.
      graph.addAnonymousSymbol(*block, 0, 0, /*IsCallable=*/false, /*IsLive=*/true);
      routines.push_back({priority, block, isOld});
    }
}

/// JITLink joins the sections of one name in no set order, but their blocks still point into the file.
void findRoutines(jitlink::LinkGraph &graph, Image &image) {
  for (jitlink::Section &section : graph.sections()) {
    addRoutines(graph, section, ".init_array", false, image.constructors);
    addRoutines(graph, section, ".ctors", true, image.constructors);
    addRoutines(graph, section, ".fini_array", false, image.destructors);
    addRoutines(graph, section, ".dtors", true, image.destructors);
  }
  for (std::vector<Routines> *all : {&image.constructors, &image.destructors})
    std::ranges::sort(*all, {}, [](const Routines &each) {
      return std::pair(each.priority, each.block->getContent().data());
    });
}

void runAll(llvm::ArrayRef<void (*)()> list, bool backwards) {
  for (size_t index = 0; index < list.size(); ++index)
    list[backwards ? list.size() - 1 - index : index]();
}

/// What debuggers and profilers learn from the linking.
struct Report {
  const JitOptions &options;
  SymbolFile file;
  std::vector<ProfiledFunction> functions = {}; ///< Only if a profiler is to be told.
};

/// No exception may pass through JITLink. Every step is synchronous, so all is over when `link` returns.
class Linking final : public jitlink::JITLinkContext {
public:
  Linking(Image &image, Report &report, const LoadedObject::Resolver &resolver, std::string &fault)
      : JITLinkContext(nullptr), image_(image), report_(report), resolver_(resolver), fault_(fault) {}

  jitlink::JITLinkMemoryManager &getMemoryManager() override { return image_.memory; }
  void notifyFailed(llvm::Error error) override { fault_ = llvm::toString(std::move(error)); }
  void notifyFinalized(jitlink::JITLinkMemoryManager::FinalizedAlloc allocation) override {
    image_.allocation = std::move(allocation);
  }

  llvm::Error modifyPassConfig(jitlink::LinkGraph &, jitlink::PassConfiguration &passes) override {
    const bool writesJitdump = !report_.options.jitdumpFolder.empty();
    if (writesJitdump || report_.options.writesPerfMap)
      passes.PostPrunePasses.emplace_back([this, writesJitdump](jitlink::LinkGraph &graph) {
        report_.functions = findFunctions(graph);
        if (writesJitdump)
          addPerfUnwindTables(graph, report_.functions);
        return llvm::Error::success();
      });
    return llvm::Error::success();
  }

  void lookup(const LookupMap &wanted,
              std::unique_ptr<jitlink::JITLinkAsyncLookupContinuation> next) override {
    jitlink::AsyncLookupResult found;
    for (const auto &[symbol, need] : wanted) {
      const std::string name = (*symbol).str();
      void *address = resolver_ ? resolver_(name) : nullptr;
      if (!address)
        address = dlsym(RTLD_DEFAULT, name.c_str());
      if (address)
        found[symbol] = {orc::ExecutorAddr::fromPtr(address), llvm::JITSymbolFlags::Exported};
      else if (need == jitlink::SymbolLookupFlags::RequiredSymbol)
        return next->run(llvm::createStringError("undefined symbol '" + name + "'"));
    }
    next->run(std::move(found));
  }

  llvm::Error notifyResolved(jitlink::LinkGraph &graph) override {
    for (const jitlink::Symbol *symbol : graph.defined_symbols())
      if (symbol->hasName() && symbol->getScope() != jitlink::Scope::Local)
        image_.symbols[*symbol->getName()] = symbol->getAddress().toPtr<void *>();
    if (const jitlink::Section *table = graph.findSectionByName(".eh_frame"))
      image_.unwindTable = jitlink::SectionRange(*table).getStart().toPtr<void *>();
    for (Routines &routines : llvm::concat<Routines>(image_.constructors, image_.destructors))
      routines.list = {routines.block->getAddress().toPtr<void (**)()>(),
                       routines.block->getSize() / sizeof(void (*)())};
    image_.pages = extentOf(graph);
    report_.file.recordAddresses(graph);
    for (ProfiledFunction &function : report_.functions)
      function.address = function.block->getAddress().getValue() + function.offset;
    return llvm::Error::success();
  }

private:
  Image &image_;
  Report &report_;
  const LoadedObject::Resolver &resolver_;
  std::string &fault_;
};

void prepare(jitlink::LinkGraph &graph) {
  static const llvm::Triple host(llvm::sys::getProcessTriple());
  if (graph.getTargetTriple().getArch() != host.getArch())
    throw CompileError("it is for another processor");
  for (jitlink::Section &section : graph.sections()) {
    const StringRef name = section.getName();
    if (name.starts_with(".tdata") || name.starts_with(".tbss"))
      throw CompileError("it has thread-local variables");
    if (constexpr orc::MemProt both = orc::MemProt::Write | orc::MemProt::Exec;
        (section.getMemProt() & both) == both)
      throw CompileError("section " + name.str() + " is both writable and executable");
  }
  if (graph.findExternalSymbolByName(graph.intern("__tls_get_addr")))
    throw CompileError("it uses thread-local variables");
  if (jitlink::Symbol *handle = graph.findExternalSymbolByName(graph.intern(handleName))) {
    jitlink::Section &section = graph.createSection(handleName, orc::MemProt::Read);
    graph.makeDefined(*handle, graph.createZeroFillBlock(section, 1, {}, 1, 0), 0, 1,
                      jitlink::Linkage::Strong, jitlink::Scope::Hidden, /*IsLive=*/true);
  }
}

/// This comes before any of the code runs, so that the tools know the constructors too.
void informTools(Report report, Image &image) {
  if (!report.options.jitdumpFolder.empty())
    appendToJitdump(report.options.jitdumpFolder, report.functions, report.file);
  if (report.options.writesPerfMap) {
    appendToPerfMap(report.functions);
    image.keepsAddresses = true;
  }
  if (report.options.informsDebugger)
    image.debuggerEntry.emplace(std::move(report.file));
}

void link(std::string_view object, const LoadedObject::Resolver &resolver, const JitOptions &options,
          Image &image) {
  Report report{options, SymbolFile(object)};
  // The names in a lookup outlive the graph, and so must their pool.
  const auto names = std::make_shared<orc::SymbolStringPool>();
  std::unique_ptr<jitlink::LinkGraph> graph = report.file.makeGraph(names);
  prepare(*graph);
  findRoutines(*graph, image);
  std::string fault;
  jitlink::link(std::move(graph), std::make_unique<Linking>(image, report, resolver, fault));
  if (!fault.empty())
    throw CompileError(fault);
  informTools(std::move(report), image);
}

} // namespace

struct LoadedObject::State {
  explicit State(std::unique_ptr<Image> linked) : image(std::move(linked)) {
    if (image->unwindTable)
      __register_frame(image->unwindTable);
  }
  State(const State &) = delete;
  State &operator=(const State &) = delete;
  ~State() {
    if (void *handle = image->symbols.lookup(handleName))
      __cxa_finalize(handle);
    for (const Routines &routines : llvm::reverse(image->destructors))
      runAll(routines.list, !routines.isReversed);
    if (image->unwindTable)
      __deregister_frame(image->unwindTable);
  }

  std::unique_ptr<Image> image;
};

Result<LoadedObject> LoadedObject::load(std::string_view object, const Resolver &resolver) {
  return load(object, resolver, {});
}

Result<LoadedObject> LoadedObject::load(std::string_view object, const Resolver &resolver,
                                        const JitOptions &options) {
  auto image = std::make_unique<Image>();
  if (const std::optional<Failure> failure = runGuarded([&] { link(object, resolver, options, *image); }))
    return Failure{"cannot load the object: " + failure->message};
  auto state = std::make_unique<State>(std::move(image));
  for (const Routines &routines : state->image->constructors)
    runAll(routines.list, routines.isReversed);
  return LoadedObject(std::move(state));
}

LoadedObject::LoadedObject(std::unique_ptr<State> state) : state_(std::move(state)) {}
LoadedObject::LoadedObject(LoadedObject &&) noexcept = default;
LoadedObject &LoadedObject::operator=(LoadedObject &&) noexcept = default;
LoadedObject::~LoadedObject() = default;

void *LoadedObject::addressOf(std::string_view name) const { return state_->image->symbols.lookup(name); }

} // namespace pleat
