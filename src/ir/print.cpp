// docs/ir-text.md has the grammar. Generic code numbers its values afresh, so that tests do not depend on
// how many nodes a pass made; later phases show node ids, as a debugger does.
#include "ir/print.h"

#include "ir/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/raw_ostream.h>

namespace pleat {
namespace {

class Printer {
public:
  Printer(const Function &function, const Module &module, const TargetNames &names, llvm::raw_ostream &out)
      : function_(function), module_(module), names_(names), out_(out), numbers_(function.nodes.size()) {}

  void run() {
    printHeader();
    for (size_t index = 0; index < function_.stackObjects.size(); ++index)
      printStackObject(index);
    for (size_t index = 0; index < function_.localSymbols.size(); ++index)
      printLocalSymbol(index);
    if (function_.exceptions.personality)
      printExceptionTables(function_.exceptions);
    for (const BlockId block : function_.order)
      printBlock(block);
    for (size_t index = 0; index < unplaced_.size(); ++index) {
      out_ << (index == 0 ? "unplaced:\n" : "");
      printInstruction(unplaced_[index]);
      out_ << '\n';
    }
    out_ << "}\n\n";
  }

private:
  bool isGenericPhase() const { return function_.phase <= Phase::Generic; }

  void printHeader() {
    out_ << "function ";
    printSymbol(function_.symbol);
    out_ << '(';
    printDefinitions(function_.parameters, function_.signature.parameters);
    out_ << ") results " << function_.signature.results.count;
    if (!function_.signature.results.empty())
      printPassing(function_.signature.results, 0);
    printSignature(function_.signature);
    out_ << " features " << function_.attributes.features;
    for (auto [spelling, member] : text::attributes)
      if (function_.attributes.*member)
        out_ << ' ' << spelling;
    if (!function_.attributes.probeFunction.empty())
      out_ << " probeswith " << function_.attributes.probeFunction;
    if (!isGenericPhase())
      out_ << ' ' << text::phases[static_cast<unsigned>(function_.phase)];
    out_ << " {\n";
  }

  void printSignature(const Signature &signature) {
    printUnlessZero("convention", signature.convention);
    out_ << (signature.isVariadic ? " variadic" : "");
  }

  void printUnlessZero(std::string_view word, int64_t number) {
    if (number != 0)
      out_ << ' ' << word << ' ' << number;
  }

  void printPassing(Range passings, size_t position) {
    if (position >= passings.count)
      return;
    const Passing &passing = function_.passings[passings.first + position];
    for (auto [spelling, flag] : text::passingFlags)
      if (passing.is(flag))
        out_ << ' ' << spelling;
    printUnlessZero("parts", passing.parts == 1 ? 0 : passing.parts);
    printUnlessZero("bytes", passing.bytes);
    printUnlessZero("align", passing.alignment);
    if (!passing.original.isNone())
      out_ << " holds " << passing.original.name();
  }

  void printStackObject(size_t index) {
    const StackObject &object = function_.stackObjects[StackObjectId(index)];
    out_ << "  $" << index << " = " << text::stackObjectKinds[static_cast<unsigned>(object.kind)] << ' '
         << object.size << " align " << object.alignment;
    printUnlessZero("offset", object.offset);
    out_ << '\n';
  }

  void printLocalSymbol(size_t index) {
    const LocalSymbol &local = function_.localSymbols[index];
    out_ << "  #" << index << " = " << text::localSymbolKinds[static_cast<unsigned>(local.kind)];
    if (local.kind == LocalSymbol::Kind::Constant) {
      printBytes(local.contents.of(function_.data));
    } else if (local.kind == LocalSymbol::Kind::Library) {
      out_ << ' ' << local.name;
    } else if (local.kind == LocalSymbol::Kind::JumpTable) {
      printJumpTable(local.contents.of(function_.jumpTableEdges));
    }
    printUnlessZero("align", local.alignment == 1 ? 0 : local.alignment);
    out_ << '\n';
  }

