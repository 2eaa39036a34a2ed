// Adds a few records to the tiny target, and looks at what is derived from them.
#include "describe/describe.h"
#include "ir/error.h"

#include <gtest/gtest.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/raw_ostream.h>

namespace pleat {
namespace {

/// The added records start on line 2.
TargetTables describeTinyWith(const std::string &records) {
  int descriptor = -1;
  llvm::SmallString<128> path;
  EXPECT_FALSE(llvm::sys::fs::createTemporaryFile("added", "td", descriptor, path));
  const llvm::FileRemover remover(path);
  llvm::raw_fd_ostream(descriptor, true) << "include \"tiny/tiny.td\"\n" << records;
  return describe(path.str().str(), {PLEAT_SOURCE_DIR "/targets", PLEAT_SOURCE_DIR "/tests/targets"});
}

class Report {
public:
  explicit Report(std::string text) : text_(std::move(text)) {}

  ::testing::AssertionResult has(const std::string &part) const {
    return text_.find(part) != std::string::npos ? ::testing::AssertionSuccess()
                                                 : ::testing::AssertionFailure() << text_;
  }

private:
  std::string text_;
};

Report derivedFrom(const std::string &records) {
  const std::vector<std::byte> bytes = describeTinyWith(records).serialize();
  std::string text;
  llvm::raw_string_ostream out(text);
  dumpTables(Target(bytes), out);
  return Report(text);
}

Report errorFrom(const std::string &records) {
  try {
    describeTinyWith(records);
  } catch (const CompileError &error) {
    return Report(error.what());
  }
  return Report("no error");
}

const std::string binary = R"(
class Binary<dag result, Operand source = Reg>
    : Instruction<(ops Reg:$dst, Reg:$a, source:$b), "", [(set $dst, result)]>;
)";

const std::string flags = R"(
def Zero : State;
def Borrow : State;
def IfEqual : Condition<"eq", 0, (ne Zero, 0)>;
def IfUnequal : Condition<"ne", 1, (eq Zero, 0)>;
def IfBelow : Condition<"lo", 2, (ne Borrow, 0)>;
def CMP : Instruction<(ops Reg:$a, OneOf<[Reg, Signed16, Memory<Offset, i32>]>:$b), "",
                      [(set Zero, (eq $a, $b)), (set Borrow, (ult $a, $b))]>;
)";

const std::string vectors = R"(
def V0 : Register<["v0"], 0>;
def Vectors : RegisterClass<128, [f32, v8i16, v4i32, v4f32], [V0]> { let spillTypes = [v4i32]; }
def Words : RegisterOperand<Vectors, v4i32>;
def Floats : RegisterOperand<Vectors, v4f32>;
def VMOV : Instruction<(ops OneOf<[Words, Memory<Offset, v4i32, 16>]>:$dst,
                            OneOf<[Words, Memory<Offset, v4i32, 16>]>:$src), "", [(set $dst, $src)]>;
class Packed<Operand kind, dag result> : Instruction<(ops kind:$dst, kind:$src), "", [(set $dst, result)]>;
)";

TEST(Describe, FindsTheFormsThatPassesNeed) {
  const Report tiny = derivedFrom("");
  EXPECT_TRUE(
      tiny.has("jump JUMP, indirect jump JUMPR, call CALL, indirect call CALLR, return RET, push none"));
  EXPECT_TRUE(tiny.has("transfer General 4 bytes: MOV, LW, SW, aligned 4"));
  EXPECT_TRUE(tiny.has("address i32: LA"));
  EXPECT_TRUE(tiny.has("form ADD: cost 10, commutes, adds\n"));
  EXPECT_TRUE(tiny.has("form SUB: cost 10\n"));
  EXPECT_TRUE(tiny.has("form BLT: cost 10, branches, inverse BGE"));
  EXPECT_TRUE(tiny.has("form LBU: cost 40, loads, zero from 8"));
}

