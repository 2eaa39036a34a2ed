// The part of FunctionImporter that handles parameters, calls and returns.
#include "import/function_importer.h"

#include "ir/error.h"
#include "target/passing.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace pleat {
namespace {

using llvm::Attribute;

/// LLVM exports no table of these names, but prints them in declarations.
std::string conventionName(llvm::CallingConv::ID id, llvm::LLVMContext &context) {
  if (id == llvm::CallingConv::C)
    return "ccc";
  if (id == llvm::CallingConv::Fast)
    return "fastcc";
  llvm::Module module("", context);
  auto *sample = llvm::Function::Create(llvm::FunctionType::get(llvm::Type::getVoidTy(context), false),
                                        llvm::GlobalValue::ExternalLinkage, "", module);
  sample->setCallingConv(id);
  std::string text;
  llvm::raw_string_ostream out(text);
  sample->print(out);
  return llvm::StringRef(text).split("declare ").second.split(" void").first.trim().str();
}

/// The first instruction from here on that makes code.
const Item &skipMarkers(const Body &body, const Item &first) {
  const Item *term = &first;
  while (makesNoCode(term->intrinsic()))
    term = &body.after(*term);
  return *term;
}

Passing passingOfPart(Passing whole, const TypeImporter::Part &part) {
  if (part.isOneLane)
    whole.flags |= Passing::OneLane;
  return whole;
}

} // namespace

uint8_t FunctionImporter::conventionOf(llvm::CallingConv::ID id) {
  for (auto [known, convention] : conventions_)
    if (known == id)
      return convention;
  const std::string name = conventionName(id, source_->getContext());
  for (size_t index = 0; index < target_.conventions.size(); ++index)
    for (const Text text : target_.conventions[index].names.of(target_.texts))
      if (target_.text(text) == name)
        return conventions_.emplace_back(id, index).second;
  refuse("calling convention " + name);
}

bool FunctionImporter::returnsInMemory(llvm::Type *type, uint8_t convention) {
  if (type->isVoidTy() || type->isPointerTy() ||
      (type->isIntegerTy() && type->getIntegerBitWidth() <= pointer_.bits()))
    return false;
  const TypeShapes shapes(target_, function().attributes.features);
  const PassingShapes passing(target_, shapes, target_.conventions[convention]);
  PassedParts results;
  for (const TypeImporter::Part &part : types_.partsOf(type))
    passing.appendParts(part.type, passingOfPart({}, part), results);
  return !passing.placeResults(results);
}

Passing FunctionImporter::passingOf(llvm::AttributeSet attributes) {
  Passing passing;
  for (const Attribute &attribute : attributes) {
    settings_.checkParameter(attribute);
    switch (attribute.isStringAttribute() ? Attribute::None : attribute.getKindAsEnum()) {
    case Attribute::ZExt: passing.flags |= Passing::ZeroExtended; break;
    case Attribute::SExt: passing.flags |= Passing::SignExtended; break;
    case Attribute::StructRet: passing.flags |= Passing::ResultPointer; break;
    case Attribute::Nest: passing.flags |= Passing::Chain; break;
    case Attribute::ByVal: {
      const uint64_t bytes = types_.strideOf(attribute.getValueAsType());
      const llvm::Align alignment = attributes.getStackAlignment().value_or(
          attributes.getAlignment().value_or(types_.layout().getABITypeAlign(attribute.getValueAsType())));
      if (!llvm::isUInt<31>(bytes) || !llvm::isUInt<16>(alignment.value()))
        refuse("the size or alignment of a byval argument");
      passing.flags |= Passing::InMemory;
      passing.bytes = static_cast<uint32_t>(bytes);
      passing.alignment = static_cast<uint16_t>(alignment.value());
      break;
    }
    case Attribute::InReg:
      if (llvm::none_of(target_.passingRules, [](const PassingRule &rule) { return rule.markedOnly; }))
        refuse("parameter attribute inreg");
      passing.flags |= Passing::Marked;
      break;
    default: break;
    }
  }
  return passing;
}

