#include "import/block_addresses.h"

namespace pleat {

void BlockAddresses::start(const Body &body, Function &function) {
  body_ = &body;
  function_ = &function;
  areNumbers_.reset();
  lateLabels_.clear();
}

Value BlockAddresses::import(const llvm::BlockAddress &address, Type pointer) {
  if (const std::optional<LinkerValue> value = globals_.evaluate(address))
    return value->symbol ? function_->addressOf(value->symbol, pointer)
                         : function_->constant(pointer, value->addend);
  const llvm::BasicBlock &block = *address.getBasicBlock();
  const llvm::Function &owner = *address.getFunction();
  if (&owner == body_->function ? areNumbers() : numbersItsBlocks(owner))
    return function_->constant(pointer, blockNumberOf(block));
  return function_->addressOf(labelOf(block), pointer);
}

bool BlockAddresses::areNumbers() {
  if (!areNumbers_)
    areNumbers_ = numbersItsBlocks(*body_->function);
  return *areNumbers_;
}

SymbolId BlockAddresses::labelOf(const llvm::BasicBlock &block) {
  if (const SymbolId label = globals_.labelOf(block))
    return label;
  SymbolId &label = lateLabels_[&block];
  if (!label)
    label = function_->addLocalSymbol(
        {.kind = LocalSymbol::Kind::Label,
         .contents = {globals_.symbolOf(*block.getParent()).index(), block.getNumber()}});
  return label;
}

} // namespace pleat
