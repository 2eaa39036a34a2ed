// A target with a single hook keeps all else that its description gives it. The target is the tiny one, and
// each test compares it with and without one hook.
#include "describe/describe.h"
#include "emit/assembler/fragment.h"
#include "emit/emit.h"
#include "ir/builder.h"
#include "ir/bytes.h"
#include "ir/error.h"
#include "target/hooks.h"

#include <gtest/gtest.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

namespace pleat::hooks_test {
namespace {

using Bytes = std::vector<uint8_t>;

/// Its immediate is held as a byte and a rotation, which no field can express.
constexpr std::string_view rotatedImmediate = R"(
def ROT : Instruction<(ops Reg:$dst, Immediate<i32, 32, false>:$value), "rot $dst, $value", []> {
  let hookEncoding = [0x7f];
  let isAssemblyOnly = true;
}
def : AssemblySyntax { let ownDialect = ".plain"; let otherDialect = ".fancy"; })";

unsigned encodeRotatedImmediate(const Instruction &instruction, uint8_t *bytes, SymbolFields &) {
  const auto operands = instruction.operands();
  const auto value = static_cast<uint32_t>(instruction.numberAt(Instruction::slotOf(operands[1])));
  const uint32_t destination = instruction.registerAt(Instruction::slotOf(operands[0])).encoding;
  const uint32_t rotation = std::countr_zero(value);
  storeNumber(bytes, instruction.encoding()[0] << 24 | destination << 20 | rotation << 8 | value >> rotation,
              4);
  return 4;
}

std::vector<std::byte> describeTinyWithHooks() {
  std::string text =
      (*llvm::MemoryBuffer::getFile(PLEAT_SOURCE_DIR "/tests/targets/tiny/tiny.td"))->getBuffer().str();
  text.insert(text.find("let elfMachine"), "let hooks = \"one\";");
  llvm::SmallString<128> path;
  int descriptor = 0;
  EXPECT_FALSE(llvm::sys::fs::createTemporaryFile("hooked", "td", descriptor, path));
  const llvm::FileRemover remover(path);
  llvm::raw_fd_ostream(descriptor, true) << text << rotatedImmediate;
  return describe(path.c_str(), {}).serialize();
}

/// What the emitters and the assembler make of a few instructions.
struct Outputs {
  std::string printed;
  Bytes encoded, assembled;
  unsigned alignmentLog2 = 0;
};

class OneHook : public ::testing::Test {
protected:
  static Target targetWith(const Hooks &hooks) {
    static const std::vector<std::byte> tables = describeTinyWithHooks();
    Target target(tables);
    target.suppliedHooks = &hooks;
    return target;
  }

  static Bytes assemble(const Hooks &hooks, std::string_view text) {
    return assembleFragment(targetWith(hooks), text, "test").bytes;
  }

  /// A function that is optimized for size, and has a block that needs padding.
  static Outputs outputsWith(const Hooks &hooks,
                             std::string_view assembly = "li r1, 5; lw r2, 0(sp); .word 9") {
    const Target target = targetWith(hooks);
    const auto named = [&](std::string_view name) {
      const auto form =
          std::ranges::find(target.forms, name, [&](const Form &each) { return target.text(each.name); });
      return Target::formOp(form - target.forms.begin());
    };
    Module module;
    module.symbols.push_back({.name = "f", .isDefined = true});
    Function function;
    function.symbol = SymbolId::global(0);
    function.phase = Phase::LaidOut;
    function.attributes.optimizesForSize = true;
    Builder builder;
    builder.attach(function);
    builder.open(function.addBlock());
    builder.add(named("LI"), Type(), {Value::of(Register{1}), function.constant(i32, 5)});
    builder.add(named("LW"), Type(), {Value::of(Register{2}), Value::of(Register{14}), Value(), Value()});

    const auto emit = [&](bool asAssembly) {
      CodeOptions options;
      options.emitsAssembly = asAssembly;
      return createEmitter(target, module, options)->emit(function);
    };
    Outputs outputs{.assembled = assemble(hooks, assembly), .alignmentLog2 = emit(false).alignmentLog2};
    const BlockId aligned = function.addBlock();
    function[aligned].alignmentLog2 = 4;
    builder.open(aligned);
    builder.add(named("RET"), Type(), {});
    outputs.printed = emit(true).text;
    outputs.encoded = emit(false).bytes;
    return outputs;
  }

  static void expectSame(const Outputs &actual, const Outputs &expected) {
    EXPECT_EQ(actual.printed, expected.printed);
    EXPECT_EQ(actual.encoded, expected.encoded);
    EXPECT_EQ(actual.assembled, expected.assembled);
    EXPECT_EQ(actual.alignmentLog2, expected.alignmentLog2);
  }

  Outputs described_{.printed = ".L0_0:\n\tli r1, 5\n\tlw r2, 0(sp)\n\t.p2align 4\n.L0_1:\n\tret\n",
                     .encoded = {5, 0, 0x10, 0x41, 0, 0, 0x2e, 0x54, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0x74},
                     .assembled = {5, 0, 0x10, 0x41, 0, 0, 0x2e, 0x54, 9, 0, 0, 0},
                     .alignmentLog2 = 2};
};

TEST_F(OneHook, NoneLeavesAllToTheDescription) {
  expectSame(outputsWith({}), described_);
  EXPECT_THROW(assemble({}, "rot r3, 0x500"), CompileError);
  EXPECT_THROW(assemble({}, ".fancy; ret"), CompileError);
}

TEST_F(OneHook, EncoderGetsOnlyItsOwnInstructions) {
  constexpr Hooks hooks{.encode = encodeRotatedImmediate};
  expectSame(outputsWith(hooks), described_);
  EXPECT_EQ(assemble(hooks, "rot r3, 0x500; ret"), (Bytes{5, 8, 0x30, 0x7f, 0, 0, 0, 0x74}));
}

TEST_F(OneHook, AddressPrinterChangesOnlyAddresses) {
  constexpr Hooks hooks{
      .printAddress = [](const Instruction &, std::string_view displacement, std::string &text) {
        text.append("stack+").append(displacement);
      }};
  described_.printed.replace(described_.printed.find("0(sp)"), 5, "stack+0");
  expectSame(outputsWith(hooks), described_);
}

TEST_F(OneHook, ImmediatePrefixIsPrintedAndRead) {
  described_.printed.insert(described_.printed.find('5'), "=");
  expectSame(outputsWith({.immediatePrefix = "="}, "li r1, =5; lw r2, 0(sp); .word 9"), described_);
}

TEST_F(OneHook, PaddingChangesOnlyPadding) {
  constexpr Hooks hooks{
      .longestNop = [](size_t room) { return std::string_view(room < 4 ? "" : "\1\2\3\4"); }};
  std::ranges::copy(Bytes{1, 2, 3, 4, 1, 2, 3, 4}, described_.encoded.begin() + 8);
  expectSame(outputsWith(hooks), described_);
}

} // namespace
} // namespace pleat::hooks_test
