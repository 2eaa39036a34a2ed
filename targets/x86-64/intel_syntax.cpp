#include "intel_syntax.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include <algorithm>
#include <ranges>

namespace pleat::x86 {
namespace {

using llvm::StringRef;

StringRef firstWord(StringRef text) { return text.take_while(llvm::isAlnum); }
StringRef afterWord(StringRef text) { return text.drop_while(llvm::isAlnum).ltrim(); }

class Translator {
public:
  explicit Translator(const Target &target) : target_(target) {}

  Hooks::Translation run(StringRef text) {
    const auto isPrefix = [&](Text prefix) {
      return firstWord(text).equals_insensitive(target_.text(prefix));
    };
    for (; std::ranges::any_of(target_.assemblySyntax().prefixes.of(target_.texts), isPrefix);
         text = afterWord(text))
      result_.text += firstWord(text).str() + ' ';
    std::string mnemonic = firstWord(text).lower();
    isBranch_ = mnemonic == "call" || mnemonic.starts_with('j') || mnemonic.starts_with("loop");
    std::vector<std::string> operands;
    for (const StringRef operand : llvm::split(afterWord(text), ','))
      if (!operand.trim().empty())
        operands.push_back(translateOperand(operand.trim()));
    if (mnemonic.starts_with('f'))
      renameForStack(mnemonic, operands);
    std::ranges::reverse(operands);
    result_.text += mnemonic + ' ' + llvm::join(operands, ", ");
    return std::move(result_);
  }

private:
  bool isRegister(StringRef word) const {
    const std::string name = "%" + word.lower();
    return name == "%rip" || word.starts_with_insensitive("st(") ||
           std::ranges::any_of(target_.registers, [&](const RegisterInfo &info) {
             return std::ranges::any_of(info.names.of(target_.texts),
                                        [&](Text text) { return target_.text(text) == name; });
           });
  }

  /// What follows the register, such as a mask, is kept.
  static std::string withDecorations(const std::string &operand, StringRef decorations) {
    std::string text = decorations.str();
    if (const size_t mask = text.find("{k"); mask != std::string::npos)
      text.insert(mask + 1, "%");
    return operand + text;
  }

  std::string translateOperand(StringRef whole) {
    StringRef text = whole.take_until([](char letter) { return letter == '{'; });
    const StringRef decorations = whole.drop_front(text.size());
    text = text.rtrim();
    const std::string star = isBranch_ ? "*" : "";
    if (text.empty() || isRegister(text))
      return withDecorations(text.empty() ? "" : star + "%" + text.str(), decorations);
    if (firstWord(text).equals_insensitive("offset"))
      return "$" + afterWord(text).str();
    const bool hasSize = firstWord(afterWord(text)).equals_insensitive("ptr");
    if (hasSize) {
      result_.accessedBytes = llvm::StringSwitch<unsigned>(firstWord(text).lower())
                                  .Case("byte", 1)
                                  .Case("word", 2)
                                  .Case("dword", 4)
                                  .Case("qword", 8)
                                  .Case("tbyte", 10)
                                  .Case("xmmword", 16)
                                  .Case("ymmword", 32)
                                  .Case("zmmword", 64)
                                  .Default(~0U);
      text = afterWord(afterWord(text));
    }
    if (hasSize || text.find_first_of("[:") != StringRef::npos)
      return withDecorations(star + translateAddress(text), decorations);
    result_.allowsSymbolAsImmediate = false; // In Intel's syntax a bare symbol means the memory there.
    return (isBranch_ ? "" : "$") + text.str();
  }

  std::string translateAddress(StringRef text) const {
    const auto [segment, rest] = text.contains(':') ? text.split(':') : std::pair(StringRef(), text);
    std::string sum = rest.str(), displacement, base, index;
    std::ranges::replace(sum, '[', '+');
    std::erase(sum, ']');
    for (StringRef terms = sum; !terms.empty();) {
      const StringRef term = terms.take_front(terms.find_first_of("+-", 1)).rtrim();
      terms = terms.drop_front(term.size()).ltrim();
      auto [name, scale] = term.ltrim("+ \t").split('*');
      if (isRegister(scale.trim()))
        std::swap(name, scale);
      if (!isRegister(name.trim()))
        displacement += term == "+" ? "" : term;
      else if (scale.empty() && base.empty() && !name.contains("mm"))
        base = "%" + name.trim().str();
      else
        index += ",%" + name.trim().str() + (scale.empty() ? "" : ",") + scale.str();
    }
    if (index == ",%rsp")
      index = "," + std::exchange(base, "%rsp");
    return (segment.empty() ? "" : "%" + segment.trim().str() + ":") + displacement +
           (base.empty() && index.empty() ? "" : "(" + base + index + ")");
  }

  /// AT&T's mnemonics name the size in memory, and exchange the plain and the reversed subtraction and
  /// division unless the result goes to the top of the stack.
  void renameForStack(std::string &mnemonic, std::span<const std::string> operands) {
    constexpr size_t stem = std::string_view("fsub").size();
    const StringRef name = mnemonic;
    if (name.starts_with("fld")
            ? name == "fld"
            : !name.starts_with("fn") && !name.starts_with("fx") && name != "fstcw" && name != "fstsw") {
      const bool isInteger = name.starts_with("fi");
      switch (result_.accessedBytes) {
      case 2: mnemonic += 's'; return;
      case 4: mnemonic += isInteger ? 'l' : 's'; return;
      case 8: mnemonic += isInteger ? "ll" : "l"; return;
      case 10: mnemonic += 't'; return;
      default: break;
      }
    }
    if ((name.starts_with("fsub") || name.starts_with("fdiv")) &&
        (name.ends_with("p") || (operands.size() == 2 && operands[0] != "%st" && operands[0] != "%st(0)")))
      mnemonic[stem] == 'r' ? mnemonic.erase(stem, 1) : mnemonic.insert(stem, "r");
  }

  const Target &target_;
  Hooks::Translation result_;
  bool isBranch_ = false;
};

} // namespace

Hooks::Translation fromIntelSyntax(const Target &target, std::string_view instruction) {
  return Translator(target).run(StringRef(instruction).trim());
}

std::string toIntelSyntax(std::string_view written) {
  StringRef operand = written;
  if (operand.consume_front("%"))
    return operand.str();
  if (operand.consume_front("$"))
    return (llvm::isDigit(operand[0]) || operand[0] == '-' ? "" : "offset ") + operand.str();
  const auto [displacement, registers] =
      operand.ends_with(")") ? operand.drop_back().rsplit('(') : std::pair(operand, StringRef());
  const auto [base, scaled] = registers.split(',');
  const auto [index, scale] = scaled.split(',');
  std::vector<std::string> terms;
  if (!base.empty())
    terms.push_back(base.drop_front().str());
  if (!index.empty())
    terms.push_back((index.drop_front() + "*" + scale).str());
  if (!displacement.empty())
    terms.push_back(displacement.str());
  return "[" + llvm::join(terms, " + ") + "]";
}

} // namespace pleat::x86