  void printExceptionTables(const ExceptionTables &tables) {
    out_ << "  personality ";
    printSymbol(tables.personality);
    out_ << " [";
    llvm::interleaveComma(tables.types, out_, [&](SymbolId type) {
      if (type)
        printSymbol(type);
      else
        out_ << '_';
    });
    out_ << ']';
    printBytes(tables.actions);
    printBytes(tables.specifications);
    out_ << '\n';
  }

  /// A table whose jump has gone, as unreachable, shows nothing.
  void printJumpTable(std::span<const EdgeId> entries) {
    for (const BlockId block : function_.order) {
      const Range edges = function_[block].successors;
      if (entries.empty() || entries.front().index - edges.first >= edges.count)
        continue;
      out_ << " b" << block.index;
      for (const EdgeId entry : entries)
        out_ << ' ' << entry.index - edges.first;
    }
  }

  void printBytes(std::span<const uint8_t> bytes) {
    out_ << " \"" << llvm::toHex(llvm::ArrayRef(bytes.data(), bytes.size()), /*LowerCase=*/true) << '"';
  }

  void printSymbol(SymbolId symbol) {
    if (symbol.isLocal()) {
      out_ << '#' << symbol.index();
    } else if (const std::string &name = module_.symbols[symbol.index()].name;
               llvm::all_of(name, text::isWordCharacter)) {
      out_ << '@' << name;
    } else {
      out_ << "@\"";
      llvm::printEscapedString(name, out_);
      out_ << '"';
    }
  }

  void printName(Value value) {
    uint32_t &number = numbers_[value];
    if (number == 0) {
      number = isGenericPhase() ? ++lastNumber_ : value.index;
      if (!isGeneric(function_[value].op) && !function_[value].block)
        unplaced_.push_back(value);
    }
    out_ << '%' << number;
  }

  void printDefinitions(Range values, Range passings = {}) {
    for (uint32_t position = 0; position < values.count; ++position) {
      const Value value = function_.values[values.first + position];
      out_ << (position == 0 ? "" : ", ");
      printOperand(value);
      if (value.isNode())
        out_ << ": " << function_.typeOf(value).name();
      printPassing(passings, position);
    }
  }

  void printOperand(Value value) {
    if (!value)
      out_ << '_';
    else if (value.isRegister())
      out_ << names_.registerName(value.asRegister());
    else if (value.isLiteral())
      out_ << value.asLiteral();
    else if (const Op op = function_[value].op; isGeneric(op) && has(op, OpInfo::Blockless))
      printFloating(value);
    else
      printName(value);
  }

  void printFloating(Value value) {
    const Node &node = function_[value];
    out_ << node.type.name() << ' ';
    switch (node.op) {
    case Op::Undefined: out_ << "undefined"; return;
    case Op::Constant: out_ << node.immediate; return;
    case Op::Data: out_ << "data"; return printBytes(function_.dataOf(value));
    case Op::StackAddress: out_ << '$' << node.index(); break;
    case Op::Reference: out_ << "reference " << node.flags << ' '; [[fallthrough]];
    default: printSymbol(node.symbol());
    }
    if (node.offset() != 0)
      out_ << (node.offset() > 0 ? "+" : "") << node.offset();
  }

  void printOperands(std::span<const Value> operands, Range passings = {}) {
    for (size_t position = 0; position < operands.size(); ++position) {
      out_ << (position == 0 ? "" : ", ");
      printOperand(operands[position]);
      printPassing(passings, position);
    }
  }

