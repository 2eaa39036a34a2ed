// The part of FunctionImporter that handles a function as a whole, and finds the values of operands.
#include "import/function_importer.h"

#include "import/object_sizes.h"
#include "ir/error.h"
#include "settings/features.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace pleat {
namespace {

/// For an operand that is no instruction.
const llvm::Constant &constantOf(const Item &term) {
  if (!term.constant())
    refuse("an operand of type " + textOf(*term.type));
  return *term.constant();
}

} // namespace

FunctionImporter::FunctionImporter(const Target &target, const ImportOptions &options, TypeImporter &types,
                                   const GlobalImporter &globals, SettingChecker &settings, ContextLock &lock)
    : target_(target), options_(options), types_(types), globals_(globals), settings_(settings), lock_(lock),
      pointer_(types.pointer()), asksObjectSizes_(globals.declares(llvm::Intrinsic::objectsize)),
      asksForConstants_(asksObjectSizes_ || globals.declares(llvm::Intrinsic::is_constant)),
      hasOtherPointers_(target.machine().takesNarrowPointers || target.machine().bank.addressSpace != 0) {}

FunctionImporter::~FunctionImporter() = default;

void FunctionImporter::run(Body &body, Function &function) {
  const llvm::Function &source = *body.function;
  {
    const std::scoped_lock lock(lock_);
    settings_.checkMetadata(source);
  }
  body_ = &body;
  source_ = &source;
  function.reserve(body.code.size());
  builder_.attach(function);
  function.attributes = attributesOf(source);
  function.attributes.needsUnwindTable =
      source.needsUnwindTableEntry() &&
      target_.machine().relativeRelocations[std::countr_zero(i32.bytes())] != 0;
  function.placement = globals_.placementOf(source);
  usesBlockNumbers_.reset();
  lateLabels_.clear();
  zeroTests_.clear();
  splitParameters_.clear();
  fixedStackBytes_ = 0;
  parts_.assign(1, Value()); // A word of 0 means that nothing is defined yet.
  builder_.setLocation(0);
  if (asksObjectSizes_)
    objectSizes_ = std::make_unique<ObjectSizes>(*this);
  importParameters();
  findBlocks();
  for (const uint32_t block : order_)
    importBlock(block);
  if (source.hasPersonalityFn())
    keepUnknownPersonality();
  if (function.attributes.hasStrictFloats)
    constrainFrom(1, Node::MustRaise);
}

const FunctionAttributes &FunctionImporter::attributesOf(const llvm::Function &source) {
  const llvm::AttributeSet set = source.getAttributes().getFnAttrs();
  if (const auto known = attributes_.find(set); known != attributes_.end())
    return known->second;
  settings_.checkDefinition(set);
  const auto text = [&](const char *name, llvm::StringRef otherwise = {}) {
    return set.hasAttribute(name) ? set.getAttribute(name).getValueAsString() : otherwise;
  };
  const auto number = [&](const char *name, uint64_t otherwise) {
    uint64_t value = 0;
    return text(name).getAsInteger(0, value) ? otherwise : value;
  };
  if (number("stack-probe-size", stackProbeBytes) < stackProbeBytes)
    refuse("function attribute stack-probe-size");
  // As in LLVM, the attribute is another way to ask for the feature.
  const bool isSoft = text("use-soft-float") == "true";
  if (isSoft && !findFeature(target_, "soft-float"))
    refuse("function attribute use-soft-float");
  const FeatureRequest request{.processor = text("target-cpu", options_.processor),
                               .tuning = text("tune-cpu"),
                               .list = (text("target-features", options_.defaultFeatures) + "," +
                                        options_.features + (isSoft ? ",+soft-float" : ""))
                                           .str(),
                               .preferredVectorBits = number("prefer-vector-width", 0),
                               .neededVectorBits = number("min-legal-vector-width", ~uint64_t{0})};
  // Where the description cannot call a function that probes, the probes are inline, which llc leaves out.
  const llvm::StringRef probe = text("probe-stack");
  const bool callsProbe =
      !probe.empty() && probe != "inline-asm" && !target_.assemblySyntax().probeCall.empty();
  const llvm::StringRef framePointer = text("frame-pointer", options_.framePointer);
  return attributes_[set] = {
             .features = featuresFor(target_, request),
             .keepsFramePointer = (callsProbe || (!framePointer.empty() && framePointer != "none")) &&
                                  !set.hasAttribute(llvm::Attribute::Naked),
             .avoidsRedZone = set.hasAttribute(llvm::Attribute::NoRedZone),
             .realignsStack = set.hasAttribute("stackrealign"),
             .optimizesForSize = source.hasOptSize(),
             .avoidsJumpTables = text("no-jump-tables") == "true",
             .probesStack = set.hasAttribute("probe-stack"),
             .probeFunction = callsProbe ? probe : "",
             .frameLimit = number("warn-stack-size", ~uint64_t{0}),
             .marksBranchTargets = globals_.marksBranchTargets(),
             .isUntracked = set.hasAttribute(llvm::Attribute::NoCfCheck),
             .hasStrictFloats = options_.constrainsFloats || set.hasAttribute(llvm::Attribute::StrictFP)};
}

void FunctionImporter::importBlock(uint32_t block) {
  builder_.open(blocks_[block].id);
  noteIncomings(block);
  if (block == body_->entry)
    planStack();
  for (const Item *instruction : body_->codeOf(block)) {
    builder_.setLocation(instruction->location);
    if (instruction->isTerminator())
      importTerminator(*instruction);
    else
      importInstruction(*instruction);
  }
}

Value FunctionImporter::valueOfConstant(const Item &term) {
  return term.isNumber() ? function().create(Op::Constant, types_.convert(term.type), {}, term.number)
                         : importConstant(constantOf(term));
}

void FunctionImporter::appendParts(const Item &term, Values &parts) {
  if (!term.type->isAggregateType())
    return parts.push_back(valueOf(term));
  const size_t count = types_.partsOf(term.type).size();
  if (term.word != 0)
    parts.append(parts_.begin() + term.word, parts_.begin() + term.word + static_cast<ptrdiff_t>(count));
  else if (count != 0)
    for (unsigned index = 0; const llvm::Constant *member = constantOf(term).getAggregateElement(index);
         ++index)
      appendParts(body_->itemOf(*member), parts);
}

void FunctionImporter::define(const Item &term, std::span<const Value> parts) {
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
    const Item &instruction = body_->instructionFor(*expression);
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
  const llvm::BasicBlock &block = *address.getBasicBlock();
  const llvm::Function &owner = *address.getFunction();
  if (!isIndirectDestination(block) || !globals_.isDefined(owner))
    return function().addressOf(globals_.symbolOf(owner), pointer_);
  if (&owner == source_ ? usesBlockNumbers() : numbersItsBlocks(owner))
    return function().constant(pointer_, blockNumberOf(block));
  return function().addressOf(&owner == source_ ? labelOf(block.getNumber()) : lateLabelOf(block), pointer_);
}

} // namespace pleat