TEST(Describe, ViewsRefineGenericOperations) {
  const Report tiny = derivedFrom("");
  EXPECT_TRUE(tiny.has("(shl.i32 i32:$0 i32:$1) -> SHL $0 $1"));
  EXPECT_TRUE(tiny.has("(shl.i32 i32:$0 (and.i32 i32:$1 i32:31)) -> SHL $0 $1"));
  EXPECT_TRUE(tiny.has("(branch (sgt.i1 i32:$0 i32:$1)) -> BLT $1 $0"));
  EXPECT_TRUE(tiny.has("(sext.i32 (load.i8 address:$0)) -> LB $0"));
  EXPECT_TRUE(tiny.has("(store i16:$0 address:$1) -> SH $0 $1"));
  // Garbage above a narrow value does not matter to an addition, but a right shift would bring it down.
  EXPECT_TRUE(tiny.has("(add.i8 i8:$0 i8:$1) -> ADD $0 $1"));
  EXPECT_FALSE(tiny.has("(lshr.i8 i8:$0 i8:$1) -> SHR"));
  EXPECT_FALSE(tiny.has("(udiv.i16 i16:$0 i16:$1) -> DIVU"));
}

TEST(Describe, AnOperationIsRecognizedHoweverItIsWritten) {
  const Report derived = derivedFrom(binary + R"(
    def LEAST : Binary<(xor $b, (and (xor $a, $b), (sext i32, (slt $a, $b))))>;
    def NEARLY : Binary<(select (eq $a, 0x80000000), 0, (umax $a, $b))>;)");
  EXPECT_TRUE(derived.has("(smin.i32 i32:$0 i32:$1) -> LEAST $0 $1"));
  EXPECT_FALSE(derived.has("select (umax.i32 i32:$0 i32:$1)"));
}

TEST(Describe, AFormThatTrapsMoreOftenIsNoRefinement) {
  const Report derived = derivedFrom(R"(
    def CHECKED : Instruction<(ops Reg:$dst, Reg:$a, Reg:$b), "",
                              [(when (saddo $a, $b), (trap)), (set $dst, (add $a, $b))]> { let cost = 1; })");
  EXPECT_TRUE(derived.has("form CHECKED: cost 1, may trap"));
  EXPECT_FALSE(derived.has("-> CHECKED"));
}

TEST(Describe, TiesGoToTheFirstDefinitionWhateverItsName) {
  const auto tablesWith = [](const std::string &first, const std::string &second) {
    TargetTables tables = describeTinyWith(binary + "def " + first + " : Binary<(smax $a, $b)>; def " +
                                           second + " : Binary<(smax $b, $a)>;");
    tables.characters.clear();
    return tables.serialize();
  };
  EXPECT_EQ(tablesWith("AAA", "ZZZ"), tablesWith("ZZZ", "AAA"));
}

TEST(Describe, AlternativesExpandUnderTheirLimits) {
  const Report derived = derivedFrom(R"(
    def Either : OneOf<[Reg, Signed16]>;
    def MAX : Instruction<(ops Reg:$dst, Either:$a, Either:$b), "", [(set $dst, (smax $a, $b))]> {
      let maxImmediates = 1;
    })");
  EXPECT_TRUE(derived.has("form MAX.i.r:"));
  EXPECT_FALSE(derived.has("form MAX.i.i:"));
  EXPECT_TRUE(derived.has("(smax.i32 i32:$0 i32:$1) -> MAX.r.r $0 $1"));
  EXPECT_TRUE(derived.has("(smax.i32 i32:$0 i32.s16:$1) -> MAX.r.i $0 $1"));
}

