#include "encoding_test.h"

namespace pleat {
namespace {

class MipsInstances final : public Instances {
public:
  using Instances::Instances;

private:
  /// Other instructions have the bits that a form's rule for its registers forbids.
  bool isLeftOut(const Instruction &instruction) const override {
    std::vector<unsigned> numbers;
    for (const Operand &operand : instruction.operands())
      if (operand.kind == Operand::Kind::Register && operand.inputSlot != noIndex)
        numbers.push_back(instruction.registerAt(operand.inputSlot).encoding);
    // llvm-mc warns of a division by $zero, and a loop of several instructions cannot keep a value there.
    const llvm::StringRef syntax = instruction.target.text(instruction.form.syntax);
    if ((syntax.contains("div") || syntax.contains("beqzc $new")) &&
        std::ranges::count(std::span(instruction.slots, instruction.form.slots.count),
                           Value::of(instruction.target.machine().zero)) != 0)
      return true;
    using Rule = Form::Registers;
    const Rule rule = instruction.form.registers;
    return (rule >= Rule::Nonzero && std::ranges::count(numbers, 0U) != 0) ||
           (rule >= Rule::Distinct && numbers[0] == numbers[1]) ||
           (rule >= Rule::Ascending && numbers[0] > numbers[1]);
  }

  std::vector<Choice> addresses(const Form &form, const AddressMode &mode) override {
    const std::vector<Value> bases = registers(form.slots.of(target_.slots)[form.addressSlot + baseSlot]);
    const auto unit = static_cast<int32_t>(mode.multipleOf);
    std::vector<Choice> choices;
    for (const Value base : bases)
      choices.push_back(addressChoice(form, base, {}, 0, 0, {}));
    for (const Value anchor : references(mode.withRegisters))
      choices.push_back(addressChoice(form, bases[3], {}, 0, 0, anchor));
    for (const int32_t offset : {unit, -unit, mode.min, mode.max / unit * unit})
      choices.push_back(addressChoice(form, bases.back(), {}, 0, offset, {}));
    return choices;
  }
};

class MipsEncoding : public EncodingTest {
protected:
  MipsEncoding() : EncodingTest("mips64") {}
  void SetUp() override { writeAll(MipsInstances(target_, function_)); }
};

TEST_F(MipsEncoding, EveryFormAgreesWithLlvmMc) {
  run({"llvm-mc-22", "-triple=mipsisa64r6el-linux-gnuabi64", "-mattr=+msa", "-filetype=obj", path("text.s"),
       "-o", path("llvm.o")});
  expectSameAs("llvm.o");
}

} // namespace
} // namespace pleat
