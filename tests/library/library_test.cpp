// libpleat, through its public headers and its shared library.
#include <pleat/builder.h>
#include <pleat/jit.h>
#include <pleat/llvm.h>

#include <gmock/gmock.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <thread>

namespace {

using pleat::LoadedObject;
using testing::HasSubstr;
using testing::Not;
using Builder = pleat::FunctionBuilder;
using Binary = Builder::Binary;
using Type = Builder::Type;

struct Parsed {
  explicit Parsed(const std::string &text) {
    llvm::SMDiagnostic fault;
    module = llvm::parseAssemblyString(text, fault, context);
    if (!module)
      throw std::runtime_error(fault.getMessage().str());
  }
  std::string text() const {
    std::string printed;
    llvm::raw_string_ostream(printed) << *module;
    return printed;
  }

  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
};

template <class T>
T valueOf(pleat::Result<T> result) {
  if (!result)
    throw std::runtime_error(result.error());
  return std::move(*result);
}

pleat::Result<std::string> compiled(const std::string &text, const pleat::CompileOptions &options = {}) {
  return pleat::compile(*Parsed(text).module, options);
}

LoadedObject loaded(const Builder &builder, unsigned level = 2) {
  return valueOf(LoadedObject::load(valueOf(builder.compile({.optimizationLevel = level}))));
}

/// As /proc/self/maps has them; empty if nothing is there.
std::string permissionsAt(const void *address) {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    uintptr_t begin = 0, end = 0;
    char dash = 0;
    std::string permissions;
    std::istringstream(line) >> std::hex >> begin >> dash >> end >> permissions;
    if (const auto place = reinterpret_cast<uintptr_t>(address); begin <= place && place < end)
      return permissions;
  }
  return "";
}

constexpr const char *factorial = R"(
define i32 @factorial(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [1, %entry], [%next, %loop]
  %product = phi i32 [1, %entry], [%more, %loop]
  %more = mul i32 %product, %i
  %next = add i32 %i, 1
  %goesOn = icmp slt i32 %i, %n
  br i1 %goesOn, label %loop, label %done
done:
  ret i32 %more
})";

TEST(Module, SurvivesCompilation) {
  Parsed parsed(factorial);
  const std::string before = parsed.text();
  const llvm::BasicBlock &loop = *std::next(parsed.module->begin()->begin());
  ASSERT_TRUE(loop.front().comesBefore(&loop.back()));
  const std::string object = valueOf(pleat::compile(*parsed.module));
  EXPECT_EQ(parsed.text(), before);
  EXPECT_TRUE(loop.front().comesBefore(&loop.back()));
  EXPECT_EQ(valueOf(pleat::compile(*parsed.module)), object);
  EXPECT_EQ(valueOf(LoadedObject::load(object)).find<int(int)>("factorial")(10), 3628800);
}

TEST(Module, ErrorsAreValues) {
  EXPECT_THAT(compiled(factorial, {.triple = "sparc"}).error(), HasSubstr("no target for triple 'sparc'"));
  EXPECT_THAT(compiled(factorial, {.processor = "abacus"}).error(), HasSubstr("unknown CPU 'abacus'"));
  EXPECT_THAT(compiled(factorial, {.optimizationLevel = 4}).error(), HasSubstr("from 0 to 3"));
  EXPECT_THAT(compiled(R"(define void @f() gc "x" { ret void })").error(), HasSubstr("property GC of 'f'"));
  EXPECT_THAT(compiled("define i32 @f() { %a = add i32 %a, 1\n ret i32 %a }").error(),
              HasSubstr("invalid IR"));
}

TEST(Module, AFailedAssertionIsAValue) {
  // A register's name must be a string.
  Parsed parsed("define i64 @f() { %r = call i64 @llvm.read_register.i64(metadata !{i32 1}) ret i64 %r }");
  EXPECT_THAT(pleat::compile(*parsed.module, {.verifiesModule = false}).error(),
              HasSubstr("internal error at"));
  EXPECT_TRUE(compiled(factorial));
}

