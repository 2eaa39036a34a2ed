// Runs x86-64's forms on this processor, and holds all registers, the flags and the memory round the operand
// against their semantics. It leaves out those that are opaque, or change the program counter or stack
// pointer.
#ifdef __x86_64__

#include "describe/describe.h"
#include "describe/samples.h"
#include "describe/source.h"
#include "target/built_in.h"
#include "target/hooks.h"

#include <gtest/gtest.h>
#include <llvm/Support/Memory.h>

#include <algorithm>
#include <csetjmp>
#include <csignal>
#include <map>

namespace pleat {
namespace {

/// What FXSAVE writes, followed by the general registers and the flags.
struct alignas(16) Cpu {
  uint16_t control = 0x37f, status = 0;
  uint8_t occupied = 0, unused[19] = {};
  uint32_t mxcsr = 0x1f80, mxcsrMask = 0;
  std::array<uint8_t, 16> stack[8] = {}, xmm[16] = {};
  uint8_t spare[96] = {};
  std::array<uint8_t, 8> general[16] = {};
  uint64_t flags = 0;

  void setStackDepth(unsigned depth) {
    status = (8 - depth) % 8 << 11;
    occupied = 0xff00 >> depth;
  }
};
static_assert(offsetof(Cpu, general) == 512 && offsetof(Cpu, flags) == 640);

/// Calls the code with the processor in this state, and stores the state that it leaves. RSP is not part of
/// it.
extern "C" void pleatRunOnCpu(Cpu *cpu, const void *code);
asm(R"(
  .macro each_register action
    .set offset, 512
    .irp name, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
      .if offset != 512 + 8 * 4 && offset != 512 + 8 * 7
        \action \name
      .endif
      .set offset, offset + 8
    .endr
  .endm
  .macro load_register name
    movq offset(%rdi), %\name
  .endm
  .macro store_register name
    movq %\name, offset(%rdi)
  .endm

  .pushsection .text
pleatRunOnCpu:
  .irp name, rbx, rbp, r12, r13, r14, r15, rdi, rsi
    pushq %\name
  .endr
  fxrstor (%rdi)
  pushq 640(%rdi)
  popfq
  each_register load_register
  callq *(%rsp)
  movq 8(%rsp), %rdi
  each_register store_register
  pushfq
  popq 640(%rdi)
  fxsave (%rdi)
  fninit
  .irp name, rsi, rdi, r15, r14, r13, r12, rbp, rbx
    popq %\name
  .endr
  retq
  .popsection
)");

sigjmp_buf afterTrap;

/// False if it traps.
bool runOnCpu(Cpu &cpu, const void *code) {
  const auto before = std::signal(SIGFPE, [](int) { siglongjmp(afterTrap, 1); });
  const bool traps = sigsetjmp(afterTrap, 1) != 0;
  if (!traps)
    pleatRunOnCpu(&cpu, code);
  std::signal(SIGFPE, before);
  return !traps;
}

void put(std::span<uint8_t> bytes, const Datum &value) {
  llvm::StoreIntToMemory(value.bits, bytes.data(), value.type.bytes());
}

Datum get(std::span<const uint8_t> bytes, Type type) {
  llvm::APInt bits(type.bits(), 0);
  llvm::LoadIntFromMemory(bits, bytes.data(), type.bytes());
  return {type, bits};
}

class X86Semantics : public testing::Test {
protected:
  X86Semantics() {
    model::readMachine(source_, description_);
    model::readForms(source_, description_);
    for (const llvm::Record *state : source_.enumerate("State"))
      states_[state->getName().str()] = source_.indexOf(*state);
    std::error_code error;
    code_ = llvm::sys::OwningMemoryBlock(
        llvm::sys::Memory::allocateMappedMemory(4096, nullptr, llvm::sys::Memory::MF_RWE_MASK, error));
    EXPECT_FALSE(error);
  }

  bool canRun(const Form &form, const model::FormSemantics &semantics) const {
    using Kind = model::Statement::Kind;
    const auto isOpaque = [](model::Term term) { return term->is(model::Expression::Kind::Opaque); };
    const bool hasExtensions =
        __builtin_cpu_supports("popcnt") && __builtin_cpu_supports("lzcnt") && __builtin_cpu_supports("bmi");
    return (hasExtensions || (form.features & ~target_.processors[0].features) == 0) &&
           std::ranges::none_of(semantics.statements, [&](const model::Statement &statement) {
             return statement.kind == Kind::Jump || statement.kind == Kind::Call ||
                    statement.kind == Kind::Return || statement.kind == Kind::SetRegister ||
                    (statement.kind == Kind::Trap && !statement.guard) ||
                    (statement.value && model::contains(statement.value, isOpaque));
           });
  }

