#include "emit/encoder.h"
#include "encoding_test.h"

#include <llvm/BinaryFormat/ELF.h>

namespace pleat {
namespace {

/// GNU as and llvm-mc choose differently, and both rightly, for a symbol as an immediate to the accumulator,
/// and for the relocation in an LEA of a GOT entry or of a 32-bit sum.
bool assemblersDisagreeOn(const Instruction &instruction) {
  const std::span<const Operand> operands = instruction.operands();
  if (operands.size() != 2 || operands[0].kind != Operand::Kind::Register)
    return false;
  if (operands[1].kind == Operand::Kind::Immediate)
    return instruction.referenceAt(operands[1].inputSlot) && operands[0].inputSlot != noIndex &&
           instruction.registerAt(operands[0].inputSlot).encoding == 0;
  if (operands[1].kind != Operand::Kind::Address || !operands[1].type.isNone())
    return false;
  const Reference *anchor = instruction.referenceAt(instruction.form.addressSlot + anchorSlot);
  return anchor && (!anchor->takesOffset || (operands[0].type == i32 && !anchor->isRelative));
}

/// VMOVQ has two encodings in each direction, and the assemblers take the other one for high registers.
bool hasRivalEncoding(const Instruction &instruction) {
  return instruction.target.text(instruction.form.syntax).starts_with("vmovq") &&
         std::ranges::any_of(instruction.operands(), [&](const Operand &operand) {
           return operand.kind == Operand::Kind::Register && operand.type.isVector() &&
                  instruction.registerAt(Instruction::slotOf(operand)).encoding >=
                      (instruction.form.addressSlot == noIndex ? 8 : 16);
         });
}

/// For a shorter VEX prefix, llvm-mc exchanges operands that commute, and GNU as does not.
bool isShorterCommuted(const Instruction &instruction) {
  const uint8_t *slots = instruction.form.commutes;
  return slots[0] != noIndex && instruction.target.text(instruction.form.syntax).starts_with('v') &&
         instruction.registerAt(slots[0]).encoding / 8 == 0 &&
         instruction.registerAt(slots[1]).encoding / 8 == 1;
}

/// The psABI allows each thread-local relocation in a few instructions only, and GNU as insists on it.
bool misusesThreadLocal(const Instruction &instruction) {
  const auto isThreadLocal = [](const Reference *reference) {
    return reference && ((reference->relocation >= llvm::ELF::R_X86_64_TLSGD &&
                          reference->relocation <= llvm::ELF::R_X86_64_TPOFF32) ||
                         reference->relocation == llvm::ELF::R_X86_64_GOTPC32_TLSDESC);
  };
  const Form &form = instruction.form;
  if (form.addressSlot == noIndex)
    return false;
  const Reference *anchor = instruction.referenceAt(form.addressSlot + anchorSlot);
  if (form.labelSlot != noIndex)
    return !isThreadLocal(anchor);
  const std::string_view syntax = instruction.target.text(form.syntax);
  return isThreadLocal(anchor) && !syntax.starts_with("addq") && !syntax.starts_with("leaq");
}

/// A gather's vector registers must all differ.
bool repeatsRegister(const Instruction &instruction) {
  const auto inputs =
      std::span(instruction.slots, instruction.form.slots.count).subspan(instruction.form.outputCount);
  return instruction.form.hasEarlyTie &&
         std::ranges::any_of(inputs, [&](Value input) { return std::ranges::count(inputs, input) > 1; });
}

class X86Instances final : public Instances {
public:
  using Instances::Instances;

private:
  bool isLeftOut(const Instruction &instruction) const override {
    return assemblersDisagreeOn(instruction) || hasRivalEncoding(instruction) ||
           isShorterCommuted(instruction) || misusesThreadLocal(instruction) || repeatsRegister(instruction);
  }

  Value named(std::string_view name) const {
    const auto found = std::ranges::find(target_.registers, name, [&](const RegisterInfo &info) {
      return target_.text(target_.texts[info.names.first]);
    });
    return Value::of(static_cast<Register>(found - target_.registers.begin()));
  }

  std::vector<Choice> addresses(const Form &form, const AddressMode &mode) override {
    std::vector<Choice> choices;
    const auto address = [&](Value base, Value index, unsigned scaleLog2, int32_t offset, Value anchor = {}) {
      choices.push_back(addressChoice(form, base, index, scaleLog2, offset, anchor));
    };
    for (const char *base : {"%rax", "%rsp", "%rbp", "%r8", "%r12", "%r13"}) {
      address(named(base), {}, 0, 0);
      address(named(base), {}, 0, 8);
      address(named(base), named("%rbp"), 0, 0);
    }
    for (const int32_t offset :
         {127, 128, -128, -129, 64, 127 * 4, 128 * 4, 127 * 64, 128 * 64, -128 * 32, mode.min, mode.max})
      address(named("%rsi"), {}, 0, offset);
    for (const int32_t offset : {0, 4096}) {
      address({}, {}, 0, offset);
      address({}, named("%rcx"), 3, offset);
    }
    for (const Value anchor : references(mode.alone))
      address({}, {}, 0, 0, anchor);
    for (const Value anchor : references(mode.withRegisters)) {
      address(named("%rbx"), {}, 0, -4, anchor);
      address({}, named("%r9"), 2, 0, anchor);
      address(named("%r12"), named("%rdx"), 1, 8, anchor);
    }
    for (unsigned scaleLog2 = 0; scaleLog2 < 4; ++scaleLog2)
      address(named("%r15"), named("%r12"), scaleLog2, 1000);
    return choices;
  }
};

class X86Encoding : public EncodingTest {
protected:
  X86Encoding() : EncodingTest("x86-64") {}
  void SetUp() override { writeAll(X86Instances(target_, function_)); }
};

TEST_F(X86Encoding, EveryFormAgreesWithLlvmMc) {
  run({"llvm-mc-22", "-triple=x86_64-linux-gnu", "-filetype=obj", path("text.s"), "-o", path("llvm.o")});
  expectSameAs("llvm.o");
}

TEST_F(X86Encoding, EveryFormAgreesWithGnuAs) {
  run({"as", "--64", path("text.s"), "-o", path("gnu.o")});
  expectSameAs("gnu.o");
}

TEST_F(X86Encoding, PaddingIsNopsOfEveryLength) {
  for (size_t size = 1; size <= 21; ++size) {
    std::vector<uint8_t> bytes(size, 0xcc);
    Encoder(target_).fillWithNops(bytes);
    std::error_code error;
    llvm::raw_fd_ostream input(path("padding"), error);
    for (const unsigned byte : bytes)
      input << byte << ' ';
    input.close();
    const std::string listing =
        run({"llvm-mc-22", "-triple=x86_64-linux-gnu", "--disassemble", path("padding")});
    EXPECT_EQ(llvm::StringRef(listing).count("nop"), (size + 9) / 10) << listing;
    EXPECT_EQ(llvm::StringRef(listing).count('\n'), (size + 9) / 10) << listing;
  }
}

} // namespace
} // namespace pleat