TEST(Module, UsesADescription) {
  const std::string tiny = PLEAT_SOURCE_DIR "/tests/targets/tiny/tiny.td";
  EXPECT_THAT(valueOf(compiled(factorial, {.targetFile = tiny, .emitsAssembly = true})), HasSubstr("mul r"));
  EXPECT_THAT(compiled(factorial, {.targetFile = "-absent.td"}).error(),
              testing::StartsWith("cannot read -absent.td"));
}

TEST(Module, CompilesAndLoadsOnManyThreads) {
  const std::string expected = valueOf(compiled(factorial));
  std::vector<std::jthread> threads;
  while (threads.size() < 8)
    threads.emplace_back([&] {
      for (int round = 0; round < 20; ++round) {
        const std::string object = valueOf(compiled(factorial));
        EXPECT_EQ(object, expected);
        EXPECT_EQ(valueOf(LoadedObject::load(object)).find<int(int)>("factorial")(5), 120);
      }
    });
}

llvm::TargetOptions clangsOptions() {
  llvm::TargetOptions options;
  options.UseInitArray = true;
  return options;
}

/// One of LLVM's code generators, as a front end would have set it up.
struct Machine {
  std::string triple = "x86_64-unknown-linux-gnu", processor, features;
  llvm::TargetOptions options = clangsOptions();
  llvm::Reloc::Model relocationModel = llvm::Reloc::PIC_;
  llvm::CodeModel::Model codeModel = llvm::CodeModel::Small;
  llvm::CodeGenOptLevel level = llvm::CodeGenOptLevel::Default;

  pleat::Result<std::string> compile(const std::string &text, const pleat::CompileOptions &given = {}) const {
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    std::string fault;
    const llvm::Triple parsed(triple);
    const llvm::Target *target = llvm::TargetRegistry::lookupTarget(parsed, fault);
    if (!target)
      throw std::runtime_error(fault);
    const std::unique_ptr<llvm::TargetMachine> machine(
        target->createTargetMachine(parsed, processor, features, options, relocationModel, codeModel, level));
    return pleat::compile(*Parsed(text).module, *machine, given);
  }
  std::string assembly(const std::string &text) const {
    return valueOf(compile(text, {.emitsAssembly = true}));
  }
};

TEST(TargetMachine, TakesThePlaceOfTheOptions) {
  const std::string object =
      valueOf(Machine().compile(factorial, {.optimizationLevel = 0, .triple = "sparc"}));
  EXPECT_EQ(object, valueOf(compiled(factorial)));
  EXPECT_EQ(valueOf(LoadedObject::load(object)).find<int(int)>("factorial")(6), 720);
  EXPECT_EQ(valueOf(Machine{.level = llvm::CodeGenOptLevel::None}.compile(factorial)),
            valueOf(compiled(factorial, {.optimizationLevel = 0})));
  EXPECT_EQ(valueOf(Machine{.triple = "mips64el-linux-gnuabi64", .processor = "mips64r6"}.compile(factorial)),
            valueOf(compiled(factorial, {.triple = "mipsisa64r6el-linux-gnuabi64"})));
}

TEST(TargetMachine, TakesTheDefaultOptionsOfLlvm) {
  // These ask for .ctors, which makes no difference to a module without constructors.
  EXPECT_EQ(Machine{.options = {}}.compile(factorial).error(), "");
}

TEST(TargetMachine, ChoosesTheInstructions) {
  const std::string count = "define i32 @f(i32 %x) { %n = call i32 @llvm.ctpop(i32 %x) ret i32 %n }";
  EXPECT_THAT(Machine().assembly(count), Not(HasSubstr("popcnt")));
  EXPECT_THAT(Machine{.processor = "nehalem"}.assembly(count), HasSubstr("popcnt"));
  EXPECT_THAT(Machine{.features = "+popcnt"}.assembly(count), HasSubstr("popcnt"));
  EXPECT_THAT((Machine{.processor = "nehalem", .features = "-popcnt"}.assembly(count)),
              Not(HasSubstr("popcnt")));

  const std::string address = "@own = dso_local global i8 0\ndefine ptr @f() { ret ptr @own }";
  EXPECT_THAT(Machine().assembly(address), HasSubstr("(%rip)"));
  EXPECT_THAT(Machine{.relocationModel = llvm::Reloc::Static}.assembly(address), HasSubstr("$own"));
}

