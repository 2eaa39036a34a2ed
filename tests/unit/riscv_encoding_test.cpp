#include "encoding_test.h"
#include "settings/features.h"

#include <set>

namespace pleat {
namespace {

/// The compressed forms, or else all the others. With the C extension the assembler would compress those too.
class RiscVInstances final : public Instances {
public:
  RiscVInstances(const Target &target, Function &function, bool isCompressed)
      : Instances(target, function), isCompressed_(isCompressed) {}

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

  /// Fields are scattered over an instruction, so each bit is tried alone.
  static std::vector<int64_t> singleBits() {
    std::vector<int64_t> numbers;
    for (unsigned bit = 0; bit < 32; ++bit)
      numbers.push_back(int64_t{1} << bit);
    return numbers;
  }

  std::vector<int64_t> moreNumbers(const ImmediateKind &kind) const override {
    std::vector<int64_t> numbers = kind.computed.empty() ? singleBits() : std::vector<int64_t>();
    for (const ComputedNumber &each : kind.computed.of(target_.computedNumbers))
      numbers.push_back(each.number);
    return numbers;
  }

  std::vector<Choice> addresses(const Form &form, const AddressMode &mode) override {
    const std::vector<Value> bases = registers(form.slots.of(target_.slots)[form.addressSlot + baseSlot]);
    std::vector<Choice> choices;
    for (const Value base : bases)
      choices.push_back(addressChoice(form, base, {}, 0, 0, {}));
    for (const Value anchor : references(mode.alone))
      choices.push_back(addressChoice(form, {}, {}, 0, 0, anchor));
    std::vector<int64_t> offsets = singleBits();
    offsets.insert(offsets.end(), {-1, mode.min, mode.max});
    for (const int64_t offset : offsets)
      if (mode.holdsDisplacement(offset))
        choices.push_back(addressChoice(form, bases.back(), {}, 0, static_cast<int32_t>(offset), {}));
    return choices;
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
  std::set<Op> written;
  for (const Value node : function_.schedule)
    written.insert(function_[node].op);
  EXPECT_EQ(std::ssize(written), std::ranges::count(target_.forms, machine.isCompressed, &Form::isShort));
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
