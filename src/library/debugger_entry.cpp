// libLLVM has a list too, but it keeps the lock to itself, and ORC never removes an entry. So libpleat has
// its own; gdb watches one in each shared library.
#include "library/debugger_entry.h"

#include "pleat/pleat.h"

#include <mutex>

// gdb finds these two by name. They are dynamic symbols, so that stripping keeps them. But no other library
// may bind to them, as it would then edit this list without the lock, and call a function of its own that gdb
// pairs with another list. The single @ makes their version one that must be asked for; see exports.map.
extern "C" {
PLEAT_API jit_descriptor pleatDebuggerList = {1, JIT_NOACTION, nullptr, nullptr};
/// The debugger keeps a breakpoint here. The barrier keeps both the call and the stores before it.
PLEAT_API [[gnu::noinline]] void pleatNotifyDebugger() { asm volatile("" ::: "memory"); }
}
asm(".symver pleatDebuggerList, __jit_debug_descriptor@PLEAT_DEBUGGER\n"
    ".symver pleatNotifyDebugger, __jit_debug_register_code@PLEAT_DEBUGGER");

namespace pleat {
namespace {

constinit std::mutex debuggerListMutex;

void announce(jit_actions_t action, jit_code_entry &entry) {
  pleatDebuggerList.action_flag = action;
  pleatDebuggerList.relevant_entry = &entry;
  pleatNotifyDebugger();
}

void enlist(jit_code_entry &entry) {
  entry.next_entry = pleatDebuggerList.first_entry;
  if (entry.next_entry)
    entry.next_entry->prev_entry = &entry;
  pleatDebuggerList.first_entry = &entry;
  announce(JIT_REGISTER_FN, entry);
}

void delist(jit_code_entry &entry) {
  (entry.prev_entry ? entry.prev_entry->next_entry : pleatDebuggerList.first_entry) = entry.next_entry;
  if (entry.next_entry)
    entry.next_entry->prev_entry = entry.prev_entry;
  announce(JIT_UNREGISTER_FN, entry);
}

/// gdb 13 reviews its breakpoints only when a file is added. Until then it takes those in freed code to be
/// still in place, and would not set them in new code at the same address. So it is shown a file with no
/// sections.
void makeDebuggerReviewBreakpoints(const SymbolFile &model) {
  HostElf::Ehdr header = model.header();
  header.e_type = llvm::ELF::ET_DYN; // A relocatable file must have sections.
  header.e_shoff = 0;
  header.e_shnum = 0;
  header.e_shstrndx = 0;
  jit_code_entry entry = {.symfile_addr = reinterpret_cast<const char *>(&header),
                          .symfile_size = sizeof header};
  enlist(entry);
  delist(entry);
}

} // namespace

DebuggerEntry::DebuggerEntry(SymbolFile file) : file_(std::move(file)) {
  link_.symfile_addr = file_.contents().getBufferStart();
  link_.symfile_size = file_.contents().getBufferSize();
  const std::scoped_lock lock(debuggerListMutex);
  enlist(link_);
}

DebuggerEntry::~DebuggerEntry() {
  const std::scoped_lock lock(debuggerListMutex);
  delist(link_);
  makeDebuggerReviewBreakpoints(file_);
}

} // namespace pleat