  Register numbered(uint8_t registerClass, unsigned encoding) const {
    for (const Register reg : target_.registerClasses[registerClass].members)
      if (target_.info(reg).encoding == encoding)
        return reg;
    return Register::None;
  }

  std::span<uint8_t> placeOf(Cpu &cpu, Register reg) const {
    const RegisterInfo &info = target_.info(reg);
    switch (target_.registerClasses[info.registerClass].bits) {
    case 64: return cpu.general[info.encoding];
    case 80: return cpu.stack[info.encoding];
    default: return cpu.xmm[info.encoding];
    }
  }

  /// Gives the processor the run's operands and state, and encodes the instruction for them.
  void prepare(Op op, model::Run &run, unsigned round);
  /// The first difference between what the processor and the semantics did, if any.
  std::string compare(const model::FormSemantics &semantics, model::Run &run, Cpu &after);
  std::string check(size_t form, unsigned round);

  const Target &target_ = *std::ranges::find(
      builtInTargets(), "x86-64", [](const Target &target) { return target.text(target.machine().name); });
  /// The variable names an edited copy, with which this test must fail.
  const char *copy_ = std::getenv("PLEAT_X86_DESCRIPTION");
  model::Source source_{copy_ ? copy_ : descriptionPath("x86-64"), {}};
  model::Description description_;
  std::map<std::string, unsigned> states_;
  const std::map<std::string, unsigned> flagBits_ = {{"CF", 0}, {"PF", 2}, {"ZF", 6}, {"SF", 7}, {"OF", 11}};
  llvm::sys::OwningMemoryBlock code_;

