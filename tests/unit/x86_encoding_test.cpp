// Walks x86-64's description. Every form, with many choices of operands, goes into one function, and the
// object that Pleat writes must list the same bytes and relocations as those that assemblers make of Pleat's
// text.
#include "emit/emit.h"
#include "target/built_in.h"
#include "target/hooks.h"

#include <gtest/gtest.h>
#include <llvm/BinaryFormat/ELF.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <functional>

namespace pleat {
namespace {

constexpr SymbolId testedFunction{0}, externalSymbol{1};

const Target &x86() {
  return *std::ranges::find(builtInTargets(), "x86-64",
                            [](const Target &target) { return target.text(target.machine().name); });
}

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

/// The psABI allows each thread-local relocation in a few instructions only, and GNU as insists on it.
bool misusesThreadLocal(const Instruction &instruction) {
  const auto isThreadLocal = [](const Reference *reference) {
    return reference && reference->relocation >= llvm::ELF::R_X86_64_TLSGD &&
           reference->relocation <= llvm::ELF::R_X86_64_TPOFF32;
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

/// Fills a function with instances of forms.
class Instances {
public:
  explicit Instances(Function &function) : function_(function) {}

  /// Runs through each operand's choices while the others stay at a low choice, and again at a high one.
  void addAllOf(Op op) {
    const Form &form = target_.form(op);
    std::vector<std::vector<Choice>> choices;
    for (const Operand &operand : form.operands.of(target_.operands))
      choices.push_back(choicesFor(form, operand));
    if (choices.empty())
      add(op, {});
    for (size_t varied = 0; varied < choices.size(); ++varied)
      for (const Choice &choice : choices[varied])
        for (const bool high : {false, true}) {
          std::vector<Choice> chosen;
          for (const std::vector<Choice> &list : choices)
            chosen.push_back(high ? list.back() : list.front());
          chosen[varied] = choice;
          add(op, chosen);
        }
  }

  /// Labels name the first block and the current one, so that branches are both far and near.
  void startBlock() {
    block_ = function_.addBlock();
    function_.order.push_back(block_);
    function_[block_].code.first = function_.schedule.size();
  }

private:
  using Choice = std::function<void(std::span<Value> slots, int64_t &immediate)>;

  void add(Op op, const std::vector<Choice> &chosen) {
    std::vector<Value> slots(target_.form(op).slots.count);
    int64_t immediate = 0;
    for (const Choice &choice : chosen)
      choice(slots, immediate);
    const Value node = function_.create(op, Type(), slots, immediate);
    const Instruction instruction{target_, function_, function_[node], target_.form(op)};
    if (assemblersDisagreeOn(instruction) || misusesThreadLocal(instruction))
      return;
    function_[node].block = block_;
    function_.schedule.push_back(node);
    ++function_[block_].code.count;
  }

  Value reference(unsigned index) {
    const int32_t offset = target_.references[index].takesOffset ? 24 : 0;
    return function_.create(Op::Reference, i64, {}, Node::pack(externalSymbol.raw, offset), index);
  }

  std::vector<Value> references(ReferenceSet set) {
    std::vector<Value> values;
    for (; set != 0; set &= set - 1)
      values.push_back(reference(std::countr_zero(set)));
    return values;
  }

  Value named(std::string_view name) const {
    const auto found = std::ranges::find(target_.registers, name, [&](const RegisterInfo &info) {
      return target_.text(target_.texts[info.names.first]);
    });
    return Value::of(static_cast<Register>(found - target_.registers.begin()));
  }

  std::vector<Value> registers(const Slot &slot) const {
    if (slot.fixed != Register::None)
      return {Value::of(slot.fixed)};
    std::vector<Value> values;
    for (const Register reg : target_.registerClasses[slot.registerClass].members)
      values.push_back(Value::of(reg));
    std::ranges::sort(values, {}, [&](Value value) { return target_.info(value.asRegister()).encoding; });
    return values;
  }

  std::vector<Value> immediates(const Operand &operand) {
    const ImmediateKind &kind = target_.immediates[operand.detail];
    std::vector<Value> values;
    for (const int64_t number : std::initializer_list<int64_t>{0, 1, -1, 2, 127, 128, -128, -129, 0xffffff7f,
                                                               0xffffff80, kind.min, kind.max})
      if (number >= kind.min && number <= kind.max)
        values.push_back(function_.constant(operand.type, number));
    std::ranges::copy(references(kind.references), std::back_inserter(values));
    return values;
  }

  std::vector<Choice> addresses(const Form &form, const AddressMode &mode) {
    std::vector<Choice> choices;
    const auto address = [&](Value base, Value index, unsigned scaleLog2, int32_t offset, Value anchor = {}) {
      choices.emplace_back([=, first = form.addressSlot](std::span<Value> slots, int64_t &immediate) {
        slots[first + baseSlot] = base;
        slots[first + indexSlot] = index;
        slots[first + anchorSlot] = anchor;
        immediate = Node::pack(scaleLog2, offset);
      });
    };
    for (const char *base : {"%rax", "%rsp", "%rbp", "%r8", "%r12", "%r13"}) {
      address(named(base), {}, 0, 0);
      address(named(base), {}, 0, 8);
      address(named(base), named("%rbp"), 0, 0);
    }
    for (const int32_t offset : {127, 128, -128, -129, mode.min, mode.max})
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

  std::vector<Choice> choicesFor(const Form &form, const Operand &operand) {
    std::vector<Value> values;
    switch (operand.kind) {
    case Operand::Kind::Address: return addresses(form, target_.addressModes[operand.detail]);
    case Operand::Kind::Register:
      values = registers(form.slots.of(target_.slots)[Instruction::slotOf(operand)]);
      break;
    case Operand::Kind::Immediate: values = immediates(operand); break;
    case Operand::Kind::Condition:
      for (uint32_t condition = 0; condition < target_.conditions.size(); ++condition)
        values.push_back(Value::literal(condition));
      break;
    case Operand::Kind::Label:
      values = references(target_.immediates[operand.detail].references);
      if (form.longer != noForm) // Relaxation starts from the shortest form, as an assembler does.
        values = {Value::literal(block_.index), Value::literal(function_.order.front().index)};
      break;
    }
    std::vector<Choice> choices;
    for (const Value value : values)
      choices.emplace_back([=](std::span<Value> slots, int64_t &) {
        for (const uint8_t slot : {operand.inputSlot, operand.outputSlot})
          if (slot != noIndex)
            slots[slot] = value;
      });
    return choices;
  }

  const Target &target_ = x86();
  Function &function_;
  BlockId block_;
};

class X86Encoding : public testing::Test {
protected:
  void SetUp() override {
    ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("pleat-encoding", folder_));
    module_.symbols = {{.name = "tested", .isDefined = true}, {.name = "external", .isPreemptible = true}};
    function_.symbol = testedFunction;
    function_.phase = Phase::LaidOut;
    function_.attributes.needsUnwindTable = false;
    Instances instances(function_);
    for (size_t form = 0; form < x86().forms.size(); ++form) {
      instances.startBlock();
      instances.addAllOf(Target::formOp(form));
    }
    write("pleat.o", {});
    write("text.s", {.emitsAssembly = true});
  }
  void TearDown() override { EXPECT_FALSE(llvm::sys::fs::remove_directories(folder_)); }

  std::string path(std::string_view name) const { return (folder_ + "/" + name).str(); }

  void write(std::string_view name, const CodeOptions &options) {
    std::error_code error;
    llvm::raw_fd_ostream output(path(name), error);
    ASSERT_FALSE(error);
    const auto writer = createWriter(x86(), module_, options);
    writer->add(createEmitter(x86(), module_, options)->emit(function_));
    writer->finish(output);
  }

  /// What the command prints, which must be no diagnostic.
  std::string run(const std::vector<std::string> &command) const {
    const auto program = llvm::sys::findProgramByName(command[0]);
    if (!program)
      throw std::runtime_error(command[0] + " is not installed");
    const std::string output = path("output"), errors = path("errors");
    const std::vector<llvm::StringRef> arguments(command.begin(), command.end());
    EXPECT_EQ(llvm::sys::ExecuteAndWait(*program, arguments, std::nullopt, {std::nullopt, output, errors}),
              0);
    EXPECT_EQ(take(errors).substr(0, 2000), "");
    return take(output);
  }

  static std::string take(const std::string &file) {
    std::string text = (*llvm::MemoryBuffer::getFile(file))->getBuffer().str();
    EXPECT_FALSE(llvm::sys::fs::remove(file));
    return text;
  }

  void expectSameAs(std::string_view object) const {
    const std::string ours = run({"llvm-objdump-22", "-dr", path("pleat.o")});
    const std::string theirs = run({"llvm-objdump-22", "-dr", path(object)});
    const auto linesOf = [](llvm::StringRef listing) {
      llvm::SmallVector<llvm::StringRef> lines;
      listing.split("<tested>:\n").second.split(lines, '\n');
      return lines;
    };
    const auto ourLines = linesOf(ours), theirLines = linesOf(theirs);
    ASSERT_GE(ourLines.size(), function_.schedule.size());
    unsigned differences = 0;
    for (size_t line = 1; line < std::min(ourLines.size(), theirLines.size()) && differences < 10; ++line)
      if (ourLines[line] != theirLines[line] && ++differences)
        ADD_FAILURE() << "after " << ourLines[line - 1].str() << "\nours " << ourLines[line].str()
                      << "\ntheirs " << theirLines[line].str();
    EXPECT_EQ(ourLines.size(), theirLines.size());
  }

  llvm::SmallString<64> folder_;
  Module module_;
  Function function_;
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
    hooksOf(x86())->fillWithNops(bytes);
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
