// Walks LLVM's own lists: the table of settings must have each entry, and features must mean what they mean
// there.
#include "ir/error.h"
#include "settings/features.h"
#include "settings/settings.h"
#include "settings/target_names.h"
#include "target/built_in.h"

#include <gtest/gtest.h>
#include <llvm-c/Target.h>
#include <llvm/IR/Attributes.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>

namespace pleat {
namespace {

struct Machines {
  const char *triple, *processor;
};

class Settings : public ::testing::TestWithParam<Machines> {
protected:
  static void SetUpTestSuite() {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86TargetMC();
    LLVMInitializeMipsTargetInfo();
    LLVMInitializeMipsTargetMC();
    LLVMInitializeBPFTargetInfo();
    LLVMInitializeBPFTargetMC();
  }

  static std::unique_ptr<llvm::MCSubtargetInfo> subtarget(llvm::StringRef processor,
                                                          llvm::StringRef features) {
    const llvm::Triple triple(GetParam().triple);
    std::string error;
    return std::unique_ptr<llvm::MCSubtargetInfo>(llvm::TargetRegistry::lookupTarget(triple, error)
                                                      ->createMCSubtargetInfo(triple, processor, features));
  }

  /// The names on which LLVM and Pleat disagree, of the instruction sets that both know.
  std::string differences(const std::string &processor, const std::string &list) const {
    const FeatureSet ours =
        featuresFor(target, {.processor = processor, .list = list, .neededVectorBits = 0});
    const auto theirs = subtarget(processor, list);
    std::string names;
    for (const llvm::SubtargetFeatureKV &entry : theirs->getAllProcessorFeatures()) {
      const Feature *feature = findFeature(target, entry.Key);
      if (!feature)
        continue;
      const FeatureSet bit = FeatureSet{1} << (feature - target.features.data());
      // A preference for short vectors counts only with the features that it is about.
      const bool counts = feature->vectorBits == 0 || (feature->implied & ~bit & ~ours) == 0;
      if (const bool has = (ours & bit) != 0; counts && has != theirs->hasFeature(entry.Value))
        names += std::string(has ? " +" : " -") + entry.Key;
    }
    return names;
  }

  bool has(Setting::Kind kind, llvm::StringRef name) const {
    return findSetting(target, kind, name) != nullptr;
  }

  const Target &target = chooseTarget(nullptr, builtInTargets(), GetParam().triple, GetParam().processor);
};

TEST_P(Settings, ListEveryAttribute) {
  using llvm::Attribute;
  for (unsigned number = Attribute::None + 1; number < Attribute::EndAttrKinds; ++number) {
    const auto kind = static_cast<Attribute::AttrKind>(number);
    const llvm::StringRef name = Attribute::getNameFromAttrKind(kind);
    EXPECT_TRUE(!Attribute::canUseAsFnAttr(kind) || has(Setting::Kind::FunctionAttribute, name))
        << name.str();
    EXPECT_TRUE(!(Attribute::canUseAsParamAttr(kind) || Attribute::canUseAsRetAttr(kind)) ||
                has(Setting::Kind::ParameterAttribute, name))
        << name.str();
  }
#define GET_ATTR_NAMES
#define ATTRIBUTE_ENUM(Name, spelling)
#define ATTRIBUTE_ALL(Name, spelling)                                                                        \
  EXPECT_TRUE(has(Setting::Kind::FunctionAttribute, #spelling)) << #spelling;
#include <llvm/IR/Attributes.inc>
}

TEST_P(Settings, ListEveryKindOfMetadata) {
  const llvm::LLVMContext context;
  llvm::SmallVector<llvm::StringRef> names;
  context.getMDKindNames(names);
  ASSERT_GT(names.size(), 40U);
  for (const llvm::StringRef name : names)
    EXPECT_TRUE(has(Setting::Kind::Metadata, name)) << name.str();
}

TEST_P(Settings, ListEverySystemAndEnvironment) {
  using llvm::Triple;
  for (unsigned number = 0; number <= Triple::LastOSType; ++number) {
    const llvm::StringRef name = Triple::getOSTypeName(static_cast<Triple::OSType>(number));
    EXPECT_TRUE(has(Setting::Kind::System, name)) << name.str();
  }
  for (unsigned number = 0; number <= Triple::LastEnvironmentType; ++number) {
    const llvm::StringRef name = Triple::getEnvironmentTypeName(static_cast<Triple::EnvironmentType>(number));
    EXPECT_TRUE(has(Setting::Kind::Environment, name)) << name.str();
  }
}

TEST_P(Settings, DescribeOrRefuseEveryProcessor) {
  unsigned described = 0;
  for (const llvm::SubtargetSubTypeKV &entry : subtarget("", "")->getAllProcessorDescriptions()) {
    const std::string name = entry.Key;
    if (findProcessor(target, name)) {
      ++described;
      // Code generation adds SSE2 to any processor, which this part of LLVM does not show.
      EXPECT_EQ(differences(name, findFeature(target, "sse2") ? "+sse2" : ""), "") << name;
    } else if (name != "generic") {
      EXPECT_THROW(featuresFor(target, {.processor = name}), CompileError) << name;
      EXPECT_FALSE(has(Setting::Kind::Feature, "64bit") && subtarget(name, "")->checkFeatures("+64bit"))
          << name;
    }
  }
  EXPECT_GE(described, 3U);
}

TEST_P(Settings, FeaturesImplyWhatLlvmsDo) {
  const auto all = subtarget("", "")->getAllProcessorFeatures();
  std::string everything;
  for (const llvm::SubtargetFeatureKV &entry : all) {
    const Feature *feature = findFeature(target, entry.Key);
    EXPECT_TRUE(feature || has(Setting::Kind::Feature, entry.Key)) << entry.Key;
    if (feature && feature->excluded == 0)
      everything += std::string("+") + entry.Key + ",";
  }
  for (const llvm::SubtargetFeatureKV &entry : all) {
    const Setting *setting = findSetting(target, Setting::Kind::Feature, entry.Key);
    const Feature *feature = findFeature(target, entry.Key);
    if (!isRefused(target, setting, "+") && !(feature && feature->excluded != 0))
      EXPECT_EQ(differences(GetParam().processor, std::string("+") + entry.Key), "") << "+" << entry.Key;
    if (!isRefused(target, setting, "-"))
      EXPECT_EQ(differences(GetParam().processor, everything + "-" + entry.Key), "") << "-" << entry.Key;
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, Settings,
                         ::testing::Values(Machines{"x86_64-pc-linux-gnu", "x86-64"},
                                           Machines{"mipsisa64r6el-linux-gnuabi64", "mips64r6"},
                                           Machines{"bpfel", "v3"}));

} // namespace
} // namespace pleat