TEST(Describe, FoldsPairFormsWhoseSemanticsAgree) {
  const Report derived = derivedFrom(binary + R"(
    def ADDM : Binary<(sub $a, (sub 0, $b)), Memory<Offset, i32, 4>>;
    def SHLM : Binary<(shl $a, (and (zext i32, $b), 31)), Memory<Offset, i8>>;
    def ORM : Binary<(or $a, (zext i32, $b)), Memory<Offset, i16>>;
    def ANDM : Binary<(and $a, (trunc i32, $b)), Memory<Offset, i64>>;
    def INC : Instruction<(ops OneOf<[Reg, Memory<Offset, i32>]>:$x), "", [(set $x, (add $x, 1))]>;)");
  EXPECT_TRUE(derived.has("fold ADD $b -> ADDM: load 4 bytes, aligned 4"));
  EXPECT_TRUE(derived.has("fold SHL $b -> SHLM: load 1 bytes"));
  EXPECT_FALSE(derived.has("fold OR $b"));
  EXPECT_FALSE(derived.has("fold AND $b"));
  EXPECT_TRUE(derived.has("fold INC.r $x -> INC.m: load and store 4 bytes"));
  EXPECT_TRUE(derived.has("(store (add.i32 (load.i32 address:$0) i32:1) $0) -> INC.m $0"));
  EXPECT_FALSE(derived.has("-> ADDM $"));
}

TEST(Describe, AFoldKeepsStateAndOpaqueFunctions) {
  const Report derived = derivedFrom(binary + flags + R"(
    def CMPWRONG : Instruction<(ops Memory<Offset, i32>:$a, Reg:$b), "",
                               [(set Zero, (eq $a, $b)), (set Borrow, (slt $a, $b))]>;
    def scramble : Opaque<i32>;
    def unscramble : Opaque<i32>;
    def UNSCRAMBLE : Binary<(unscramble $a, $b), Memory<Offset, i32>>;
    def SCRAMBLE : Binary<(scramble $a, $b), OneOf<[Reg, Memory<Offset, i32>]>>;)");
  EXPECT_TRUE(derived.has("fold CMP.r $b -> CMP.m"));
  EXPECT_FALSE(derived.has("-> CMPWRONG: load"));
  EXPECT_TRUE(derived.has("fold SCRAMBLE.r $b -> SCRAMBLE.m"));
  EXPECT_FALSE(derived.has("-> UNSCRAMBLE"));
}

TEST(Describe, ConditionsAreMatchedToComparisons) {
  const Report derived = derivedFrom(flags + R"(
    def TEST : Instruction<(ops Reg:$a, Reg:$b), "", [(set Zero, (eq (and $a, $b), 0)), (set Borrow, (undefined))]>;
    def BCC : Instruction<(ops ConditionOperand:$c, Label<Near>:$to), "", [(when $c, (jump $to))]>;
    def BCCFAR : Instruction<(ops ConditionOperand:$c, Label<Far>:$to), "", [(when $c, (jump $to))]>;
    def : Rule<(slt i32:$a, i32:$b), [(CMP (SLT $a, $b), 0), (IfUnequal)]>;)");
  EXPECT_TRUE(derived.has("inverse eq: ne"));
  EXPECT_FALSE(derived.has("inverse lo"));
  EXPECT_TRUE(derived.has("condition (ugt.i1 i32:$0 i32:$1) -> CMP.r $1 $0 if lo"));
  EXPECT_TRUE(derived.has("condition (ne.i1 (and.i32 i32:$0 i32:$1) i32:0) -> TEST $0 $1 if ne"));
  EXPECT_TRUE(derived.has("condition (eq.i1 i32:$0 i32:0) -> TEST $0 $0 if eq"));
  EXPECT_FALSE(derived.has("TEST $0 $1 if lo"));
  EXPECT_TRUE(derived.has("condition (slt.i1 i32:$0 i32:$1) -> SLT $0 $1; CMP.i %0 0 if ne"));
  EXPECT_TRUE(derived.has("select (branch condition:$0) -> BCC $0"));
  EXPECT_TRUE(derived.has("reads state, longer BCCFAR"));
}

