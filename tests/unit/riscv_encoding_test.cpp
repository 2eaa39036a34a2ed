#include "encoding_test.h"
#include "settings/features.h"

namespace pleat {
namespace {

/// The compressed forms, or else all the others. With the C extension the assembler would compress those too.
class RiscVInstances final : public BitwiseInstances {
public:
  RiscVInstances(const Target &target, Function &function, bool isCompressed)
      : BitwiseInstances(target, function), isCompressed_(isCompressed) {}

private:
  bool isLeftOut(const Instruction &instruction) const override {
    const Form &form = instruction.form;
    const std::span slots(instruction.slots, form.slots.count);
    if (form.isShort != isCompressed_)
      return true;
    // The label on a high part has another name in each object. tests/lit/riscv/symbols.test links those.
    const auto namesLabel = [&](Value value) {
      return value.isNode() && function_[value].op == Op::Reference &&
             (target_.machine().splitReferences >> function_[value].flags & 1) != 0 &&
             target_.references[target_.references[function_[value].flags].low].namesHighPart;
    };
    if (!form.isShort)
      return std::ranges::any_of(slots, namesLabel);
    // A short branch reaches only its own block. The assembler would shorten a sequence's branch on zero.
    return (form.labelSlot != noIndex && slots[form.labelSlot] != Value::literal(block_.index)) ||
           (form.encoding.count == 6 && std::ranges::count(slots, Value::of(target_.machine().zero)) != 0);
  }

  bool isCompressed_;
};

struct RiscVMachine {
  const char *name, *triple, *features;
  bool isCompressed;
};

class RiscVEncoding : public EncodingTest, public ::testing::WithParamInterface<RiscVMachine> {
protected:
  RiscVEncoding() : EncodingTest(GetParam().name) {}
};

TEST_P(RiscVEncoding, EveryFormAgreesWithLlvmMc) {
  const RiscVMachine &machine = GetParam();
  const std::string features = std::string("+m,+a,+zba,+zbb,+zbs,+zicond") + machine.features;
  function_.attributes.features = featuresFor(target_, {.list = features});
  writeAll(RiscVInstances(target_, function_, machine.isCompressed));
  EXPECT_EQ(std::ssize(writtenForms()),
            std::ranges::count(target_.forms, machine.isCompressed, &Form::isShort));
  run({"llvm-mc-22", std::string("-triple=") + machine.triple, "-mattr=" + features, "-filetype=obj",
       path("text.s"), "-o", path("llvm.o")});
  expectSameAs("llvm.o");
}

INSTANTIATE_TEST_SUITE_P(RiscV, RiscVEncoding,
                         ::testing::Values(RiscVMachine{"riscv", "riscv64", ",+d", false},
                                           RiscVMachine{"riscv", "riscv64", ",+d,+c", true},
                                           RiscVMachine{"riscv32", "riscv32", "", false},
                                           RiscVMachine{"riscv32", "riscv32", ",+c", true}));

} // namespace
} // namespace pleat
