// Does a linker's work: places code and data, and then fills in every field that names a symbol.
#include "describe/accesses.h"
#include "describe/description.h"
#include "emit/symbols.h"
#include "ir/error.h"
#include "simulate/fault.h"
#include "simulate/program.h"
#include "target/hooks.h"

#include <llvm/ADT/DenseMap.h>

namespace pleat::simulation {
namespace {

using Kind = LoadedInstruction::Kind;
using model::Expression;
using model::Statement;

bool computesOpaquely(const model::FormSemantics &form) {
  return llvm::any_of(form.statements, [](const Statement &statement) {
    return statement.value && statement.kind != Statement::Kind::Effect &&
           statement.kind != Statement::Kind::SetState &&
           model::contains(statement.value, [](model::ExpressionRef expression) {
             return expression->is(Expression::Kind::Opaque);
           });
  });
}

class Linker {
public:
  explicit Linker(Program &program)
      : program_(program), target_(program.target), module_(program.module), memory_(program.memory),
        pointer_(target_.machine().pointer) {}

  void run() {
    for (const Symbol &symbol : module_.symbols)
      if (symbol.threadLocal != ThreadLocalModel::None)
        throw CompileError("the thread-local variable '" + symbol.name + "' cannot be simulated");
    program_.code.push_back({Kind::Finish});
    for (Routine &routine : program_.routines)
      placeRoutine(routine);
    program_.codeStart =
        memory_.allocate(Memory::Kind::Inaccessible, program_.code.size() * Program::instructionBytes,
                         codeAlignment_, "the code");
    size_t symbolCount = module_.symbols.size();
    for (const Routine &routine : program_.routines)
      symbolCount += routine.function.localSymbols.size();
    table_ = memory_.allocate(Memory::Kind::ReadOnly, symbolCount * pointer_.bytes(), pointer_.bytes(),
                              "the table of symbols' addresses");
    placeSymbols();
    for (const Variable &variable : module_.variables)
      initialize(variable);
    fillBank();
    for (size_t index = 0; index < program_.routines.size(); ++index)
      bindRoutine(program_.routines[index], positions_[index]);
  }

private:
  /// Where a routine's blocks, and its entry to the host, are in Program::code.
  struct CodePositions {
    IdVector<BlockId, size_t> blocks;
    size_t host = 0;
  };

  void placeRoutine(Routine &routine);
  void placeSymbols();
  uint64_t placeUndefined(const Symbol &symbol);
  void initialize(const Variable &variable);
  void fillBank();
  void bindRoutine(const Routine &routine, const CodePositions &positions);
  uint64_t placeLocal(SymbolId symbol, const Routine &routine, const CodePositions &positions);
  BoundOperand bind(const Instruction &instruction, const Operand &operand, const CodePositions &positions);
  int64_t valueOfReference(const Node &node, int64_t offset);
  uint64_t entryFor(uint64_t address);
  void requireFit(const Instruction &instruction, unsigned slot, int64_t value, int64_t min,
                  int64_t max) const;

