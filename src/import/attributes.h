// LLVM's attributes and calling conventions, in the form in which imported code keeps them.
#pragma once

#include "import/translation.h"

#include <llvm/ADT/SmallPtrSet.h>

namespace pleat {

/// Each throws CompileError for an attribute that nothing would honour. They are called under the context's
/// lock.
struct AttributeChecks {
  std::function<void(llvm::AttributeSet)> definition, call;
  std::function<void(llvm::Attribute)> parameter;
};

/// Passing::arrayAlignment holds no more, and no stack is aligned to more.
inline constexpr uint64_t maxArrayAlignment = 128;

/// As LLVM spells it, such as "ccc". It needs the context's lock.
std::string spellingOfConvention(llvm::CallingConv::ID id, llvm::LLVMContext &context);

/// It converts each distinct list once.
class AttributeImporter {
public:
  struct List {
    const SourceAttributes *function = &SourceAttributes::empty;
    Range passings = {}; ///< The result's, and then those of the first parameters.
  };

  AttributeImporter(Translation &in, AttributeChecks checks) : in_(in), checks_(std::move(checks)) {}

  List ofDefinition(const llvm::Function &function);
  /// Of a call, or of its callee.
  List ofCall(llvm::AttributeList attributes);
  /// Position 0 is the result, and 1 the first parameter.
  Passing passingAt(const List &list, unsigned position) const {
    return position < list.passings.count ? passings_[list.passings.first + position] : Passing();
  }
  std::string_view conventionName(llvm::CallingConv::ID id);

private:
  const SourceAttributes *intern(llvm::AttributeSet attributes);
  Passing passingOf(llvm::AttributeSet attributes);

  Translation &in_;
  const AttributeChecks checks_;
  llvm::DenseMap<llvm::AttributeList, List> lists_;
  llvm::DenseMap<llvm::AttributeSet, const SourceAttributes *> sets_;
  llvm::SmallPtrSet<const SourceAttributes *, 8> checkedDefinitions_;
  llvm::SmallVector<std::pair<llvm::CallingConv::ID, std::string_view>> conventions_;
  std::vector<Passing> passings_;
};

} // namespace pleat
