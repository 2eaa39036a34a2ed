// A function's header, declarations, blocks and edges.
#include "ir/verify.h"
#include "target/verify.h"
#include "text/function_parser.h"

namespace pleat::text {

void verifyParsed(const Function &function, const FunctionLines &lines, const Reader &reader,
                  const Module &module) {
  try {
    verify(function, module, reader.names.target);
  } catch (const InvalidCode &fault) {
    unsigned line = fault.block.index < lines.blocks.size() ? lines.blocks[fault.block] : 0;
    if (fault.node.index < lines.nodes.size() && lines.nodes[fault.node] != 0)
      line = lines.nodes[fault.node];
    reader.in.failAt(line != 0 ? line : lines.header, fault.what());
  }
}

FunctionLines FunctionParser::run() {
  io_.setFunction(&function_);
  builder_.attach(function_);
  lines_.header = in_.line();
  const List parameters = parseParameters();
  function_.parameters = function_.addValues(parameters.values);
  function_.signature.parameters = addPassings(parameters.passings);
  transcribeHeader(io_, function_);
  const bool isRefined = function_.refinedVersion == function_.controlFlowVersion;
  io_.require(!isMachineCode() || parameters.values.empty(),
              "in machine code, 'entry' defines the parameters");
  if (function_.phase == Phase::Imported)
    function_.source = std::make_shared<SourceFacts>(SourceFacts{.convention = usualSourceConvention});
  in_.expect("{");
  do
    in_.endLine();
  while (parseDeclaration());
  do
    parseBlock();
  while (!in_.accept("}"));

  for (const Value parameter : parameters.values)
    function_[parameter].block = function_.order.front();
  requireAllDefined();
  if (in_.accept("ids"))
    parseNodeIds();
  linkJumpTables();
  if (!function_.landings.empty())
    function_.landings.resize(function_.blocks.size());
  function_.refinedVersion = isRefined ? function_.controlFlowVersion : 0;
  io_.setFunction(nullptr);
  return std::move(lines_);
}

Range FunctionParser::addPassings(std::span<const Passing> list) {
  const Range range{static_cast<uint32_t>(function_.passings.size()), static_cast<uint32_t>(list.size())};
  llvm::append_range(function_.passings, list);
  return range;
}

/// Reads the start of a line such as "$3 =". Each kind of declaration counts up from 0.
bool FunctionParser::acceptNumbered(llvm::StringRef prefix, size_t number) {
  if (!in_.accept(prefix))
    return false;
  in_.expect(std::to_string(number));
  in_.expect("=");
  return true;
}

bool FunctionParser::parseDeclaration() {
  SourceFacts *source = function_.source.get();
  if (acceptNumbered("$", function_.stackObjects.size())) {
    transcribe(io_, function_.stackObjects.emplace_back());
    if (source)
      transcribe(io_, source->objects.emplace_back());
  } else if (acceptNumbered("#", function_.localSymbols.size())) {
    LocalSymbol local;
    transcribe(io_, local, tables_.emplace_back(JumpTable(), in_.line()).first, function_);
    function_.addLocalSymbol(local);
  } else if (source && in_.accept("source")) {
    transcribe(io_, *source);
  } else if (source && acceptNumbered("pad", source->pads.size())) {
    transcribe(io_, source->pads.emplace_back());
  } else if (source && acceptNumbered("assembly", source->assemblies.size())) {
    transcribe(io_, source->assemblies.emplace_back(), *source);
  } else if (acceptNumbered("assembly", function_.assemblies.size())) {
    transcribe(io_, function_.assemblies.emplace_back());
  } else if (!source && in_.accept("personality")) {
    transcribe(io_, function_.exceptions);
  } else if (in_.accept("unreached")) {
    const auto block = io_.read<BlockId>();
    io_.field("label", function_[block].label);
  } else {
    return io_.acceptSharedDeclaration();
  }
  return true;
}

void FunctionParser::parseBlock() {
  const auto block = io_.read<BlockId>();
  lines_.blocks.resize(function_.blocks.size());
  if (std::exchange(lines_.blocks[block], in_.line()) != 0)
    in_.fail("b" + llvm::Twine(block.index) + " is defined twice");
  builder_.open(block);
  const Range parameters = function_.addValues(parseParameters().values);
  function_[block].parameters = parameters;
  transcribeBlock(io_, block, function_);
  in_.expect(":");
  while (!in_.accept("->")) {
    in_.endLine();
    if (io_.isAtBlock() || in_.isAt("}"))
      return;
    if (!in_.isAt("->"))
      builder_.place(parseInstruction());
  }
  parseEdges(block);
  in_.endLine();
}

/// Edges without probabilities are equally likely.
void FunctionParser::parseEdges(BlockId block) {
  std::vector<Edge> edges;
  bool hasProbabilities = false;
  do {
    Edge &edge = edges.emplace_back(Edge{io_.read<BlockId>()});
    edge.arguments = function_.addValues(parseArguments().values);
    if (in_.isAtNumber()) {
      edge.probability = in_.fraction();
      hasProbabilities = true;
    }
    edge.isMeasured = in_.accept("measured");
  } while (in_.accept(","));
  for (Edge &edge : edges)
    edge.probability /= hasProbabilities ? 1 : static_cast<float>(edges.size());
  function_.setSuccessors(block, edges);
}

void FunctionParser::linkJumpTables() {
  for (auto [local, stated] : llvm::zip_equal(function_.localSymbols, tables_)) {
    const auto &[table, line] = stated;
    if (!table.block)
      continue;
    const IdRange<EdgeId> edges = function_.successors(table.block);
    local.contents = {static_cast<uint32_t>(function_.jumpTableEdges.size()),
                      static_cast<uint32_t>(table.positions.size())};
    for (const uint32_t position : table.positions) {
      if (position >= edges.size())
        in_.failAt(line, "the jump table names an edge that its block lacks");
      function_.jumpTableEdges.push_back(edges[position]);
    }
  }
}

} // namespace pleat::text