TEST(TargetMachine, ItsOptionsAreHonoured) {
  const std::string text = R"(
    @counter = external thread_local global i32
    define ptr @place() { ret ptr @counter }
    define void @never() { unreachable })";
  Machine machine;
  const std::string plain = machine.assembly(text);
  machine.options.FunctionSections = true;
  machine.options.TrapUnreachable = true;
  machine.options.EnableTLSDESC = true;
  for (const char *mark : {".text.place", "ud2", "@TLSDESC"}) {
    EXPECT_THAT(plain, Not(HasSubstr(mark)));
    EXPECT_THAT(machine.assembly(text), HasSubstr(mark));
  }
}

TEST(TargetMachine, WhatPleatLacksIsAFailure) {
  Machine emulating;
  emulating.options.EmulatedTLS = true;
  EXPECT_THAT(emulating.compile(factorial).error(), HasSubstr("-femulated-tls is not supported"));
  EXPECT_THAT(Machine{.codeModel = llvm::CodeModel::Large}.compile(factorial).error(),
              HasSubstr("code model"));
  EXPECT_THAT(Machine{.features = "+retpoline"}.compile(factorial).error(), HasSubstr("retpoline"));
  EXPECT_THAT(Machine{.triple = "powerpc64le-linux-gnu"}.compile(factorial).error(),
              HasSubstr("no target for triple"));
}

template <class Number, class Answer>
void expectBinary(Binary operation, Number left, Number right, Answer expected) {
  constexpr bool isFloat = std::is_floating_point_v<Number>;
  constexpr Type type = isFloat ? Type::F64 : Type::I32;
  // Each bit of `constants` puts a constant in place of a parameter.
  for (const unsigned level : {0, 2})
    for (const unsigned constants : {0, 1, 2, 3}) {
      Builder builder("f", {type, type}, std::is_same_v<Answer, bool> ? Type::Bool : type);
      const auto operand = [&](unsigned index, Number number) {
        return (constants >> index & 1) == 0 ? builder.parameter(index)
               : isFloat                     ? builder.floating(type, number)
                                             : builder.integer(type, number);
      };
      builder.returnValue(builder.binary(operation, operand(0, left), operand(1, right)));
      EXPECT_EQ(loaded(builder, level).template find<Answer(Number, Number)>("f")(left, right), expected)
          << "operation " << static_cast<int>(operation) << ", constants " << constants;
    }
}

