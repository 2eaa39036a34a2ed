// LLVM's attributes of a function or a call, as text. Equal sets are one object, so a pass can work out what
// a set means once, and remember that by its address.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

namespace pleat {

class SourceAttributes {
public:
  /// A name and a value: ("nounwind", ""), ("memory", "read") or ("target-cpu", "x").
  using Entry = std::pair<std::string_view, std::string_view>;
  /// Those that are asked for at every call have a bit each.
  enum Trait : uint16_t {
    Cold = 1 << 0,
    ReturnsTwice = 1 << 1,
    NoReturn = 1 << 2,
    NoUnwind = 1 << 3,
    NoCfCheck = 1 << 4,
    NoMerge = 1 << 5,
    DontCall = 1 << 6, ///< dontcall-error or dontcall-warn.
    WillReturn = 1 << 7,
    NoInline = 1 << 8,
    AlwaysInline = 1 << 9,
    InlineHint = 1 << 10,
    NoBuiltin = 1 << 11,
    Builtin = 1 << 12,
    NoDuplicate = 1 << 13, ///< noduplicate or convergent.
    ForSize = 1 << 14,     ///< optsize or minsize.
    OptNone = 1 << 15,     ///< optnone or naked.
  };
  /// What the attribute `memory` allows. Hidden memory is what no pointer of the module can reach.
  enum Memory : uint8_t {
    ReadsArguments = 1 << 0,
    WritesArguments = 1 << 1,
    ReadsHidden = 1 << 2,
    WritesHidden = 1 << 3,
    ReadsOthers = 1 << 4,
    WritesOthers = 1 << 5,
    Reads = ReadsArguments | ReadsHidden | ReadsOthers,
    Writes = WritesArguments | WritesHidden | WritesOthers,
  };
  static const SourceAttributes empty;

  const std::vector<Entry> &entries() const { return entries_; } ///< In the order of their names.
  bool has(Trait trait) const { return (traits_ & trait) != 0; }
  uint8_t memory() const { return memory_; }
  bool has(std::string_view name) const { return find(name) != nullptr; }
  std::string_view valueOf(std::string_view name, std::string_view otherwise = {}) const;
  /// `otherwise` stands for a value that is no number, too.
  uint64_t numberOf(std::string_view name, uint64_t otherwise) const;

private:
  friend class SourcePool;
  const Entry *find(std::string_view name) const;

  std::vector<Entry> entries_;
  uint16_t traits_ = 0;
  uint8_t memory_ = Reads | Writes;
};

/// Owns the attributes and names that a module's imported functions point to. Any thread may add to it.
class SourcePool {
public:
  std::string_view intern(std::string_view text);
  const SourceAttributes *intern(std::vector<SourceAttributes::Entry> entries);

private:
  std::mutex mutex_;
  std::set<std::string, std::less<>> texts_;
  std::map<std::vector<SourceAttributes::Entry>, SourceAttributes> sets_;
};

} // namespace pleat
