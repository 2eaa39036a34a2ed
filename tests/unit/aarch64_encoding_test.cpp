#include "encoding_test.h"

namespace pleat {
namespace {

class AArch64Instances final : public BitwiseInstances {
public:
  AArch64Instances(const Target &target, Function &function) : BitwiseInstances(target, function) {
    registerStride_ = 7;
    keepsOperandsApart_ = true;
  }

private:
  /// The manual leaves it open what an instruction does if it writes a register twice, or before it reads it.
  bool isLeftOut(const Instruction &instruction) const override {
    const Form &form = instruction.form;
    if (form.labelSlot != noIndex && instruction.slots[form.labelSlot] == Value::literal(0) &&
        block_ != function_.order.front())
      return true; // Most branches do not reach so far.
    const std::span slots(instruction.slots, form.slots.count);
    const auto roles = form.slots.of(target_.slots);
    if (!form.is(Form::Loads | Form::Stores))
      return false;
    for (unsigned output = 0; output < form.outputCount; ++output)
      if (std::ranges::count(slots, slots[output]) > (roles[output].role == Slot::Role::TiedOutput ? 2 : 1))
        return true;
    return false;
  }
};

class AArch64Encoding : public EncodingTest {
protected:
  AArch64Encoding() : EncodingTest("aarch64") {}
};

TEST_F(AArch64Encoding, EveryFormAgreesWithLlvmMc) {
  function_.attributes.features = ~FeatureSet{0};
  writeAll(AArch64Instances(target_, function_));
  const std::set<Op> written = writtenForms();
  for (size_t form = 0; form < target_.forms.size(); ++form)
    EXPECT_TRUE(written.contains(Target::formOp(form))) << target_.text(target_.forms[form].name);
  run({"llvm-mc-22", "-triple=aarch64-linux-gnu", "-mattr=+all", "-filetype=obj", path("text.s"), "-o",
       path("llvm.o")});
  expectSameAs("llvm.o");
}

} // namespace
} // namespace pleat
