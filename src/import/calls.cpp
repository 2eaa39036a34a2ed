#include "import/calls.h"

#include "import/strict_floats.h"
#include "read/text_of.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Instructions.h>

namespace pleat {
namespace {

/// What a call and its callee say of one argument.
Passing merged(Passing passing, Passing other) {
  if (other.is(Passing::InMemory) && !passing.is(Passing::InMemory))
    std::swap(passing, other);
  passing.flags |= other.flags;
  passing.promises |= other.promises;
  if (passing.arrayAlignment == 0)
    passing.arrayAlignment = other.arrayAlignment;
  passing.pointeeAlignmentLog2 = std::max(passing.pointeeAlignmentLog2, other.pointeeAlignmentLog2);
  return passing;
}

bool namesRegister(llvm::Intrinsic::ID id) {
  return id == llvm::Intrinsic::read_register || id == llvm::Intrinsic::read_volatile_register ||
         id == llvm::Intrinsic::write_register;
}

} // namespace

void CallImporter::addPassings(Passing passing, llvm::Type *type) {
  std::vector<Passing> &passings = in_.function().passings;
  if (type->isIntOrPtrTy())
    return passings.push_back(passing);
  const auto fields = in_.types.fieldsOf(type);
  if (type->isArrayTy() && llvm::all_equal(llvm::map_range(fields, [](auto &field) { return field.type; })))
    passing.flags |= Passing::InArray;
  for (const ValueField &field : fields) {
    passings.emplace_back(passing).flags |= field.isOneLane ? Passing::OneLane : 0;
    passing.flags |= passing.is(Passing::InArray) ? Passing::Continues : 0;
  }
}

ValueLayout CallImporter::layoutOf(llvm::Type *type, bool listsFields) {
  std::vector<ValueField> &all = in_.facts().fields;
  const auto fields = listsFields ? in_.types.fieldsOf(type) : std::span<const ValueField>();
  const Range range{static_cast<uint32_t>(all.size()), static_cast<uint32_t>(fields.size())};
  llvm::append_range(all, fields);
  return {in_.types.strideOf(type), static_cast<uint32_t>(in_.types.layout().getABITypeAlign(type).value()),
          type->isAggregateType(), range};
}

ValueLayout CallImporter::layoutOfResult(llvm::Type *type) {
  const bool fitsPointer =
      type->isPointerTy() || (type->isIntegerTy() && type->getIntegerBitWidth() <= in_.pointer.bits());
  return fitsPointer || in_.types.fieldsOf(type).empty() ? ValueLayout() : layoutOf(type);
}

void CallImporter::importSignature() {
  const llvm::Function &source = in_.source();
  Function &function = in_.function();
  const AttributeImporter::List list = attributes_.ofDefinition(source);
  in_.facts().attributes = list.function;
  in_.facts().convention = attributes_.conventionName(source.getCallingConv());
  in_.facts().result = layoutOfResult(source.getReturnType());
  function.attributes.needsUnwindTable = source.needsUnwindTableEntry();
  function.attributes.hasStrictFloats =
      in_.options.constrainsFloats || source.hasFnAttribute(llvm::Attribute::StrictFP);

  Values parameters;
  for (unsigned position = 1; const Item *argument : in_.body().arguments) {
    const size_t first = parameters.size();
    for (const ValueField &field : in_.types.fieldsOf(argument->type))
      function[parameters.emplace_back(function.create(Op::Parameter, field.type))].block = BlockId(0);
    addPassings(attributes_.passingAt(list, position++), argument->type);
    in_.define(*argument, std::span(parameters).subspan(first));
  }
  function.parameters = function.addValues(parameters);
  addPassings(attributes_.passingAt(list, 0), source.getReturnType());
  const uint32_t count = function.parameters.count;
  function.signature = {.isVariadic = source.isVarArg(),
                        .parameters = {0, count},
                        .results = {count, static_cast<uint32_t>(function.passings.size()) - count}};
}

Values CallImporter::addCall(const Item &call, Value callee, CallSite site, SourceCall facts,
                             const AttributeImporter::List &declared, Type extraResult) {
  Function &function = in_.function();
  const AttributeImporter::List own = attributes_.ofCall(call.attributes);
  const auto passingAt = [&](unsigned position) {
    return merged(attributes_.passingAt(own, position), attributes_.passingAt(declared, position));
  };
  Signature &signature = site.signature;
  signature.isVariadic = call.functionType()->isVarArg();
  signature.parameters.first = static_cast<uint32_t>(function.passings.size());
  Values operands{callee};
  for (unsigned index = 0, count = call.arguments().size(); index < count; ++index) {
    const Item &argument = call.operand(index);
    if (!facts.intrinsic.empty() && argument.type->isMetadataTy())
      continue;
    Passing passing = passingAt(1 + index);
    if (index >= call.functionType()->getNumParams())
      passing.flags |= Passing::Unnamed;
    in_.appendFields(argument, operands);
    addPassings(passing, argument.type);
  }
  signature.parameters.count = static_cast<uint32_t>(operands.size() - 1);

  const uint32_t position = function.calls.size();
  in_.add(Op::Call, Type(), operands, Node::pack(position), call.fastMath & Node::FastMath);
  Values results;
  const auto addResult = [&](Type type) {
    function[results.emplace_back(function.create(Op::Result, type))].block = in_.block();
  };
  if (call.type->isIntOrPtrTy())
    addResult(in_.types.convert(call.type));
  else
    for (const ValueField &field : in_.types.fieldsOf(call.type))
      addResult(field.type);
  addPassings(passingAt(0), call.type);
  in_.define(call, results);
  if (!extraResult.isNone()) {
    addResult(extraResult);
    function.passings.emplace_back();
  }
  signature.results = {signature.parameters.end(), static_cast<uint32_t>(results.size())};
  site.results = function.addValues(results);
  function.calls.push_back(site);
  if (facts.own == &SourceAttributes::empty)
    facts.own = own.function;
  facts.declared = declared.function;
  in_.facts().calls.push_back(facts);
  return results;
}

bool CallImporter::isBuiltin(const Item &call) const {
  using llvm::Attribute;
  const auto isPlainPointer = [&](unsigned index) {
    return call.operand(index).type->isPointerTy() && call.operand(index).type->getPointerAddressSpace() == 0;
  };
  const bool mayCompare = call.arguments().size() == 3 && call.type->isIntegerTy(32) && isPlainPointer(0) &&
                          isPlainPointer(1) && call.operand(2).type->isIntegerTy();
  const bool mayBeRoot = (call.type->isDoubleTy() || call.type->isFloatTy()) &&
                         call.arguments().size() == 1 && call.operand(0).type == call.type;
  if ((!mayCompare && !mayBeRoot) || call.isTerminator())
    return false;
  const Symbol &callee = in_.globals.symbolFor(*call.calledFunction());
  if (mayCompare ? callee.name != "bcmp" && callee.name != "memcmp"
                 : callee.name != (call.type->isDoubleTy() ? "sqrt" : "sqrtf"))
    return false;
  const SourceAttributes &caller = *in_.facts().attributes;
  return (!call.hasAttribute(Attribute::NoBuiltin) || call.hasAttribute(Attribute::Builtin)) &&
         !caller.has("no-builtins") && !caller.has("no-builtin-" + callee.name) && !callee.isDefined;
}

void CallImporter::importCall(const Item &call, BlockId landing, uint32_t pad) {
  if (const auto *original = call.as<llvm::CallBase>(); original && original->hasOperandBundles())
    refuse("operand bundle '" + original->getOperandBundleAt(0).getTagName() + "'");
  // As in LLVM, a direct callee's attributes hold for the call too.
  const llvm::Function *callee = call.calledFunction();
  const AttributeImporter::List declared =
      callee ? attributes_.ofCall(callee->getAttributes()) : AttributeImporter::List();
  const SourceCall facts{.convention = attributes_.conventionName(call.detail),
                         .result = layoutOfResult(call.type),
                         .pad = pad,
                         .isBuiltin = callee && isBuiltin(call),
                         .forbidsTailCall = call.has(Item::NoTail),
                         .origin = call.as<llvm::CallInst>()};
  const CallSite site{.tail = call.has(Item::MustTail) ? CallSite::Tail::Required
                              : call.has(Item::Tail)   ? CallSite::Tail::Allowed
                                                       : CallSite::Tail::No,
                      .landing = landing};
  addCall(call, in_.valueOf(call.callee()), site, facts, declared);
}

CallImporter::IntrinsicNames CallImporter::namesOf(const Item &call) {
  IntrinsicNames &names = intrinsics_[call.callee().value];
  if (!names.name.empty())
    return names;
  const std::scoped_lock held(in_.lock);
  const llvm::Intrinsic::ID id = withoutConstraints(call.intrinsic());
  const auto isOpaque = [&](const llvm::Type *type) {
    if (type->isMetadataTy())
      return id == call.intrinsic() && !namesRegister(id);
    return type->isTokenTy() || type->isTargetExtTy() || type->isX86_AMXTy() || type->isScalableTy();
  };
  if (llvm::any_of(call.functionType()->subtypes(), isOpaque))
    refuse("intrinsic " + call.calleeName());
  const std::string_view name = in_.globals.pool().intern(call.calleeName());
  return names = {name, id == llvm::Intrinsic::not_intrinsic
                            ? name
                            : std::string_view(llvm::Intrinsic::getBaseName(id))};
}

void CallImporter::importNamedIntrinsic(const Item &call) {
  const auto [name, family] = namesOf(call);
  SourceCall facts{
      .intrinsic = name, .family = family, .ignoresFloatExceptions = ignoresFloatExceptions(call)};
  // An intrinsic that accesses memory may have its width only in an attribute, which then ends its name.
  if (unsigned index = 0; call.attributes.hasAttrSomewhere(llvm::Attribute::ElementType, &index)) {
    const llvm::Type *accessed = call.attributes.getAttributes(index).getElementType();
    const std::scoped_lock held(in_.lock);
    facts.intrinsic = in_.globals.pool().intern(std::string(name) + "." + textOf(*accessed));
  }
  // What has no node of its own travels as an attribute of the call.
  if (namesRegister(call.intrinsic())) {
    const auto *list = llvm::cast<llvm::MDNode>(call.operand(0).as<llvm::MetadataAsValue>()->getMetadata());
    facts.own = in_.globals.pool().intern(
        {{"register", llvm::cast<llvm::MDString>(list->getOperand(0))->getString()}});
  } else if (family == "llvm.masked.expandload" || family == "llvm.masked.compressstore") {
    const bool stores = call.type->isVoidTy();
    if (in_.types.isNarrowPointer(stores ? call.operand(0).type : call.type))
      refuse("intrinsic " + llvm::Twine(name) + " with narrow pointers");
    if (call.operand(stores ? 1 : 0).type->getPointerAddressSpace() != 0)
      facts.own = in_.globals.pool().intern({{"other-space", ""}});
  }
  addCall(call, in_.function().undefined(in_.pointer), {}, facts,
          attributes_.ofCall(call.callee().as<llvm::Function>()->getAttributes()));
}

Value CallImporter::importAssembly(const Item &call) {
  const auto *source = call.callee().as<llvm::InlineAsm>();
  if (!source)
    refuse("callbr of an intrinsic");
  const std::scoped_lock held(in_.lock);
  const auto operandLayout = [&](llvm::Type *type, bool listsFields) {
    ValueLayout layout = layoutOf(type, listsFields);
    layout.alignment = static_cast<uint32_t>(in_.types.layout().getPrefTypeAlign(type).value());
    return layout;
  };
  SourceAssembly statement{source->getAsmString().str(), source->getConstraintString().str(),
                           source->getDialect() != llvm::InlineAsm::AD_ATT, source->isAlignStack()};
  for (const auto [index, argument] : llvm::enumerate(call.arguments())) {
    llvm::Type *pointee = call.attributes.getParamElementType(index);
    statement.arguments.push_back(
        {operandLayout(argument->type, true), pointee && pointee->isSized()
                                                  ? operandLayout(pointee, !pointee->isAggregateType())
                                                  : ValueLayout{.isAggregate = true}});
  }
  if (!call.type->isVoidTy())
    for (llvm::Type *type : call.type->isStructTy() ? call.type->subtypes() : llvm::ArrayRef(call.type))
      statement.outputs.push_back(operandLayout(type, true));
  std::vector<SourceAssembly> &assemblies = in_.facts().assemblies;
  assemblies.push_back(std::move(statement));
  const bool hasLabels = call.isTerminator() && call.numbers.size() > 1;
  const Values results =
      addCall(call, in_.function().undefined(in_.pointer), {},
              {.assembly = static_cast<uint32_t>(assemblies.size() - 1)}, {}, hasLabels ? i32 : Type());
  return hasLabels ? results.back() : Value();
}

} // namespace pleat
