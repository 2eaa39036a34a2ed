#include "encoding_test.h"

namespace pleat {
namespace {

class BpfInstances final : public Instances {
public:
  using Instances::Instances;

private:
  bool isLeftOut(const Instruction &) const override { return false; }

  std::vector<Choice> addresses(const Form &form, const AddressMode &mode) override {
    const std::vector<Value> bases = registers(form.slots.of(target_.slots)[form.addressSlot + baseSlot]);
    std::vector<Choice> choices;
    for (const Value base : bases)
      choices.push_back(addressChoice(form, base, {}, 0, 0, {}));
    for (const int32_t offset : {1, -1, mode.min, mode.max})
      choices.push_back(addressChoice(form, bases.back(), {}, 0, offset, {}));
    return choices;
  }
};

class BpfEncoding : public EncodingTest {
protected:
  BpfEncoding() : EncodingTest("bpf") {}
  void SetUp() override { writeAll(BpfInstances(target_, function_)); }
};

TEST_F(BpfEncoding, EveryFormAgreesWithLlvmMc) {
  run({"llvm-mc-22", "-triple=bpfel", "-mcpu=v4", "-filetype=obj", path("text.s"), "-o", path("llvm.o")});
  expectSameAs("llvm.o");
}

} // namespace
} // namespace pleat