FunctionImporter::CallAttributes FunctionImporter::digest(llvm::AttributeList attributes) {
  if (attributes.isEmpty())
    return {};
  if (const auto known = callAttributes_.find(attributes); known != callAttributes_.end())
    return known->second;
  const llvm::AttributeSet own = attributes.getFnAttrs();
  settings_.checkCall(own);
  const auto first = static_cast<uint32_t>(passings_.size());
  for (const llvm::AttributeSet set : llvm::drop_begin(attributes)) // The function's own come first.
    passings_.push_back(passingOf(set));
  return callAttributes_[attributes] = {.passings = {first, static_cast<uint32_t>(passings_.size()) - first},
                                        .isCold = own.hasAttribute(Attribute::Cold),
                                        .returnsTwice = own.hasAttribute(Attribute::ReturnsTwice),
                                        .isForbidden = own.hasAttribute("dontcall-error") ||
                                                       own.hasAttribute("dontcall-warn"),
                                        .neverReturns = own.hasAttribute(Attribute::NoReturn),
                                        .neverUnwinds = own.hasAttribute(Attribute::NoUnwind),
                                        .isUntracked = own.hasAttribute(Attribute::NoCfCheck),
                                        .isUnique = own.hasAttribute(Attribute::NoMerge)};
}

FunctionImporter::CallAttributes FunctionImporter::attributesOfCall(const Item &call) {
  CallAttributes own = digest(call.attributes);
  if (const llvm::Function *callee = call.calledFunction()) {
    const CallAttributes declared = digest(callee->getAttributes());
    own.neverReturns |= declared.neverReturns;
    own.neverUnwinds |= declared.neverUnwinds;
  }
  return own;
}

void FunctionImporter::reportForbiddenCall(const Item &call) const {
  const llvm::Function &callee = *call.calledFunction();
  const auto message = [&](const char *verb, const char *attribute) {
    return ("'" + callee.getName() + "' " + verb +
            " not be called: " + callee.getFnAttribute(attribute).getValueAsString())
        .str();
  };
  if (callee.hasFnAttribute("dontcall-error"))
    throw CompileError(message("must", "dontcall-error"));
  if (const auto *original = call.as<llvm::CallInst>(); original && options_.warnOfCall)
    options_.warnOfCall(*original);
  else if (options_.warn)
    options_.warn("in function '" + source_->getName().str() + "': " + message("should", "dontcall-warn"));
}

Range FunctionImporter::addPassings(Passing passing, size_t count) {
  std::vector<Passing> &passings = function().passings;
  const Range range{static_cast<uint32_t>(passings.size()), static_cast<uint32_t>(count)};
  for (; count != 0; --count)
    passings.push_back(passing);
  return range;
}

Range FunctionImporter::addPassings(Passing passing, std::span<const TypeImporter::Part> parts) {
  std::vector<Passing> &passings = function().passings;
  const Range range{static_cast<uint32_t>(passings.size()), static_cast<uint32_t>(parts.size())};
  for (const TypeImporter::Part &part : parts)
    passings.push_back(passingOfPart(passing, part));
  return range;
}

void FunctionImporter::importParameters() {
  const CallAttributes attributes = digest(source_->getAttributes());
  Signature &signature = function().signature;
  signature.convention = conventionOf(source_->getCallingConv());
  signature.isVariadic = source_->isVarArg();
  if (signature.isVariadic && target_.conventions[signature.convention].vaList.empty())
    refuse("a variadic function with this calling convention");
  Values parameters;
  resultPointer_ = {};
  if (returnsInMemory(source_->getReturnType(), signature.convention)) {
    resultPointer_ = parameters.emplace_back(function().create(Op::Parameter, pointer_));
    addPassings({Passing::ResultPointer}, 1);
  }
  for (unsigned position = 1; const Item *argument : body_->arguments) {
    const Passing passing = passingAt(attributes, position++);
    if (isSplit(passing, signature.convention)) {
      argument->word = splitParameter(passing, parameters).index;
      continue;
    }
    const size_t first = parameters.size();
    const auto parts = types_.partsOf(argument->type);
    for (const TypeImporter::Part &part : parts)
      parameters.push_back(function().create(Op::Parameter, part.type));
    addPassings(passing, parts);
    define(*argument, std::span(parameters).subspan(first));
  }
  for (const Value parameter : parameters)
    function()[parameter].block = BlockId(0);
  function().parameters = function().addValues(parameters);
  signature.parameters = {0, function().parameters.count};
  signature.results =
      addPassings(passingAt(attributes, 0), resultPointer_ ? std::span<const TypeImporter::Part>()
                                                           : types_.partsOf(source_->getReturnType()));
}

void FunctionImporter::importReturn(const Item &source) {
  const bool hasLeft =
      function().attributes.requiresTailCall &&
      llvm::any_of(body_->codeOf(source.block), [](const Item *term) { return term->has(Item::MustTail); });
  Values results;
  if (!source.operands.empty() && !(hasLeft && resultPointer_))
    appendParts(source.operand(0), results);
  if (resultPointer_ && !hasLeft) {
    llvm::Type *type = source_->getReturnType();
    storeParts(type, results, resultPointer_, types_.layout().getABITypeAlign(type), 0);
    results.clear();
  }
  if (!hasLeft)
    leaveFunction();
  builder_.add(Op::Return, Type(), results);
}

