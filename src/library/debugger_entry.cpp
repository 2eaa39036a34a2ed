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

} // namespace

DebuggerEntry::DebuggerEntry(SymbolFile file) : file_(std::move(file)) {
  link_.symfile_addr = file_.contents().getBufferStart();
  link_.symfile_size = file_.contents().getBufferSize();
  const std::scoped_lock lock(debuggerListMutex);
  link_.next_entry = pleatDebuggerList.first_entry;
  if (link_.next_entry)
    link_.next_entry->prev_entry = &link_;
  pleatDebuggerList.first_entry = &link_;
  announce(JIT_REGISTER_FN, link_);
}

DebuggerEntry::~DebuggerEntry() {
  const std::scoped_lock lock(debuggerListMutex);
  (link_.prev_entry ? link_.prev_entry->next_entry : pleatDebuggerList.first_entry) = link_.next_entry;
  if (link_.next_entry)
    link_.next_entry->prev_entry = link_.prev_entry;
  announce(JIT_UNREGISTER_FN, link_);
}

} // namespace pleat
