#include "emit/inline_text.h"

#include "emit/assembly_names.h"
#include "ir/error.h"
#include "target/hooks.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace pleat {
namespace {

using llvm::StringRef;
using Kind = AssemblyOperand::Kind;

class Expander {
public:
  Expander(const Target &target, const Module &module, const CodeOptions &options, const Function &function,
           Value statement, FunctionCode &code)
      : target_(target), module_(module), options_(options), function_(function), node_(function[statement]),
        assembly_(function.assemblies[AssemblyId(node_.index())]), slots_(function.operands(statement)),
        hooks_(hooksOf(target)), code_(code) {}

  std::string run() {
    if (StringRef(assembly_.text).trim().empty() && assembly_.epilogue.empty())
      return {};
    const AssemblySyntax &syntax = target_.assemblySyntax();
    isTranslated_ = assembly_.isInOtherDialect;
    if (isTranslated_ && (!hooks_.fromOtherDialect || syntax.otherDialect.empty()))
      throw CompileError("inline assembly is in a dialect that the target lacks");
    addLines(target_.text(syntax.opening));
    if (isTranslated_)
      addLines(target_.text(syntax.otherDialect));
    addLines(expand(assembly_.text));
    if (std::exchange(isTranslated_, false))
      addLines(target_.text(syntax.ownDialect));
    addLines(expand(assembly_.epilogue));
    addLines(target_.text(syntax.closing));
    return std::move(text_);
  }

private:
  [[noreturn]] static void fail(const std::string &fault) { throw CompileError("inline assembly: " + fault); }

  void addLines(std::string_view lines) {
    if (!lines.empty())
      text_.append("\t").append(lines).append(lines.ends_with('\n') ? "" : "\n");
  }

  /// In $(first$|second$), each dialect has its own text.
  std::string expand(StringRef rest) {
    std::string text;
    std::optional<unsigned> variant;
    const auto add = [&](StringRef part) {
      if (variant.value_or(isTranslated_) == isTranslated_)
        text += part;
    };
    for (size_t dollar; (dollar = rest.find('$')) != StringRef::npos;) {
      add(rest.take_front(dollar));
      rest = rest.drop_front(dollar + 1);
      if (rest.consume_front("$")) {
        add(isTranslated_ ? "" : "$");
      } else if (rest.consume_front("(")) {
        variant = 0;
      } else if (rest.consume_front("|")) {
        variant ? void(++*variant) : add("|");
      } else if (rest.consume_front(")")) {
        variant ? variant.reset() : add("}");
      } else {
        const bool hasBraces = rest.consume_front("{");
        const StringRef name = hasBraces ? rest.split('}').first : rest.take_while(llvm::isDigit);
        rest = rest.substr(name.size() + hasBraces);
        if (variant.value_or(isTranslated_) == isTranslated_)
          text += substitute(name);
      }
    }
    add(rest);
    return text;
  }

  /// A number that differs for each statement of the module, for ${:uid}. It is Cantor's pairing of the
  /// function's number and the statement's.
  std::string uniqueNumber() const {
    const uint64_t sum = uint64_t{function_.symbol.index()} + node_.index();
    return std::to_string(sum * (sum + 1) / 2 + node_.index() + 100);
  }

  std::string substitute(StringRef name) {
    if (name == ":uid")
      return uniqueNumber();
    if (name == ":comment")
      return std::string(target_.text(target_.machine().commentPrefix));
    if (name == ":private")
      return ".L";
    const auto [digits, letter] = name.split(':');
    size_t number = 0;
    if (digits.getAsInteger(10, number) || number >= assembly_.operands.size())
      fail("there is no operand $" + name.str());
    const AssemblyOperand &operand = assembly_.operands[number];
    const auto found =
        std::ranges::find(target_.modifiers, letter.empty() ? '\0' : letter[0], &Modifier::letter);
    const Modifier *modifier = found == target_.modifiers.end() ? nullptr : &*found;
    if (letter.size() > 1 || (!modifier && !StringRef("acln").contains(letter)))
      fail("the modifier in ${" + name.str() + "} is not supported");
    const auto has = [&](Modifier::Kind kind) { return modifier && modifier->kind == kind; };

    if (has(Modifier::Kind::Suffix))
      return operand.kind == Kind::Register ? "" : letter.str();
    switch (operand.kind) {
    case Kind::Label: return ".L" + uniqueNumber() + "g" + std::to_string(operand.number);
    case Kind::Address:
      return translated(addressText(operand, has(Modifier::Kind::Offset) ? modifier->number : 0));
    case Kind::Register:
      if (letter == "a")
        return translated(addressText({slots_[operand.slot], {}, {}}, 0, 0));
      return translated(nameOf(slots_[operand.slot].asRegister(),
                               has(Modifier::Kind::Name) || has(Modifier::Kind::NameOrZero)
                                   ? modifier->number
                                   : operand.whichName));
    case Kind::Immediate: break;
    }
    if ((has(Modifier::Kind::Zero) || has(Modifier::Kind::NameOrZero)) && !operand.symbol &&
        operand.number == 0)
      return nameOf(target_.machine().zero, modifier->number);
    const std::string bare =
        letter == "n" && !operand.symbol
            ? std::to_string(static_cast<int64_t>(-static_cast<uint64_t>(operand.number)))
            : sumText(operand.symbol, operand.number, false);
    if (letter == "a" && operand.symbol)
      return translated(addressText({Value(), Value(), Value(1)}, 0, 0, bare));
    if (has(Modifier::Kind::Bare) || (!letter.empty() && !modifier))
      return bare;
    return translated(std::string(hooks_.immediatePrefix) + bare);
  }

