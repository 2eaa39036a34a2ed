#include "describe/read_code.h"

#include "ir/error.h"

#include <llvm/ADT/StringExtras.h>

namespace pleat::model {
namespace {

using llvm::StringRef;

/// A pointer's offset is where the assembly names its symbol, or else what the Machine says.
void readTrampoline(Source &source, Description &description, const CodeReader &reader) {
  const Record &record = source.machine();
  const CodeFragment code = reader.assemble(
      record, "trampolineAssembly", source.strings(record, "trampolineAssembly"), {"function", "chain"});
  if (code.bytes.empty())
    return;
  Machine &machine = description.tables.machines[0];
  machine.trampoline = appendAll(description.tables.numbers, code.bytes);
  const int64_t lastOffset = std::max<int64_t>(0, std::ssize(code.bytes) - machine.pointer.bytes());
  const auto offsetOf = [&](const std::string &symbol, StringRef field) -> uint32_t {
    const auto count = std::ranges::count(code.pointers, symbol, &CodeFragment::Pointer::symbol);
    if (count == 0 && !source.numbers(record, "trampoline").empty())
      return source.number(record, field, 0, lastOffset);
    if (count != 1)
      source.fail(record, "trampolineAssembly must name '" + symbol + "' exactly once");
    return std::ranges::find(code.pointers, symbol, &CodeFragment::Pointer::symbol)->offset;
  };
  machine.trampolineFunctionOffset = offsetOf("function", "trampolineFunctionOffset");
  machine.trampolineChainOffset = offsetOf("chain", "trampolineChainOffset");
}

void readPadding(Source &source, Description &description, const CodeReader &reader) {
  const Record &record = source.machine();
  std::vector<std::vector<uint8_t>> paddings;
  for (const StringRef line : source.strings(record, "paddingAssembly")) {
    paddings.push_back(reader.assemble(record, "paddingAssembly", line).bytes);
    if (paddings.back().empty())
      source.fail(record, "paddingAssembly: '" + line + "' makes no bytes");
  }
  llvm::sort(paddings,
             [](const auto &a, const auto &b) { return a.size() != b.size() ? a.size() > b.size() : a < b; });
  std::vector<StringRef> texts;
  for (const std::vector<uint8_t> &padding : paddings) {
    // Otherwise some gap between aligned instructions could not be filled.
    if (const size_t unit = paddings.back().size(); !std::has_single_bit(unit) || padding.size() % unit != 0)
      source.fail(record,
                  "paddingAssembly: the shortest size must be a power of two that divides the others");
    texts.push_back(llvm::toStringRef(padding));
  }
  description.tables.machines[0].padding = description.addTexts(texts);
}

} // namespace

CodeFragment CodeReader::assemble(const Record &record, StringRef field, llvm::ArrayRef<StringRef> lines,
                                  llvm::ArrayRef<StringRef> symbols) const {
  if (lines.empty())
    return {};
  CodeFragment code;
  try {
    code = assembleFragment(target_, llvm::join(lines, "\n"), field.str());
  } catch (const CompileError &error) {
    source_.fail(record, error.what());
  }
  for (const CodeFragment::Pointer &pointer : code.pointers)
    if (!llvm::is_contained(symbols, pointer.symbol))
      source_.fail(record, field + ": '" + pointer.symbol + "' is not defined" +
                               (symbols.empty() ? "" : "; the symbols are " + llvm::join(symbols, " and ")));
  return code;
}

void readMachineCode(Source &source, Description &description) {
  const CodeReader reader(source, description);
  readTrampoline(source, description, reader);
  readPadding(source, description, reader);
}

} // namespace pleat::model
