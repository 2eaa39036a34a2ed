// Parameters and calls. A call keeps the arguments that the source gives it, field by field; how they travel
// is for `lower` to say. Inline assembly, and an intrinsic that is no operation, are calls too, with no
// callee.
#pragma once

#include "import/attributes.h"

namespace pleat {

class CallImporter {
public:
  CallImporter(Translation &in, AttributeChecks checks) : in_(in), attributes_(in, std::move(checks)) {}

  /// The function's own attributes, parameters and results.
  void importSignature();
  /// `landing` and `pad` are for an invoke.
  void importCall(const Item &call, BlockId landing = {}, uint32_t pad = SourceCall::none);
  void importNamedIntrinsic(const Item &call);
  /// For an asm goto, it returns the result that says which way the text left.
  Value importAssembly(const Item &call);

private:
  struct IntrinsicNames {
    std::string_view name, family;
  };

  IntrinsicNames namesOf(const Item &call);
  bool isBuiltin(const Item &call) const;
  ValueLayout layoutOf(llvm::Type *type, bool listsFields = true);
  ValueLayout layoutOfResult(llvm::Type *type);
  void addPassings(Passing passing, llvm::Type *type);
  /// `declared` has the callee's attributes. Returns the results, which `extraResult` follows unless it is
  /// void.
  Values addCall(const Item &call, Value callee, CallSite site, SourceCall facts,
                 const AttributeImporter::List &declared, Type extraResult = {});

  Translation &in_;
  AttributeImporter attributes_;
  llvm::DenseMap<const llvm::Value *, IntrinsicNames> intrinsics_;
};

} // namespace pleat
