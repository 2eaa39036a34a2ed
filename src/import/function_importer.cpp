#include "import/function_importer.h"

#include "import/accesses.h"
#include "import/debug_scopes.h"
#include "import/intrinsics.h"
#include "import/loops.h"
#include "import/operators.h"
#include "ir/strictness.h"

#include <llvm/IR/InlineAsm.h>

namespace pleat {

void FunctionImporter::run(Body &body, Function &function) {
  in_.start(body, function);
  function.placement = in_.globals.placementOf(*body.function);
  if (in_.globals.asksObjectSizes())
    objectSizes_.emplace(in_);
  calls_.importSignature();
  exceptions_.importPersonality();
  order_ = blocks_.findBlocks(objectSizes_ ? &*objectSizes_ : nullptr);
  keptPointers_.clear();
  places_.resize(in_.options.feedsOptimizer && body.subprogram ? body.code.size() : 0);
  for (const uint32_t block : order_) {
    blocks_.open(block);
    if (block == body.entry && !in_.options.optimizes)
      for (unsigned index = 0; index < body.arguments.size(); ++index)
        if (body.function->hasParamAttribute(index, llvm::Attribute::StructRet))
          keepPointer(*body.arguments[index]);
    for (const Item *instruction : body.codeOf(block)) {
      in_.setLocation(debugLocationOf(body, *instruction));
      if (!places_.empty())
        places_[instruction->position] = {in_.block(), function[in_.block()].code.count};
      importInstruction(*instruction);
    }
  }
  if (!body.loops.empty())
    importLoops(in_, blocks_, order_);
  if (function.attributes.hasStrictFloats)
    makeStrict(function, 1, Node::MustRaise);
}

/// Unoptimized code keeps every variable within a debugger's reach. So a pointer that is the only way to one
/// gets a copy in the frame, whether or not there is debug information.
void FunctionImporter::keepPointer(const Item &pointer) {
  const uint32_t bytes = in_.pointer.bytes();
  in_.facts().objects.append({});
  const Value copy =
      in_.function().addressOf(in_.function().stackObjects.append({bytes, bytes}), in_.pointer);
  in_.store(in_.valueOf(pointer), copy, bytes);
  keptPointers_[&pointer] = copy;
}

void FunctionImporter::importInstruction(const Item &instruction) {
  using llvm::Instruction;
  switch (instruction.opcode) {
  case Instruction::LandingPad:
  case Instruction::PHI: return; // They are parameters of their block.
  case Instruction::Alloca:
    instruction.word = importAlloca(in_, instruction).index;
    if (!in_.options.optimizes && !instruction.isStaticAlloca(in_.body().entry))
      keepPointer(instruction);
    return;
  case Instruction::Load: return importLoad(in_, instruction);
  case Instruction::Store: return importStore(in_, instruction);
  case Instruction::Fence:
  case Instruction::AtomicCmpXchg:
  case Instruction::AtomicRMW: return importAtomic(in_, instruction);
  case Instruction::Call: return importCall(instruction);
  case Instruction::ExtractValue: return in_.extractMember(instruction);
  case Instruction::InsertValue: return in_.insertMember(instruction);
  case Instruction::Select:
  case Instruction::Freeze:
    if (instruction.type->isAggregateType())
      return importFieldByField(in_, instruction);
    break;

  case Instruction::Br: return blocks_.importBranch(instruction);
  case Instruction::Switch: return blocks_.importSwitch(instruction);
  case Instruction::IndirectBr: return blocks_.importIndirectBranch(instruction);
  case Instruction::CallBr:
    return blocks_.importAssemblyExits(instruction, calls_.importAssembly(instruction));
  case Instruction::Invoke: return exceptions_.importInvoke(instruction);
  case Instruction::Resume: return exceptions_.importResume(instruction);
  case Instruction::Unreachable: in_.add(Op::Unreachable, Type(), {}); return;
  case Instruction::Ret: {
    Values results;
    if (!instruction.operands.empty())
      in_.appendFields(instruction.operand(0), results);
    in_.add(Op::Return, Type(), results);
    return;
  }

  case Instruction::VAArg:
  case Instruction::CleanupPad:
  case Instruction::CleanupRet:
  case Instruction::CatchPad:
  case Instruction::CatchRet:
  case Instruction::CatchSwitch: refuse(llvm::Twine("instruction ") + instruction.opcodeName());
  default: break;
  }
  instruction.word = importOperator(in_, instruction).index;
}

void FunctionImporter::importCall(const Item &call) {
  const auto *callee = call.callee().as<llvm::Function>();
  if (!callee || !callee->isIntrinsic()) {
    if (call.callee().as<llvm::InlineAsm>())
      calls_.importAssembly(call);
    else
      calls_.importCall(call);
  } else if (call.intrinsic() == llvm::Intrinsic::objectsize) {
    call.word = objectSizes_->import(call).index;
  } else if (!importIntrinsic(in_, call, call.intrinsic())) {
    calls_.importNamedIntrinsic(call);
  }
}

} // namespace pleat
