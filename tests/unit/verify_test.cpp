// Damages one operand of code for the GPU-like example, and asks the verifier.
#include "describe/describe.h"
#include "ir/error.h"
#include "pipeline/pipeline.h"
#include "target/verify.h"
#include "text/parse.h"

#include <gtest/gtest.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>

namespace pleat {
namespace {

constexpr const char *probe = R"(
function @f(%x: f32, %y: f32, %n: i32, %p: i32) results 1 {
b0:
  %r: f32 = fma %x, f32 1073741824, %y
  %m: i32 = add %n, i32 5
  store %m, %p align 4
  return %r
})";

class Verifier : public ::testing::Test, FunctionSource {
protected:
  Verifier() {
    PipelineOptions options{.code = {.emitsAssembly = true}};
    options.receiver = [&](const Function &laidOut) { function_ = laidOut; };
    compile(target_, parsed_.module, *this, options, llvm::nulls());
  }

  /// What the verifier says once the input operand of this form is replaced.
  std::string verdict(std::string_view formName, std::string_view operandName, Value replacement) const {
    Function damaged = function_;
    for (const Value node : damaged.code(damaged.order.front())) {
      if (isGeneric(damaged[node].op) || target_.text(target_.form(damaged[node].op).name) != formName)
        continue;
      for (const Operand &operand : target_.form(damaged[node].op).operands.of(target_.operands))
        if (target_.text(operand.name) == operandName)
          damaged.operands(node)[operand.inputSlot] = replacement;
      try {
        verify(damaged, parsed_.module, target_);
      } catch (const CompileError &error) {
        return llvm::StringRef(error.what()).rsplit(": ").second.str();
      }
      return "valid";
    }
    return "no such instruction";
  }

  Value named(std::string_view name) const {
    const auto found = std::ranges::find(target_.registers, name, [&](const RegisterInfo &info) {
      return target_.text(target_.texts[info.names.first]);
    });
    return Value::of(static_cast<Register>(found - target_.registers.begin()));
  }
  Value number(Type type, int64_t bits) { return function_.constant(type, bits); }

private:
  size_t functionCount() const override { return 1; }
  Reader createReader(const BackEnd &) override {
    return [this](size_t, Function &function) { function = parsed_.functions[0]; };
  }

  std::vector<std::byte> tables_ =
      describe(PLEAT_SOURCE_DIR "/examples/gpu/gpu.td", {PLEAT_SOURCE_DIR "/targets"}).serialize();
  Target target_{tables_};
  ParsedModule parsed_ = parse("probe", probe, text::TargetNames(target_), 0);
  Function function_;
};

TEST_F(Verifier, RejectsOperandsOfTheWrongKindClassOrRange) {
  EXPECT_EQ(verdict("FMA.r.i.r", "a", named("f5")), "valid");
  EXPECT_EQ(verdict("FMA.r.i.r", "b", number(f32, 0)), "valid");
  EXPECT_EQ(verdict("ADD.i", "b", number(i64, INT32_MAX)), "valid");

  EXPECT_EQ(verdict("FMA.r.i.r", "a", number(f32, 0)), "an operand is not a register");
  EXPECT_EQ(verdict("FMA.r.i.r", "b", named("f5")), "an immediate does not fit its field");
  EXPECT_EQ(verdict("FMA.r.i.r", "c", named("r5")), "a register is of the wrong class");
  EXPECT_EQ(verdict("ST.m2", "m", named("f5")), "a register is of the wrong class");
  EXPECT_EQ(verdict("ADD.i", "b", number(i64, int64_t{INT32_MAX} + 1)),
            "an immediate does not fit its field");
}

} // namespace
} // namespace pleat