TEST(Builder, BinaryOperationsAgreeWithCpp) {
  using enum Binary;
  for (const auto &[a, b] : {std::pair(-2147483643, 6), std::pair(2147483640, 9), std::pair(5, 5)}) {
    const unsigned x = a, y = b;
    const std::pair<Binary, int> numbers[] = {
        {Add, x + y},          {Sub, x - y},           {Mul, x * y},           {SDiv, a / b},
        {UDiv, x / y},         {SRem, a % b},          {URem, x % y},          {And, a & b},
        {Or, a | b},           {Xor, a ^ b},           {Shl, x << y},          {LShr, x >> y},
        {AShr, a >> b},        {SMin, std::min(a, b)}, {SMax, std::max(a, b)}, {UMin, std::min(x, y)},
        {UMax, std::max(x, y)}};
    for (const auto &[operation, expected] : numbers)
      expectBinary(operation, a, b, expected);
    int unused = 0;
    const std::pair<Binary, bool> tests[] = {{Eq, a == b},
                                             {Ne, a != b},
                                             {SLt, a < b},
                                             {SLe, a <= b},
                                             {SGt, a > b},
                                             {SGe, a >= b},
                                             {ULt, x < y},
                                             {ULe, x <= y},
                                             {UGt, x > y},
                                             {UGe, x >= y},
                                             {SAddOverflow, __builtin_add_overflow(a, b, &unused)},
                                             {SSubOverflow, __builtin_sub_overflow(a, b, &unused)},
                                             {SMulOverflow, __builtin_mul_overflow(a, b, &unused)}};
    for (const auto &[operation, expected] : tests)
      expectBinary(operation, a, b, expected);
    const double p = a, q = b;
    const std::pair<Binary, double> floats[] = {{FAdd, p + q}, {FSub, p - q}, {FMul, p * q}, {FDiv, p / q}};
    for (const auto &[operation, expected] : floats)
      expectBinary(operation, p, q, expected);
    const std::pair<Binary, bool> floatTests[] = {{FOEq, p == q}, {FUNe, p != q}, {FOLt, p < q},
                                                  {FOLe, p <= q}, {FOGt, p > q},  {FOGe, p >= q}};
    for (const auto &[operation, expected] : floatTests)
      expectBinary(operation, p, q, expected);
  }
}

TEST(Builder, ConvertsCallsAndUsesTheStack) {
  using enum Builder::Conversion;
  // modf(sqrt(abs((int8_t)x)), &whole) + whole * 100.0f
  Builder builder("f", {Type::I32}, Type::F64);
  const auto narrow =
      builder.convert(SignExtend, Type::I64, builder.convert(Truncate, Type::I8, builder.parameter(0)));
  const auto number = builder.convert(SignedToFloat, Type::F64, builder.unary(Builder::Unary::Abs, narrow));
  const auto whole = builder.stackSpace(8);
  const auto part =
      builder.call(Type::F64, builder.address("modf"), {builder.unary(Builder::Unary::FSqrt, number), whole});
  builder.store(builder.binary(Binary::FMul, builder.load(Type::F64, whole),
                               builder.convert(FExtend, Type::F64, builder.floating(Type::F32, 100))),
                whole);
  builder.returnValue(builder.binary(Binary::FAdd, part, builder.load(Type::F64, whole)));
  EXPECT_EQ(loaded(builder).find<double(int)>("f")(0x1f6), std::sqrt(10.0) - 3 + 300);
}

TEST(Builder, TakesBlocksInAnyOrderAndCallsItself) {
  Builder builder("sum", {Type::I64}, Type::I64);
  const auto first = builder.addBlock(), recur = builder.addBlock(), unused = builder.addBlock();
  const auto done = builder.addBlock({Type::I64});
  const auto n = builder.parameter(0), zero = builder.integer(Type::I64, 0);
  builder.branch(builder.integer(Type::Bool, 1), {first}, {done, {zero}});
  builder.open(done);
  builder.returnValue(builder.parameter(done, 0));
  builder.open(unused);
  builder.jump({done, {n}});
  builder.open(recur);
  const auto rest = builder.call(Type::I64, builder.address("sum"),
                                 {builder.binary(Binary::Sub, n, builder.integer(Type::I64, 1))});
  builder.jump({done, {builder.binary(Binary::Add, n, rest)}});
  builder.open(first);
  builder.branch(builder.binary(Binary::Eq, n, zero), {done, {zero}}, {recur});
  for (const unsigned level : {0, 2})
    EXPECT_EQ(loaded(builder, level).find<int64_t(int64_t)>("sum")(100), 5050);
}