TEST(Describe, VectorFormsServeTheTypesThatTheyRefine) {
  const Report derived = derivedFrom(vectors + R"(
    def VXOR : Packed<Words, (xor $dst, $src)>;
    def VADD : Packed<Words, (add $dst, $src)>;
    def VFADD : Packed<Floats, (fadd $dst, $src)>;
    def VZIP : Packed<Words, (shuffle $dst, $src, [0, 4, 1, 5])>;
    def VMIN : Packed<Words, (umin $dst, $src)>;)");
  EXPECT_TRUE(derived.has("(xor.v8i16 v8i16:$0 v8i16:$1) -> VXOR"));
  EXPECT_FALSE(derived.has("(add.v8i16"));
  EXPECT_TRUE(derived.has("(load.v4f32 address:$0) -> VMOV.r.m"));
  // The garbage in the other lanes could raise exceptions.
  EXPECT_FALSE(derived.has("(fadd.f32"));
  EXPECT_TRUE(derived.has("permute VZIP: 0 1 2 3 16 17 18 19 4 5 6 7 20 21 22 23\n"));
  EXPECT_FALSE(derived.has("permute VMIN"));
}

TEST(Describe, APackingSaturatesIfItsSemanticsDo) {
  const auto packing = [](const std::string &lanes) {
    return derivedFrom(vectors + "defvar both = (shuffle $dst, $src, !range(8));" +
                       "def VPACK : Packed<Words, (bitcast v4i32, (trunc v8i16, " + lanes + "))>;");
  };
  EXPECT_TRUE(packing("(smin (smax both, -32768), 32767)").has("VPACK of lanes that fit s16, saturating:"));
  EXPECT_TRUE(packing("(smin (smax both, 0), 65535)").has("VPACK of lanes that fit u16, saturating:"));
  // It reads a negative lane as a large one.
  EXPECT_TRUE(packing("(umin both, 65535)").has("VPACK of lanes that fit u16:"));
}

TEST(Describe, AnIntrinsicNamedForAnOperationIsARuleForIt) {
  const std::string instructions = vectors + R"(
    def Shorts : RegisterOperand<Vectors, v8i16>;
    class Widen<Type narrow> : Instruction<(ops Floats:$dst, Shorts:$src), "",
        [(set $dst, (fpext v4f32, (bitcast Vector<4, narrow>, (resize Vector<4, i16>, $src))))]>;
    def FROMF16 : Widen<f16>;
    def FROMINT : Instruction<(ops Floats:$dst, Words:$src), "", [(set $dst, (sitofp v4f32, $src))]>;)";
  const std::string rule = "select (floatfrombits.v4f32 v8i16:$0) -> FROMF16";
  EXPECT_TRUE(
      derivedFrom(instructions + "def : Rule<(floatfrombits v4f32, v8i16:$x), [(FROMF16 $x)]>;").has(rule));
  const auto named = [&](const std::string &name, const std::string &instruction) {
    return instructions + "def : Intrinsic<\"" + name + "\", (ops v8i16:$x), [(" + instruction + " $x)]>;";
  };
  EXPECT_TRUE(derivedFrom(named("fromhalves", "FROMF16")).has(rule));
  EXPECT_TRUE(errorFrom(named("fromhalves", "FROMINT")).has("the rule is wrong"));
  EXPECT_TRUE(errorFrom(named("tohalves", "FROMF16")).has("this cannot be tohalves: it turns floats into"));
  EXPECT_TRUE(errorFrom(named("sumofdistances", "FROMF16")).has("another number of parameters"));
}

