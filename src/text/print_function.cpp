// Values are numbered in the order in which they appear, so that the text does not depend on how many nodes a
// pass has made and dropped. Blocks keep their own numbers.
#include "target/machine.h"
#include "target/verify.h"
#include "text/print.h"
#include "text/records.h"
#include "text/writer.h"

#include <charconv>

namespace pleat {
namespace text {
namespace {

class FunctionPrinter {
public:
  FunctionPrinter(const Function &function, Writer &out)
      : function_(function), out_(out), target_(out.names.target), numbers_(function.nodes.size()) {
    if (function_.phase == Phase::Imported)
      function_.source = std::make_shared<SourceFacts>(*function.source);
  }

  std::string run() {
    printHeader();
    const std::string header = out_.take();
    printDeclarations();
    for (const BlockId block : function_.order)
      printBlock(block);
    const std::string body = out_.take();
    out_.declareShared(); // Only now is it known which of these the body uses.
    const std::string declarations = out_.take();
    out_.token("}");
    printNodeIds();
    return "\n" + header + declarations + body + out_.take() + "\n";
  }

private:
  bool isMachineCode() const { return function_.phase > Phase::Generic; }

  void printHeader() {
    out_.token("function");
    out_.value(function_.symbol);
    out_.append("(");
    if (!isMachineCode()) // From selection on, an Entry defines the parameters.
      printDefinitions(function_.parameters, function_.signature.parameters);
    out_.token(")");
    transcribeHeader(out_, function_);
    out_.token("{");
    out_.endLine();
  }

  void printDeclaration(const std::string &start, auto printRest) {
    out_.indent();
    out_.token(start);
    printRest();
    out_.endLine();
  }

  /// One line for each item: "$0 = ...".
  void printNumbered(const std::string &prefix, auto &items, auto printItem) {
    for (auto [number, item] : llvm::enumerate(items))
      printDeclaration(prefix + std::to_string(number) + " =", [&] { printItem(item); });
  }

  void printDeclarations() {
    SourceFacts *source = function_.phase == Phase::Imported ? function_.source.get() : nullptr;
    printNumbered("$", function_.stackObjects, [&](StackObject &object) {
      transcribe(out_, object);
      if (source)
        transcribe(out_, source->objects[StackObjectId(&object - function_.stackObjects.data())]);
    });
    printNumbered("#", function_.localSymbols, [&](LocalSymbol &local) {
      JumpTable table = local.kind == LocalSymbol::Kind::JumpTable ? tableOf(local) : JumpTable();
      transcribe(out_, local, table, function_);
    });
    if (source) {
      printDeclaration("source", [&] { transcribe(out_, *source); });
      printNumbered("pad ", source->pads, [&](LandingClauses &pad) { transcribe(out_, pad); });
      printNumbered("assembly ", source->assemblies,
                    [&](SourceAssembly &each) { transcribe(out_, each, *source); });
    }
    printNumbered("assembly ", function_.assemblies, [&](InlineAssembly &each) { transcribe(out_, each); });
    if (function_.exceptions.personality)
      printDeclaration("personality", [&] { transcribe(out_, function_.exceptions); });
    printUnreachedLabels();
  }

  /// A table whose jump has been dropped as unreachable has no block.
  JumpTable tableOf(const LocalSymbol &local) const {
    const auto entries = local.contents.of(function_.jumpTableEdges);
    for (const BlockId block : function_.order) {
      const Range edges = function_[block].successors;
      if (entries.empty() || entries.front().index - edges.first >= edges.count)
        continue;
      JumpTable table{block};
      for (const EdgeId entry : entries)
        table.positions.push_back(entry.index - edges.first);
      return table;
    }
    return {};
  }

  /// The label of a block that has been dropped must still be defined somewhere.
  void printUnreachedLabels() {
    std::vector<bool> isInUse(function_.blocks.size());
    for (const BlockId block : function_.order)
      isInUse[block.index] = true;
    for (size_t index = 0; index < isInUse.size(); ++index)
      if (SymbolId label = function_[BlockId(index)].label; label && !isInUse[index])
        printDeclaration("unreached", [&] {
          out_.print(BlockId(index));
          out_.field("label", label);
        });
  }

  void printBlock(BlockId block) {
    out_.value(block);
    if (!function_[block].parameters.empty()) {
      out_.append("(");
      printDefinitions(function_[block].parameters);
      out_.token(")");
    }
    transcribeBlock(out_, block, function_);
    out_.token(":");
    for (const Value node : function_.code(block)) {
      out_.endLine();
      out_.indent();
      isMachineCode() ? printMachineInstruction(node) : printInstruction(node);
    }
    printEdges(function_[block].successors.of(function_.edges));
    out_.endLine();
  }