TEST(Builder, InlinesItsOwnFunctionsAndKeepsSlotsInRegisters) {
  Builder builder("f", {Type::I64}, Type::I64);
  const auto slot = builder.stackSpace(8);
  builder.store(builder.parameter(0), slot);
  builder.call(Type::Void, builder.address("triple"), {slot});
  builder.returnValue(builder.load(Type::I64, slot));
  builder.startFunction("triple", {Type::Pointer}, Type::Void, Builder::Linkage::Internal);
  const auto place = builder.parameter(0);
  builder.store(builder.binary(Binary::Mul, builder.load(Type::I64, place), builder.integer(Type::I64, 3)),
                place);
  builder.returnNothing();
  for (const bool optimizes : {false, true}) {
    const LoadedObject code = valueOf(LoadedObject::load(valueOf(builder.compile({.optimizes = optimizes}))));
    EXPECT_EQ(code.find<int64_t(int64_t)>("f")(14), 42);
    EXPECT_EQ(code.find("triple"), nullptr);
  }
  EXPECT_THAT(valueOf(builder.compile({.emitsAssembly = true, .optimizes = true})),
              testing::AllOf(Not(HasSubstr("triple")), Not(HasSubstr("%rsp"))));
}

TEST(Builder, ComputesWithVectors) {
  // The sum of the positive lanes, after the halves have swapped and the first lane has become 100.
  const Type lanes = Builder::vectorOf(Type::I32, 8);
  Builder builder("f", {Type::Pointer, Type::I32}, Type::I32);
  const auto given = builder.load(lanes, builder.parameter(0)), zero = builder.integer(lanes, 0);
  const auto swapped = builder.insertLane(builder.shuffle(zero, given, {12, 13, 14, 15, 8, 9, 10, 11}),
                                          builder.integer(Type::I32, 100), 0);
  const auto scaled = builder.binary(Binary::Mul, swapped, builder.splat(builder.parameter(1), 8));
  const auto positive = builder.select(builder.binary(Binary::SGt, scaled, zero), scaled, zero);
  builder.store(positive, builder.parameter(0));
  builder.returnValue(
      builder.binary(Binary::Sub, builder.reduce(Binary::Add, positive), builder.extractLane(scaled, 5)));
  for (const unsigned level : {0, 2}) {
    std::array numbers{1, -2, 3, -4, 5, -6, 7, 8};
    EXPECT_EQ(loaded(builder, level).find<int(int *, int)>("f")(numbers.data(), 2), 238 + 4);
    EXPECT_THAT(numbers, testing::ElementsAre(200, 0, 14, 16, 2, 0, 6, 0));
  }
}

TEST(Builder, ComputesWithWideIntegers) {
  Builder builder("f", {Type::I128, Type::I64}, Type::I128);
  const auto factor = builder.convert(Builder::Conversion::SignExtend, Type::I128, builder.parameter(1));
  builder.returnValue(builder.binary(Binary::SDiv, builder.binary(Binary::Mul, builder.parameter(0), factor),
                                     builder.integer(Type::I128, -7)));
  const __int128_t large = __int128_t{123456789} << 60;
  for (const unsigned level : {0, 2})
    EXPECT_EQ(loaded(builder, level).find<__int128_t(__int128_t, int64_t)>("f")(large, -99),
              large * -99 / -7);
}

TEST(Builder, UpdatesMemoryAtomically) {
  using enum Builder::Ordering;
  Builder builder("add", {Type::Pointer}, Type::I64);
  builder.returnValue(builder.atomicUpdate(Builder::Update::Add, builder.integer(Type::I64, 2),
                                           builder.parameter(0), Relaxed));
  builder.startFunction("swap", {Type::Pointer, Type::I64}, Type::I64);
  const auto place = builder.parameter(0);
  const auto seen =
      builder.compareAndSwap(builder.parameter(1), builder.integer(Type::I64, 5), place, Sequential);
  builder.fence(Sequential);
  const auto now = builder.atomicLoad(Type::I64, place, Acquire);
  builder.atomicStore(builder.binary(Binary::Add, now, builder.integer(Type::I64, 1)), place, Release);
  builder.returnValue(seen);
  const LoadedObject code = loaded(builder);
  int64_t counter = 0;
  const auto count = [&, add = code.find<int64_t(int64_t *)>("add")] {
    for (int turn = 0; turn < 100000; ++turn)
      add(&counter);
  };
  std::thread other(count);
  count();
  other.join();
  const auto swap = code.find<int64_t(int64_t *, int64_t)>("swap");
  EXPECT_EQ(swap(&counter, 1), 400000);
  EXPECT_EQ(swap(&counter, 400001), 400001);
  EXPECT_EQ(counter, 6);
}