  Program &program_;
  const Target &target_;
  const Module &module_;
  Memory &memory_;
  Type pointer_;
  uint64_t codeAlignment_ = Program::instructionBytes;
  std::vector<CodePositions> positions_; ///< For each routine.
  llvm::StringMap<uint64_t> byName_;
  uint64_t table_ = 0;
  llvm::DenseMap<uint64_t, uint64_t> entries_;
  std::vector<uint64_t> localAddresses_; ///< Of the local symbols of the routine that is being bound.
};

void Linker::placeRoutine(Routine &routine) {
  std::vector<LoadedInstruction> &code = program_.code;
  const Function &function = routine.function;
  if (function.symbol && !routine.library) {
    const uint64_t alignment = module_.symbols[function.symbol.index()].alignment;
    codeAlignment_ = std::max(codeAlignment_, alignment);
    while (code.size() * Program::instructionBytes % alignment != 0)
      code.push_back({Kind::Nothing});
  }
  routine.start = code.size();
  CodePositions &positions = positions_.emplace_back();
  positions.blocks.assign(function.blocks.size(), routine.start);
  for (const BlockId block : function.order) {
    positions.blocks[block] = code.size();
    for (const Value value : function.code(block)) {
      const Op op = function[value].op;
      if (op == Op::Unwind)
        continue;
      if (isGeneric(op))
        throw CompileError("in function '" + routine.name + "': '" + std::string(infoOf(op).spelling) +
                           "' cannot be simulated");
      const model::FormSemantics &semantics = program_.semantics.forms[model::formIndex(op)];
      code.push_back({computesOpaquely(semantics) ? Kind::Opaque : Kind::Form, &routine, value,
                      &target_.form(op), &semantics});
    }
  }
  code.push_back({Kind::Nothing, &routine});
  for (const BlockId block : function.order)
    code[positions.blocks[block]].startsBlock = true;
  positions.host = code.size();
  if (routine.library)
    code.push_back({Kind::CallHost, &routine});
}

void Linker::placeSymbols() {
  std::vector<uint64_t> &addresses = program_.symbolAddresses;
  addresses.resize(module_.symbols.size());
  for (size_t index = 0; index < program_.routines.size(); ++index) {
    const Routine &routine = program_.routines[index];
    const Function &function = routine.function;
    byName_[routine.name] = program_.addressOf(routine.start);
    if (!function.symbol || routine.library)
      continue;
    addresses[function.symbol.index()] = program_.addressOf(routine.start);
    // A block that is no longer in the function may have the same label as one that is. So set the labels of
    // all blocks first, and then overwrite those of the blocks in use.
    for (const Block &block : function.blocks)
      if (block.label && !block.label.isLocal())
        addresses[block.label.index()] = program_.addressOf(routine.start);
    for (const BlockId block : function.order)
      if (const SymbolId label = function[block].label; label && !label.isLocal())
        addresses[label.index()] = program_.addressOf(positions_[index].blocks[block]);
  }
  for (const Variable &variable : module_.variables) {
    const Symbol &symbol = module_.symbols[variable.symbol.index()];
    addresses[variable.symbol.index()] =
        memory_.allocate(variable.isConstant ? Memory::Kind::ReadOnly : Memory::Kind::Writable, variable.size,
                         symbol.alignment, "'" + symbol.name + "'");
  }
  for (size_t index = 0; index < addresses.size(); ++index)
    if (const Symbol &symbol = module_.symbols[index]; addresses[index] == 0 && !isAliasOrIndirect(symbol))
      addresses[index] =
          symbol.kind == Symbol::Kind::Label ? addresses[symbol.aliasee.index()] : placeUndefined(symbol);
  for (size_t index = 0; index < addresses.size(); ++index) {
    const Symbol &symbol = module_.symbols[index];
    if (!isAliasOrIndirect(symbol))
      continue;
    const Definition definition = definitionOf(module_, SymbolId::global(index));
    if (definition.isIndirect)
      throw CompileError("the indirect function '" + symbol.name + "' cannot be simulated");
    byName_[symbol.name] = addresses[index] = addresses[definition.symbol.index()] + definition.offset;
  }
}

uint64_t Linker::placeUndefined(const Symbol &symbol) {
  if (const uint64_t routine = byName_.lookup(symbol.name))
    return routine;
  if (symbol.name == "stdout" || symbol.name == "stderr") {
    const uint64_t address =
        memory_.allocate(Memory::Kind::Writable, pointer_.bytes(), pointer_.bytes(), symbol.name);
    const Stream stream = symbol.name == "stdout" ? Stream::Output : Stream::Error;
    memory_.store(llvm::APInt(pointer_.bits(), static_cast<uint64_t>(stream)), address);
    return address;
  }
  if (symbol.linkage == Linkage::Weak)
    return 0;
  return memory_.allocate(Memory::Kind::Inaccessible, pointer_.bytes(), symbol.alignment,
                          "'" + symbol.name + "', which nothing defines");
}

void Linker::initialize(const Variable &variable) {
  const std::vector<uint64_t> &addresses = program_.symbolAddresses;
  const uint64_t start = addresses[variable.symbol.index()];
  memory_.initialize(variable.bytes, start);
  for (const DataReference &field : variable.references) {
    const uint64_t base = field.base ? addresses[field.base.index()] : 0;
    memory_.initialize(
        llvm::APInt(64, addresses[field.symbol.index()] + field.addend - base).trunc(8 * field.bytes),
        start + field.offset);
  }
}

void Linker::fillBank() {
  const Bank &bank = target_.machine().bank;
  if (bank.addressSpace == 0)
    return;
  memory_.allocateAt(model::bankStart, bank.bytes(), "the " + std::string(target_.text(bank.name)));
  if (module_.bankImage)
    memory_.initialize(memory_.read(program_.symbolAddresses[module_.bankImage.index()], module_.bankBytes),
                       model::bankStart);
}

uint64_t Linker::placeLocal(SymbolId symbol, const Routine &routine, const CodePositions &positions) {
  const Function &function = routine.function;
  const LocalSymbol &local = function.localSymbols[symbol.index()];
  switch (local.kind) {
  case LocalSymbol::Kind::Library:
    return local.name == hostEntryName ? program_.addressOf(positions.host) : byName_.at(local.name);
  case LocalSymbol::Kind::Label: {
    if (local.contents.first != function.symbol.index())
      throw CompileError("unsupported in the simulator: the address of a block of another function, in '" +
                         routine.name + "'");
    const auto found =
        llvm::find_if(function.order, [&](BlockId block) { return function[block].label == symbol; });
    return program_.addressOf(found == function.order.end() ? routine.start : positions.blocks[*found]);
  }
  case LocalSymbol::Kind::Constant: {
    const uint64_t address = memory_.allocate(Memory::Kind::ReadOnly, local.contents.count, local.alignment,
                                              "a constant of '" + routine.name + "'");
    memory_.initialize(local.contents.of(function.data), address);
    return address;
  }
  case LocalSymbol::Kind::JumpTable: break;
  }
  const uint64_t table =
      memory_.allocate(Memory::Kind::ReadOnly, uint64_t{local.contents.count} * i32.bytes(), i32.bytes(),
                       "a jump table of '" + routine.name + "'");
  for (uint64_t entry = table; const EdgeId edge : local.contents.of(function.jumpTableEdges)) {
    memory_.initialize(
        llvm::APInt(64, program_.addressOf(positions.blocks[function[edge].to]) - table).trunc(32), entry);
    entry += i32.bytes();
  }
  return table;
}

void Linker::bindRoutine(const Routine &routine, const CodePositions &positions) {
  const Function &function = routine.function;
  localAddresses_.clear();
  for (size_t index = 0; index < function.localSymbols.size(); ++index)
    localAddresses_.push_back(placeLocal(SymbolId::local(index), routine, positions));
  for (LoadedInstruction *loaded = &program_.code[routine.start]; loaded->form; ++loaded) {
    const Instruction instruction(target_, function, function[loaded->node], *loaded->form);
    loaded->operands = {static_cast<uint32_t>(program_.operands.size()), loaded->form->operands.count};
    for (const Operand &operand : instruction.operands())
      program_.operands.push_back(bind(instruction, operand, positions));
  }
}

uint64_t Linker::entryFor(uint64_t address) {
  const auto [found, isNew] = entries_.try_emplace(address, table_ + entries_.size() * pointer_.bytes());
  if (isNew)
    memory_.initialize(llvm::APInt(pointer_.bits(), address), found->second);
  return found->second;
}

int64_t Linker::valueOfReference(const Node &node, int64_t offset) {
  const SymbolId symbol = node.symbol();
  const uint64_t address = (symbol.isLocal() ? localAddresses_ : program_.symbolAddresses)[symbol.index()];
  const auto input = [&](model::ReferenceInput which) {
    return which == model::ReferenceInput::Symbol  ? address + node.offset() + offset
           : which == model::ReferenceInput::Entry ? entryFor(address) + node.offset() + offset
                                                   : table_;
  };
  const std::optional<Datum> value = model::evaluateReference(program_.semantics, node.flags, input);
  if (!value)
    throw CompileError("the value of a reference divides by zero");
  return value->bits.getSExtValue();
}

/// Checks that the value of a reference fits its field. A relative field is not checked, since it would hold
/// a distance, and distances are not modelled.
void Linker::requireFit(const Instruction &instruction, unsigned slot, int64_t value, int64_t min,
                        int64_t max) const {
  const Reference &reference = *instruction.referenceAt(slot);
  const bool isSplit =
      (target_.machine().splitReferences >> (&reference - target_.references.data()) & 1) != 0;
  if (reference.isRelative || isSplit || min == max || (value >= min && value <= max))
    return;
  throw CompileError("the reference '" + std::string(target_.text(reference.prefix)) + "$symbol" +
                     std::string(target_.text(reference.suffix)) + "' gives " + hex(memory_.wrap(value)) +
                     ", which does not fit its field in " + std::string(target_.text(instruction.form.name)) +
                     "; set its `value` to what the linker computes");
}

BoundOperand Linker::bind(const Instruction &instruction, const Operand &operand,
                          const CodePositions &positions) {
  const auto registerAt = [&](unsigned slot) {
    return instruction.slots[slot] ? instruction.slots[slot].asRegister() : Register::None;
  };
  const auto referenceAt = [&](unsigned slot, int64_t offset = 0) {
    return valueOfReference(instruction.function[instruction.slots[slot]], offset);
  };
  const unsigned slot =
      operand.kind == Operand::Kind::Address ? instruction.form.addressSlot : Instruction::slotOf(operand);
  switch (operand.kind) {
  case Operand::Kind::Register: return {registerAt(slot)};
  case Operand::Kind::Condition: return {.value = Datum::splat(i32, instruction.slots[slot].asLiteral())};
  case Operand::Kind::Label:
    if (instruction.referenceAt(slot))
      return {.value = Datum::splat(pointer_, referenceAt(slot))};
    return {.value =
                Datum::splat(pointer_, static_cast<int64_t>(program_.addressOf(
                                           positions.blocks[BlockId(instruction.slots[slot].asLiteral())])))};
  case Operand::Kind::Immediate: {
    if (!instruction.referenceAt(slot))
      return {.value = Datum::splat(operand.type, instruction.numberAt(slot))};
    const int64_t value = referenceAt(slot);
    const ImmediateKind &kind = target_.immediates[operand.detail];
    requireFit(instruction, slot, value, kind.min, kind.max);
    return {.value = Datum::splat(operand.type, value)};
  }
  case Operand::Kind::Address: break;
  }
  int64_t displacement = instruction.displacement();
  if (instruction.slots[slot + anchorSlot]) {
    const AddressMode &mode = target_.addressModes[operand.detail];
    displacement = referenceAt(slot + anchorSlot, displacement);
    requireFit(instruction, slot + anchorSlot, displacement, mode.min, mode.max);
  }
  return {registerAt(slot + baseSlot), registerAt(slot + indexSlot),
          static_cast<uint8_t>(instruction.scaleLog2()), Datum::splat(pointer_, displacement)};
}

} // namespace

void link(Program &program) { Linker(program).run(); }

} // namespace pleat::simulation