  void printEdges(std::span<const Edge> edges) {
    if (function_.phase == Phase::LaidOut && !edges.empty()) { // They no longer belong to a terminator.
      out_.endLine();
      out_.indent();
    }
    for (const Edge &edge : edges) {
      out_.token(&edge == edges.data() ? "->" : ",");
      out_.print(edge.to);
      if (!edge.arguments.empty()) {
        out_.append("(");
        printOperands(edge.arguments.of(function_.values));
        out_.token(")");
      }
      if (edges.size() == 1 && edge.probability == 1)
        continue;
      char digits[128]; // The fewest that give the same float again.
      out_.token(
          {digits, std::to_chars(digits, std::end(digits), edge.probability, std::chars_format::fixed).ptr});
      out_.keyword("measured", edge.isMeasured);
    }
  }

  void printInstruction(Value value) {
    Node node = function_[value];
    if (node.op == Op::Call) {
      const CallSite &site = function_.calls[node.index()];
      printDefinitions(site.results, site.signature.results);
      out_.token(site.results.empty() ? "call" : "= call");
      printOperand(function_.operand(value, 0));
      out_.append("(");
      printOperands(function_.operands(value).subspan(1), site.signature.parameters);
      out_.token(")");
    } else {
      if (!node.type.isNone()) {
        printDefinition(value);
        out_.token("=");
      }
      printOperation(node.op);
      printOperands(function_.operands(value));
    }
    transcribeDetails(out_, node, function_);
  }

  void printOperation(Op op) {
    const std::string_view name = out_.names.operations[static_cast<size_t>(op)];
    isBlockName(name) ? out_.print(std::string(name)) : out_.name(name);
  }

  /// "outputs = FORM inputs passing pairs details".
  void printMachineInstruction(Value value) {
    Node node = function_[value];
    const std::span<const Value> operands = function_.operands(value);
    const std::span<const Slot> slots = slotsOf(target_, function_, node);
    const size_t slotCount = std::min(slots.size(), operands.size());
    const size_t outputCount = std::min(outputCountOf(slots), slotCount);
    const std::span<const Value> pairs = operands.subspan(slotCount);
    const size_t outputPairEnd =
        std::min<size_t>(2 * (node.flags & MachineFlags::outputPairMask), pairs.size());

    // The first output of a form or a move stands for the node itself, and so has its type.
    const bool typesOutput = outputCount != 0 && node.op != Op::Assembly;
    for (size_t slot = 0; slot < outputCount; ++slot) {
      out_.keyword(",", slot != 0);
      printDefinition(operands[slot]);
      if (slot == 0 && typesOutput && !operands[0].isNode() && !node.type.isNone())
        printTypeOf(value);
    }
    printPairs(pairs.first(outputPairEnd), outputCount == 0 ? "" : ",", &FunctionPrinter::printDefinition);
    out_.keyword("=", outputCount + outputPairEnd != 0);
    printOperation(node.op);
    if (isGeneric(node.op))
      printOperands(operands.subspan(outputCount, slotCount - outputCount));
    else
      printFormInputs(node, operands.first(slotCount), outputCount);
    printPairs(pairs.subspan(outputPairEnd), "passing", &FunctionPrinter::printOperand);
    if (!typesOutput)
      out_.field("type", node.type);
    transcribeDetails(out_, node, function_);
  }

  void printFormInputs(const Node &node, std::span<const Value> slots, size_t first) {
    const Form &form = target_.form(node.op);
    for (size_t slot = first; slot < slots.size(); ++slot) {
      out_.keyword(",", slot != first);
      if (slot == form.addressSlot) {
        printAddress(node, slots.subspan(slot, addressSlotCount));
        slot += addressSlotCount - 1;
      } else if (!slots[slot].isLiteral()) {
        printOperand(slots[slot]);
      } else if (uint32_t number = slots[slot].asLiteral(); slot == form.conditionSlot) {
        out_.value(number, out_.names.conditions);
      } else {
        out_.print(BlockId(number));
      }
    }
  }

