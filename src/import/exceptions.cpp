// The part of FunctionImporter that handles invoke, landing pads and resume, for personalities that use the
// tables of the Itanium C++ ABI.
#include "import/function_importer.h"

#include "ir/error.h"

#include <llvm/IR/EHPersonalities.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/Support/LEB128.h>

namespace pleat {
namespace {

constexpr float landingProbability = 1.0F / 65536;

template <class Encoder, class Number>
void appendLeb128(std::vector<uint8_t> &bytes, Encoder encode, Number number) {
  uint8_t buffer[10];
  bytes.insert(bytes.end(), buffer, buffer + encode(number, buffer, 0));
}
constexpr unsigned (*encodeSigned)(int64_t, uint8_t *, unsigned) = llvm::encodeSLEB128;
constexpr unsigned (*encodeUnsigned)(uint64_t, uint8_t *, unsigned) = llvm::encodeULEB128;

} // namespace

uint32_t FunctionImporter::typeNumberOf(const llvm::Constant *typeInfo) {
  if (!typeInfo)
    refuse("an exception type that is not constant");
  SymbolId symbol;
  if (const auto *global = llvm::dyn_cast<llvm::GlobalValue>(typeInfo->stripPointerCasts()))
    symbol = globals_.symbolOf(*global);
  else if (!llvm::isa<llvm::ConstantPointerNull>(typeInfo))
    refuse("the exception type " + textOf(*typeInfo));
  std::vector<SymbolId> &types = function().exceptions.types;
  const auto position = static_cast<uint32_t>(std::ranges::find(types, symbol) - types.begin());
  if (position == types.size())
    types.push_back(symbol);
  return position + 1;
}

uint32_t FunctionImporter::actionOf(const Item &pad) {
  if (pad.operands.empty())
    return 0;
  uint32_t &action = blocks_[pad.block].action;
  if (action != 0)
    return action;
  ExceptionTables &tables = function().exceptions;
  action = tables.actions.size() + 1;
  const unsigned count = pad.operands.size() + pad.has(Item::CleansUp);
  for (unsigned index = 0; index < count; ++index) {
    int64_t filter = 0;
    if (index < pad.operands.size() && !pad.operand(index).type->isArrayTy()) {
      filter = typeNumberOf(pad.operand(index).constant());
    } else if (index < pad.operands.size()) {
      filter = -1 - static_cast<int64_t>(tables.specifications.size());
      for (unsigned member = 0;
           const llvm::Constant *type = pad.operand(index).constant()->getAggregateElement(member); ++member)
        appendLeb128(tables.specifications, encodeUnsigned, typeNumberOf(type));
      tables.specifications.push_back(0);
    }
    appendLeb128(tables.actions, encodeSigned, filter);
    tables.actions.push_back(index + 1 < count ? 1 : 0); // The distance from here to the next record.
  }
  return action;
}

const llvm::GlobalValue *FunctionImporter::personality() const {
  return source_->hasPersonalityFn()
             ? llvm::dyn_cast<llvm::GlobalValue>(source_->getPersonalityFn()->stripPointerCasts())
             : nullptr;
}

/// The known routines do nothing for a function without landing pads, but any other must still be called.
void FunctionImporter::keepUnknownPersonality() {
  if (function().exceptions.personality || !function().attributes.needsUnwindTable ||
      target_.machine().exceptionRegisters[0] == Register::None)
    return;
  if (const llvm::GlobalValue *routine = personality();
      routine && !llvm::isNoOpWithoutInvoke(llvm::classifyEHPersonality(routine)))
    function().exceptions.personality = globals_.symbolOf(*routine);
}

/// The Try comes before the call, so nothing that follows the call is taken to be there in the landing pad.
void FunctionImporter::importInvoke(const Item &invoke) {
  const llvm::GlobalValue *routine = personality();
  const Item &pad = body_->firstAfterPhis(invoke.numbers[1]);
  if (!routine || pad.opcode != llvm::Instruction::LandingPad ||
      llvm::classifyEHPersonality(routine) == llvm::EHPersonality::GNU_CXX_SjLj)
    refuse("this style of exception handling");
  if (target_.machine().exceptionRegisters[0] == Register::None)
    refuse("exception handling on this target");
  if (invoke.callee().as<llvm::InlineAsm>() || invoke.intrinsic() != llvm::Intrinsic::not_intrinsic)
    refuse("invoke of inline assembly or of an intrinsic");
  function().exceptions.personality = globals_.symbolOf(*routine);

  if (guardSlot_)
    checkStackGuardBefore(invoke);
  const BlockId calling = function().addBlock(), landing = function().addBlock();
  const Edge edges[] = {{calling, {}, 1 - landingProbability, true}, {landing, {}, landingProbability, true}};
  function().setSuccessors(builder_.block(), edges);
  builder_.add(Op::Try, Type(), {});
  auto jumpAlong = [&](const Edge &edge) {
    function().setSuccessors(builder_.block(), {&edge, 1});
    builder_.add(Op::Jump, Type(), {});
  };

  builder_.open(calling);
  importFunctionCall(invoke, {.landing = landing, .action = actionOf(pad)});
  jumpAlong(edgeTo(invoke.numbers[0], invoke.block));

  builder_.open(landing);
  const auto parts = types_.partsOf(pad.type);
  if (parts.size() != 2 || parts[0].type != pointer_ || parts[1].type != i32)
    refuse("a landing pad of a type other than { ptr, i32 }");
  const Value caught[] = {builder_.add(Op::Caught, pointer_, {}, Node::pack(landing.index, 0)),
                          builder_.add(Op::Caught, i32, {}, Node::pack(landing.index, 1))};
  Edge onward = edgeTo(pad.block, invoke.block);
  onward.arguments = function().copyValues(onward.arguments);
  onward.arguments.count += function().addValues(caught).count;
  jumpAlong(onward);
}

void FunctionImporter::importResume(const Item &resume) {
  Values exception;
  appendParts(resume.operand(0), exception);
  if (exception.empty() || typeOf(exception.front()) != pointer_)
    refuse("resume of type " + textOf(*resume.operand(0).type));
  if (guardSlot_)
    checkStackGuard();
  callLibrary("_Unwind_Resume", Type(), {exception.data(), 1});
  builder_.add(Op::Unreachable, Type(), {});
}

} // namespace pleat
