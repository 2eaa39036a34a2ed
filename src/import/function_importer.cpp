// The part of FunctionImporter that handles a function as a whole, and finds the values of operands.
#include "import/function_importer.h"

#include "import/features.h"
#include "ir/error.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace pleat {
namespace {

/// These ask for code that Pleat does not make.
void checkAttributes(llvm::AttributeSet attributes) {
  using llvm::Attribute;
  for (const Attribute::AttrKind kind :
       {Attribute::SafeStack, Attribute::ShadowCallStack, Attribute::SpeculativeLoadHardening,
        Attribute::NoImplicitFloat, Attribute::StackAlignment, Attribute::FnRetThunkExtern})
    if (attributes.hasAttribute(kind))
      refuse("function attribute " + Attribute::getNameFromAttrKind(kind));
  for (const char *name :
       {"use-soft-float", "split-stack", "fentry-call", "function-instrument", "xray-instruction-threshold",
        "patchable-function", "patchable-function-entry", "patchable-function-prefix", "zero-call-used-regs",
        "no_caller_saved_registers", "no_callee_saved_registers", "interrupt"})
    if (const Attribute attribute = attributes.getAttribute(name);
        attribute.isValid() &&
        !llvm::is_contained({"false", "0", "skip", "xray-never"}, attribute.getValueAsString()))
      refuse(llvm::Twine("function attribute ") + name);
}

void checkFeatures(const Target &target, llvm::StringRef list) {
  for (const Text start : target.machine().refusedFeatures.of(target.texts))
    if (const size_t position = list.find("+" + std::string(target.text(start)));
        position != llvm::StringRef::npos)
      if (const llvm::StringRef name = list.substr(position + 1).split(',').first; !findFeature(target, name))
        refuse("target feature " + name);
}

/// For an operand that has not been defined.
const llvm::Constant &constantOf(const Term &term) {
  if (term.isInstruction())
    throw CompileError("invalid IR: an instruction does not dominate its use");
  if (!term.constant())
    refuse("an operand of type " + textOf(*term.type));
  return *term.constant();
}

} // namespace

FunctionImporter::FunctionImporter(const Target &target, const ImportOptions &options, TypeImporter &types,
                                   const GlobalImporter &globals, DebugImporter *debug)
    : target_(target), options_(options), types_(types), globals_(globals), debug_(debug),
      pointer_(types.pointer()),
      hasOtherPointers_(target.machine().takesNarrowPointers || target.machine().bank.addressSpace != 0) {}

void FunctionImporter::run(Body &body, Function &function) {
  const llvm::Function &source = *body.function;
  if (source.hasGC())
    refuse("garbage collector '" + source.getGC() + "'");
  if (source.hasPrefixData() || source.hasPrologueData())
    refuse("prefix or prologue data");
  body_ = &body;
  source_ = &source;
  function.reserve(body.code.size());
  builder_.attach(function);
  function.attributes = attributesOf(source);
  function.attributes.needsUnwindTable =
      source.needsUnwindTableEntry() &&
      target_.machine().relativeRelocations[std::countr_zero(i32.bytes())] != 0;
  usesBlockNumbers_.reset();
  zeroTests_.clear();
  parts_.assign(1, Value()); // A word of 0 means that nothing is defined yet.
  if (debug_)
    debug_->start(source, function);
  builder_.setLocation(0);
  importParameters();
  findBlocks();
  for (const uint32_t block : order_)
    importBlock(block);
  if (source.hasPersonalityFn())
    keepUnknownPersonality();
  if (function.attributes.hasStrictFloats)
    constrainFrom(1, Node::MustRaise);
  if (function.debugInfo)
    debug_->finish([&](const llvm::Value &value) {
      return value.getType()->isPointerTy() ? Value(body.termOf(value).word) : Value();
    });
}

const FunctionAttributes &FunctionImporter::attributesOf(const llvm::Function &source) {
  const llvm::AttributeSet set = source.getAttributes().getFnAttrs();
  if (const auto known = attributes_.find(set); known != attributes_.end())
    return known->second;
  checkAttributes(set);
  auto text = [&](const char *name) { return set.getAttribute(name).getValueAsString(); };
  checkFeatures(target_, text("target-features"));
  if (source.getFnAttributeAsParsedInteger("stack-probe-size", stackProbeBytes) < stackProbeBytes)
    refuse("function attribute stack-probe-size");
  const llvm::StringRef framePointer =
      set.hasAttribute("frame-pointer") ? text("frame-pointer") : llvm::StringRef(options_.framePointer);

  // Front ends list a processor's features as well, so one that the target does not describe loses nothing.
  const std::string_view processor =
      set.hasAttribute("target-cpu") ? std::string_view(text("target-cpu")) : options_.processor;
  const auto widthOf = [&](const char *name, uint64_t otherwise) {
    uint64_t bits = 0;
    return text(name).getAsInteger(0, bits) ? otherwise : bits;
  };
  const FeatureSet own =
      applyFeatures(target_, featuresOfProcessor(target_, processor), text("target-features"));
  return attributes_[set] = {
             .features = applyVectorWidths(target_, applyFeatures(target_, own, options_.features),
                                           widthOf("prefer-vector-width", 0),
                                           widthOf("min-legal-vector-width", ~uint64_t{0})),
             .keepsFramePointer =
                 !framePointer.empty() && framePointer != "none" && !set.hasAttribute(llvm::Attribute::Naked),
             .avoidsRedZone = set.hasAttribute(llvm::Attribute::NoRedZone),
             .realignsStack = set.hasAttribute("stackrealign"),
             .optimizesForSize = source.hasOptSize(),
             .avoidsJumpTables = text("no-jump-tables") == "true",
             .probesStack = set.hasAttribute("probe-stack"),
             .marksBranchTargets = globals_.marksBranchTargets(),
             .hasStrictFloats = options_.constrainsFloats || set.hasAttribute(llvm::Attribute::StrictFP)};
}