TEST(Library, OptimizesOnRequest) {
  const std::string text =
      std::string(factorial) + "\ndefine i32 @five() { %n = call i32 @factorial(i32 5) ret i32 %n }";
  EXPECT_THAT(valueOf(compiled(text, {.emitsAssembly = true})), Not(HasSubstr("$120")));
  EXPECT_THAT(valueOf(compiled(text, {.emitsAssembly = true, .optimizes = true})), HasSubstr("$120"));
}

TEST(Builder, ReportsTheFirstMistake) {
  const auto errorOf = [](auto mistake) {
    Builder builder("f", {Type::I32, Type::F64}, Type::Void);
    mistake(builder);
    builder.returnNothing();
    return builder.compile().error();
  };
  EXPECT_EQ(errorOf([](Builder &) {}), "");
  EXPECT_EQ(errorOf([](Builder &b) { b.unary(Builder::Unary::Abs, b.parameter(2)); }),
            "parameter: no such parameter");
  EXPECT_EQ(errorOf([](Builder &b) { b.setPosition("a.sql", 0); }), "setPosition: lines count from 1");
  EXPECT_EQ(errorOf([](Builder &b) { b.setPosition("", 1); }),
            "setPosition: a name is empty, or holds a zero byte");
  EXPECT_EQ(errorOf([](Builder &b) { b.load(Type::I8, {}); }), "load: no such value");
  EXPECT_EQ(errorOf([](Builder &b) { b.binary(Binary::Add, b.parameter(0), b.parameter(1)); }),
            "binary: a value is f64 where i32 belongs");
  EXPECT_EQ(errorOf([](Builder &b) { b.open(b.addBlock()); }), "open: the previous block has not ended");
  EXPECT_EQ(errorOf([](Builder &b) { b.returnNothing(); }), "returnNothing: no block is open");
  EXPECT_EQ(errorOf([](Builder &b) { b.jump({}); }), "jump: no such block");
  EXPECT_EQ(errorOf([](Builder &b) { b.addBlock(); }), "a block was never opened");
  EXPECT_THAT(errorOf([](Builder &b) { b.unary(Builder::Unary::FSqrt, b.parameter(0)); }),
              HasSubstr("(fsqrt): wrong types"));
  EXPECT_THAT(errorOf([](Builder &b) {
                const auto next = b.addBlock({Type::I32});
                b.jump({next});
                b.open(next);
              }),
              HasSubstr("wrong number of arguments"));
}

TEST(Jit, ProtectsAndFreesItsPages) {
  const std::string object =
      valueOf(compiled(std::string(factorial) + "\n@variable = global i32 1\n@fixed = constant i32 2"));
  void *function = nullptr;
  {
    const LoadedObject code = valueOf(LoadedObject::load(object));
    function = code.find("factorial");
    EXPECT_EQ(permissionsAt(function), "r-xp");
    EXPECT_EQ(permissionsAt(code.find("variable")), "rw-p");
    EXPECT_EQ(permissionsAt(code.find("fixed")), "r--p");
    EXPECT_EQ(code.find("absent"), nullptr);
  }
  EXPECT_EQ(permissionsAt(function), "");
}

std::string events;
void note(int letter) { events += static_cast<char>(letter); }
void throwNumber(int number) { throw number; }
void *hostFunction(std::string_view name) {
  return reinterpret_cast<void *>(name == "note" ? note : name == "throwNumber" ? throwNumber : nullptr);
}

