// Plants each kind of wrong semantics and of wrong fold entry in x86-64's description, and expects the
// generated tests to catch it.
#ifdef __x86_64__

#include "describe/derivation.h"
#include "describe/describe.h"
#include "describe/source.h"
#include "testing/campaign.h"

#include <gtest/gtest.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Regex.h>

namespace pleat::model {
namespace {

using Kind = Statement::Kind;

struct X86 {
  Source source{descriptionPath("x86-64"), {}};
  Description description;
  TestBed bed;

  X86() {
    deriveThroughFolds(source, description);
    bed = readTestBed(source, description);
  }
};

class Planted : public ::testing::Test {
protected:
  static X86 &shared() {
    static X86 x86;
    return x86;
  }
  void TearDown() override {
    description_.semantics.forms = meanings_;
    description_.tables.forms = forms_;
  }

  unsigned named(const char *name) const { return formNamed(description_, name); }
  FormSemantics &meaningOf(const char *name) { return description_.semantics.forms[named(name)]; }

  FoldRow row(const char *plain, const char *folded, uint8_t operand, Fold::Kind kind, unsigned bytes,
              unsigned alignment = 1) const {
    return {{named(plain), named(folded), kind, operand, true, false},
            bytes,
            alignment,
            featuresOf(plain, folded)};
  }
  FeatureSet featuresOf(const char *plain, const char *folded) const {
    return forms_[named(plain)].features | forms_[named(folded)].features;
  }

  /// The output matches the pattern, and says truly whether all passed.
  void expect(const char *pattern, const std::string &only, std::span<const FoldRow> rows = {}) {
    options_.only = "^" + llvm::Regex::escape(only) + "$";
    std::string text;
    llvm::raw_string_ostream out(text);
    const bool passes = pleat::testing::runCampaign(description_, rows, bed_, options_, out);
    EXPECT_TRUE(llvm::Regex(pattern, llvm::Regex::Newline).match(text)) << text;
    EXPECT_EQ(passes, text.find("FAIL") == std::string::npos);
  }
  void expect(const char *pattern, const FoldRow &planted) {
    expect(pattern, std::string(description_.text(forms_[planted.registerForm].name)), {&planted, 1});
  }

  Description &description_ = shared().description;
  TestBed bed_ = shared().bed;
  pleat::testing::CampaignOptions options_;
  const std::vector<FormSemantics> meanings_ = description_.semantics.forms;
  const std::vector<Form> forms_ = description_.tables.forms;
};

TEST_F(Planted, WrongValue) {
  meaningOf("PADDSB.r") = meaningOf("PADDB.r");
  expect(R"(FAIL PADDSB.r: \$a is .*, but is described as)", "PADDSB.r");
}

TEST_F(Planted, WrongFlag) {
  meaningOf("INC32.r").statements.push_back({Kind::SetState, 0, description_.semantics.pool.constant(i1, 0)});
  expect("FAIL INC32.r: CF is .*, but is described as", "INC32.r");
}

TEST_F(Planted, FlagsLeftOut) {
  std::erase_if(meaningOf("NEG64.r").statements,
                [](const Statement &each) { return each.kind == Kind::SetState; });
  expect("FAIL NEG64.r: .F is", "NEG64.r");
}

TEST_F(Planted, WrongUpperBits) {
  meaningOf("NOT32.r").operands[0].upper = UpperBits::Keep;
  expect(R"(FAIL NOT32.r: \$dst is i64 0x00000000)", "NOT32.r");
}

TEST_F(Planted, OutputLeftOut) {
  meaningOf("MUL64.r").operands[0].isOutput = false;
  expect(R"(FAIL MUL64.r: \$[a-z]+ is)", "MUL64.r");
}

TEST_F(Planted, AccessesOfTheWrongWidth) {
  meaningOf("MOV32.m") = meaningOf("MOV16.m");
  expect("FAIL MOV32.m: only the processor traps", "MOV32.m");
  meaningOf("MOVSSload") = meaningOf("MOVSDload");
  expect("FAIL MOVSSload: ", "MOVSSload");
}

TEST_F(Planted, AlignmentLeftOut) {
  description_.tables.forms[named("PXOR.m")].alignment = 1;
  expect("FAIL PXOR.m: only the processor traps", "PXOR.m");
}

TEST_F(Planted, WrongBranch) {
  meaningOf("JCC8").statements[0].guard = nullptr;
  expect("FAIL JCC8: the mark of a taken branch", "JCC8");
}

TEST_F(Planted, ChangeSinceTheRecording) {
  llvm::SmallString<64> path;
  ASSERT_FALSE(llvm::sys::fs::createTemporaryFile("results", "recorded", path));
  const llvm::FileRemover remover(path);
  bed_.common = description_.tables.processors[0].features;
  options_ = {.recording = path.str().str(), .records = true};
  expect("forms: 1 ran natively, 0 ran simulated, 0 skipped; 0 failed", "PMINSB.m");
  options_.records = false;
  options_.simulates = true;
  expect("forms: 0 ran natively, 1 ran simulated, 0 skipped; 0 failed", "PMINSB.m");
  meaningOf("PMINSB.m") = meaningOf("PMINUB.m");
  expect("FAIL PMINSB.m: its semantics no longer give", "PMINSB.m");
}

TEST_F(Planted, NothingPasses) {
  expect("entries: 1 ran natively, 0 ran simulated, 0 skipped; 0 failed",
         row("PADDB.r", "PADDB.m", 1, Fold::Kind::Load, 16, 16));
}

TEST_F(Planted, PairsThatDiffer) {
  expect(R"(and PADDW.m: \$a is .*, but the register form gives)",
         row("PADDB.r", "PADDW.m", 1, Fold::Kind::Load, 16, 16));
  expect("and NEG32.m: ", row("NOT32.r", "NEG32.m", 0, Fold::Kind::LoadAndStore, 4));
  expect("and RSQRTPS.m: ", row("RCPPS.r", "RSQRTPS.m", 1, Fold::Kind::Load, 16, 16));
  expect("and INSERTPSload.i8: ", row("INSERTPS.i8", "INSERTPSload.i8", 1, Fold::Kind::Load, 4));
}

TEST_F(Planted, EntriesOfTheWrongWidth) {
  expect("only the memory form traps", row("MOVSD", "MOVLPDload", 1, Fold::Kind::Load, 4));
  expect("and MOV16.m: ", row("MOV32.r", "MOV16.m", 0, Fold::Kind::Store, 4));
}

TEST_F(Planted, EntryWithTooLittleAlignment) {
  expect("only the memory form traps", row("PADDB.r", "PADDB.m", 1, Fold::Kind::Load, 16, 8));
}

TEST_F(Planted, UnfoldThatLoadsMore) {
  FoldRow planted = row("MOVSD", "MOVLPDload", 1, Fold::Kind::Load, 16);
  expect("0 skipped; 0 failed\n.*0 skipped; 0 failed", planted);
  planted.unfolds = true;
  expect("unfolded, it would touch memory that the memory form does not", planted);
}

TEST_F(Planted, EntriesOfTheWrongShape) {
  expect("its operand is not a register in one form", row("PADDB.r", "PADDB.m", 0, Fold::Kind::Load, 16, 16));
  expect("does not use the operand in that way", row("NOT32.r", "NOT32.m", 0, Fold::Kind::Store, 4));
  FoldRow planted = row("PEXTRW", "PEXTRWstore", 0, Fold::Kind::Store, 2);
  planted.features = forms_[planted.registerForm].features;
  expect("its forms need more features than it says", planted);
}

} // namespace
} // namespace pleat::model

#endif
