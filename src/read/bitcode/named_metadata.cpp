#include "read/bitcode/named_metadata.h"

#include <llvm/IR/Module.h>

namespace pleat::bitcode {
namespace {

/// Lists may hold each other many times over, or themselves.
constexpr unsigned maxListDepth = 4;
constexpr size_t maxCopiedMembers = size_t{1} << 16;

llvm::Metadata *copyOf(const metadata::Any *source, llvm::LLVMContext &context, unsigned depth,
                       size_t &count) {
  require(++count < maxCopiedMembers);
  if (const auto *text = metadata::as<metadata::Text>(source))
    return llvm::MDString::get(context, text->text);
  if (const auto *number = metadata::as<metadata::Number>(source); number && !number->isFloat)
    return llvm::ConstantAsMetadata::get(llvm::ConstantInt::get(context, number->value()));
  const auto *list = metadata::as<metadata::List>(source);
  require(list && depth < maxListDepth);
  llvm::SmallVector<llvm::Metadata *, 4> members;
  for (const metadata::Any *member : list->members)
    members.push_back(copyOf(member, context, depth + 1, count));
  return llvm::MDTuple::get(context, members);
}

} // namespace

bool copyNamedMetadata(const MetadataTable &table, llvm::Module &module) try {
  require(!table.hasOtherAttachments());
  std::vector<std::pair<llvm::StringRef, llvm::MDNode *>> copies;
  size_t count = 0;
  for (const auto &[name, members] : table.namedLists())
    for (const metadata::Any *member : members) {
      require(metadata::as<metadata::List>(member));
      copies.emplace_back(name, llvm::cast<llvm::MDNode>(copyOf(member, module.getContext(), 0, count)));
    }
  for (const auto &[name, member] : copies)
    module.getOrInsertNamedMetadata(name)->addOperand(member);
  return true;
} catch (const Declined &) {
  return false;
}

} // namespace pleat::bitcode