TEST(Jit, RunsConstructorsAndDestructors) {
  const std::string object = valueOf(compiled(R"(
    @__dso_handle = external hidden global i8
    @llvm.global_ctors = appending global [2 x {i32, ptr, ptr}]
        [{i32, ptr, ptr} {i32 65535, ptr @second, ptr null}, {i32, ptr, ptr} {i32 200, ptr @first, ptr null}]
    @llvm.global_dtors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 65535, ptr @last, ptr null}]
    declare void @note(i32)
    declare i32 @__cxa_atexit(ptr, ptr, ptr)
    define internal void @first() { call void @note(i32 97) ret void }
    define internal void @second() {
      call void @note(i32 98)
      call i32 @__cxa_atexit(ptr @note, ptr inttoptr (i64 99 to ptr), ptr @__dso_handle)
      ret void
    }
    define internal void @last() { call void @note(i32 100) ret void })"));
  events.clear();
  {
    const LoadedObject code = valueOf(LoadedObject::load(object, hostFunction));
    EXPECT_EQ(events, "ab");
  }
  EXPECT_EQ(events, "abcd");
}

/// Defines a function for each letter, which has that name and notes it.
std::string notingFunctions(std::string_view letters) {
  std::string text = "declare void @note(i32)\n";
  for (const char letter : letters)
    text += std::string("define internal void @") + letter + "() { call void @note(i32 " +
            std::to_string(letter) + ") ret void }\n";
  return text;
}

/// What loading the module notes, a bar, and what unloading it notes.
std::string eventsOf(const std::string &text) {
  const std::string object = valueOf(compiled(text));
  events.clear();
  {
    const LoadedObject code = valueOf(LoadedObject::load(object, hostFunction));
    events += '|';
  }
  return events;
}

TEST(Jit, RunsConstructorsOfOnePriorityInTheOrderOfTheFile) {
  // As with C++'s inline variables, each has a key, and so a section of its own.
  const std::string letters = "thequickbrownfx";
  std::string text = notingFunctions(letters), entries;
  for (const char letter : letters) {
    const std::string key = std::string("key_") + letter;
    text += "$" + key + " = comdat any\n@" + key + " = linkonce_odr global i8 0, comdat\n";
    entries += std::string(entries.empty() ? "" : ", ") + "{i32, ptr, ptr} {i32 65535, ptr @" + letter +
               ", ptr @" + key + "}";
  }
  text += "@llvm.global_ctors = appending global [" + std::to_string(letters.size()) +
          " x {i32, ptr, ptr}] [" + entries + "]";
  EXPECT_EQ(eventsOf(text), letters + "|");
}

TEST(Jit, RunsTheSectionsOfTheOlderScheme) {
  // The order is that of GNU ld, which merges them into .init_array and .fini_array.
  EXPECT_EQ(eventsOf(notingFunctions("abcdewxyz") + R"(
    @plain = global [2 x ptr] [ptr @e, ptr @d], section ".ctors", align 8
    @at300 = global ptr @c, section ".ctors.65235"
    @at200 = global ptr @b, section ".init_array.00200"
    @at101 = global ptr @a, section ".ctors.65434"
    @endAt101 = global ptr @z, section ".dtors.65434"
    @endAt200 = global ptr @y, section ".fini_array.00200"
    @endPlain = global [2 x ptr] [ptr @w, ptr @x], section ".dtors", align 8)"),
            "abcde|wxyz");
}

