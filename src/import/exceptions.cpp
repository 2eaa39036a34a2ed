#include "import/exceptions.h"

#include "read/text_of.h"

#include <llvm/IR/EHPersonalities.h>
#include <llvm/IR/InlineAsm.h>

namespace pleat {

SymbolId exceptionTypeOf(Translation &in, const llvm::Constant *typeInfo) {
  if (!typeInfo)
    refuse("an exception type that is not constant");
  const std::scoped_lock held(in.lock);
  if (const auto *global = llvm::dyn_cast<llvm::GlobalValue>(typeInfo->stripPointerCasts()))
    return in.globals.symbolOf(*global);
  if (!llvm::isa<llvm::ConstantPointerNull>(typeInfo))
    refuse("the exception type " + textOf(*typeInfo));
  return {};
}

void ExceptionImporter::importPersonality() {
  hasUsablePersonality_ = false;
  if (!in_.source().hasPersonalityFn())
    return;
  const std::scoped_lock held(in_.lock);
  const auto *routine =
      llvm::dyn_cast<llvm::GlobalValue>(in_.source().getPersonalityFn()->stripPointerCasts());
  if (!routine)
    return;
  const llvm::EHPersonality kind = llvm::classifyEHPersonality(routine);
  hasUsablePersonality_ = kind != llvm::EHPersonality::GNU_CXX_SjLj;
  in_.facts().personality = in_.globals.symbolOf(*routine);
  in_.facts().alwaysNeedsPersonality = !llvm::isNoOpWithoutInvoke(kind);
  pads_.assign(in_.body().blocks.size(), SourceCall::none);
}

uint32_t ExceptionImporter::clausesOf(const Item &pad) {
  uint32_t &position = pads_[pad.block];
  if (position != SourceCall::none)
    return position;
  position = in_.facts().pads.size();
  LandingClauses &clauses = in_.facts().pads.emplace_back();
  clauses.cleansUp = pad.has(Item::CleansUp);
  for (const Item *operand : pad.operands) {
    const std::scoped_lock held(in_.lock);
    LandingClauses::Clause &clause = clauses.clauses.emplace_back();
    clause.isFilter = operand->type->isArrayTy();
    if (!clause.isFilter)
      clause.types = {exceptionTypeOf(in_, operand->constant())};
    else
      for (unsigned member = 0; const llvm::Constant *type = operand->constant()->getAggregateElement(member);
           ++member)
        clause.types.push_back(exceptionTypeOf(in_, type));
  }
  return position;
}

void ExceptionImporter::importInvoke(const Item &invoke) {
  constexpr float landingProbability = 1.0F / 65536;
  Function &function = in_.function();
  const Item &pad = in_.body().firstAfterPhis(invoke.numbers[1]);
  if (!hasUsablePersonality_ || pad.opcode != llvm::Instruction::LandingPad)
    refuse("this style of exception handling");
  if (invoke.callee().as<llvm::InlineAsm>() || invoke.intrinsic() != llvm::Intrinsic::not_intrinsic)
    refuse("invoke of inline assembly or of an intrinsic");
  const auto fields = in_.types.fieldsOf(pad.type);
  if (fields.size() != 2 || fields[0].type != in_.pointer || fields[1].type != i32)
    refuse("a landing pad of a type other than { ptr, i32 }");

  const BlockId calling = function.addBlock(), landing = function.addBlock();
  const Edge edges[] = {{calling, {}, 1 - landingProbability, true}, {landing, {}, landingProbability, true}};
  function.setSuccessors(in_.block(), edges);
  in_.add(Op::Try, Type(), {});

  in_.open(calling);
  calls_.importCall(invoke, landing, clausesOf(pad));
  blocks_.jumpAlong(blocks_.edgeTo(invoke.numbers[0], invoke.block));

  in_.open(landing);
  const Value caught[] = {in_.add(Op::Caught, in_.pointer, {}, Node::pack(landing.index, 0)),
                          in_.add(Op::Caught, i32, {}, Node::pack(landing.index, 1))};
  Edge onward = blocks_.edgeTo(pad.block, invoke.block);
  onward.arguments = function.copyValues(onward.arguments);
  onward.arguments.count += function.addValues(caught).count;
  blocks_.jumpAlong(onward);
}

void ExceptionImporter::importResume(const Item &resume) {
  Values exception;
  in_.appendFields(resume.operand(0), exception);
  if (exception.empty() || in_.typeOf(exception.front()) != in_.pointer)
    in_.types.refuseType("resume of type", *resume.operand(0).type);
  const bool hasSelector = exception.size() > 1 && in_.typeOf(exception[1]) == i32;
  in_.add(Op::Resume, Type(), {exception[0], hasSelector ? exception[1] : in_.function().undefined(i32)});
}

} // namespace pleat