  /// The memory operand is this far into the window.
  static constexpr unsigned margin = 16;
  static constexpr Type window = Type::integer(8 * 3 * margin);
  alignas(16) std::array<uint8_t, window.bytes()> memory_ = {};
  std::optional<uint64_t> windowAddress_; ///< In the simulated machine.
  std::vector<Register> registers_;       ///< For each operand.
  Cpu before_;
};

void X86Semantics::prepare(Op op, model::Run &run, unsigned round) {
  const Form &form = target_.form(op);
  model::Random random(round);
  before_ = {};
  for (auto &bytes : before_.general)
    put(bytes, random.bits(i64));
  for (auto &bytes : before_.xmm)
    put(bytes, random.bits(Type::integer(128)));
  for (const auto &[name, bit] : flagBits_)
    before_.flags |= run.machine.state(states_.at(name)).bits.getZExtValue() << bit;

  // The semantics know the rounding mode only where they name it, and no other part of the control word.
  const unsigned control = states_.at("X87Control");
  const uint16_t someControl = before_.control | random.below(4) << 10;
  if (form.reads >> control & 1)
    before_.control = someControl;
  run.machine.setState(control, Datum::splat(i16, before_.control));

  Function function;
  std::vector<Value> slots(form.slots.count);
  registers_.assign(form.operands.count, Register::None);
  windowAddress_.reset();
  unsigned depth = 0;
  for (unsigned position = 0; position < form.operands.count; ++position) {
    const Operand &operand = form.operands.of(target_.operands)[position];
    const unsigned slot = Instruction::slotOf(operand);
    Datum &value = run.operands[position];
    if (operand.kind == Operand::Kind::Register) {
      const Slot &constraint = form.slots.of(target_.slots)[slot];
      const Register reg = registers_[position] = constraint.fixed != Register::None
                                                      ? constraint.fixed
                                                      : numbered(constraint.registerClass, 9 + position);
      slots[slot] = Value::of(reg);
      if (operand.outputSlot != noIndex)
        slots[operand.outputSlot] = Value::of(reg);
      if (operand.inputSlot == noIndex) {
        value = get(placeOf(before_, reg), value.type);
      } else {
        value = {value.type, value.bits};
        put(placeOf(before_, reg), value);
        depth += target_.registerClasses[constraint.registerClass].isStack;
      }
    } else if (operand.kind == Operand::Kind::Address) {
      uint64_t address = value.bits.getZExtValue();
      if (!operand.type.isNone()) {
        if (form.writes >> control & 1)
          run.machine.preset(Datum::splat(i16, someControl), address);
        windowAddress_ = address - margin;
        put(memory_, run.machine.load(window, *windowAddress_));
        address = reinterpret_cast<uintptr_t>(&memory_[margin]);
      }
      const Register base = numbered(target_.registerClassOf(i64), 6);
      slots[form.addressSlot + baseSlot] = Value::of(base);
      put(placeOf(before_, base), Datum::splat(i64, static_cast<int64_t>(address)));
    } else if (operand.kind == Operand::Kind::Condition) {
      slots[slot] = Value::literal(value.bits.getZExtValue());
    } else {
      slots[slot] = function.constant(operand.type, value.bits.getSExtValue());
    }
  }
  before_.setStackDepth(depth);

  const Value node = function.create(op, Type(), slots);
  auto *code = static_cast<uint8_t *>(code_.base());
  SymbolFields fields;
  code[hooksOf(target_)->encode({target_, function, function[node], form}, code, fields)] = 0xc3; // ret
}

std::string X86Semantics::compare(const model::FormSemantics &semantics, model::Run &run, Cpu &after) {
  std::string difference;
  const auto expect = [&](const std::string &what, const Datum &actual, const Datum &described) {
    if (difference.empty() && !actual.refines(described))
      difference = what + " is " + actual.text() + ", but is described as " + described.text();
  };

  unsigned depth = 0;
  for (unsigned position = 0; position < registers_.size(); ++position) {
    const model::OperandSemantics &operand = semantics.operands[position];
    if (!operand.isOutput || !operand.isRegister())
      continue;
    const std::span<uint8_t> place = placeOf(after, registers_[position]);
    expect("operand " + std::to_string(position), get(place, operand.wholeRegister), run.operands[position]);
    std::ranges::copy(place, placeOf(before_, registers_[position]).begin());
    depth += target_.registerClasses[operand.registerClass].isStack;
  }
  for (const auto &[name, bit] : flagBits_)
    expect(name, {i1, llvm::APInt(1, after.flags >> bit & 1)}, run.machine.state(states_.at(name)));
  expect("the control word", Datum::splat(i16, after.control), run.machine.state(states_.at("X87Control")));
  if (windowAddress_)
    expect("memory", get(memory_, window), run.machine.load(window, *windowAddress_));

  before_.setStackDepth(depth);
  if (after.occupied != before_.occupied)
    return "it does not pop its inputs and push its outputs";
  if (!std::ranges::equal(after.general, before_.general) || !std::ranges::equal(after.xmm, before_.xmm))
    return "it changes a register that is not an output";
  return difference;
}

std::string X86Semantics::check(size_t form, unsigned round) {
  const model::FormSemantics &semantics = description_.semantics.forms[form];
  model::Run run(description_, semantics, round);
  prepare(Target::formOp(form), run, round);
  std::string inputs;
  for (const Datum &operand : run.operands)
    inputs += "\n  " + operand.text();
  if (windowAddress_)
    inputs += "\n  memory: " + get(memory_, window).text();

  Cpu after = before_;
  const bool traps = !runOnCpu(after, code_.base());
  if (traps != (run.execute(description_, semantics).outcome.kind == model::Outcome::Kind::Traps))
    return (traps ? "only the processor traps" : "only the description traps") + inputs;
  const std::string difference = traps ? "" : compare(semantics, run, after);
  return difference.empty() ? "" : difference + inputs;
}

TEST_F(X86Semantics, EveryFormDoesWhatItsDescriptionSays) {
  ASSERT_EQ(description_.formCount(), target_.forms.size());
  size_t tested = 0;
  for (size_t index = 0; index < target_.forms.size(); ++index) {
    const Form &form = target_.forms[index];
    if (!canRun(form, description_.semantics.forms[index]))
      continue;
    ++tested;
    std::string difference;
    for (unsigned round = 0; round < 2 * model::sampleRounds && difference.empty(); ++round)
      difference = check(index, round);
    EXPECT_TRUE(difference.empty()) << target_.text(form.name) << ": " << difference;
  }
  std::cout << "ran " << tested << " of " << target_.forms.size() << " forms on this processor\n";
  EXPECT_GT(tested, target_.forms.size() * 9 / 10);
}

} // namespace
} // namespace pleat

#endif
