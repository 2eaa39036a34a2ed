// The pass `lower-bank` turns each access to the bank's address space into accesses of whole rows:
//
//     %x = load.i16 %p, in the other space    =>    %row = bankload %p
//                                                   %x = extractlane %row, (and (lshr %p, 1), lanes - 1)
//
// Such a machine has no masked or indexed access to its ordinary memory, so those become loops here too.
#include "bank/accesses.h"
#include "bank/passes.h"

#include <llvm/Support/MathExtras.h>

namespace pleat {
namespace {

class BankLowering final : public Pass {
public:
  explicit BankLowering(PassContext &context) : Pass(context), notices_(context.notices) {}

  void run() override {
    if (target_.machine().bank.addressSpace == 0)
      return;
    BankAccesses::AlignedValues aligned;
    for (const auto [parameter, passing] :
         llvm::zip_equal(function_.parameters.of(function_.values),
                         function_.signature.parameters.of(function_.passings)))
      aligned.emplace_back(parameter, uint64_t{1} << passing.pointeeAlignmentLog2);
    code_.attach(function_);
    BankAccesses memory(target_, code_, std::move(aligned));
    code_.rewrite(function_, [&](Value node) { lower(node, memory); });
  }

private:
  using Pointer = BankAccesses::Pointer;

  void lower(Value value, BankAccesses &memory) {
    const Node node = function_[value];
    const auto pointerAt = [&](unsigned position) {
      return Pointer{function_.operand(value, position), node.alignment(), true, node.access()};
    };
    if (node.op == Op::Load && node.access().isInOtherSpace)
      function_.replace(value, memory.load(node.type, pointerAt(0)));
    else if (node.op == Op::Store && node.access().isInOtherSpace)
      memory.store(function_.operand(value, 0), pointerAt(1));
    else if (isMemoryTransfer(node.op) &&
             (node.access().isInOtherSpace || TransferFacts::of(node).isSourceInOtherSpace))
      lowerTransfer(value, memory);
    else if (isOneOf(node.op, {Op::MaskedLoad, Op::MaskedStore, Op::Gather, Op::Scatter}))
      lowerLaneAccess(value, memory);
    else if (code_.place(value); node.op == Op::Call)
      for (const Value result : function_.calls[node.index()].results.of(function_.values))
        function_[result].block = code_.block();
  }

  void lowerTransfer(Value value, BankAccesses &memory) {
    const Node node = function_[value];
    const TransferFacts facts = TransferFacts::of(node);
    const Access access{.isVolatile = node.is(Node::Volatile)};
    const Value source = function_.operand(value, 1);
    const Pointer to{function_.operand(value, 0), uint64_t{1} << facts.destinationAlignmentLog2,
                     node.access().isInOtherSpace, access};
    const Pointer from{source, uint64_t{1} << facts.sourceAlignmentLog2, facts.isSourceInOtherSpace, access};
    const bool fills = node.op == Op::MemSet;
    memory.transfer(to, fills ? Pointer{} : from, fills ? source : Value(), function_.operand(value, 2));
  }

  void lowerLaneAccess(Value value, BankAccesses &memory) {
    const Node node = function_[value];
    const Composer::Values operands(function_.operands(value).begin(), function_.operands(value).end());
    const bool isInBank = node.access().isInOtherSpace;
    const Type type = function_.typeOf(operands[0]);
    const unsigned narrowBits = isInBank ? module_.otherPointerBits : module_.pointerBits;
    BankAccesses::Lanes lanes{.value = operands[0],
                              .mask = operands[1],
                              .base = {operands[2], node.alignment(), isInBank},
                              .scale = type.element().bytes(),
                              .stores = has(node.op, OpInfo::Stores),
                              .addressBits = narrowBits != 0 ? narrowBits : target_.machine().pointer.bits()};
    if (node.op == Op::Gather || node.op == Op::Scatter)
      readIndices(Composer::Values(operands.begin() + 2, operands.end()), lanes);
    else
      lanes.base.alignment = llvm::MinAlign(node.alignment(), lanes.scale);
    std::string whySlow;
    if (const Value loaded = memory.access(lanes, whySlow))
      function_.replace(value, loaded);
    if (!whySlow.empty())
      notices_.push_back({Notice::Kind::Remark, "a " + std::string(infoOf(node.op).spelling) + " of " +
                                                    type.name() + " goes a lane at a time, because " +
                                                    whySlow});
  }

  /// `address` has the base, the indices, the scale and whether the indices are signed.
  void readIndices(Composer::Values address, BankAccesses::Lanes &lanes) {
    // The addresses wrap anyway, so the mask that keeps a pointer narrow would only hide their sum.
    if (const Value masked = address[1];
        function_.isConstant(address[0], 0) && function_.isConstant(address[2], 1) &&
        function_[masked].op == Op::And && function_.typeOf(masked).element() == target_.machine().pointer &&
        function_.isConstant(function_.operand(masked, 1),
                             static_cast<int64_t>(llvm::maxUIntN(lanes.addressBits)))) {
      address.clear();
      code_.splitAddresses(function_.operand(masked, 0), address);
    }
    lanes.base.address = address[0];
    lanes.indices = address[1];
    lanes.scale = function_[address[2]].immediate;
    lanes.isSigned = !function_.isConstant(address[3], 0);
  }

  Composer code_;
  std::vector<Notice> &notices_;
};

} // namespace

std::unique_ptr<Pass> createBankLowering(PassContext &context) {
  return std::make_unique<BankLowering>(context);
}

} // namespace pleat
