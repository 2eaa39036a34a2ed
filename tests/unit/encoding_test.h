// Walks a description. Every form, with many choices of operands, goes into one function, and the object that
// Pleat writes must list the same bytes and relocations as those that assemblers make of Pleat's text.
#pragma once

#include "emit/emit.h"
#include "target/built_in.h"
#include "target/hooks.h"
#include "target/immediates.h"

#include <gtest/gtest.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <functional>
#include <set>

namespace pleat {

inline constexpr SymbolId testedFunction{0}, externalSymbol{1};

/// Fills a function with instances of forms.
class Instances {
public:
  Instances(const Target &target, Function &function) : target_(target), function_(function) {}
  virtual ~Instances() = default;

  /// Runs through each operand's choices while the others stay at a low choice, and again at a high one.
  void addAllOf(Op op) {
    const Form &form = target_.form(op);
    std::vector<std::vector<Choice>> choices;
    for (const Operand &operand : form.operands.of(target_.operands))
      choices.push_back(choicesFor(form, operand));
    if (choices.empty())
      add(op, {});
    // Forms that come in thousands share the choices out.
    const bool takesExtraRegisters = std::ranges::any_of(form.slots.of(target_.slots), [&](const Slot &slot) {
      return slot.role != Slot::Role::Other &&
             !target_.registerClasses[slot.registerClass].members.includes(target_.registersOf(slot));
    });
    const size_t stride = !takesExtraRegisters ? 1 : form.masking == Form::Masking::None ? 7 : 23;
    for (size_t varied = 0; varied < choices.size(); ++varied) {
      const bool isRegister = form.operands.of(target_.operands)[varied].kind == Operand::Kind::Register;
      const size_t step = isRegister ? std::max(stride, registerStride_) : stride;
      for (size_t index = (static_cast<size_t>(op) + varied) % step % choices[varied].size();
           index < choices[varied].size(); index += step)
        for (const bool high : {false, true}) {
          std::vector<Choice> chosen;
          for (const std::vector<Choice> &list : choices) {
            const size_t apart = form.hasEarlyTie || keepsOperandsApart_ ? chosen.size() % list.size() : 0;
            chosen.push_back(list[high ? list.size() - 1 - apart : apart]);
          }
          chosen[varied] = choices[varied][index];
          add(op, chosen);
        }
    }
  }

  /// Labels name the first block and the current one, so that branches are both far and near.
  void startBlock() {
    block_ = function_.addBlock();
    function_.order.push_back(block_);
    function_[block_].code.first = function_.schedule.size();
  }

protected:
  using Choice = std::function<void(std::span<Value> slots, int64_t &immediate)>;

  virtual bool isLeftOut(const Instruction &instruction) const = 0;
  virtual std::vector<Choice> addresses(const Form &form, const AddressMode &mode) = 0;

  /// More numbers for an immediate, beside the usual ones. Those that it does not hold are dropped.
  virtual std::vector<int64_t> moreNumbers(const ImmediateKind &) const { return {}; }

  static Choice addressChoice(const Form &form, Value base, Value index, unsigned scaleLog2, int32_t offset,
                              Value anchor) {
    return [=, first = form.addressSlot](std::span<Value> slots, int64_t &immediate) {
      slots[first + baseSlot] = base;
      slots[first + indexSlot] = index;
      slots[first + anchorSlot] = anchor;
      immediate = Node::pack(scaleLog2, offset);
    };
  }

  /// The first register of a run decides the others. Returns false if the run cannot start there.
  bool completeRuns(const Form &form, std::span<Value> values) const {
    const auto slots = form.slots.of(target_.slots);
    for (size_t index = 0; index < slots.size(); ++index) {
      if (slots[index].runPosition <= 1)
        continue;
      const Register next = target_.info(values[index - 1].asRegister()).next;
      if (next == Register::None || !target_.takes(slots[index], next))
        return false;
      values[index] = Value::of(next);
    }
    return true;
  }

