// Splits an offset that is too large for an address into a part that neighbours share, and a part that fits.
//
//   %a = add %p, 5000                 %h = add %p, 4096
//   %b = add %p, 5008        ->       %a = add %h, 904           ; absorbed by its loads and stores
//                                     %b = add %h, 912
#include "ir/block_editor.h"
#include "select/passes.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace pleat {
namespace {

constexpr size_t mostRemembered = 8;

class OffsetSplitting final : public Pass {
public:
  explicit OffsetSplitting(PassContext &context) : Pass(context), pointer_(target_.machine().pointer) {
    for (const AddressMode &mode : target_.addressModes) {
      if (mode.multipleOf <= 1 && mode.max > max_) {
        min_ = mode.min;
        max_ = mode.max;
      }
    }
  }

  void run() override {
    if (max_ == 0 || max_ == INT32_MAX || !findAddresses())
      return;
    flow_.update(function_);
    bases_.clear();
    for (const BlockId block : function_.order) {
      const std::span<const Value> code = editor_.open(block);
      for (size_t position = 0; position < code.size(); ++position)
        if (std::ranges::binary_search(addresses_, code[position]))
          split(code[position], position);
    }
    editor_.commit();
  }

private:
  struct Base {
    Value origin, sum;
    int64_t offset;
  };

  bool fits(int64_t offset) const { return offset >= min_ && offset <= max_; }

  /// Whether a mode with another range, or one that is scaled by the size of the access, holds the offset.
  bool hasOtherMode(Value access, int64_t offset) const {
    const unsigned bytes = keyTypeOf(function_, access).bytes();
    return std::ranges::any_of(target_.addressModes, [&](const AddressMode &mode) {
      return (mode.multipleOf <= 1 || mode.multipleOf == bytes) && mode.holdsDisplacement(offset);
    });
  }

  bool findAddresses() {
    addresses_.clear();
    for (const BlockId block : function_.order) {
      for (const Value node : function_.code(block)) {
        if (function_[node].op != Op::Load && function_[node].op != Op::Store)
          continue;
        const Value address = function_.operands(node).back();
        if (function_[address].op != Op::Add || function_.typeOf(address) != pointer_)
          continue;
        const Node &offset = function_[function_.operand(address, 1)];
        if (offset.op == Op::Constant && !fits(offset.immediate) && !hasOtherMode(node, offset.immediate) &&
            llvm::isInt<31>(offset.immediate) && function_[function_.operand(address, 0)].block)
          addresses_.push_back(address);
      }
    }
    std::ranges::sort(addresses_);
    return !addresses_.empty();
  }

  /// An addition usually takes what a signed displacement does. Beyond twice that, round numbers are the
  /// cheapest. They also leave the rest a multiple of the access's size.
  int64_t sharedPartOf(int64_t offset) const {
    const int64_t nearest = std::clamp(offset, min_, max_), span = max_ - min_ + 1;
    return min_ < 0 && fits(offset - nearest) ? nearest : llvm::divideFloorSigned(offset - min_, span) * span;
  }

  void split(Value address, size_t position) {
    const Value origin = function_.operand(address, 0);
    const int64_t offset = function_[function_.operand(address, 1)].immediate;
    const BlockId block = function_[address].block;
    const Base *base = std::ranges::find_if(bases_, [&](const Base &known) {
      return known.origin == origin && fits(offset - known.offset) &&
             flow_.dominates(function_[known.sum].block, block);
    });
    if (base == bases_.end()) {
      if (bases_.size() == mostRemembered)
        bases_.erase(bases_.begin());
      const int64_t shared = sharedPartOf(offset);
      const Value sum = function_.create(Op::Add, pointer_, {origin, function_.constant(pointer_, shared)});
      function_[sum].location = function_[address].location;
      editor_.insert(position, sum);
      base = &bases_.emplace_back(Base{origin, sum, shared});
    }
    const Value rest = function_.constant(pointer_, offset - base->offset);
    function_[address].operands = function_.addValues(std::array{base->sum, rest});
    function_[address].flags = 0;
  }

  const Type pointer_;
  int64_t min_ = 0, max_ = 0; ///< The widest range of displacements.
  BlockEditor editor_{function_};
  std::vector<Value> addresses_;
  llvm::SmallVector<Base, mostRemembered> bases_;
};

} // namespace

std::unique_ptr<Pass> createOffsetSplitting(PassContext &context) {
  return std::make_unique<OffsetSplitting>(context);
}

} // namespace pleat