void FunctionImporter::leaveFunction() {
  if (isProfiled_)
    callProfilingHook("instrument-function-exit-inlined");
  if (guardSlot_)
    checkStackGuard();
}

void FunctionImporter::importCall(const Item &call) {
  if (const auto *callee = call.callee().as<llvm::Function>(); callee && callee->isIntrinsic())
    return importIntrinsic(call, call.intrinsic());
  if (call.callee().as<llvm::InlineAsm>())
    return importAssembly(call);
  if (guardSlot_)
    checkStackGuardBefore(call);
  importFunctionCall(call, {});
}

/// Whether it is the library's memcmp or bcmp.
bool FunctionImporter::comparesMemory(const Item &call, const llvm::Function &callee) const {
  if (call.arguments().size() != 3 || !call.type->isIntegerTy(32) || call.isTerminator())
    return false;
  const llvm::StringRef name = callee.getName();
  if (name != "bcmp" && name != "memcmp")
    return false;
  return (!call.hasAttribute(Attribute::NoBuiltin) || call.hasAttribute(Attribute::Builtin)) &&
         !source_->hasFnAttribute("no-builtins") && !source_->hasFnAttribute(("no-builtin-" + name).str()) &&
         call.operand(0).type->isPointerTy() && call.operand(1).type->isPointerTy() &&
         call.operand(2).type->isIntegerTy() && !globals_.isDefined(callee);
}

bool FunctionImporter::isOnlyTestedForZero(const Item &call) {
  if (zeroTests_.empty()) {
    zeroTests_.resize(body_->code.size());
    for (const Item *term : body_->code)
      if (term->opcode == llvm::Instruction::ICmp && term->operand(0).isInstruction() &&
          term->operand(1).isNumber(0) &&
          llvm::ICmpInst::isEquality(static_cast<llvm::CmpInst::Predicate>(term->detail)))
        ++zeroTests_[term->operand(0).position];
  }
  return zeroTests_[call.position] == call.useCount;
}

void FunctionImporter::importFunctionCall(const Item &call, CallSite site) {
  if (const auto *original = call.as<llvm::CallBase>(); original && original->hasOperandBundles())
    refuse("operand bundle '" + original->getOperandBundleAt(0).getTagName() + "'");

  // As in LLVM, a direct callee's attributes hold for the call too.
  const llvm::Function *callee = call.calledFunction();
  const CallAttributes own = digest(call.attributes),
                       declared = callee ? digest(callee->getAttributes()) : CallAttributes();
  if (declared.isForbidden)
    reportForbiddenCall(call);
  auto passingFor = [&](unsigned position) {
    Passing passing = passingAt(own, position), other = passingAt(declared, position);
    if (other.is(Passing::InMemory) && !passing.is(Passing::InMemory))
      std::swap(passing, other);
    passing.flags |= other.flags;
    return passing;
  };
  function()[builder_.block()].isCold |= own.isCold || declared.isCold;
  function().attributes.callsReturnsTwice |= own.returnsTwice || declared.returnsTwice;

  function().attributes.keepsCallsApart |= own.isUnique || declared.isUnique;
  site.isUntracked = own.isUntracked && globals_.marksBranchTargets() && !call.callee().as<llvm::Function>();
  if (site.isUntracked && target_.machine().untrackedCall == noForm)
    refuse("nocf_check on this target");
  if (callee && comparesMemory(call, *callee)) {
    site.comparesMemory = callee->getName() == "bcmp" || isOnlyTestedForZero(call);
    if (!site.comparesMemory && importShortOrdering(call))
      return;
  }
  Signature &signature = site.signature;
  signature.convention = conventionOf(call.detail);
  signature.isVariadic = call.functionType()->isVarArg();
  if (signature.isVariadic && target_.conventions[signature.convention].vaList.empty())
    refuse("a variadic call with this calling convention");
  signature.parameters.first = static_cast<uint32_t>(function().passings.size());
  Values operands{valueOf(call.callee())};
  llvm::Type *type = call.type;
  Value resultSpace;
  if (returnsInMemory(type, signature.convention)) {
    resultSpace = operands.emplace_back(
        call.has(Item::MustTail) ? resultPointer_
                                 : stackObject(types_.strideOf(type), types_.layout().getABITypeAlign(type)));
    addPassings({Passing::ResultPointer}, 1);
  }
  bool copiesMemory = false;
  for (unsigned index = 0, count = call.arguments().size(); index < count; ++index) {
    Passing passing = passingFor(1 + index);
    if (index >= call.functionType()->getNumParams())
      passing.flags |= Passing::Unnamed;
    copiesMemory |= passing.is(Passing::InMemory);
    if (isSplit(passing, signature.convention)) {
      splitArgument(valueOf(call.operand(index)), passing, signature.convention, operands);
      continue;
    }
    appendParts(call.operand(index), operands);
    if (llvm::Type *given = call.operand(index).type; given->isIntOrPtrTy())
      addPassings(passing, 1);
    else
      addPassings(passing, types_.partsOf(given));
  }
  signature.parameters.count = static_cast<uint32_t>(operands.size() - 1);
  const auto resultParts = resultSpace ? std::span<const TypeImporter::Part>() : types_.partsOf(type);
  const Passing resultPassing = passingFor(0);
  signature.results = addPassings(resultPassing, resultParts);

  if (call.has(Item::MustTail)) {
    leaveFunction();
    function().attributes.requiresTailCall = true;
    site.tail = CallSite::Tail::Required;
  } else if (call.has(Item::Tail) && !resultSpace && !copiesMemory && mayBeTailCall(call, resultPassing)) {
    site.tail = CallSite::Tail::Allowed;
  }
  Values results;
  addCall(site, operands, resultParts, results);
  if (resultSpace && site.tail == CallSite::Tail::Required)
    return;
  if (resultSpace)
    loadParts(type, resultSpace, types_.layout().getABITypeAlign(type), 0, results);
  define(call, results);
}

