// A function's header, its declarations, and the headers of its blocks.
#include "text/records.h"

#include <algorithm>

namespace pleat::text {
namespace {

constexpr Spelled<Phase> phases[] = {{"imported", Phase::Imported},
                                     {"generic", Phase::Generic},
                                     {"selected", Phase::Selected},
                                     {"allocated", Phase::Allocated},
                                     {"laidout", Phase::LaidOut}};

constexpr Spelled<bool FunctionAttributes::*> attributeWords[] = {
    {"framepointer", &FunctionAttributes::keepsFramePointer},
    {"chainsframes", &FunctionAttributes::chainsFrames},
    {"unwind", &FunctionAttributes::needsUnwindTable},
    {"noredzone", &FunctionAttributes::avoidsRedZone},
    {"returnstwice", &FunctionAttributes::callsReturnsTwice},
    {"optsize", &FunctionAttributes::optimizesForSize},
    {"nojumptables", &FunctionAttributes::avoidsJumpTables},
    {"strictfp", &FunctionAttributes::hasStrictFloats},
    {"realigns", &FunctionAttributes::realignsStack},
    {"probes", &FunctionAttributes::probesStack},
    {"markstargets", &FunctionAttributes::marksBranchTargets},
    {"untracked", &FunctionAttributes::isUntracked},
    {"signsreturn", &FunctionAttributes::signsReturn},
    {"signsleaves", &FunctionAttributes::signsInLeaves},
    {"nomerge", &FunctionAttributes::keepsCallsApart},
    {"musttail", &FunctionAttributes::requiresTailCall},
    {"savesall", &FunctionAttributes::savesAllRegisters}};

constexpr Spelled<Passing::Flag> passingFlags[] = {
    {"zeroext", Passing::ZeroExtended}, {"signext", Passing::SignExtended}, {"sret", Passing::ResultPointer},
    {"byval", Passing::InMemory},       {"unnamed", Passing::Unnamed},      {"inreg", Passing::Marked},
    {"carried", Passing::Carried},      {"nest", Passing::Chain},           {"lane", Passing::OneLane},
    {"element", Passing::InArray},      {"continues", Passing::Continues},  {"even", Passing::StartsPair}};
constexpr Spelled<Passing::Promise> promises[] = {{"noalias", Passing::NoAlias},
                                                  {"nonnull", Passing::NonNull},
                                                  {"nocapture", Passing::NoCapture},
                                                  {"readonly", Passing::ReadOnly}};

constexpr Spelled<StackObject::Kind> stackObjectKinds[] = {
    {"object", StackObject::Kind::Local},       {"spill", StackObject::Kind::Spill},
    {"incoming", StackObject::Kind::Incoming},  {"outgoing", StackObject::Kind::Outgoing},
    {"taken", StackObject::Kind::AddressTaken}, {"small", StackObject::Kind::SmallBuffer},
    {"buffer", StackObject::Kind::LargeBuffer}, {"guard", StackObject::Kind::Guard}};
constexpr Spelled<LocalSymbol::Kind> localSymbolKinds[] = {{"constant", LocalSymbol::Kind::Constant},
                                                           {"jumptable", LocalSymbol::Kind::JumpTable},
                                                           {"label", LocalSymbol::Kind::Label},
                                                           {"library", LocalSymbol::Kind::Library}};

constexpr Spelled<Slot::Role> slotRoles[] = {
    {"output", Slot::Role::Output},         {"earlyoutput", Slot::Role::EarlyOutput},
    {"tiedoutput", Slot::Role::TiedOutput}, {"input", Slot::Role::Input},
    {"tiedinput", Slot::Role::TiedInput},   {"other", Slot::Role::Other}};
constexpr Spelled<AssemblyOperand::Kind> assemblyOperandKinds[] = {
    {"register", AssemblyOperand::Kind::Register},
    {"address", AssemblyOperand::Kind::Address},
    {"immediate", AssemblyOperand::Kind::Immediate},
    {"label", AssemblyOperand::Kind::Label}};

/// "x86-64 with avx without cx16": the nearest processor, and the differences from it. As with -mattr, a
/// feature comes with those that it implies, and goes with those that imply it.
void transcribeFeatures(Channel &io, FeatureSet &features) {
  const Target &target = io.names.target;
  const auto bitOf = [](size_t feature) { return FeatureSet{1} << feature; };
  // A wish for short vectors needs the features that it lists, but does not bring them.
  const auto impliedBy = [&](size_t feature) {
    return target.features[feature].vectorBits == 0 ? target.features[feature].implied : bitOf(feature);
  };
  const auto differences = [&](FeatureSet other) { return withAbsences(target.features, other) ^ features; };

  size_t processor = std::ranges::min_element(
                         target.processors, {},
                         [&](const Processor &each) { return std::popcount(differences(each.features)); }) -
                     target.processors.begin();
  io.value(processor, io.names.processors);
  FeatureSet stated = target.processors[processor].features;
  for (FeatureSet mentioned = 0;;) {
    size_t next = 0;
    while (next < target.features.size() &&
           ((differences(stated) & ~mentioned & bitOf(next)) == 0 || target.features[next].unless != 0))
      ++next;
    const bool differs = next < target.features.size(), isWanted = differs && (features & bitOf(next)) != 0;
    if (io.keyword("with", isWanted)) {
      io.value(next, io.names.features);
      stated |= impliedBy(next);
    } else if (io.keyword("without", differs)) {
      io.value(next, io.names.features);
      for (size_t other = 0; other < target.features.size(); ++other)
        stated &= (impliedBy(other) & bitOf(next)) != 0 ? ~bitOf(other) : ~FeatureSet{0};
    } else {
      break;
    }
    mentioned |= bitOf(next);
  }
  features = withAbsences(target.features, stated);
}

bool isPlain(const Passing &passing) {
  return passing.flags == 0 && passing.parts == 1 && passing.promises == 0 && passing.alignment == 0 &&
         passing.pointeeAlignmentLog2 == 0 && passing.arrayAlignment == 0 && passing.bytes == 0 &&
         passing.original.isNone();
}

/// "results 1 zeroext", or for several "results 2 passed [parts 2, plain]".
void transcribeResults(Channel &io, std::vector<Passing> &results) {
  if (!io.keyword("results", true))
    return;
  auto count = static_cast<uint16_t>(results.size());
  io.value(count);
  results.resize(count);
  if (count == 1)
    transcribe(io, results.front());
  else if (io.keyword("passed", !std::ranges::all_of(results, isPlain)))
    io.list(results, [&](Passing &passing) {
      io.keyword("plain", isPlain(passing));
      transcribe(io, passing);
    });
  io.require(results.size() == count, "each result needs one passing");
}

/// Selection leaves no trace in the code of an operation that moves the stack pointer, yet the frame depends
/// on it.
void transcribeStackUse(Channel &io, Function &function) {
  const bool varies = function.mayContain(Op::StackAllocate) || function.mayContain(Op::StackRestore);
  if (io.keyword("dynamicstack", varies) && !varies)
    function.create(Op::StackAllocate, Type());
}

} // namespace

std::string_view nameOf(Phase phase) {
  return std::ranges::find(phases, phase, &Spelled<Phase>::meaning)->word;
}

void transcribe(Channel &io, Passing &passing) {
  io.anyOrder([&] {
    io.flags(passing.flags, passingFlags);
    io.field("parts", passing.parts, 1);
    io.field("bytes", passing.bytes);
    io.powerField("align", passing.alignment, 0);
    io.powerField("arrayalign", passing.arrayAlignment, 0);
    io.field("holds", passing.original);
    io.flags(passing.promises, promises);
    passing.pointeeAlignmentLog2 = io.logarithmField("pointeealign", passing.pointeeAlignmentLog2);
  });
}

void transcribeHeader(Channel &io, Function &function) {
  FunctionAttributes &attributes = function.attributes;
  if (function.phase <= Phase::Generic)
    transcribeRun(function.passings, function.signature.results,
                  [&](auto &results) { transcribeResults(io, results); });
  io.anyOrder([&] {
    io.field("convention", function.signature.convention, io.names.conventions);
    io.field("variadic", function.signature.isVariadic);
    if (io.keyword("cpu", function.phase != Phase::Imported))
      transcribeFeatures(io, attributes.features);
    for (const auto &[word, member] : attributeWords)
      io.field(word, attributes.*member);
    io.field("probeswith", attributes.probeFunction);
    io.field("signingkey", attributes.signingKey);
    io.field("framelimit", attributes.frameLimit, FunctionAttributes().frameLimit);
    transcribe(io, function.placement);
    transcribeStackUse(io, function);
    io.listField("returnsin", function.resultRegisters);
    io.field("frame", function.frameBytes);
    io.field("bankframe", function.bankFrameBytes);
    if (io.keyword("refined", function.refinedVersion == function.controlFlowVersion))
      function.refinedVersion = function.controlFlowVersion;
    for (const auto &[word, phase] : phases)
      if (io.keyword(word, function.phase == phase && phase != Phase::Generic))
        function.phase = phase;
  });
}

void transcribe(Channel &io, StackObject &object) {
  io.value(object.kind, stackObjectKinds);
  io.value(object.size);
  io.anyOrder([&] {
    io.powerField("align", object.alignment);
    io.field("offset", object.offset);
  });
}

void transcribe(Channel &io, LocalSymbol &local, JumpTable &table, Function &function) {
  io.value(local.kind, localSymbolKinds);
  switch (local.kind) {
  case LocalSymbol::Kind::Constant:
    transcribeRun(function.data, local.contents, [&](auto &bytes) { io.value(bytes); });
    break;
  case LocalSymbol::Kind::Library:
    io.value(local.name);
    io.require(!local.name.empty(), "a symbol needs a name");
    break;
  case LocalSymbol::Kind::JumpTable:
    if (io.keyword("of", static_cast<bool>(table.block))) {
      io.value(table.block);
      io.list(table.positions, [&](uint32_t &position) { io.value(position); });
    }
    break;
  case LocalSymbol::Kind::Label: {
    SymbolId owner = SymbolId::global(local.contents.first);
    io.value(local.contents.count);
    io.token("of");
    io.value(owner);
    io.require(!owner.isLocal(), "a label belongs to a function");
    local.contents.first = owner.index();
  }
  }
  io.powerField("align", local.alignment);
}

void transcribe(Channel &io, InlineAssembly &assembly) {
  io.value(assembly.text);
  io.anyOrder([&] {
    io.field("epilogue", assembly.epilogue);
    io.field("otherdialect", assembly.isInOtherDialect);
    io.field("maycall", assembly.mayCall);
    io.listField("operands", assembly.operands, [&](AssemblyOperand &operand) {
      io.value(operand.kind, assemblyOperandKinds);
      io.anyOrder([&] {
        io.field("slot", operand.slot);
        io.field("name", operand.whichName);
        io.field("bare", operand.isBare);
        operand.scaleLog2 = io.logarithmField("scale", operand.scaleLog2);
        io.field("symbol", operand.symbol);
        io.field("number", operand.number);
      });
    });
    io.listField(
        "slots", assembly.slots,
        [&](Slot &slot) {
          io.value(slot.role, slotRoles);
          io.field("of", slot.registerClass, io.names.registerClasses, noIndex);
          io.field("in", slot.fixed, Register::None);
          io.field("tie", slot.tie, noIndex);
        },
        Slot{Slot::Role::Other, noIndex, Register::None, noIndex});
  });
}

void transcribe(Channel &io, ExceptionTables &tables) {
  io.value(tables.personality);
  io.anyOrder([&] {
    io.listField("types", tables.types);
    io.field("actions", tables.actions);
    io.field("specifications", tables.specifications);
  });
}

void transcribeBlock(Channel &io, BlockId block, Function &function) {
  io.anyOrder([&] {
    io.field("label", function[block].label);
    io.field("cold", function[block].isCold);
    function[block].alignmentLog2 = io.logarithmField("align", function[block].alignmentLog2);
    Landing landing = block.index < function.landings.size() ? function.landings[block] : Landing();
    if (io.keyword("lands", static_cast<bool>(landing.pad))) {
      io.value(landing.pad);
      io.field("action", landing.action);
      function.landings.resize(function.blocks.size());
      function.landings[block] = landing;
    }
  });
}

} // namespace pleat::text
