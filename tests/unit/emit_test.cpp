#include "emit/emit.h"
#include "emit_machine.h"
#include "ir/builder.h"
#include "ir/error.h"

#include <gtest/gtest.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>

#include <deque>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace pleat::test {
namespace {

constexpr unsigned instructionBytes = 4;
/// How many instructions a conditional branch reaches forwards, itself included.
constexpr unsigned branchReach = 1023;

Value reg(unsigned number) { return Value::of(static_cast<Register>(number)); }
Value label(BlockId block) { return Value::literal(block.index); }

/// The parameter is the width of a pointer.
class Emit : public ::testing::TestWithParam<unsigned> {
protected:
  Emit() : tables_(EmitMachine(Type::integer(GetParam())).serialize()), target_(tables_) {
    llvm::SmallString<128> path;
    EXPECT_FALSE(llvm::sys::fs::createUniqueDirectory("pleat-emit", path));
    folder_ = path.c_str();
  }
  ~Emit() override { std::filesystem::remove_all(folder_); }

  SymbolId define(Symbol symbol) {
    symbol.isDefined = true;
    module_.symbols.push_back(std::move(symbol));
    return SymbolId::global(module_.symbols.size() - 1);
  }
  Function &startFunction(std::string name = "_start", Linkage linkage = Linkage::External) {
    Function &function = functions_.emplace_back();
    function.symbol = define({.name = std::move(name), .linkage = linkage});
    function.phase = Phase::LaidOut;
    builder_.attach(function);
    builder_.open(function.addBlock());
    return function;
  }
  void add(Op form, std::initializer_list<Value> slots = {}, int64_t immediate = 0) {
    builder_.add(form, Type(), slots, immediate);
  }
  void addNops(unsigned count) {
    for (unsigned index = 0; index < count; ++index)
      add(nop);
  }
  void addUnwind(UnwindKind kind, unsigned number, int32_t offset) {
    builder_.add(Op::Unwind, Type(), {}, Node::pack(number, offset), static_cast<uint16_t>(kind));
  }
  Value reference(ReferenceIndex kind, SymbolId symbol, int32_t offset = 0) {
    return builder_.function().create(Op::Reference, i32, {}, Node::pack(symbol.raw, offset), kind);
  }
  void addAddressOf(SymbolId symbol, int32_t offset = 0) {
    add(loadUpper, {reg(5), reference(HighReference, symbol, offset)});
    add(addImmediate, {reg(5), reg(5), reference(LowReference, symbol, offset)});
  }
  size_t instructionCount() {
    return createEmitter(target_, module_, options_)->emit(functions_.back()).bytes.size() / instructionBytes;
  }

  void write(const std::string &name, bool asAssembly = false) {
    CodeOptions options = options_;
    options.emitsAssembly = asAssembly;
    const auto emitter = createEmitter(target_, module_, options);
    const auto writer = createWriter(target_, module_, options);
    for (const Function &function : functions_)
      writer->add(emitter->emit(function));
    std::error_code error;
    llvm::raw_fd_ostream output((folder_ / name).string(), error);
    writer->finish(output);
  }
  /// Returns what the command prints.
  std::string run(const std::string &command) {
    const int status = std::system(("cd '" + folder_.string() + "' && (" + command + ") >log 2>&1").c_str());
    std::stringstream log;
    log << std::ifstream(folder_ / "log").rdbuf();
    EXPECT_EQ(status, 0) << command << '\n' << log.str();
    return log.str();
  }
  /// Links the object as `direct` and the assembly as `assembled`, which must have the same contents.
  void expectAssemblerAgrees() {
    write("direct.o");
    write("assembled.s", true);
    run("llvm-mc-22 -filetype=obj -triple=riscv" + std::to_string(GetParam()) +
        " assembled.s -o assembled.o");
    const auto link = [&](const std::string &name) {
      return run(
          "ld.lld-22 --fatal-warnings -Ttext=0x400000 -Tdata=0xc00000 --section-start=.rodata=0x800000 " +
          name + ".o -o " + name + " && llvm-objdump-22 -s -j .text -j .rodata -j .data " + name +
          " | tail -n +3");
    };
    EXPECT_EQ(link("direct"), link("assembled"));
  }

