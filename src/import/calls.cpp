// The part of FunctionImporter that handles parameters, calls and returns.
#include "import/function_importer.h"

#include "target/type_shapes.h"

#include <llvm/IR/IntrinsicInst.h>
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

/// The next instruction that makes code.
const llvm::Instruction *skipMarkers(const llvm::Instruction *instruction) {
  for (;; instruction = instruction->getNextNode()) {
    const auto *marker = llvm::dyn_cast<llvm::IntrinsicInst>(instruction);
    if (!marker || !marker->isAssumeLikeIntrinsic())
      return instruction;
  }
}

/// Whether the function does nothing after the call but return, with the call's result if with any.
bool isReturnedAtOnce(const llvm::CallInst &call) {
  const llvm::Instruction *next = skipMarkers(call.getNextNode());
  const llvm::BasicBlock *joined = nullptr;
  if (const auto *branch = llvm::dyn_cast<llvm::BranchInst>(next); branch && branch->isUnconditional()) {
    joined = branch->getSuccessor(0);
    next = skipMarkers(&*joined->getFirstNonPHIIt());
  }
  const auto *exit = llvm::dyn_cast<llvm::ReturnInst>(next);
  if (!exit)
    return false;
  const llvm::Value *result = exit->getReturnValue();
  // A result on a register stack must be popped, even if it is not wanted.
  if (!result)
    return call.getType()->isVoidTy() || call.getType()->isIntOrPtrTy();
  if (const auto *phi = llvm::dyn_cast<llvm::PHINode>(result); phi && phi->getParent() == joined)
    return call.hasOneUse() && call.user_back() == phi &&
           phi->getIncomingBlock(*call.use_begin()) == call.getParent();
  return result == &call;
}

/// See CallSite::comparesMemory.
bool comparesMemory(const llvm::CallInst &call, const llvm::Function &callee) {
  if (call.arg_size() != 3 || !call.getType()->isIntegerTy(32))
    return false;
  const llvm::StringRef name = callee.getName();
  if (name != "bcmp" && name != "memcmp")
    return false;
  const llvm::Function &caller = *call.getFunction();
  if (call.isNoBuiltin() || caller.hasFnAttribute("no-builtins") ||
      caller.hasFnAttribute(("no-builtin-" + name).str()) ||
      !call.getArgOperand(0)->getType()->isPointerTy() || !call.getArgOperand(1)->getType()->isPointerTy() ||
      !call.getArgOperand(2)->getType()->isIntegerTy())
    return false;
  return name == "bcmp" || llvm::all_of(call.users(), [](const llvm::User *user) {
           const auto *test = llvm::dyn_cast<llvm::ICmpInst>(user);
           const auto *other = test ? llvm::dyn_cast<llvm::ConstantInt>(test->getOperand(1)) : nullptr;
           return other && other->isZero() && test->isEquality();
         });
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
  llvm::SmallVector<Type, 4> results;
  for (const TypeImporter::Part &part : types_.partsOf(type))
    results.push_back(part.type);
  return !TypeShapes(target_, function().attributes.features)
              .fitsResultRegisters(results, target_.conventions[convention]);
}

Passing FunctionImporter::passingOf(llvm::AttributeSet attributes) const {
  Passing passing;
  for (const Attribute &attribute : attributes) {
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
      if (llvm::any_of(target_.passingRules, [](const PassingRule &rule) { return rule.markedOnly; })) {
        passing.flags |= Passing::Marked;
        break;
      }
      [[fallthrough]];
    case Attribute::InAlloca:
    case Attribute::Preallocated:
    case Attribute::SwiftSelf:
    case Attribute::SwiftError:
    case Attribute::SwiftAsync:
      refuse("parameter attribute " + Attribute::getNameFromAttrKind(attribute.getKindAsEnum()));
    default: break;
    }
  }
  return passing;
}

Range FunctionImporter::addPassings(Passing passing, size_t count) {
  std::vector<Passing> &passings = function().passings;
  const Range range{static_cast<uint32_t>(passings.size()), static_cast<uint32_t>(count)};
  for (; count != 0; --count)
    passings.push_back(passing);
  return range;
}

void FunctionImporter::importParameters() {
  const llvm::AttributeList attributes = source_->getAttributes();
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
  arguments_.clear();
  for (const llvm::Argument &argument : source_->args()) {
    const size_t first = parameters.size();
    for (const TypeImporter::Part &part : types_.partsOf(argument.getType()))
      parameters.push_back(function().create(Op::Parameter, part.type));
    addPassings(passingOf(attributes.getParamAttrs(argument.getArgNo())), parameters.size() - first);
    arguments_.push_back(wordFor(argument.getType(), std::span(parameters).subspan(first)));
  }
  for (const Value parameter : parameters)
    function()[parameter].block = BlockId(0);
  function().parameters = function().addValues(parameters);
  signature.parameters = {0, function().parameters.count};
  signature.results = addPassings(passingOf(attributes.getRetAttrs()),
                                  resultPointer_ ? 0 : types_.partsOf(source_->getReturnType()).size());
}