void FunctionImporter::importBlock(uint32_t block) {
  builder_.open(blocks_[block].id);
  noteIncomings(block);
  if (block == body_->entry)
    planStack();
  const bool hasLocations = function().debugInfo != nullptr;
  for (const Term *instruction : body_->codeOf(block)) {
    if (hasLocations)
      builder_.setLocation(debug_->visit(*instruction->as<llvm::Instruction>()));
    if (instruction->isTerminator())
      importTerminator(*instruction);
    else
      importInstruction(*instruction);
  }
}

Value FunctionImporter::valueOfConstant(const Term &term) {
  return term.isNumber() ? function().create(Op::Constant, types_.convert(term.type), {}, term.number)
                         : importConstant(constantOf(term));
}

void FunctionImporter::appendParts(const Term &term, Values &parts) {
  if (!term.type->isAggregateType())
    return parts.push_back(valueOf(term));
  const size_t count = types_.partsOf(term.type).size();
  if (term.word != 0)
    parts.append(parts_.begin() + term.word, parts_.begin() + term.word + static_cast<ptrdiff_t>(count));
  else if (count != 0)
    for (unsigned index = 0; const llvm::Constant *member = constantOf(term).getAggregateElement(index);
         ++index)
      appendParts(body_->termOf(*member), parts);
}

void FunctionImporter::define(const Term &term, std::span<const Value> parts) {
  if (term.type->isAggregateType()) {
    term.word = parts_.size();
    parts_.insert(parts_.end(), parts.begin(), parts.end());
  } else if (!parts.empty()) {
    term.word = parts.front().index;
  }
}

Value FunctionImporter::integer(Type type, const llvm::APInt &element) {
  if (element.isSignedIntN(64))
    return function().create(Op::Constant, type, {}, element.getSExtValue());
  const llvm::APInt bits = llvm::APInt::getSplat(type.bits(), element);
  return function().constantFromBytes(type,
                                      {reinterpret_cast<const uint8_t *>(bits.getRawData()), type.bytes()});
}

Value FunctionImporter::importConstant(const llvm::Constant &constant) {
  const Type type = types_.convert(constant.getType());
  if (const auto *global = llvm::dyn_cast<llvm::GlobalValue>(&constant)) {
    if (global->getAddressSpace() != 0)
      return function().constant(type, globals_.evaluate(constant)->addend);
    const SymbolId symbol = globals_.symbolOf(*global);
    const Value address = function().addressOf(symbol, type);
    return global->isThreadLocal() && globals_.isDynamicThreadLocal(symbol)
               ? builder_.add(Op::ThreadLocal, type, {address})
               : address;
  }
  if (llvm::isa<llvm::ConstantPointerNull, llvm::ConstantAggregateZero>(constant))
    return function().constant(type, 0);
  if (llvm::isa<llvm::UndefValue>(constant))
    return function().undefined(type);
  if (const auto *number = llvm::dyn_cast<llvm::ConstantInt>(&constant))
    return integer(type, number->getValue());
  if (const auto *number = llvm::dyn_cast<llvm::ConstantFP>(&constant))
    return floating(type, number->getValue());
  if (const auto *expression = llvm::dyn_cast<llvm::ConstantExpr>(&constant)) {
    requireFewTerms(*expression);
    const Term &instruction = body_->instructionFor(*expression);
    return wrapPointer(instruction, importOperator(instruction));
  }
  if (constant.getType()->isVectorTy())
    return importVector(constant, type);
  if (const auto *address = llvm::dyn_cast<llvm::BlockAddress>(&constant))
    return importBlockAddress(*address);
  if (const std::optional<LinkerValue> value = globals_.evaluate(constant))
    return function().addressOf(value->symbol, type);
  refuse("the operand " + textOf(constant));
}

Value FunctionImporter::importVector(const llvm::Constant &constant, Type type) {
  if (const llvm::Constant *element = constant.getSplatValue(/*AllowPoison=*/true))
    return splat(importConstant(*element), type);
  llvm::SmallVector<uint8_t, 64> bytes(type.bytes());
  if (writeNumbers(constant, type, bytes))
    return function().constantFromBytes(type, bytes);
  Values lanes;
  for (unsigned lane = 0; lane < type.lanes(); ++lane)
    lanes.push_back(importConstant(*constant.getAggregateElement(lane)));
  return builder_.add(Op::BuildVector, type, lanes);
}

Value FunctionImporter::importBlockAddress(const llvm::BlockAddress &address) {
  if (const std::optional<LinkerValue> value = globals_.evaluate(address))
    return value->symbol ? function().addressOf(value->symbol, pointer_)
                         : function().constant(pointer_, value->addend);
  if (address.getFunction() != source_)
    refuse("the address of a block of another function, '" + address.getFunction()->getName() + "'");
  const llvm::BasicBlock &block = *address.getBasicBlock();
  if (!isIndirectDestination(block))
    return function().addressOf(function().symbol, pointer_);
  return usesBlockNumbers() ? function().constant(pointer_, blockNumberOf(block))
                            : function().addressOf(labelOf(block.getNumber()), pointer_);
}

} // namespace pleat
