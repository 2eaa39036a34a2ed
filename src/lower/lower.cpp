// The pass `lower` decides what the importer only recorded: the function's features and conventions, its
// stack protector, the fences of its atomics, its exception tables, and what its intrinsics and inline
// assembly become.
//
//   function @f, with ssp            function @f
//     lifetimestart %buffer            store (load <the guard>), %slot
//     call "ccc" @fill(%buffer)        call @fill(%buffer)
//     lifetimeend %buffer        =>    branch (eq (load %slot), (load <the guard>)), intact, smashed
//     return                         intact:  return
//                                    smashed: call @__stack_chk_fail()
//
// It is one walk over the code. Each family of decisions is a part of its own, over the core in lowering.h.
#include "lower/accesses.h"
#include "lower/assembly.h"
#include "lower/attributes.h"
#include "lower/calls.h"
#include "lower/constant_queries.h"
#include "lower/passes.h"
#include "lower/probes.h"
#include "lower/shared_slots.h"

#include <llvm/ADT/DenseMap.h>

namespace pleat {
namespace {

class LoweringPass final : public Pass {
public:
  explicit LoweringPass(PassContext &context) : Pass(context), code_(context) {}

  void run() override {
    code_.start(function_);
    setAttributes();
    if (removeRuledOutEdges(function_))
      flow_.update(function_);
    exceptions_.choosePersonality();
    protector_.plan();
    if (options_.optimizes() && !code_.attributes().has("optnone"))
      sharedSlots_.merge(function_);
    calls_.lowerSignature();
    previous_ = {};
    code_.rewrite(function_, [&](Value node) {
      if (!previous_)
        enterFunction(node);
      lower(node);
      previous_ = node;
    });
    calls_.settleTailCalls();
    keepFramePointerForProbes(function_);
    function_.phase = Phase::Generic;
  }

private:
  void setAttributes() {
    auto known = attributes_.find(&code_.attributes());
    if (known == attributes_.end())
      known =
          attributes_.try_emplace(&code_.attributes(), interpretAttributes(code_, code_.attributes())).first;
    const FunctionAttributes imported = std::exchange(function_.attributes, known->second);
    function_.attributes.hasStrictFloats = imported.hasStrictFloats;
    // An unwind table holds distances of 32 bits.
    function_.attributes.needsUnwindTable =
        imported.needsUnwindTable &&
        target_.machine().relativeRelocations[std::countr_zero(i32.bytes())] != 0;
  }

  /// That code has no place in the source.
  void enterFunction(Value first) {
    code_.setLocation(0);
    calls_.enterFunction();
    code_.setLocation(function_[first].location);
  }

  /// Places the node, or replaces it, or drops it.
  void lower(Value value) {
    Node &node = function_[value];
    switch (node.op) {
    case Op::Load:
    case Op::Store:
      if (const Access access = node.access(); access.ordering != Ordering::NotAtomic)
        return lowerAtomic(code_, value);
      else if (access.isNonTemporal && !access.isInOtherSpace)
        return lowerNonTemporal(code_, value);
      break;
    case Op::AtomicUpdate:
    case Op::CompareAndSwap:
    case Op::Fence: return lowerAtomic(code_, value);
    case Op::MemCopy:
    case Op::MemMove:
    case Op::MemSet: return lowerTransfer(code_, value);
    case Op::StackAllocate: return lowerStackAllocation(code_, value);
    case Op::LifetimeStart:
    case Op::LifetimeEnd: return;
    case Op::IsConstant:
    case Op::ObjectSize: return function_.replace(value, answerConstantQuery(function_, value));
    case Op::Call: return lowerAnyCall(value);
    case Op::Return: return calls_.lowerReturn(value);
    case Op::Try: return lowerTry(value);
    case Op::ExceptionType: return lowerExceptionType(value);
    case Op::Resume: return lowerResume(value);
    case Op::Unreachable: return lowerUnreachable(value);
    case Op::ExtractLane:
    case Op::InsertLane: return lowerLaneMove(value);
    default:
      // No later pass reads the fast-math flags, and they would keep equal instructions apart.
      if (!has(node.op, OpInfo::Masked | OpInfo::Atomic))
        node.flags &= ~Node::FastMath;
    }
    code_.place(value);
  }

  void lowerAnyCall(Value call) {
    const SourceCall &source = code_.sourceOf(call);
    if (!source.intrinsic.empty())
      lowerIntrinsic(code_, call);
    else if (source.assembly != SourceCall::none)
      lowerAssembly(code_, call);
    else
      calls_.lowerCall(call);
  }

  /// The protector's check ends a block, so it must come before the Try, and not between that and its call.
  void lowerTry(Value node) {
    if (protector_.isNeeded()) {
      const Range edges = function_[code_.block()].successors;
      const BlockId calling = function_[EdgeId(edges.first)].to,
                    landing = function_[EdgeId(edges.first + 1)].to;
      const auto code = function_.code(calling);
      const auto call = std::ranges::find_if(code, [&](Value each) {
        return function_[each].op == Op::Call && function_.calls[function_[each].index()].landing == landing;
      });
      if (call != code.end())
        protector_.checkBefore(code_.sourceOf(*call));
      function_[code_.block()].successors = edges;
    }
    code_.place(node);
  }

  void lowerExceptionType(Value node) {
    const Node &type = function_[function_.operand(node, 0)];
    function_.replace(node, function_.constant(i32, exceptions_.typeNumberOf(
                                                        type.op == Op::Symbol ? type.symbol() : SymbolId())));
  }

  void lowerResume(Value node) {
    protector_.check();
    code_.callLibrary("_Unwind_Resume", Type(), std::array{function_.operand(node, 0)});
    code_.add(Op::Unreachable, Type(), {});
  }

  void lowerUnreachable(Value node) {
    const LoweringOptions &options = options_.lowering;
    const bool followsNoReturn =
        previous_ &&
        (function_[previous_].op == Op::Trap ||
         (function_[previous_].op == Op::Call && code_.sourceOf(previous_).has(SourceAttributes::NoReturn)));
    if (options.trapsIfUnreachable && (options.trapsAfterNoReturn || !followsNoReturn))
      code_.add(Op::Trap, Type(), {});
    code_.place(node);
  }

  /// A lane that has only now become a constant must be an i32 that is in range.
  void lowerLaneMove(Value node) {
    const Value lane = function_.operands(node).back();
    if (function_.isConstant(lane) &&
        function_[lane].unsignedImmediate() >= function_.typeOf(function_.operand(node, 0)).lanes())
      return function_.replace(node, function_.undefined(function_.typeOf(node)));
    if (function_.isConstant(lane)) {
      const Value narrowed = code_.resize(lane, i32, Op::ZeroExtend);
      function_.operands(node).back() = narrowed;
    }
    code_.place(node);
  }

  Lowering code_;
  Protector protector_{code_};
  ExceptionLowering exceptions_{code_};
  CallLowering calls_{code_, protector_, exceptions_};
  SharedSlots sharedSlots_;
  llvm::DenseMap<const SourceAttributes *, FunctionAttributes> attributes_;
  Value previous_; ///< The imported node before the one at hand. None at the start.
};

} // namespace

std::unique_ptr<Pass> createLowering(PassContext &context) { return std::make_unique<LoweringPass>(context); }

} // namespace pleat