void FunctionImporter::importReturn(const llvm::ReturnInst &source) {
  const bool hasLeft =
      function().attributes.requiresTailCall && source.getParent()->getTerminatingMustTailCall();
  Values results;
  if (const llvm::Value *result = source.getReturnValue(); result && !(hasLeft && resultPointer_))
    appendParts(result, results);
  if (resultPointer_ && !hasLeft) {
    llvm::Type *type = source.getReturnValue()->getType();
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

void FunctionImporter::importCall(const llvm::CallInst &call) {
  const auto *callee = llvm::dyn_cast<llvm::Function>(call.getCalledOperand());
  if (callee && callee->isIntrinsic())
    return importIntrinsic(call, callee->getIntrinsicID());
  if (call.isInlineAsm())
    return importAssembly(call);
  importFunctionCall(call, {});
}

void FunctionImporter::importFunctionCall(const llvm::CallBase &call, CallSite site) {
  const auto *callee = llvm::dyn_cast<llvm::Function>(call.getCalledOperand());
  const auto *plain = llvm::dyn_cast<llvm::CallInst>(&call);
  if (call.hasOperandBundles())
    refuse("operand bundle '" + call.getOperandBundleAt(0).getTagName() + "'");

  // As in LLVM, a direct callee's attributes hold for the call too.
  const llvm::AttributeList attributes = call.getAttributes();
  const bool isDirect = callee && callee->getFunctionType() == call.getFunctionType();
  const llvm::AttributeList declared = isDirect ? callee->getAttributes() : llvm::AttributeList();
  auto passingAt = [&](unsigned index) {
    const llvm::AttributeSet own = attributes.getAttributes(index), inherited = declared.getAttributes(index);
    const Passing passing = passingOf(own);
    return passing.flags == 0 && inherited != own ? passingOf(inherited) : passing;
  };
  if (call.hasFnAttr(Attribute::Cold))
    function()[builder_.block()].isCold = true;
  if (call.hasFnAttr(Attribute::ReturnsTwice))
    function().attributes.callsReturnsTwice = true;

  site.comparesMemory = plain && isDirect && comparesMemory(*plain, *callee) && !globals_.isDefined(*callee);
  Signature &signature = site.signature;
  signature.convention = conventionOf(call.getCallingConv());
  signature.isVariadic = call.getFunctionType()->isVarArg();
  if (signature.isVariadic && target_.conventions[signature.convention].vaList.empty())
    refuse("a variadic call with this calling convention");
  signature.parameters.first = static_cast<uint32_t>(function().passings.size());
  Values operands{valueOf(call.getCalledOperand())};
  llvm::Type *type = call.getType();
  Value resultSpace;
  if (returnsInMemory(type, signature.convention)) {
    resultSpace = operands.emplace_back(
        call.isMustTailCall() ? resultPointer_
                              : stackObject(types_.strideOf(type), types_.layout().getABITypeAlign(type)));
    addPassings({Passing::ResultPointer}, 1);
  }
  bool copiesMemory = false;
  for (unsigned index = 0, count = call.arg_size(); index < count; ++index) {
    Passing passing = passingAt(llvm::AttributeList::FirstArgIndex + index);
    if (index >= call.getFunctionType()->getNumParams())
      passing.flags |= Passing::Unnamed;
    copiesMemory |= passing.is(Passing::InMemory);
    const size_t first = operands.size();
    appendParts(call.getArgOperand(index), operands);
    addPassings(passing, operands.size() - first);
  }
  signature.parameters.count = static_cast<uint32_t>(operands.size() - 1);
  const auto resultParts = resultSpace ? std::span<const TypeImporter::Part>() : types_.partsOf(type);
  const Passing resultPassing = passingAt(llvm::AttributeList::ReturnIndex);
  signature.results = addPassings(resultPassing, resultParts.size());

  if (call.isMustTailCall()) {
    leaveFunction();
    function().attributes.requiresTailCall = true;
    site.tail = CallSite::Tail::Required;
  } else if (call.isTailCall() && !resultSpace && !copiesMemory && mayBeTailCall(*plain, resultPassing)) {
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

bool FunctionImporter::mayBeTailCall(const llvm::CallInst &call, Passing result) const {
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
