// Caches the tables of large descriptions between runs. An entry holds, in order: a digest; the names of the
// files that were read, each ended by a zero byte; one more zero byte; and the tables. The digest covers the
// tables, the contents of those files, and the size and date of the executable. So an entry that is stale or
// damaged is simply not used.
#include "describe/derivation.h"
#include "describe/describe.h"
#include "describe/source.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/xxhash.h>

namespace pleat {
namespace {

using namespace model;
using llvm::StringRef;
namespace fs = llvm::sys::fs;

/// A smaller description is not worth caching: deriving it takes about as long as starting a compiler.
constexpr unsigned fewestCachedForms = 200;
constexpr unsigned digestDigits = 16;

std::string hashOf(StringRef bytes) { return llvm::utohexstr(llvm::xxh3_64bits(bytes), true, digestDigits); }

std::string entryDigest(const std::vector<FileDigest> &files, StringRef tables) {
  fs::file_status program;
  std::ignore = fs::status(executablePath(), program);
  std::string text = hashOf(tables) + std::to_string(program.getSize()) + " " +
                     std::to_string(program.getLastModificationTime().time_since_epoch().count());
  for (const FileDigest &file : files)
    text += " " + std::to_string(file.contents);
  return hashOf(text);
}

std::optional<std::vector<std::byte>> readEntry(const std::string &entry, DescriptionFiles files) {
  const auto buffer = llvm::MemoryBuffer::getFile(entry);
  if (!buffer || !files.read(""))
    return std::nullopt;
  const StringRef digest = (*buffer)->getBuffer().take_front(digestDigits);
  auto [name, rest] = (*buffer)->getBuffer().drop_front(digest.size()).split('\0');
  for (; !name.empty(); std::tie(name, rest) = rest.split('\0'))
    if (!files.read(name))
      return std::nullopt;
  if (digest != entryDigest(files.filesRead, rest))
    return std::nullopt;
  const auto tables = std::as_bytes(std::span(rest.data(), rest.size()));
  return std::vector(tables.begin(), tables.end());
}

/// Errors are ignored, since a cache that cannot be written only costs time.
void writeEntry(const std::string &entry, const std::vector<FileDigest> &files, StringRef tables) {
  llvm::consumeError(llvm::writeToOutput(entry, [&](llvm::raw_ostream &out) {
    out << entryDigest(files, tables);
    for (const FileDigest &file : llvm::drop_begin(files))
      out << file.name << '\0';
    out << '\0' << tables;
    out.flush();
    static_cast<llvm::raw_fd_ostream &>(out).clear_error();
    return llvm::Error::success();
  }));
}

} // namespace

std::vector<std::byte> loadTables(const std::string &path,
                                  const std::vector<std::string> &includeDirectories) {
  const std::string directory = cacheDirectory();
  llvm::SmallString<128> realPath;
  const bool usesCache = !directory.empty() && fs::is_regular_file(path) && !fs::real_path(path, realPath);
  // pruneCache looks only at files with this prefix.
  const std::string entry = directory + "/llvmcache-" + hashOf(executablePath() + '\0' + realPath.c_str());
  if (usesCache)
    if (auto tables = readEntry(entry, {path, includeDirectories}))
      return std::move(*tables);

  Source source(path, includeDirectories);
  Description description;
  derive(source, description);
  std::vector<std::byte> tables = description.tables.serialize();
  if (usesCache && description.formCount() >= fewestCachedForms && !fs::create_directories(directory)) {
    writeEntry(entry, source.digests(), {reinterpret_cast<const char *>(tables.data()), tables.size()});
    llvm::pruneCache(directory, {});
  }
  return tables;
}

} // namespace pleat
