// The part of FunctionImporter that handles invoke, landing pads and resume, for personalities that use the
// tables of the Itanium C++ ABI.
#include "import/function_importer.h"

#include "ir/error.h"

#include <llvm/IR/EHPersonalities.h>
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

uint32_t FunctionImporter::typeNumberOf(const llvm::Value *typeInfo) {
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

uint32_t FunctionImporter::actionOf(const llvm::LandingPadInst &pad) {
  if (pad.getNumClauses() == 0)
    return 0;
  uint32_t &action = factsOf(*pad.getParent()).action;
  if (action != 0)
    return action;
  ExceptionTables &tables = function().exceptions;
  action = tables.actions.size() + 1;
  const unsigned count = pad.getNumClauses() + pad.isCleanup();
  for (unsigned index = 0; index < count; ++index) {
    int64_t filter = 0;
    if (index < pad.getNumClauses() && pad.isCatch(index)) {
      filter = typeNumberOf(pad.getClause(index));
    } else if (index < pad.getNumClauses()) {
      filter = -1 - static_cast<int64_t>(tables.specifications.size());
      for (unsigned member = 0;
           const llvm::Constant *type = pad.getClause(index)->getAggregateElement(member); ++member)
        appendLeb128(tables.specifications, encodeUnsigned, typeNumberOf(type));
      tables.specifications.push_back(0);
    }
    appendLeb128(tables.actions, encodeSigned, filter);
    tables.actions.push_back(index + 1 < count ? 1 : 0); // The distance from here to the next record.
  }
  return action;
}

/// The Try comes before the call, so nothing that follows the call is taken to be there in the landing pad.
void FunctionImporter::importInvoke(const llvm::InvokeInst &invoke) {
  const auto *personality =
      llvm::dyn_cast<llvm::GlobalValue>(source_->getPersonalityFn()->stripPointerCasts());
  const llvm::LandingPadInst *pad = invoke.getUnwindDest()->getLandingPadInst();
  if (!personality || !pad || llvm::classifyEHPersonality(personality) == llvm::EHPersonality::GNU_CXX_SjLj)
    refuse("this style of exception handling");
  if (target_.machine().exceptionRegisters[0] == Register::None)
    refuse("exception handling on this target");
  if (invoke.isInlineAsm() || invoke.getIntrinsicID() != llvm::Intrinsic::not_intrinsic)
    refuse("invoke of inline assembly or of an intrinsic");
  function().exceptions.personality = globals_.symbolOf(*personality);

  const BlockId calling = function().addBlock(), landing = function().addBlock();
  const Edge edges[] = {{calling, {}, 1 - landingProbability, true}, {landing, {}, landingProbability, true}};
  function().setSuccessors(builder_.block(), edges);
  builder_.add(Op::Try, Type(), {});
  auto jumpAlong = [&](const Edge &edge) {
    function().setSuccessors(builder_.block(), {&edge, 1});
    builder_.add(Op::Jump, Type(), {});
  };

  builder_.open(calling);
  importFunctionCall(invoke, {.landing = landing, .action = actionOf(*pad)});
  jumpAlong(edgeTo(*invoke.getNormalDest(), *invoke.getParent()));

  builder_.open(landing);
  const auto parts = types_.partsOf(pad->getType());
  if (parts.size() != 2 || parts[0].type != pointer_ || parts[1].type != i32)
    refuse("a landing pad of a type other than { ptr, i32 }");
  const Value caught[] = {builder_.add(Op::Caught, pointer_, {}, Node::pack(landing.index, 0)),
                          builder_.add(Op::Caught, i32, {}, Node::pack(landing.index, 1))};
  Edge onward = edgeTo(*invoke.getUnwindDest(), *invoke.getParent());
  onward.arguments = function().copyValues(onward.arguments);
  onward.arguments.count += function().addValues(caught).count;
  jumpAlong(onward);
}

void FunctionImporter::importResume(const llvm::ResumeInst &resume) {
  Values exception;
  appendParts(resume.getValue(), exception);
  callLibrary("_Unwind_Resume", Type(), {exception.data(), 1});
  builder_.add(Op::Unreachable, Type(), {});
}

} // namespace pleat