/// Whether the function does nothing after the call but return, with the call's result if with any.
bool FunctionImporter::isReturnedAtOnce(const Item &call) const {
  const Item *next = &skipMarkers(*body_, body_->after(call));
  if (next->opcode == llvm::Instruction::Br && next->operands.empty())
    next = &skipMarkers(*body_, body_->firstAfterPhis(next->numbers.front()));
  if (next->opcode != llvm::Instruction::Ret)
    return false;
  // A result on a register stack must be popped, even if it is not wanted.
  if (next->operands.empty())
    return call.type->isVoidTy() || call.type->isIntOrPtrTy();
  const Item &result = next->operand(0);
  if (result.opcode == llvm::Instruction::PHI && result.block == next->block && next->block != call.block)
    return call.useCount == 1 && &incomingValue(result, call.block) == &call;
  return &result == &call;
}

bool FunctionImporter::mayBeTailCall(const Item &call, Passing result) const {
  if (!options_.allowsTailCalls || !isReturnedAtOnce(call) || guardSlot_ || isProfiled_ || showsFrame_ ||
      resultPointer_ || source_->hasStructRetAttr() ||
      source_->getFnAttribute("disable-tail-calls").getValueAsString() == "true")
    return false;
  // The callee must extend the result as the caller promises to.
  const Range promised = function().signature.results;
  return promised.empty() || (function().passings[promised.first].flags & ~result.flags) == 0;
}

void FunctionImporter::addCall(CallSite site, std::span<const Value> operands,
                               std::span<const TypeImporter::Part> resultParts, Values &results) {
  builder_.add(Op::Call, Type(), operands, Node::pack(function().calls.size()));
  for (const TypeImporter::Part &part : resultParts)
    function()[results.emplace_back(function().create(Op::Result, part.type))].block = builder_.block();
  site.results = function().addValues(results);
  function().calls.push_back(site);
}

/// Its integer arguments are C's int.
Value FunctionImporter::callLibrary(std::string_view name, Type result, std::span<const Value> arguments) {
  const SymbolId callee = function().addLocalSymbol({.kind = LocalSymbol::Kind::Library, .name = name});
  Values operands{function().addressOf(callee, pointer_)};
  CallSite site;
  site.signature.convention = conventionOf(llvm::CallingConv::C);
  site.signature.parameters = {static_cast<uint32_t>(function().passings.size()),
                               static_cast<uint32_t>(arguments.size())};
  for (const Value argument : arguments) {
    operands.push_back(argument);
    addPassings({.flags = typeOf(argument) == i32 ? Passing::SignExtended : Passing::Flag{}}, 1);
  }
  const size_t resultCount = result.isNone() ? 0 : 1;
  site.signature.results = addPassings({}, resultCount);
  const TypeImporter::Part part{result, 0};
  Values results;
  addCall(site, operands, {&part, resultCount}, results);
  return results.empty() ? Value() : results.front();
}

} // namespace pleat