TEST(Describe, SumsOfDistancesMayComeInWideLanes) {
  const auto description = [](const std::string &distances) {
    return R"(
      def V0 : Register<["v0"], 0>;
      def Vectors : RegisterClass<128, [v16i8, v2i64], [V0]> { let spillTypes = [v2i64]; }
      def Bytes : RegisterOperand<Vectors, v16i8>;
      def Longs : RegisterOperand<Vectors, v2i64>;
      def VMOV : Instruction<(ops OneOf<[Longs, Memory<Offset, v2i64, 16>]>:$dst,
                                  OneOf<[Longs, Memory<Offset, v2i64, 16>]>:$src), "", [(set $dst, $src)]>;
      defvar each = (bitcast v2i64, )" +
           distances + R"();
      def SAD : Instruction<(ops Longs:$dst, Bytes:$a, Bytes:$b), "",
          [(set $dst, !foldl((and each, 0xff), !range(8, 64, 8), sum, shift, (add sum, (and (lshr each, shift), 0xff))))]>;
      def : Intrinsic<"sumofdistances", (ops v16i8:$a, v16i8:$b), [(SAD $a, $b)]>;)";
  };
  EXPECT_TRUE(derivedFrom(description("(sub (umax $a, $b), (umin $a, $b))"))
                  .has("(sumofdistances.v16i8 v16i8:$0 v16i8:$1) -> SAD $0 $1; bitcast.v16i8 %0"));
  EXPECT_TRUE(errorFrom(description("(sub (smax $a, $b), (smin $a, $b))")).has("the rule is wrong"));
}

TEST(Describe, AnIntrinsicNamedForAnAccessMustMakeIt) {
  const std::string load = R"(def : Intrinsic<"streamingload", (ops Address<Offset>:$p), )";
  const std::string store = R"(def : Intrinsic<"streamingstore", (ops Address<Offset>:$p, i32:$x), )";
  EXPECT_TRUE(errorFrom(load + "[(LW $p)]>;" + store + "[(SW $x, $p)]>;").has("no error"));
  EXPECT_TRUE(errorFrom(load + "[(SHRI (LW $p), 1)]>;").has("the rule is wrong"));
  EXPECT_TRUE(errorFrom(store + "[(SH $x, $p)]>;").has("the rule is wrong"));
}

TEST(Describe, RulesChooseFormsByTheirArguments) {
  const Report derived = derivedFrom(R"(
    def : Rule<(abs i32:$x), [(define $sign, (SARI $x, 31)), (SUB (xor $x, $sign), $sign)]>;
    def : Rule<(bswap i16:$x), [(SB $x, (scratch 1)), (SB (SHRI $x, 8), (scratch 0)), (LHU (scratch 0))]>;
    def : Expansion<(usubsat i32:$a, i32:$b), [(sub (umax $a, $b), $b)]>;)");
  EXPECT_TRUE(derived.has("select (abs.i32 i32:$0) -> SARI $0 31; xor.i32 $0 %0; SUB %1 %0"));
  EXPECT_TRUE(
      derived.has("select (bswap.i16 i16:$0) -> SB $0 scratch+1; SHRI $0 8; SB %1 scratch+0; LHU scratch+0"));
  EXPECT_TRUE(derived.has("expand (usubsat.i32 i32:$0 i32:$1) -> umax.i32 $0 $1; sub.i32 %0 $1"));
}

TEST(Describe, ARuleWhoseSidesDisagreeShowsTheValues) {
  const Report error = errorFrom("def : Rule<(sdiv i32:$x, 2), [(SARI $x, 1)]>;");
  EXPECT_TRUE(error.has(".td:2: the rule is wrong: the pattern gives i32 0x"));
  EXPECT_TRUE(error.has("but the steps give i32 0x"));
  EXPECT_TRUE(error.has("\n  with $x = i32 0x"));
}

TEST(Describe, RulesAreCheckedForMoreThanTheirValue) {
  EXPECT_TRUE(errorFrom("def : Rule<(lshr i8:$x, 1), [(SHRI $x, 1)]>;").has("the rule is wrong"));
  EXPECT_TRUE(
      errorFrom("def : Rule<(mul i32:$x, i32:$y), [(DIVU $x, $y), (MUL $x, $y)]>;").has("the steps trap"));
  EXPECT_TRUE(errorFrom("def : Rule<(load i8, Address<Offset>:$p), [(LW $p)]>;").has("read memory that"));
  EXPECT_TRUE(
      errorFrom("def : Rule<(store i8:$x, Address<Offset>:$p), [(SH $x, $p)]>;").has("write memory that"));
  EXPECT_TRUE(errorFrom(R"(
    def Mode : State<i32> { let usual = 0; }
    def SETMODE : Instruction<(ops Reg:$x), "", [(set Mode, $x)]>;
    def : Rule<(mul i32:$x, 2), [(SETMODE $x), (ADD $x, $x)]>;)")
                  .has("without its usual value"));
}

