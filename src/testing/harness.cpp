#include "testing/harness.h"

#include "describe/samples.h"
#include "ir/error.h"
#include "target/instructions.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <cstring>
#include <functional>
#include <utility>

namespace pleat::testing {
namespace {

constexpr unsigned wordBytes = sizeof(uint64_t);

uint64_t wordAt(const std::vector<uint8_t> &bytes, size_t index) {
  uint64_t word = 0;
  std::memcpy(&word, &bytes[index * wordBytes],
              std::min<size_t>(wordBytes, bytes.size() - index * wordBytes));
  return word;
}

} // namespace

Harness::Harness(const Target &target, const model::TestBed &bed, FeatureSet features)
    : target_(target), bed_(bed), features_(features), cells_(target.registers.size()) {
  for (const RegisterClass &holder : target.registerClasses) {
    transfers_.push_back(nullptr);
    for (const Transfer &transfer : holder.transfers.of(target.transfers))
      if ((transfer.features & ~features) == 0)
        transfers_.back() = &transfer;
  }
  chooseRegisters();
  layOut();
  fillBackground();
}

/// The harness keeps two registers for itself, which no instruction uses unless it is given them.
void Harness::chooseRegisters() {
  const uint8_t general = target_.registerClassOf(target_.machine().pointer);
  for (const PassingRule &rule :
       llvm::reverse(target_.conventions[0].parameterRules.of(target_.passingRules)))
    if (!rule.registers.empty() &&
        llvm::is_contained(rule.types.of(target_.types), target_.machine().pointer))
      argument_ = target_.registerLists[rule.registers.first];
  for (const Register reg : target_.registerClasses[general].allocationOrder.of(target_.registerLists))
    if (reg != argument_ && reg != target_.machine().linkRegister && reg != target_.machine().stackPointer &&
        llvm::none_of(target_.slots, [&](const Slot &slot) { return slot.fixed == reg; }))
      scratch_ = std::exchange(base_, reg);
}

uint64_t Harness::allocate(unsigned bytes, unsigned alignment) {
  const uint64_t cell = llvm::alignTo(next_, std::max(alignment, wordBytes));
  next_ = llvm::alignTo(cell + bytes, wordBytes);
  return cell;
}

void Harness::layOut() {
  const Machine &machine = target_.machine();
  const auto cellFor = [&](Register reg) { return allocate(bytesOf(reg), std::bit_ceil(bytesOf(reg))); };
  RegisterSet kept = target_.conventions[0].preserved, used;
  for (auto [holder, transfer] : llvm::zip(target_.registerClasses, transfers_))
    for (const Register reg : holder.allocationOrder.of(target_.registerLists))
      if (transfer)
        used.insert(reg);
  for (const Register reg : {machine.stackPointer, machine.linkRegister, base_, scratch_})
    if (reg != Register::None) {
      kept.insert(reg);
      used.insert(reg);
    }
  // The scratch register is saved first and restored last, since another may go through it.
  for (const Register reg : kept &used)
    saved_.emplace(reg == scratch_ ? saved_.begin() : saved_.end(), reg, cellFor(reg));
  const unsigned wordCount = bed_.words.size();
  exitCell_ = allocate(wordBytes);
  wordPointers_ = allocate(2 * wordBytes * wordCount);
  usualWords_ = allocate(wordBytes * wordCount);

  watched_ = next_;
  for (const Register reg : used)
    if (reg != base_ && reg != scratch_)
      cells_[static_cast<unsigned>(reg)] = cellFor(reg);
  words_ = allocate(wordRoom * wordCount);
  stubCell = allocate(wordBytes);
  takenCell = allocate(wordBytes);
  sentinelCell = allocate(sentinelRoom, sentinelRoom);
  stack = allocate(stackBytes, stackBytes);

  control_.resize((watched_ - origin) / wordBytes);
  for (unsigned word = 0; word < wordCount; ++word) {
    const uint64_t usual = usualWords_ + uint64_t{wordBytes} * word;
    setControlWord(usual, bed_.words[word].values[0]);
    setControlWord(wordPointers_ + uint64_t{wordBytes} * word, cellOfWord(word));
    setControlWord(wordPointers_ + uint64_t{wordBytes} * (wordCount + word), usual);
  }
}

/// The windows come first, so that they hold the same whatever registers there are.
void Harness::fillBackground() {
  model::Random random(1);
  background_.resize(size_t{2} * windowBytes + (next_ - watched_));
  for (uint8_t &byte : background_)
    byte = random.next();
}

std::optional<size_t> Harness::positionOf(uint64_t address, unsigned bytes) const {
  size_t position = 0;
  for (const auto &[start, end] :
       {std::pair(data, data + windowBytes), {dataEnd - windowBytes, dataEnd}, {watched_, next_}}) {
    if (address >= start && address < end && address + bytes <= end)
      return position + (address - start);
    position += end - start;
  }
  return std::nullopt;
}

uint64_t Harness::addressAt(size_t position) const {
  if (position < size_t{2} * windowBytes)
    return position < windowBytes ? data + position : dataEnd - size_t{2} * windowBytes + position;
  return watched_ + position - size_t{2} * windowBytes;
}

//===--- Code ---===//

void Harness::add(Value node, std::optional<int64_t> distance) {
  const Form &form = target_.form(function_[node].op);
  const Instruction instruction(target_, function_, function_[node], form);
  const Encoder encoder(target_);
  uint8_t bytes[Hooks::encodingRoom] = {};
  SymbolFields fields;
  const unsigned size = encoder.encode(instruction, bytes, fields);
  if (distance)
    encoder.setDistance(instruction, fields.fields[0],
                        *distance - static_cast<int8_t>(fields.fields[0].origin), bytes);
  code_.insert(code_.end(), bytes, bytes + size);
  if (form.is(Form::HasDelaySlot | Form::HasForbiddenSlot))
    add(createInstruction(target_, function_, target_.machine().nop, Register::None, {}));
}

void Harness::transfer(Register reg, uint64_t cell, bool stores, Register through) {
  const Transfer &forms = *transfers_[target_.info(reg).registerClass];
  // Where loads and stores cannot name the stack pointer, it goes by way of the scratch register.
  if (const Form &load = target_.form(forms.load);
      reg == target_.machine().stackPointer && !target_.takes(target_.slots[load.slots.first], reg)) {
    const Register to = stores ? scratch_ : reg, from = stores ? reg : scratch_;
    if (!stores)
      transfer(scratch_, cell, false, through);
    add(createInstruction(target_, function_, copyFormFor(target_, forms, to, from), to, {Value::of(from)}));
    if (stores)
      transfer(scratch_, cell, true, through);
    return;
  }
  const MachineAddress address{.base = Value::of(through == Register::None ? base_ : through),
                               .displacement = static_cast<int32_t>(cell - origin)};
  if (!holdsDisplacement(target_, stores ? forms.store : forms.load, address.displacement))
    throw CompileError("the displacements of loads and stores are too short for a test harness");
  add(stores ? createInstruction(target_, function_, forms.store, Register::None, {Value::of(reg)}, address)
             : createInstruction(target_, function_, forms.load, reg, {}, address));
}

void Harness::goTo(uint64_t pointerCell) {
  transfer(scratch_, pointerCell, false);
  add(createInstruction(target_, function_, target_.machine().indirectJump, Register::None,
                        {Value::of(scratch_)}));
}

void Harness::moveWords(uint64_t pointers, bool stores) {
  for (auto [index, word] : llvm::enumerate(bed_.words)) {
    transfer(target_.machine().stackPointer, pointers + wordBytes * index, false);
    llvm::append_range(code_, stores ? word.storeCode : word.loadCode);
  }
}

void Harness::moveRegisters(bool stores) {
  for (size_t index = 0; index < cells_.size(); ++index)
    if (cells_[index] != 0 && !target_.registerClasses[target_.registers[index].registerClass].isStack)
      transfer(static_cast<Register>(index), cells_[index], stores);
}

void Harness::addEntry() {
  entry_ = code + code_.size();
  for (const auto &[reg, cell] : saved_)
    transfer(reg, cell, true, argument_);
  add(createInstruction(target_, function_, transfers_[target_.info(base_).registerClass]->move, base_,
                        {Value::of(argument_)}));
  moveWords(wordPointers_, false);
  moveRegisters(false);
  goTo(stubCell);
}

void Harness::addExit() {
  const Machine &machine = target_.machine();
  setControlWord(exitCell_, code + code_.size());
  moveRegisters(true);
  moveWords(wordPointers_, true);
  moveWords(wordPointers_ + wordBytes * bed_.words.size(), false);
  for (const bool isBase : {false, true})
    for (const auto &[reg, cell] : llvm::reverse(saved_))
      if ((reg == base_) == isBase)
        transfer(reg, cell, false);
  for (const Op form : {machine.cleanRegisters, machine.ret})
    if (form != noForm && (target_.form(form).features & ~features_) == 0)
      add(createInstruction(target_, function_, form, Register::None, {}));
}

void Harness::beginCode() {
  if (target_.machine().indirectJump == noForm || argument_ == Register::None || scratch_ == Register::None)
    throw CompileError(
        "a test harness needs an indirect jump, an argument in a register and two registers more");
  code_.clear();
  function_.clear();
  transfer(base_, takenCell, true); // This is `destination`.
  addExit();
  addEntry();
}

/// Inputs are pushed onto a sentinel, the deepest first, and outputs are popped until the sentinel is.
void Harness::moveStackOperands(const Instance &instance, bool stores) {
  const Form &form = target_.form(instance.form);
  const auto slots = form.slots.of(target_.slots);
  for (auto [index, holder] : llvm::enumerate(target_.registerClasses)) {
    if (!holder.isStack ||
        !llvm::is_contained(llvm::map_range(slots, std::mem_fn(&Slot::registerClass)), index))
      continue;
    const auto moved = stores ? slots.first(form.outputCount) : slots.subspan(form.outputCount);
    std::vector<std::pair<Register, uint64_t>> order;
    for (const Register reg : holder.allocationOrder.of(target_.registerLists))
      if (llvm::any_of(moved, [&](const Slot &slot) { return slot.fixed == reg; }))
        order.emplace_back(*holder.members, cellOf(reg));
    order.emplace_back(*holder.members, sentinelCell + (stores ? sentinelRoom / 2 : 0));
    if (!stores)
      std::ranges::reverse(order);
    for (const auto &[top, cell] : order)
      transfer(top, cell, stores);
  }
}

Value Harness::nodeFor(const Instance &instance) {
  const Form &form = target_.form(instance.form);
  llvm::SmallVector<Value, 8> slots(form.slots.count);
  const auto valueOf = [](Register reg) { return reg == Register::None ? Value() : Value::of(reg); };
  for (auto [operand, choice] : llvm::zip(form.operands.of(target_.operands), instance.choices)) {
    Value &slot = slots[Instruction::slotOf(operand)];
    if (operand.kind == Operand::Kind::Register) {
      slot = Value::of(static_cast<Register>(choice));
      if (operand.outputSlot != noIndex)
        slots[operand.outputSlot] = slot;
    } else if (operand.kind == Operand::Kind::Address) {
      slots[form.addressSlot + baseSlot] = valueOf(instance.base);
      slots[form.addressSlot + indexSlot] = valueOf(instance.index);
    } else {
      slot =
          operand.kind == Operand::Kind::Immediate ? function_.constant(i64, choice) : Value::literal(choice);
    }
  }
  return function_.create(instance.form, Type(), slots,
                          Node::pack(instance.scaleLog2, instance.displacement));
}

Harness::Stub Harness::addStub(const Instance &instance) {
  const Form &form = target_.form(instance.form);
  // A branch's label points to a few instructions just before the stub, which note that it was taken.
  const size_t label = code_.size();
  if (form.labelSlot != noIndex) {
    transfer(base_, takenCell, true);
    goTo(exitCell_);
  }
  Stub stub{code + code_.size(), 0};
  moveStackOperands(instance, false);
  add(nodeFor(instance),
      form.labelSlot != noIndex ? std::optional<int64_t>(label - code_.size()) : std::nullopt);
  stub.returnAddress = code + code_.size();
  moveStackOperands(instance, true);
  goTo(exitCell_);
  return stub;
}

//===--- Talking to the driver ---===//

std::vector<uint64_t> Harness::requestFor(std::span<const Snapshot *const> jobs) const {
  std::vector<uint64_t> image = control_, contents(page / wordBytes), instructions;
  for (size_t word = 0; word < background_.size() / wordBytes; ++word) {
    if (const uint64_t address = addressAt(word * wordBytes); address < data)
      image.push_back(wordAt(background_, word));
    else
      contents[(address - data) / wordBytes] = wordAt(background_, word);
  }
  for (size_t word = 0; word * wordBytes < code_.size(); ++word)
    instructions.push_back(wordAt(code_, word));

  const uint64_t codeBytes = llvm::alignTo(code_.size(), page);
  std::vector<uint64_t> request{origin, code + codeBytes - origin, 3};
  for (const auto &[start, size, words] :
       {std::tuple(origin, page, &image), {data, page, &contents}, {code, codeBytes, &instructions}}) {
    request.insert(request.end(), {start, size, start == code ? 1U : 0U, words->size()});
    llvm::append_range(request, *words);
  }
  request.insert(request.end(),
                 {3, data, windowBytes / wordBytes, dataEnd - windowBytes, windowBytes / wordBytes, watched_,
                  (next_ - watched_) / wordBytes, entry_, jobs.size()});
  for (const Snapshot *job : jobs) {
    const size_t count = request.size();
    request.push_back(0);
    for (size_t word = 0; word < background_.size() / wordBytes; ++word)
      if (std::memcmp(&(*job)[word * wordBytes], &background_[word * wordBytes], wordBytes) != 0)
        request.insert(request.end(), {word, wordAt(*job, word)});
    request[count] = (request.size() - count) / 2;
  }
  return request;
}

std::vector<Harness::Observation> Harness::observationsIn(std::span<const uint64_t> response) const {
  std::vector<Observation> observations;
  while (!response.empty()) {
    Observation &observation = observations.emplace_back(Observation{response[0] != 0, background_});
    const auto changes = response.subspan(2, 2 * response[1]);
    for (size_t index = 0; index < changes.size(); index += 2)
      std::memcpy(&observation.after.at(changes[index] * wordBytes), &changes[index + 1], wordBytes);
    response = response.subspan(2 + changes.size());
  }
  return observations;
}

} // namespace pleat::testing