  /// "[base + index*scale + anchor + displacement]", without the parts that are missing.
  void printAddress(const Node &node, std::span<const Value> slots) {
    bool hasTerm = false;
    out_.token("[");
    for (const unsigned slot : {baseSlot, indexSlot, anchorSlot}) {
      if (!slots[slot])
        continue;
      out_.keyword("+", std::exchange(hasTerm, true));
      printOperand(slots[slot]);
      if (slot == indexSlot)
        out_.append("*" + std::to_string(1U << node.scaleLog2()));
    }
    if (!hasTerm) {
      out_.print(node.offset());
    } else if (node.offset() != 0) {
      out_.token(node.offset() < 0 ? "-" : "+");
      out_.print(std::abs(int64_t{node.offset()}));
    }
    out_.token("]");
  }

  /// "value in $register, ...".
  void printPairs(std::span<const Value> pairs, std::string_view opening,
                  void (FunctionPrinter::*printValue)(Value)) {
    for (size_t index = 0; index + 1 < pairs.size(); index += 2) {
      out_.keyword(index == 0 ? opening : ",", index != 0 || !opening.empty());
      (this->*printValue)(pairs[index + 1]);
      out_.token("in");
      printOperand(pairs[index]);
    }
  }

  /// "ids 2 3 7-9 of 12". Passes break ties by the ids of nodes, so text that is read back gives the very
  /// same code only if its values get the same ids again.
  void printNodeIds() {
    if (named_.empty())
      return;
    out_.token("ids");
    for (size_t first = 0, last = 0; first < named_.size(); first = ++last) {
      while (last + 1 < named_.size() && named_[last + 1].index == named_[last].index + 1)
        ++last;
      out_.print(named_[first].index);
      if (last != first)
        out_.append("-" + std::to_string(named_[last].index));
    }
    out_.token("of");
    out_.print(function_.nodes.size());
  }

  void printName(Value value) {
    if (numbers_[value] == 0) {
      named_.push_back(value);
      numbers_[value] = named_.size();
    }
    out_.token("%" + std::to_string(numbers_[value]));
  }

  void printTypeOf(Value value) {
    out_.token(":");
    out_.print(function_.typeOf(value));
  }

  void printDefinition(Value value) {
    if (!value.isNode())
      return printOperand(value);
    printName(value);
    printTypeOf(value);
  }

  /// Parts the values by commas, and gives each its passing if there is one.
  void printList(std::span<const Value> values, Range passings, void (FunctionPrinter::*printValue)(Value)) {
    for (size_t position = 0; position < values.size(); ++position) {
      out_.keyword(",", position != 0);
      (this->*printValue)(values[position]);
      if (position < passings.count)
        transcribe(out_, function_.passings[passings.first + position]);
    }
  }
  void printDefinitions(Range values, Range passings = {}) {
    printList(values.of(function_.values), passings, &FunctionPrinter::printDefinition);
  }
  void printOperands(std::span<const Value> values, Range passings = {}) {
    printList(values, passings, &FunctionPrinter::printOperand);
  }

  void printOperand(Value value) {
    if (!value.isNode())
      return value.isLiteral() ? out_.print(value.asLiteral())
                               : out_.print(value ? value.asRegister() : Register::None);
    const Node &node = function_[value];
    if (isGenericWith(node.op, OpInfo::Blockless))
      return printBlockless(value);
    if (function_.phase != Phase::Selected || node.block || !isRematerializable(node) || numbers_[value] != 0)
      return printName(value);
    // An instruction in no block, which the allocator will put wherever its value is needed.
    out_.token("(");
    printMachineInstruction(value);
    out_.token(")");
  }

  void printBlockless(Value value) {
    Node node = function_[value];
    out_.value(node.type);
    switch (node.op) {
    case Op::Undefined: return out_.token("undefined");
    case Op::Constant: return out_.value(node.immediate);
    case Op::Data: out_.token("data"); return out_.print(function_.bytesOf(value));
    case Op::StackAddress: out_.token("$" + std::to_string(node.index())); break;
    case Op::Reference: out_.value(node.flags, out_.names.references); [[fallthrough]];
    default: out_.print(node.symbol());
    }
    if (node.offset() != 0)
      out_.append((node.offset() > 0 ? "+" : "") + std::to_string(node.offset()));
    if (node.op == Op::Symbol)
      transcribeSymbolClass(out_, node);
  }

  Function function_; ///< A copy, since records.h takes no constant records.
  Writer &out_;
  const Target &target_;
  IdVector<Value, uint32_t> numbers_;
  std::vector<Value> named_; ///< %1, %2 and so on.
};

} // namespace
} // namespace text

std::string Printer::printFunction(const Function &function) const {
  text::Writer out(names_, module_, symbols_);
  return text::FunctionPrinter(function, out).run();
}

} // namespace pleat