  std::vector<std::byte> tables_;
  Target target_;
  Module module_;
  CodeOptions options_;
  std::deque<Function> functions_;
  Builder builder_;
  std::filesystem::path folder_;
};

TEST_P(Emit, FillsFieldsFromOperands) {
  Function &function = startFunction();
  for (const int32_t number : {0, 1, -1, 31, 32, 2047, -2048}) {
    add(addImmediate, {reg(31), reg(17), function.constant(i32, number)});
    add(storeWord, {reg(9), reg(30), Value(), Value()}, Node::pack(0, number));
  }
  expectAssemblerAgrees();
}

TEST_P(Emit, KeepsBranchesShortToTheEndOfTheirReach) {
  for (const unsigned excess : {0, 1}) {
    Function &function = startFunction(excess == 0 ? "_start" : "further");
    const BlockId top = function.addBlock(), bottom = function.addBlock();
    builder_.open(top);
    add(branchIfEqual, {reg(1), reg(2), label(bottom)});
    addNops(branchReach - 1 + excess);
    builder_.open(bottom);
    add(nop);
    add(branchIfUnequal, {reg(3), reg(4), label(top)});
    EXPECT_EQ(instructionCount(), branchReach + 2 + 3 * excess);
  }
  expectAssemblerAgrees();
}

TEST_P(Emit, CountsPaddingInDistances) {
  Function &function = startFunction();
  const BlockId aligned = function.addBlock();
  add(branchIfEqual, {reg(1), reg(2), label(aligned)});
  addNops(branchReach - 8);
  builder_.open(aligned);
  function[aligned].alignmentLog2 = 6;
  add(ret);
  EXPECT_EQ(instructionCount(), branchReach + 2);
  expectAssemblerAgrees();
}

TEST_P(Emit, SettlesAChainInWhichEachBranchStretchesAnother) {
  constexpr unsigned links = 40, spacing = 600;
  Function &function = startFunction();
  BlockId previous;
  for (unsigned index = 0; index <= links; ++index) {
    const BlockId next = function.addBlock();
    add(branchIfEqual, {reg(1), reg(2), label(next)});
    addNops(branchReach - spacing - 1);
    if (previous)
      builder_.open(previous);
    addNops(spacing - (branchReach - spacing));
    previous = next;
  }
  addNops(branchReach);
  builder_.open(previous);
  EXPECT_EQ(instructionCount(), (links + 1) * (spacing + 1) + branchReach);
  expectAssemblerAgrees();
}

TEST_P(Emit, RefusesABlockBeyondAllReach) {
  const BlockId far = startFunction().addBlock();
  add(jump, {label(far)});
  addNops((1 << 20) / instructionBytes);
  builder_.open(far);
  EXPECT_THROW(instructionCount(), CompileError);
}

TEST_P(Emit, ResolvesEveryKindOfSymbol) {
  const SymbolId helper = startFunction("helper", Linkage::Internal).symbol;
  add(ret);
  startFunction("library");

  Function &function = startFunction();
  const BlockId first = function.addBlock(), second = function.addBlock(), dropped = function.addBlock();
  function[first].label = function.addLocalSymbol({.kind = LocalSymbol::Kind::Label});
  for (const BlockId block : {second, dropped})
    function[block].label = define({.name = "block" + std::to_string(block.index),
                                    .kind = Symbol::Kind::Label,
                                    .linkage = Linkage::Private});
  const SymbolId table = define({.name = "a \"table\"", .kind = Symbol::Kind::Variable, .alignment = 4});
  module_.variables.push_back({.symbol = table,
                               .size = 20,
                               .references = {{0, 4, function[second].label},
                                              {4, 4, function[dropped].label},
                                              {8, 4, function[second].label, function[dropped].label, 1},
                                              {12, 4, helper, table, -2}}});
  function.jumpTableEdges = {function.edges.append({second}), function.edges.append({first})};

  add(call, {reference(CallReference, helper)});
  add(call, {reference(CallReference,
                       function.addLocalSymbol({.kind = LocalSymbol::Kind::Library, .name = "library"}))});
  addAddressOf(
      function.addLocalSymbol({.kind = LocalSymbol::Kind::JumpTable, .alignment = 4, .contents = {0, 2}}));
  builder_.open(first);
  addAddressOf(function[first].label);
  addAddressOf(table, 8);
  builder_.open(second);
  constexpr uint8_t bytes[] = {1, 2, 3, 4, 5, 6, 7, 8};
  addAddressOf(function.addPooledConstant(bytes, 8), 4);
  expectAssemblerAgrees();
}

TEST_P(Emit, WritesEachUsedConstantOnce) {
  constexpr uint8_t used[] = {1, 2, 3, 4}, unused[] = {5, 6, 7, 8};
  for (const char *name : {"_start", "other"}) {
    Function &function = startFunction(name);
    function.addPooledConstant(unused, 4);
    addAddressOf(function.addPooledConstant(used, 4));
  }
  expectAssemblerAgrees();
  EXPECT_EQ(run("llvm-readelf-22 -x .rodata.cst4 direct.o | grep 0x | cut -c12-28"), "01020304         \n");
}

TEST_P(Emit, DescribesFramesAsTheAssemblerDoes) {
  startFunction();
  for (const unsigned distance : {1, 15, 16, 64, 20000}) {
    addNops(distance);
    addUnwind(UnwindKind::FrameOffset, 0, 16 * static_cast<int32_t>(distance));
    addUnwind(UnwindKind::Saved, 1, -8);
    addUnwind(UnwindKind::Saved, 9, 8);
    add(nop);
    addUnwind(UnwindKind::FrameAddress, 8, 32);
    addUnwind(UnwindKind::Restored, 9, 0);
  }
  add(ret);
  expectAssemblerAgrees();
  const auto rows = [&](const std::string &name) {
    return run("llvm-dwarfdump-22 --eh-frame " + name + " | grep CFA=");
  };
  EXPECT_EQ(rows("direct"), rows("assembled"));
}

TEST_P(Emit, NumbersMoreSectionsThanTheHeaderHolds) {
  constexpr unsigned count = 66000;
  options_.dataSections = true;
  startFunction();
  SymbolId last;
  for (unsigned index = 0; index < count; ++index) {
    last = define(
        {.name = "v" + std::to_string(index), .kind = Symbol::Kind::Variable, .linkage = Linkage::Internal});
    module_.variables.push_back(
        {.symbol = last, .size = 1, .bytes = {static_cast<uint8_t>(index % 255 + 1)}});
  }
  addAddressOf(last);
  expectAssemblerAgrees();
  EXPECT_EQ(run("llvm-objdump-22 -t direct.o | grep -c 'O .data.v65999.* v65999'"), "1\n");
}

INSTANTIATE_TEST_SUITE_P(PointerBits, Emit, ::testing::Values(32, 64));

} // namespace
} // namespace pleat::test
