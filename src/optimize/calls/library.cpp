#include "optimize/calls/library.h"

#include "optimize/memory/constants.h"
#include "optimize/memory/forwarding.h"

namespace pleat::optimize {
namespace {

struct LibraryEntry {
  std::string_view name;
  /// A letter for each parameter. `r` is a pointer that is only read, and `w` one that is written. Capitals
  /// are the same for one that the result may point into. `n` is anything else.
  std::string_view parameters;
  uint8_t otherMemory = 0;
  LibraryFunction which = LibraryFunction::Other;
};

constexpr uint8_t hiddenMemory = SourceAttributes::ReadsHidden | SourceAttributes::WritesHidden;
/// The program can reach errno, and the locale.
constexpr uint8_t allMemory = SourceAttributes::Reads | SourceAttributes::Writes;

/// In the order of their names. The checked functions may end the program, so they do not count as returning.
constexpr LibraryEntry libraryEntries[] = {
    {"_ZdaPv", "w", hiddenMemory, LibraryFunction::Free},
    {"_ZdaPvm", "wn", hiddenMemory, LibraryFunction::Free},
    {"_ZdlPv", "w", hiddenMemory, LibraryFunction::Free},
    {"_ZdlPvm", "wn", hiddenMemory, LibraryFunction::Free},
    {"__memcpy_chk", "Wrnn", hiddenMemory, LibraryFunction::CheckedCopy},
    {"__memmove_chk", "Wrnn", hiddenMemory, LibraryFunction::CheckedMove},
    {"__memset_chk", "Wnnn", hiddenMemory, LibraryFunction::CheckedFill},
    {"bcmp", "rrn", 0, LibraryFunction::CompareMemory},
    {"calloc", "nn", allMemory, LibraryFunction::Allocate},
    {"free", "w", hiddenMemory, LibraryFunction::Free},
    {"malloc", "n", allMemory, LibraryFunction::Allocate},
    {"memchr", "Rnn"},
    {"memcmp", "rrn", 0, LibraryFunction::CompareMemory},
    {"memcpy", "Wrn", 0, LibraryFunction::CheckedCopy},
    {"memmove", "Wrn", 0, LibraryFunction::CheckedMove},
    {"memset", "Wnn", 0, LibraryFunction::CheckedFill},
    {"pow", "nn", allMemory, LibraryFunction::Power},
    {"strcat", "Wr"},
    {"strchr", "Rn"},
    {"strcmp", "rr", 0, LibraryFunction::CompareStrings},
    {"strcpy", "Wr", 0, LibraryFunction::CopyString},
    {"strcspn", "rr"},
    {"strlen", "r", 0, LibraryFunction::Length},
    {"strncmp", "rrn", 0, LibraryFunction::CompareStrings},
    {"strncpy", "Wrn"},
    {"strnlen", "rn"},
    {"strpbrk", "Rr"},
    {"strrchr", "Rn"},
    {"strspn", "rr"},
    {"strstr", "Rr"},
};
static_assert(std::ranges::is_sorted(libraryEntries, {}, &LibraryEntry::name));

class LibraryCall {
public:
  LibraryCall(Workbench &bench, Simplifier &code, Forwarding &memory, Value call)
      : bench_(bench), code_(code), memory_(memory), function_(bench.function), call_(call),
        pointer_(bench.program.pointer),
        result_(function_.typeOf(function_.values[siteOf(function_, call).results.first])) {}

  Value replace(LibraryFunction which) {
    switch (which) {
    case LibraryFunction::Length:
      if (const auto text = stringAt(0); text && isWord(result_))
        return number(result_, text->size());
      return {};
    case LibraryFunction::CompareStrings: return compareStrings();
    case LibraryFunction::CompareMemory: return compareMemory();
    case LibraryFunction::CopyString:
      if (const auto text = stringAt(1))
        return transfer(Op::MemCopy, number(pointer_, text->size() + 1));
      return {};
    case LibraryFunction::CheckedCopy: return transferIfItFits(Op::MemCopy);
    case LibraryFunction::CheckedMove: return transferIfItFits(Op::MemMove);
    case LibraryFunction::CheckedFill: return transferIfItFits(Op::MemSet);
    case LibraryFunction::Power: return power();
    default: return {};
    }
  }

private:
  static constexpr uint64_t maxBytesRead = 1024;

  Value argument(unsigned position) const { return function_.operand(call_, position + 1); }
  bool isPointer(unsigned position) const { return function_.typeOf(argument(position)) == pointer_; }
  Value number(Type type, uint64_t value) { return function_.constant(type, static_cast<int64_t>(value)); }
  std::string bytesAt(unsigned position, uint64_t limit) const {
    return constantBytesAt(bench_.program, function_, bench_.pointers.split(argument(position)), limit);
  }
  std::optional<std::string> stringAt(unsigned position) const {
    const std::string bytes = bytesAt(position, maxBytesRead);
    const size_t end = bytes.find('\0');
    return end == std::string::npos ? std::nullopt : std::optional(bytes.substr(0, end));
  }
  Value signOf(int order) { return function_.constant(result_, order < 0 ? -1 : order > 0 ? 1 : 0); }