  std::string translated(const std::string &operand) const {
    return isTranslated_ && hooks_.toOtherDialect ? hooks_.toOtherDialect(operand) : operand;
  }

  std::string nameOf(Register reg, unsigned whichName) const {
    const auto names = target_.info(reg).names.of(target_.texts);
    if (whichName >= names.size())
      fail("a modifier does not fit the register " + std::string(target_.text(names[0])));
    return std::string(target_.text(names[whichName]));
  }

  std::string sumText(SymbolId symbol, int64_t number, bool mayUseLocalAlias) {
    if (!symbol)
      return std::to_string(number);
    std::string text;
    if (symbol.isLocal()) {
      const LocalSymbol &local = function_.localSymbols[symbol.index()];
      if (local.kind == LocalSymbol::Kind::Library)
        appendName(text, local.name);
      else if (local.kind == LocalSymbol::Kind::Label && local.contents.first == function_.symbol.index())
        appendLabel(text, function_.symbol, LabelKind::Address, local.contents.count);
      else
        fail("the address of another function's block as an operand is not supported");
      appendOffset(text, number);
      return text;
    }
    if (mayUseLocalAlias && hasLocalAlias(module_, options_, symbol))
      appendLocalAlias(text, module_, symbol);
    else
      appendSymbol(text, module_, symbol);
    if (!module_.symbols[symbol.index()].isDefined)
      code_.undefinedSymbols.push_back(symbol);
    appendOffset(text, number);
    return text;
  }

  std::string addressText(const AssemblyOperand &operand, int64_t further) {
    const Value *parts = &slots_[operand.slot];
    std::string displacement;
    if (parts[anchorSlot]) {
      const Node &anchor = function_[parts[anchorSlot]];
      const Reference &reference = target_.references[anchor.flags];
      displacement.append(target_.text(reference.prefix))
          .append(sumText(anchor.symbol(), operand.number + further + anchor.offset(), reference.takesOffset))
          .append(target_.text(reference.suffix));
    }
    return addressText({parts[0], parts[1], parts[2]}, operand.scaleLog2, operand.number + further,
                       displacement);
  }

  std::string addressText(const std::array<Value, addressSlotCount> &parts, unsigned scaleLog2,
                          int64_t number, const std::string &displacement = {}) const {
    std::string text;
    if (const Text bare = target_.assemblySyntax().bareAddress;
        !bare.empty() && parts[baseSlot] && number == 0) {
      expandSyntax(target_.text(bare), text,
                   [&](std::string_view) { text += nameOf(parts[baseSlot].asRegister(), 0); });
      return text;
    }
    const Node node{.immediate = Node::pack(scaleLog2)};
    const Form form{};
    Instruction instruction(target_, function_, node, form);
    instruction.slots = parts.data();
    appendAddress(text, hooks_, instruction, displacement.empty() ? std::to_string(number) : displacement);
    // An instruction's syntax has the brackets around a bare sum such as "r1 + 8". An operand brings its own.
    return target_.text(target_.machine().addressSyntax).ends_with("addend") ? "(" + text + ")" : text;
  }

  const Target &target_;
  const Module &module_;
  const CodeOptions &options_;
  const Function &function_;
  const Node &node_;
  const InlineAssembly &assembly_;
  std::span<const Value> slots_;
  const Hooks &hooks_;
  FunctionCode &code_;
  bool isTranslated_ = false;
  std::string text_;
};

} // namespace

std::string inlineTextOf(const Target &target, const Module &module, const CodeOptions &options,
                         const Function &function, Value statement, FunctionCode &code) {
  return Expander(target, module, options, function, statement, code).run();
}

} // namespace pleat
