// printf's formatting. The arguments come from a va_list of the target, and the host formats each one.
#include "simulate/fault.h"
#include "simulate/library.h"
#include "target/c_types.h"

#include <algorithm>
#include <cstdio>

namespace pleat::simulation {
namespace {

using llvm::StringRef;

/// Reads arguments as va_arg does, from a copy of the list.
class Arguments {
public:
  Arguments(const Target &target, Memory &memory, uint64_t list)
      : target_(target), memory_(memory), convention_(target.conventions[0]),
        rules_(convention_.parameterRules.of(target.passingRules)), saved_(rules_.size()) {
    uint64_t saveArea = 0;
    for (const VaListField &field : convention_.vaList.of(target.vaListFields)) {
      const Type type = field.typeWith(target.machine().pointer);
      list = llvm::alignTo(list, type.bytes());
      const llvm::APInt contents = memory.load(type, list);
      switch (field.kind) {
      case VaListField::Kind::RegisterOffset:
      case VaListField::Kind::OffsetFromEnd: saved_[field.rule].offset = contents.getSExtValue(); break;
      case VaListField::Kind::SavedEnd: saved_[field.rule].base = contents.getZExtValue(); break;
      case VaListField::Kind::SaveArea: saveArea = contents.getZExtValue(); break;
      default: onStack_ = contents.getZExtValue();
      }
      list += type.bytes();
    }
    // The offsets into a shared save area count from its start.
    for (int64_t end = 0; auto [rule, saved] : llvm::zip(rules_, saved_)) {
      end += int64_t{rule.registers.count} * rule.saveType.bytes();
      if (saved.base == 0)
        saved = {saveArea, saved.offset, end};
    }
  }

  llvm::APInt nextInt() { return next(cIntOf(target_)); }

  /// The type has at most 64 bits.
  llvm::APInt next(Type type) {
    const auto own = std::ranges::find_if(rules_, [&](const PassingRule &rule) {
      return !rule.namedOnly && std::ranges::count(rule.types.of(target_.types), type) != 0;
    });
    // Of the rules that share their registers, one saves them.
    for (auto [rule, saved] : llvm::zip(rules_, saved_))
      if (own != rules_.end() && rule.counter == own->counter && !rule.saveType.isNone() &&
          saved.offset < saved.end)
        return memory_.load(type,
                            saved.base + std::exchange(saved.offset, saved.offset + rule.saveType.bytes()));
    // A value that is wider than any register goes in parts, which few conventions align.
    if (target_.typeIndex(type) != noIndex || convention_.alignsPairs)
      onStack_ = llvm::alignTo(onStack_, type.bytes());
    return memory_.load(
        type, std::exchange(onStack_, onStack_ + llvm::alignTo(type.bytes(), convention_.stackSlotBytes)));
  }

private:
  /// The saved registers of one parameter rule that are still to be read.
  struct Saved {
    uint64_t base = 0;
    int64_t offset = INT64_MAX, end = 0;
  };

  const Target &target_;
  Memory &memory_;
  const Convention &convention_;
  std::span<const PassingRule> rules_;
  std::vector<Saved> saved_;
  uint64_t onStack_ = 0;
};

struct Conversion {
  std::string flags;
  int width = 0;
  int precision = -1;
  StringRef length;
  char letter = 0;

  template <class Number>
  std::string apply(const std::string &suffix, Number number) const {
    const std::string pattern = "%" + flags + "*.*" + suffix;
    std::string text(std::max(0, std::snprintf(nullptr, 0, pattern.c_str(), width, precision, number)), ' ');
    std::snprintf(text.data(), text.size() + 1, pattern.c_str(), width, precision, number);
    return text;
  }

  std::string pad(std::string_view text) const {
    const std::string spaces(std::max<size_t>(std::abs(width), text.size()) - text.size(), ' ');
    return width < 0 || StringRef(flags).contains('-') ? std::string(text) + spaces
                                                       : spaces + std::string(text);
  }
};

StringRef consumeAnyOf(StringRef &text, StringRef characters) {
  const StringRef run = text.substr(0, text.find_first_not_of(characters));
  text = text.drop_front(run.size());
  return run;
}

int readCount(StringRef &rest, Arguments &arguments) {
  constexpr int64_t limit = 1 << 20;
  int64_t count = 0;
  if (rest.consume_front("*"))
    count = arguments.nextInt().getSExtValue();
  else
    for (const char digit : consumeAnyOf(rest, "0123456789"))
      count = std::min(10 * count + (digit - '0'), limit);
  if (std::abs(count) >= limit)
    throw Fault("a width or precision in the format is too large");
  return static_cast<int>(count);
}

/// Parses what follows a percent sign.
Conversion readConversion(StringRef &rest, Arguments &arguments) {
  Conversion conversion{consumeAnyOf(rest, "-+ #0").str()};
  conversion.width = readCount(rest, arguments);
  if (rest.consume_front("."))
    conversion.precision = readCount(rest, arguments);
  conversion.length = consumeAnyOf(rest, "hljztL");
  if (rest.empty())
    throw Fault("the format ends inside a conversion");
  conversion.letter = rest.front();
  rest = rest.drop_front();
  return conversion;
}

std::string convert(const Conversion &conversion, Arguments &arguments, Memory &memory, Type pointer) {
  const StringRef length = conversion.length;
  const char letter = conversion.letter;
  if (StringRef("diouxX").contains(letter)) {
    const bool isShort = length.starts_with("h");
    const Type cLong = pointer.bits() < 32 ? i32 : pointer;
    llvm::APInt bits = length.empty() || isShort ? arguments.nextInt()
                                                 : arguments.next(length == "l"                    ? cLong
                                                                  : length == "z" || length == "t" ? pointer
                                                                                                   : i64);
    if (isShort)
      bits = bits.trunc(length == "h" ? 16 : 8);
    const bool isSigned = letter == 'd' || letter == 'i';
    return conversion.apply(std::string("ll") + letter,
                            static_cast<long long>(isSigned ? bits.getSExtValue() : bits.getZExtValue()));
  }
  if (StringRef("aAeEfFgG").contains(letter) && (length.empty() || length == "l"))
    return conversion.apply({letter}, arguments.next(f64).bitsToDouble());
  switch (length.empty() ? letter : 0) {
  case '%': return "%";
  case 'c': return conversion.pad(std::string(1, static_cast<char>(arguments.nextInt().getZExtValue())));
  case 'p': {
    const uint64_t address = arguments.next(pointer).getZExtValue();
    return conversion.pad(address == 0 ? "(nil)" : hex(address));
  }
  case 's':
    return conversion.pad(memory.string(arguments.next(pointer).getZExtValue(),
                                        conversion.precision < 0 ? ~uint64_t{0} : conversion.precision));
  default: throw Fault("the conversion %" + length.str() + letter + " is not supported");
  }
}

} // namespace

std::string format(const Target &target, Memory &memory, std::string_view pattern, uint64_t list) {
  Arguments arguments(target, memory, list);
  std::string text;
  for (StringRef rest = pattern; !rest.empty();) {
    if (rest.consume_front("%")) {
      text += convert(readConversion(rest, arguments), arguments, memory, target.machine().pointer);
    } else {
      text += rest.front();
      rest = rest.drop_front();
    }
  }
  return text;
}

} // namespace pleat::simulation
