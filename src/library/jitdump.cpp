// The format is that of tools/perf/Documentation/jitdump-specification.txt in Linux's sources: a header and
// then records, in the host's byte order. No record frees code; a later one for the same address takes its
// place.
#include "library/jitdump.h"

#include "ir/error.h"
#include "library/perf_unwind.h"
#include "library/profile_file.h"
#include "library/source_lines.h"

#include <llvm/Support/FileSystem.h>

#include <atomic>
#include <ctime>
#include <map>
#include <mutex>
#include <unistd.h>

namespace pleat {
namespace {

enum class RecordKind : uint32_t { Code = 0, Lines = 2, UnwindTable = 4 };

/// By the clock that `perf record -k mono` uses.
uint64_t timestamp() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return uint64_t{1'000'000'000} * now.tv_sec + now.tv_nsec;
}

template <class Field>
void appendFields(std::string &bytes, std::initializer_list<Field> fields) {
  bytes.append(reinterpret_cast<const char *>(fields.begin()), fields.size() * sizeof(Field));
}

void appendRecord(std::string &bytes, RecordKind kind, std::string_view body) {
  constexpr size_t headerSize = 16;
  appendFields<uint32_t>(bytes,
                         {static_cast<uint32_t>(kind), static_cast<uint32_t>(headerSize + body.size())});
  appendFields<uint64_t>(bytes, {timestamp()});
  bytes += body;
}

std::string dumpHeader(const SymbolFile &file) {
  constexpr uint32_t magic = 0x4a695444, version = 1, size = 40, reserved = 0, flags = 0;
  std::string header;
  appendFields<uint32_t>(
      header, {magic, version, size, file.header().e_machine, reserved, static_cast<uint32_t>(getpid())});
  appendFields<uint64_t>(header, {timestamp(), flags});
  return header;
}

std::string linesRecord(const ProfiledFunction &function, std::span<const SourceLine> rows) {
  std::string body;
  const auto appendRow = [&](uint64_t address, const SourceLine &row) {
    constexpr uint32_t discriminator = 0;
    appendFields<uint64_t>(body, {address});
    appendFields<uint32_t>(body, {row.line, discriminator});
    body += row.path.str() + '\0';
  };
  appendFields<uint64_t>(body, {function.address, rows.size() + 1});
  for (const SourceLine &row : rows)
    appendRow(row.address, row);
  // perf ends its line table at the last row, which so covers no code.
  appendRow(function.address + function.size, rows.back());
  return body;
}

std::string unwindRecord(const std::string &table) {
  std::string body;
  appendFields<uint64_t>(body, {table.size(), perfUnwindHeaderSize, /*mapped size*/ table.size()});
  return body + table;
}

std::string codeRecord(const ProfiledFunction &function) {
  // perf names a file after this number, so it must be unique in the process.
  static std::atomic<uint64_t> nextIndex = 0;
  std::string body;
  appendFields<uint32_t>(body, {static_cast<uint32_t>(getpid()), static_cast<uint32_t>(gettid())});
  appendFields<uint64_t>(body, {function.address, function.address, function.size, nextIndex++});
  body += printableName(function.name) + '\0';
  return body.append(llvm::orc::ExecutorAddr(function.address).toPtr<const char *>(), function.size);
}

/// It is the real path, so that two spellings of a folder do not start the file twice. The path has the
/// process's id, so a forked child starts a file of its own.
std::string dumpPath(const std::string &folder) {
  llvm::SmallString<128> path;
  if (const std::error_code error = llvm::sys::fs::real_path(folder, path))
    throw CompileError("cannot write to " + folder + ": " + error.message());
  return (path + "/jit-" + llvm::Twine(getpid()) + ".dump").str();
}

} // namespace

void appendToJitdump(const std::string &folder, llvm::ArrayRef<ProfiledFunction> functions,
                     const SymbolFile &file) {
  const SourceLines lines(file);
  std::string records;
  for (const ProfiledFunction &function : functions) {
    // The first two records belong to the next record of code.
    if (const std::span<const SourceLine> rows = lines.within(function.address, function.size); !rows.empty())
      appendRecord(records, RecordKind::Lines, linesRecord(function, rows));
    if (!function.unwindTable.empty())
      appendRecord(records, RecordKind::UnwindTable, unwindRecord(function.unwindTable));
    appendRecord(records, RecordKind::Code, codeRecord(function));
  }

  static constinit std::mutex mutex;
  // How much of each file is complete. It is never destroyed, as a thread may load code while the process
  // exits.
  static auto &completeSizes = *new std::map<std::string, size_t>;
  const std::string path = dumpPath(folder);
  ProfileFile dump(path);
  const std::scoped_lock lock(mutex);
  size_t &size = completeSizes[path];
  if (dump.size() < size) // Someone has removed the file.
    size = 0;
  dump.truncate(size); // Drops what a failed write has left, or an earlier process with the same id.
  if (size == 0) {
    records.insert(0, dumpHeader(file));
    dump.mapAsCode();
  }
  dump.append(records);
  size += records.size();
}

} // namespace pleat