TEST(Describe, MistakesHaveAPlaceAndACause) {
  const auto instruction = [](const std::string &statement) {
    return "def BAD : Instruction<(ops Reg:$dst, Reg:$a, Signed16:$n), \"\", [" + statement + "]>;";
  };
  const std::pair<std::string, std::string> mistakes[] = {
      {"def BAD : Nothing;", ".td:2: Couldn't find class 'Nothing'"},
      {instruction("(set $dst, (add $a, $b))"), ".td:2: in BAD: there is no operand $b"},
      {instruction("(set $dst, (add $a))"), "has 1 operands, but takes 2"},
      {instruction("(set $dst, (add $a, (i8 1)))"),
       "cannot take i32, i8: its operands must have the same type"},
      {instruction("(set $dst, (fadd $a, $a))"), "it takes floats"},
      {instruction("(set $dst, (zext $a))"), "needs the type of its result first"},
      {instruction("(set $dst, (zext i8, $a))"), "it widens an integer"},
      {instruction("(set $dst, (eq $a, $n))"), "is i1 where i32 belongs"},
      {instruction("(set $dst, (load i32, (splat v4i32, $a)))"), "is v4i32 where i32 belongs"},
      {instruction("(set $dst, 0x100000000)"), "is not a number that fits i32"},
      {instruction("(set $n, $a)"), "sets something that is not a register"},
      {instruction("(set $dst, $a), (set $dst, $n)"), "$dst is set twice"},
      {instruction("(set $dst, R0)"), "make R0 a FixedRegister operand"},
      {instruction("(add $a, $n)"), "is not a statement"},
      {"def BAD : Instruction<(ops Reg:$a), \"bad $b\", []>;", "there is no operand $b"},
      {"def BAD : Instruction<(ops Reg:$a, Reg:$a), \"\", []>;", "two operands are called $a"},
      {"def BAD : Instruction<(ops i32:$a), \"\", []>;", "must be written as SomeOperand:$name"},
      {"def BAD : Instruction<(ops), \"\", []> { bits<8> encoding; }", "bit 0 of the encoding"},
      {"def Again : RegisterClass<32, [f32], [R0]>;", "R0 is in a class already"},
      {"def Narrow : RegisterClass<32, [f64], []>;", "f64 does not fit in 32 bits"},
      {"def Spilt : RegisterClass<64, [f32, f64], []> { let spillTypes = [f32]; }",
       "no spill type is as wide as f64"},
      {"def Stuck : RegisterClass<32, [f32], []>;", "no instruction just loads 4 bytes"},
      {"def : Rule<(add i64:$a, i64:$b), [(ADD $a, $b)]>;", "no register class holds i64"},
      {"def : Rule<(mul i32:$a, 2), [(ADD $a)]>;", "no form of ADD takes (i32)"},
      {"def : Rule<(add i32:$a, 70000), [(ADDI $a, 70000)]>;",
       "its inputs are (i32 register, i32 immediate)"},
      {"def : Rule<(mul i32:$a, 2), [(ADD $a, $b)]>;", "$b is not defined"},
      {"def : Rule<(mul i32:$a, 2), [(output \"high\", (ADD $a, $a))]>;", "ADD has no output called high"},
      {"def : Rule<(mul i32:$a, 2), [(SW $a, (scratch 0))]>;", "the last step gives void"},
      {"def : Expansion<(mul i32:$a, 2), [(ADD $a, $a)]>;", "an Expansion has only generic steps"},
  };
  for (const auto &[records, message] : mistakes)
    EXPECT_TRUE(errorFrom(records).has(message)) << records;
  EXPECT_THROW(describe("no-such-file.td", {}), CompileError);
}

} // namespace
} // namespace pleat
