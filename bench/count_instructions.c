// A plug-in for qemu's user mode. It counts the instructions executed in the program's own code, and writes
// the count to a file at exit: qemu-x86_64 -plugin count_instructions.so,report=FILE PROGRAM
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

// Debian has no header for plug-ins, so these declare the part of qemu 7.2's interface that is needed.
typedef uint64_t PluginId;
typedef struct Block Block;
enum InlineOperation { AddToCounter };
void qemu_plugin_register_vcpu_tb_trans_cb(PluginId, void (*)(PluginId, Block *));
void qemu_plugin_register_vcpu_tb_exec_inline(Block *, enum InlineOperation, void *counter, uint64_t amount);
void qemu_plugin_register_atexit_cb(PluginId, void (*)(PluginId, void *), void *argument);
size_t qemu_plugin_tb_n_insns(const Block *);
uint64_t qemu_plugin_tb_vaddr(const Block *);
uint64_t qemu_plugin_start_code(void);
uint64_t qemu_plugin_end_code(void);

int qemu_plugin_version = 1;

static uint64_t executed;

static void instrument(PluginId id, Block *block) {
  const uint64_t address = qemu_plugin_tb_vaddr(block);
  if (address >= qemu_plugin_start_code() && address < qemu_plugin_end_code())
    qemu_plugin_register_vcpu_tb_exec_inline(block, AddToCounter, &executed, qemu_plugin_tb_n_insns(block));
}

static void report(PluginId id, void *path) {
  FILE *file = fopen(path, "w");
  if (!file) {
    perror(path);
    return;
  }
  fprintf(file, "%" PRIu64 "\n", executed);
  fclose(file);
}

int qemu_plugin_install(PluginId id, const void *info, int count, char **arguments) {
  static const char option[] = "report=";
  if (count != 1 || strncmp(arguments[0], option, strlen(option)) != 0)
    return -1;
  qemu_plugin_register_vcpu_tb_trans_cb(id, instrument);
  qemu_plugin_register_atexit_cb(id, report, strdup(arguments[0] + strlen(option)));
  return 0;
}