  void add(Op op, const std::vector<Choice> &chosen) {
    std::vector<Value> slots(target_.form(op).slots.count);
    int64_t immediate = 0;
    for (const Choice &choice : chosen)
      choice(slots, immediate);
    if (!completeRuns(target_.form(op), slots))
      return;
    const Value node = function_.create(op, Type(), slots, immediate);
    if (isLeftOut({target_, function_, function_[node], target_.form(op)}))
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

  std::vector<Value> registers(const Slot &slot) const {
    if (slot.fixed != Register::None)
      return {Value::of(slot.fixed)};
    std::vector<Value> values;
    for (const Register reg : target_.registersOf(slot))
      values.push_back(Value::of(reg));
    if (isMask(std::ranges::find(target_.legalTypes, slot.registerClass, &LegalType::registerClass)->type))
      values.erase(values.begin()); // The first mask register stands for no mask.
    std::ranges::sort(values, {}, [&](Value value) { return target_.info(value.asRegister()).encoding; });
    return values;
  }

  std::vector<Value> immediates(const Operand &operand) {
    const ImmediateKind &kind = target_.immediates[operand.detail];
    std::vector<Value> values;
    std::vector<int64_t> numbers{
        0, 1, -1, 2, 127, 128, -128, -129, 0xffffff7f, 0xffffff80, kind.multipleOf, kind.min, kind.max};
    std::ranges::copy(moreNumbers(kind), std::back_inserter(numbers));
    for (const int64_t number : numbers)
      if (kind.bits != 0 && holdsNumber(target_.computedNumbers, kind, number))
        values.push_back(function_.constant(operand.type, number));
    std::ranges::copy(references(kind.references), std::back_inserter(values));
    return values;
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
      // Relaxation starts from the shortest form, as an assembler does.
      if (form.longer != noForm || values.empty())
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

  const Target &target_;
  Function &function_;
  BlockId block_;
  bool keepsOperandsApart_ = false; ///< Those that are not varied get different registers.
  size_t registerStride_ = 1; ///< Each form tries every so many registers, beside the first and the last.
};

/// For fields that are scattered over an instruction: each bit of a number is tried alone.
class BitwiseInstances : public Instances {
public:
  using Instances::Instances;

private:
  static std::vector<int64_t> singleBits() {
    std::vector<int64_t> numbers;
    for (unsigned bit = 0; bit < 63; ++bit)
      numbers.push_back(int64_t{1} << bit);
    return numbers;
  }

  std::vector<int64_t> moreNumbers(const ImmediateKind &kind) const override {
    constexpr size_t mostComputed = 256;
    std::vector<int64_t> numbers;
    if (kind.computed.empty())
      for (const int64_t bit : singleBits())
        numbers.push_back(kind.scaledPart(bit));
    const auto computed = kind.computed.of(target_.computedNumbers);
    for (size_t index = 0; index < computed.size(); index += computed.size() / (mostComputed + 1) + 1)
      numbers.push_back(computed[index].number);
    return numbers;
  }

  std::vector<Choice> addresses(const Form &form, const AddressMode &mode) override {
    const auto slots = form.slots.of(target_.slots).subspan(form.addressSlot);
    const std::vector<Value> bases = registers(slots[baseSlot]),
                             indices = mode.needsIndex ? registers(slots[indexSlot]) : std::vector{Value()};
    const unsigned scale = mode.needsIndex ? std::countr_zero(mode.scales) : 0;
    std::vector<Choice> choices;
    for (const Value base : bases)
      choices.push_back(addressChoice(form, base, indices.front(), scale, 0, {}));
    for (const Value index : indices)
      choices.push_back(addressChoice(form, bases[bases.size() / 2], index, scale, 0, {}));
    for (const Value anchor : references(mode.alone))
      choices.push_back(addressChoice(form, {}, {}, 0, 0, anchor));
    for (const Value anchor : references(mode.withRegisters))
      choices.push_back(addressChoice(form, bases.front(), {}, 0, 0, anchor));
    std::vector<int64_t> offsets = singleBits();
    offsets.insert(offsets.end(), {-1, mode.min, mode.max});
    for (const int64_t offset : offsets)
      if (mode.holdsDisplacement(offset))
        choices.push_back(
            addressChoice(form, bases.back(), indices.back(), scale, static_cast<int32_t>(offset), {}));
    return choices;
  }
};

class EncodingTest : public ::testing::Test {
protected:
  explicit EncodingTest(std::string_view name)
      : target_(*std::ranges::find(builtInTargets(), name,
                                   [](const Target &target) { return target.text(target.machine().name); })) {
  }

  void writeAll(Instances &&instances) {
    ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("pleat-encoding", folder_));
    module_.symbols = {{.name = "tested", .isDefined = true}, {.name = "external", .isPreemptible = true}};
    function_.symbol = testedFunction;
    function_.phase = Phase::LaidOut;
    function_.attributes.needsUnwindTable = false;
    for (size_t form = 0; form < target_.forms.size(); ++form) {
      instances.startBlock();
      instances.addAllOf(Target::formOp(form));
    }
    write("pleat.o", {});
    write("text.s", {.emitsAssembly = true});
  }
  void TearDown() override { EXPECT_FALSE(llvm::sys::fs::remove_directories(folder_)); }

  std::set<Op> writtenForms() const {
    std::set<Op> written;
    for (const Value node : function_.schedule)
      written.insert(function_[node].op);
    return written;
  }

  std::string path(std::string_view name) const { return (folder_ + "/" + name).str(); }

  void write(std::string_view name, const CodeOptions &options) {
    std::error_code error;
    llvm::raw_fd_ostream output(path(name), error);
    ASSERT_FALSE(error);
    const auto writer = createWriter(target_, module_, options);
    writer->add(createEmitter(target_, module_, options)->emit(function_));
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

  const Target &target_;
  llvm::SmallString<64> folder_;
  Module module_;
  Function function_;
};

} // namespace pleat
