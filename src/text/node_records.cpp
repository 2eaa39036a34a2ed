// What an instruction holds beside its operands. What its `immediate` and `flags` mean depends on the
// operation: see ir/operations.def and target/machine.h.
#include "ir/atomic_kind.h"
#include "target/machine.h"
#include "text/records.h"

namespace pleat::text {
namespace {

constexpr Spelled<Node::Flag> nodeFlags[] = {
    {"nsw", Node::NoSignedWrap},    {"nuw", Node::NoUnsignedWrap}, {"exact", Node::Exact},
    {"strict", Node::StrictFloat},  {"nonans", Node::NoNaNs},      {"unpredictable", Node::Unpredictable},
    {"mustraise", Node::MustRaise}, {"signals", Node::Signals}};
constexpr Spelled<Node::Flag> accessFlags[] = {{"volatile", Node::Volatile}, {"invariant", Node::Invariant}};
constexpr Spelled<Node::Flag> fastMathFlags[] = {
    {"reassoc", Node::Reassociates}, {"ninf", Node::NoInfinities},  {"nsz", Node::NoSignedZeros},
    {"arcp", Node::TakesReciprocal}, {"contract", Node::Contracts}, {"afn", Node::Approximates}};
constexpr Spelled<uint16_t> machineFlags[] = {
    {"leaves", MachineFlags::leavesFunction}, {"rematerializable", MachineFlags::rematerializable},
    {"pooled", MachineFlags::isPooled},       {"zero", MachineFlags::isZero},
    {"transfer", MachineFlags::isTransfer},   {"wide", MachineFlags::passesWide},
    {"mayland", MachineFlags::mayLand}};

constexpr Spelled<Ordering> orderings[] = {
    {"unordered", Ordering::Unordered},    {"relaxed", Ordering::Relaxed},
    {"acquire", Ordering::Acquire},        {"release", Ordering::Release},
    {"acq_rel", Ordering::AcquireRelease}, {"seq_cst", Ordering::Sequential}};
constexpr Spelled<AtomicKind> atomicKinds[] = {{"swap", AtomicKind::Swap},
                                               {"add", AtomicKind::Add},
                                               {"sub", AtomicKind::Sub},
                                               {"and", AtomicKind::And},
                                               {"nand", AtomicKind::Nand},
                                               {"or", AtomicKind::Or},
                                               {"xor", AtomicKind::Xor},
                                               {"smax", AtomicKind::SMax},
                                               {"smin", AtomicKind::SMin},
                                               {"umax", AtomicKind::UMax},
                                               {"umin", AtomicKind::UMin},
                                               {"fadd", AtomicKind::FAdd},
                                               {"fsub", AtomicKind::FSub},
                                               {"maxnum", AtomicKind::FMaxNum},
                                               {"minnum", AtomicKind::FMinNum},
                                               {"maximum", AtomicKind::FMaximum},
                                               {"minimum", AtomicKind::FMinimum},
                                               {"incwrap", AtomicKind::IncrementWrapping},
                                               {"decwrap", AtomicKind::DecrementWrapping},
                                               {"subcond", AtomicKind::SubIfPossible},
                                               {"subsat", AtomicKind::SubSaturate},
                                               {"store", AtomicKind::Store}};
constexpr Spelled<int64_t> selectHints[] = {{"likely", 1}, {"unlikely", -1}};
constexpr Spelled<int32_t> caughtParts[] = {{"exception", 0}, {"selector", 1}};
constexpr Spelled<CallSite::Tail> tailKinds[] = {{"tail", CallSite::Tail::Allowed},
                                                 {"musttail", CallSite::Tail::Required}};
constexpr Spelled<UnwindKind> unwindKinds[] = {{"frameaddress", UnwindKind::FrameAddress},
                                               {"frameoffset", UnwindKind::FrameOffset},
                                               {"saved", UnwindKind::Saved},
                                               {"restored", UnwindKind::Restored},
                                               {"togglesigning", UnwindKind::SigningToggled}};
/// Absolute is missing: as the flags of a Symbol, 0 leaves the choice to the selector.
constexpr Spelled<SymbolClass> symbolClasses[] = {{"local", SymbolClass::Local},
                                                  {"preemptible", SymbolClass::Preemptible},
                                                  {"localexec", SymbolClass::LocalExec},
                                                  {"initialexec", SymbolClass::InitialExec},
                                                  {"dynamic", SymbolClass::Dynamic},
                                                  {"localdynamic", SymbolClass::LocalDynamic},
                                                  {"blockoffset", SymbolClass::BlockOffset},
                                                  {"eagerdynamic", SymbolClass::EagerDynamic},
                                                  {"eagerlocaldynamic", SymbolClass::EagerLocalDynamic},
                                                  {"descriptor", SymbolClass::Descriptor}};

void transcribeAccess(Channel &io, Node &node) {
  Access access = node.access();
  access.isVolatile = io.flag("volatile", access.isVolatile);
  access.isInvariant = io.flag("invariant", access.isInvariant);
  Ordering ordering = access.ordering;
  io.choice(ordering, orderings);
  access.ordering = ordering;
  access.isSingleThreaded = io.flag("singlethread", access.isSingleThreaded);
  access.isNonTemporal = io.flag("nontemporal", access.isNonTemporal);
  access.isDereferenceable = io.flag("dereferenceable", access.isDereferenceable);
  access.isInOtherSpace = io.flag("otherspace", access.isInOtherSpace);
  if (uint32_t number = access.aliasClass; io.keyword("alias", number != 0)) {
    io.aliasClass(number);
    access.aliasClass = number;
  }
  node.setAccess(access);
}

void transcribeTransfer(Channel &io, Node &node) {
  TransferFacts facts = TransferFacts::of(node);
  facts.isInline = io.flag("inline", facts.isInline);
  facts.isSourceInOtherSpace = io.flag("fromotherspace", facts.isSourceInOtherSpace);
  facts.destinationAlignmentLog2 = io.logarithmField("toalign", facts.destinationAlignmentLog2);
  facts.sourceAlignmentLog2 = io.logarithmField("fromalign", facts.sourceAlignmentLog2);
  node.immediate = Node::pack(node.index(), facts.offset());
}

void transcribeCall(Channel &io, uint32_t number, Function &function) {
  CallSite &site = function.calls[number];
  if (function.phase == Phase::Imported) {
    transcribe(io, function.source->calls[number], *function.source);
  } else {
    io.field("assembly", site.assembly.index, AssemblyId::noIndex);
    io.field("convention", site.signature.convention, io.names.conventions);
    io.field("through", site.form, io.names.operations, noForm);
  }
  io.field("variadic", site.signature.isVariadic);
  io.choice(site.tail, tailKinds);
  io.field("comparesmemory", site.comparesMemory);
  io.field("untracked", site.isUntracked);
  io.field("lands", site.landing);
  io.field("action", site.action);
}

/// The part of the immediate without which the operation means nothing.
void transcribeParticulars(Channel &io, Node &node, Function &function) {
  const auto with = [&](const NameTable &table) {
    io.token("with");
    io.value(node.immediate, table);
  };
  switch (node.op) {
  case Op::Reduce: return with(io.names.operations);
  case Op::Permute: return with(io.names.permutations);
  case Op::Lookup: return with(io.names.laneLookups);
  case Op::Intrinsic:
  case Op::IntrinsicWithEffects: return with(io.names.intrinsics);
  case Op::OtherOutput: return io.field("slot", node.immediate);
  case Op::Select: return io.choice(node.immediate, selectHints);
  case Op::Try: return io.field("action", node.immediate);
  case Op::ReadRegister: {
    auto reg = static_cast<Register>(node.immediate);
    io.value(reg);
    io.require(reg != Register::None, "expected a register");
    node.immediate = static_cast<int64_t>(reg);
    return;
  }
  case Op::AtomicUpdate: {
    auto kind = static_cast<AtomicKind>(node.offset());
    io.token("with");
    io.value(kind, atomicKinds);
    node.immediate = Node::pack(node.index(), static_cast<int32_t>(kind));
    return;
  }
  case Op::Caught: {
    BlockId pad(node.index());
    int32_t part = node.offset();
    io.value(part, caughtParts);
    io.token("at");
    io.value(pad);
    node.immediate = Node::pack(pad.index, part);
    return;
  }
  case Op::Shuffle: {
    // The node that the parser makes starts at the end of the pool, and so with an empty mask.
    Range mask{node.index(), node.index() < function.masks.size() ? node.type.lanes() : 0};
    transcribeRun(function.masks, mask,
                  [&](auto &lanes) { io.list(lanes, [&](int32_t &lane) { io.value(lane); }); });
    return io.require(mask.count == node.type.lanes(), "the mask needs one number for each lane");
  }
  case Op::Switch: {
    Range run{node.index(), static_cast<uint32_t>(node.offset())};
    transcribeRun(function.cases, run, [&](auto &cases) {
      io.list(cases, [&](SwitchCase &entry) {
        io.value(entry.value);
        io.token(":");
        io.value(entry.successor);
      });
    });
    node.immediate = Node::pack(run.first, static_cast<int32_t>(run.count));
    return;
  }
  case Op::Assembly: {
    uint32_t statement = node.index();
    io.token("with");
    io.value(statement);
    node.immediate = Node::pack(statement);
    return;
  }
  case Op::Unwind: {
    auto kind = static_cast<UnwindKind>(node.flags);
    auto reg = static_cast<Register>(node.index());
    int32_t offset = node.offset();
    io.value(kind, unwindKinds);
    io.value(reg);
    io.field("offset", offset);
    node.flags = static_cast<uint16_t>(kind);
    node.immediate = Node::pack(static_cast<uint32_t>(reg), offset);
    return;
  }
  default: return;
  }
}

void transcribeGenericFlags(Channel &io, Node &node, Function &function) {
  const bool isAccess = has(node.op, OpInfo::ReadsMemory | OpInfo::WritesMemory) &&
                        !isOneOf(node.op, {Op::Call, Op::IntrinsicWithEffects});
  if (node.op == Op::Call)
    transcribeCall(io, node.index(), function);
  // The fast-math flags share their bits with the alignment.
  if (isAccess || node.op == Op::StackAllocate)
    node.flags =
        (node.flags & ~Node::AlignmentMask) | io.logarithmField("align", node.flags & Node::AlignmentMask);
  else
    io.flags(node.flags, fastMathFlags);
  io.flags(node.flags, nodeFlags);
  if (isAccess)
    transcribeAccess(io, node);
  else
    io.flags(node.flags, accessFlags);
  if (isMemoryTransfer(node.op))
    transcribeTransfer(io, node);
}

void transcribeMachineFlags(Channel &io, Node &node) {
  if (!isGeneric(node.op)) {
    const Form &form = io.names.target.form(node.op);
    if (form.is(Form::Calls | Form::Jumps)) {
      constexpr uint16_t bits = MachineFlags::conventionMask << MachineFlags::conventionShift;
      unsigned convention = (node.flags & bits) >> MachineFlags::conventionShift;
      io.field("convention", convention, io.names.conventions);
      node.flags = (node.flags & ~bits) | (convention << MachineFlags::conventionShift & bits);
    }
    if (form.addressSlot != noIndex || form.is(Form::Loads | Form::Stores))
      transcribeAccess(io, node);
  }
  io.flags(node.flags, machineFlags);
}

} // namespace

void transcribeDetails(Channel &io, Node &node, Function &function) {
  transcribeParticulars(io, node, function);
  if (function.phase <= Phase::Generic)
    io.anyOrder([&] { transcribeGenericFlags(io, node, function); });
  else if (!isOneOf(node.op, {Op::Unwind, Op::Jump, Op::Try, Op::Unreachable}))
    io.anyOrder([&] { transcribeMachineFlags(io, node); });
}

void transcribeSymbolClass(Channel &io, Node &node) {
  auto kind = static_cast<SymbolClass>(node.flags);
  if (io.keyword("as", node.flags != 0))
    io.value(kind, symbolClasses);
  node.flags = static_cast<uint16_t>(kind);
}

} // namespace pleat::text