  Value firstCharacterAt(unsigned position) {
    const Value load = code_.add(Op::Load, i8, {argument(position)}, 0, 0);
    memory_.visit(load);
    return code_.make(Op::ZeroExtend, result_, {function_.resolve(load)});
  }

  /// A third argument is the most characters that count.
  Value compareStrings() {
    const bool hasLimit = function_[call_].operands.count == 4;
    if (!isWord(result_) || result_.bits() <= 8 || !isPointer(0) || !isPointer(1) ||
        (hasLimit && !function_.isConstant(argument(2))))
      return {};
    const uint64_t limit = hasLimit ? function_[argument(2)].unsignedImmediate() : std::string::npos;
    const auto left = stringAt(0), right = stringAt(1);
    if (limit == 0 || (left && right))
      return signOf(limit == 0 ? 0 : left->compare(0, limit, *right, 0, limit));
    if (limit != 1 && left != "" && right != "")
      return {};
    const Value first = firstCharacterAt(0), second = firstCharacterAt(1);
    return code_.make(Op::Sub, result_, {first, second});
  }

  Value compareMemory() {
    const uint64_t size = function_[argument(2)].unsignedImmediate();
    if (!function_.isConstant(argument(2)) || size > maxBytesRead || !isWord(result_))
      return {};
    const std::string left = bytesAt(0, size), right = bytesAt(1, size);
    return left.size() == size && right.size() == size ? signOf(left.compare(right)) : Value();
  }

  Value transfer(Op op, Value size) {
    if (result_ != pointer_ || !isPointer(0) || function_.typeOf(size) != pointer_ ||
        !(op == Op::MemSet ? isWord(function_.typeOf(argument(1))) : isPointer(1)))
      return {};
    const Value source = op == Op::MemSet ? code_.make(Op::ZeroExtend, i8, {argument(1)}) : argument(1);
    memory_.visit(code_.add(op, Type(), {argument(0), source, size}, 0, 0));
    return argument(0);
  }

  /// A fourth argument is the size of the destination.
  Value transferIfItFits(Op op) {
    const bool fits =
        function_[call_].operands.count == 4 ||
        (isPointer(2) && isPointer(3) &&
         bench_.conditions.decide(Op::ULe, argument(2), argument(3), code_.builder.block()) == true);
    return fits ? transfer(op, argument(2)) : Value();
  }

  /// The library would set errno if the square overflowed.
  Value power() {
    const bool isSquare = function_.isConstant(argument(1), std::bit_cast<int64_t>(2.0));
    return isSquare && result_ == f64 && function_.typeOf(argument(0)) == f64 &&
                   function_.typeOf(argument(1)) == f64 &&
                   bench_.program.effectsOf(function_, call_).isRemovable()
               ? code_.make(Op::FMul, f64, {argument(0), argument(0)})
               : Value();
  }

  Workbench &bench_;
  Simplifier &code_;
  Forwarding &memory_;
  Function &function_;
  const Value call_;
  const Type pointer_, result_;
};

} // namespace

Summary librarySummaryOf(std::string_view name) {
  const auto *entry = std::ranges::lower_bound(libraryEntries, name, {}, &LibraryEntry::name);
  if (entry == std::end(libraryEntries) || entry->name != name)
    return {};
  Summary summary{.effects = {entry->otherMemory, false, name.ends_with("_chk")},
                  .parameterCount = static_cast<uint32_t>(entry->parameters.size()),
                  .allocates = entry->which == LibraryFunction::Allocate,
                  .library = entry->which};
  for (const auto [position, letter] : llvm::enumerate(entry->parameters)) {
    const bool reads = letter == 'r' || letter == 'R', writes = letter == 'w' || letter == 'W';
    summary.effects.memory |= (reads || writes ? SourceAttributes::ReadsArguments : 0) |
                              (writes ? SourceAttributes::WritesArguments : 0);
    summary.uncaptured |= uint32_t{letter == 'r' || letter == 'w'} << position;
    summary.unwritten |= uint32_t{!writes} << position;
  }
  return summary;
}

Value replaceLibraryCall(Workbench &bench, Simplifier &code, Forwarding &memory, Value call,
                         LibraryFunction which) {
  const CallSite &site = siteOf(bench.function, call);
  // With narrow pointers, a call does not say which memory its arguments point to.
  if (site.results.count != 1 || site.tail == CallSite::Tail::Required || site.landing ||
      bench.program.target.machine().bank.addressSpace != 0)
    return {};
  return LibraryCall(bench, code, memory, call).replace(which);
}

} // namespace pleat::optimize