  void printBlock(BlockId id) {
    const Block &block = function_[id];
    out_ << 'b' << id.index;
    if (!block.parameters.empty()) {
      out_ << '(';
      printDefinitions(block.parameters);
      out_ << ')';
    }
    if (block.label) {
      out_ << " label ";
      printSymbol(block.label);
    }
    out_ << (block.isCold ? " cold" : "");
    printUnlessZero("align", block.alignmentLog2 == 0 ? 0 : 1 << block.alignmentLog2);
    out_ << ':';
    for (const Value node : function_.code(id)) {
      out_ << '\n';
      printInstruction(node);
    }
    llvm::ListSeparator comma;
    out_ << (block.successors.empty() ? "" : " -> ");
    for (const Edge &edge : block.successors.of(function_.edges)) {
      out_ << comma << 'b' << edge.to.index;
      if (!edge.arguments.empty()) {
        out_ << '(';
        printOperands(edge.arguments.of(function_.values));
        out_ << ')';
      }
      if (block.successors.count > 1)
        out_ << llvm::format(" %.4g", edge.probability) << (edge.isMeasured ? " measured" : "");
    }
    out_ << '\n';
  }

  void printCall(Value value) {
    const CallSite &site = function_.calls[function_[value].index()];
    printDefinitions(site.results, site.signature.results);
    out_ << (site.results.empty() ? "call " : " = call ");
    printOperand(function_.operand(value, 0));
    out_ << '(';
    printOperands(function_.operands(value).subspan(1), site.signature.parameters);
    out_ << ')';
    printSignature(site.signature);
    if (site.tail != CallSite::Tail::No)
      out_ << (site.tail == CallSite::Tail::Allowed ? " tail" : " musttail");
    out_ << (site.comparesMemory ? " comparesmemory" : "") << (site.isUntracked ? " untracked" : "");
    if (site.landing)
      out_ << " lands b" << site.landing.index;
    printUnlessZero("action", site.action);
  }

  void printInstruction(Value value) {
    const Node &node = function_[value];
    out_ << "  ";
    if (node.op == Op::Call)
      return printCall(value);
    if (!node.type.isNone() && function_.phase < Phase::Allocated) {
      printName(value);
      out_ << ": " << node.type.name() << " = ";
    }
    out_ << (isGeneric(node.op) ? std::string(infoOf(node.op).spelling) : names_.formName(node.op));
    out_ << (node.operands.empty() ? "" : " ");
    printOperands(function_.operands(value));
    if (isGenericPhase())
      return printDetails(value);
    printUnlessZero("index", node.index());
    printUnlessZero("offset", node.offset());
    printUnlessZero("flags", node.flags);
  }

  void printDetails(Value value) {
    const Node &node = function_[value];
    if (node.op == Op::Shuffle) {
      out_ << " [";
      llvm::interleaveComma(function_.shuffleMask(value), out_);
      out_ << ']';
    } else if (node.op == Op::Switch) {
      out_ << " [";
      llvm::interleaveComma(std::span(function_.cases).subspan(node.index(), node.offset()), out_,
                            [&](const SwitchCase &entry) { out_ << entry.value << ": " << entry.successor; });
      out_ << ']';
    } else if (node.op == Op::Reduce) {
      out_ << " with " << infoOf(static_cast<Op>(node.immediate)).spelling;
    } else {
      printUnlessZero("immediate", node.immediate);
    }
    if (node.alignment() != 1)
      out_ << " align " << node.alignment();
    for (auto [spelling, flag] : text::nodeFlags)
      if (node.is(flag))
        out_ << ' ' << spelling;
  }

  const Function &function_;
  const Module &module_;
  const TargetNames &names_;
  llvm::raw_ostream &out_;
  IdVector<Value, uint32_t> numbers_;
  uint32_t lastNumber_ = 0;
  std::vector<Value> unplaced_; ///< Instructions that are operands, but in no block.
};

} // namespace

std::string TargetNames::formName(Op form) const {
  return "form" + std::to_string(static_cast<unsigned>(form) - genericOpCount);
}

std::string TargetNames::registerName(Register reg) const {
  return "r" + std::to_string(static_cast<unsigned>(reg));
}

void print(const Function &function, const Module &module, const TargetNames &names, llvm::raw_ostream &out) {
  Printer(function, module, names, out).run();
}

} // namespace pleat