TEST(Jit, Unwinds) {
  const std::string object = valueOf(compiled(R"(
    declare void @note(i32)
    declare void @throwNumber(i32)
    declare i32 @__gxx_personality_v0(...)
    define void @cleansUp(i32 %n) personality ptr @__gxx_personality_v0 {
      invoke void @throwNumber(i32 %n) to label %done unwind label %pad
    pad:
      %thrown = landingpad {ptr, i32} cleanup
      call void @note(i32 %n)
      resume {ptr, i32} %thrown
    done:
      ret void
    })"));
  events.clear();
  // The second time, the unwinder must have forgotten the first.
  for (const int letter : {'x', 'y'})
    EXPECT_THROW(valueOf(LoadedObject::load(object, hostFunction)).find<void(int)>("cleansUp")(letter), int);
  EXPECT_EQ(events, "xy");
}

TEST(Jit, ErrorsAreValues) {
  const auto errorOf = [](const std::string &text, const pleat::CompileOptions &options = {}) {
    return LoadedObject::load(valueOf(compiled(text, options))).error();
  };
  EXPECT_EQ(errorOf("declare void @nowhere()\n@p = global ptr @nowhere"),
            "cannot load the object: undefined symbol 'nowhere'");
  EXPECT_EQ(errorOf("declare extern_weak void @nowhere()\n@p = global ptr @nowhere"), "");
  EXPECT_EQ(errorOf(""), "");
  EXPECT_THAT(errorOf("@t = thread_local global i32 1"), HasSubstr("thread-local"));
  EXPECT_THAT(errorOf("@t = external thread_local global i32\ndefine ptr @f() { ret ptr @t }"),
              HasSubstr("thread-local"));
  EXPECT_THAT(errorOf(factorial, {.triple = "mipsisa64r6el-linux-gnuabi64"}), HasSubstr("cannot load"));
  const std::string object = valueOf(compiled(factorial));
  for (const size_t length : {size_t{0}, size_t{3}, size_t{40}, object.size() / 2})
    EXPECT_FALSE(LoadedObject::load(object.substr(0, length)));
}

std::string contentsOf(const std::filesystem::path &path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

class PerfFiles : public testing::Test {
protected:
  void SetUp() override { std::filesystem::create_directory(folder); }
  void TearDown() override {
    std::filesystem::remove_all(folder);
    std::filesystem::remove(map);
  }

  const std::string pid = std::to_string(getpid());
  const std::filesystem::path folder = testing::TempDir() + "pleat-jitdump-" + pid;
  const std::filesystem::path dump = folder / ("jit-" + pid + ".dump"), map = "/tmp/perf-" + pid + ".map";
  const std::string object = valueOf(compiled(factorial));
};

TEST_F(PerfFiles, TheMapKeepsOthersLinesAndItsAddresses) {
  std::ofstream(map) << "1000 10 another JIT's\n";
  valueOf(LoadedObject::load(object));
  EXPECT_THAT(contentsOf(map), Not(HasSubstr("factorial")));
  const void *freed = valueOf(LoadedObject::load(object, {}, {.writesPerfMap = true})).find("factorial");
  EXPECT_THAT(contentsOf(map),
              testing::MatchesRegex("1000 10 another JIT's\n[0-9a-f]+ [0-9a-f]+ factorial\n"));
  EXPECT_EQ(permissionsAt(freed), "---p");
}

TEST_F(PerfFiles, TheDumpIsStartedOnceAndThenGrows) {
  std::ofstream(dump) << "left by an earlier process";
  valueOf(LoadedObject::load(object, {}, {.jitdumpFolder = folder}));
  const std::string first = contentsOf(dump);
  EXPECT_THAT(first, Not(HasSubstr("earlier")));
  valueOf(LoadedObject::load(object, {}, {.jitdumpFolder = folder / "."}));
  EXPECT_TRUE(contentsOf(dump).starts_with(first));
  EXPECT_GT(contentsOf(dump).size(), first.size());
  std::filesystem::remove(dump);
  valueOf(LoadedObject::load(object, {}, {.jitdumpFolder = folder}));
  EXPECT_EQ(contentsOf(dump).size(), first.size());
}

TEST_F(PerfFiles, WhatCannotBeWrittenIsAFailure) {
  EXPECT_THAT(LoadedObject::load(object, {}, {.jitdumpFolder = folder / "missing"}).error(),
              HasSubstr("missing: No such file"));
  std::ofstream(folder / "precious") << "kept";
  std::filesystem::create_symlink(folder / "precious", dump);
  EXPECT_THAT(LoadedObject::load(object, {}, {.jitdumpFolder = folder}).error(), HasSubstr("cannot write"));
  EXPECT_EQ(contentsOf(folder / "precious"), "kept");
}

} // namespace
