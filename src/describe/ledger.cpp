#include "describe/ledger.h"

#include "describe/description_files.h"
#include "ir/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include <map>

namespace pleat::model {
namespace {

using prove::Status;
namespace fs = llvm::sys::fs;

constexpr unsigned keyDigits = 16;
constexpr Status outcomes[] = {Status::Refuted, Status::Tested, Status::Proved};

std::string fileBeside(const std::string &descriptionPath) {
  llvm::SmallString<128> path(descriptionPath);
  llvm::sys::path::replace_extension(path, "proofs");
  return std::string(path);
}

/// The few claims that are not proved get their names too, for people to read.
std::string textOf(llvm::ArrayRef<const prove::Claim *> claims) {
  std::string text;
  for (const Status status : outcomes) {
    std::map<uint64_t, const prove::Claim *> sorted;
    for (const prove::Claim *claim : claims)
      if (claim->status == status)
        sorted.emplace(claim->key, claim);
    text += nameOf(status).str() + '\n';
    for (const auto &[key, claim] : sorted) {
      text += llvm::utohexstr(key, /*LowerCase=*/true, keyDigits);
      llvm::raw_string_ostream out(text);
      if (status != Status::Proved)
        llvm::printEscapedString(" " + claim->kind.str() + " " + claim->name(), out);
      text += '\n';
    }
  }
  return text;
}

} // namespace

Ledger::Ledger(const std::string &descriptionPath) {
  // pruneCache deletes files with this prefix once they are long unused.
  if (const std::string directory = cacheDirectory(); !directory.empty())
    read(cachePath_ = directory + "/llvmcache-proofs");
  std::error_code error;
  for (fs::directory_iterator folder(builtInDirectory(), error), end; !error && folder != end;
       folder.increment(error))
    read(folder->path() + "/" + llvm::sys::path::filename(folder->path()).str() + ".proofs");
  read(fileBeside(descriptionPath));
}

Ledger Ledger::recordedFor(const std::string &descriptionPath) {
  Ledger ledger;
  ledger.read(fileBeside(descriptionPath));
  return ledger;
}

void Ledger::read(const std::string &path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    return;
  Status status = Status::Open;
  for (const llvm::StringRef line : llvm::split((*buffer)->getBuffer(), '\n')) {
    const llvm::StringRef word = line.split(' ').first.rtrim();
    if (uint64_t key = 0; word.size() != keyDigits || word.getAsInteger(16, key)) {
      const Status *named = std::ranges::find(outcomes, word, prove::nameOf);
      status = named == std::end(outcomes) ? Status::Open : *named;
    } else if (status != Status::Open) {
      statuses_[key] = status;
    }
  }
}

Status Ledger::statusOf(uint64_t key) const {
  const auto found = statuses_.find(key);
  return found == statuses_.end() ? Status::Open : found->second;
}

void Ledger::add(llvm::ArrayRef<const prove::Claim *> decided) {
  for (const prove::Claim *claim : decided)
    statuses_[claim->key] = claim->status;
  if (decided.empty() || cachePath_.empty() ||
      fs::create_directories(llvm::sys::path::parent_path(cachePath_)))
    return;
  // One write, since other processes may be appending too. If it fails, that only costs time.
  std::error_code error;
  llvm::raw_fd_ostream out(cachePath_, error, fs::OF_Append);
  if (error)
    return;
  out.SetUnbuffered();
  out << '\n' + textOf(decided);
  out.clear_error();
}

void Ledger::record(const std::string &descriptionPath, llvm::ArrayRef<const prove::Claim *> claims) {
  llvm::Error error = llvm::writeToOutput(fileBeside(descriptionPath), [&](llvm::raw_ostream &out) {
    out << "# Written by `pleat-target prove --record`.\n" << textOf(claims);
    return llvm::Error::success();
  });
  if (error)
    throw CompileError("cannot write " + llvm::toString(std::move(error)));
}

} // namespace pleat::model
