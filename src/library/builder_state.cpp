#include "library/builder_state.h"

namespace pleat {
namespace {

/// A public Type has its element in the low bits, and above them the logarithm of its lanes.
constexpr unsigned elementTypeBits = 4, maxBuiltLanes = 64;

} // namespace

FunctionBuilder::Type FunctionBuilder::vectorOf(Type element, unsigned lanes) {
  const bool isValid = element != Type::Void && element < Type::I128 && lanes >= 2 &&
                       lanes <= maxBuiltLanes && std::has_single_bit(lanes);
  return static_cast<Type>(isValid ? std::countr_zero(lanes) << elementTypeBits | static_cast<int>(element)
                                   : UINT8_MAX);
}

pleat::Type FunctionBuilder::State::typeOf(Type type) {
  static constexpr IrType elements[] = {IrType(), i1, i8, i16, i32, i64, f32, f64, IrType::integer(128)};
  const unsigned lanes = 1U << (static_cast<unsigned>(type) >> elementTypeBits);
  const auto element = static_cast<Type>(static_cast<unsigned>(type) % (1U << elementTypeBits));
  require(lanes == 1 || vectorOf(element, lanes) == type, "no such type or operation");
  return entryFor(elements, element).withLanes(lanes);
}

pleat::Type FunctionBuilder::State::valueType(Type type) {
  require(type != Type::Void, "no value has the type Void");
  return typeOf(type);
}

std::vector<pleat::Type> FunctionBuilder::State::typesOf(const std::vector<Type> &list) {
  std::vector<IrType> converted;
  for (const Type type : list)
    converted.push_back(valueType(type));
  return converted;
}

Op FunctionBuilder::State::operationOf(Binary operation) {
  static constexpr Op binaryOps[] = {
      Op::Add,  Op::Sub,  Op::Mul,  Op::SDiv, Op::UDiv, Op::SRem,         Op::URem,         Op::And,
      Op::Or,   Op::Xor,  Op::Shl,  Op::LShr, Op::AShr, Op::SMin,         Op::SMax,         Op::UMin,
      Op::UMax, Op::FAdd, Op::FSub, Op::FMul, Op::FDiv, Op::Eq,           Op::Ne,           Op::SLt,
      Op::SLe,  Op::SGt,  Op::SGe,  Op::ULt,  Op::ULe,  Op::UGt,          Op::UGe,          Op::FOEq,
      Op::FUNe, Op::FOLt, Op::FOLe, Op::FOGt, Op::FOGe, Op::SAddOverflow, Op::SSubOverflow, Op::SMulOverflow};
  return entryFor(binaryOps, operation);
}

pleat::Value FunctionBuilder::State::known(Value value) {
  const IrValue node(static_cast<uint32_t>(value) - earlierValues);
  require(node && node.index < function().nodes.size(), "no such value");
  return node;
}

pleat::Value FunctionBuilder::State::known(Value value, IrType type) {
  const IrType actual = function().typeOf(known(value));
  if (actual != type)
    throw CompileError("a value is " + actual.name() + " where " + type.name() + " belongs");
  return known(value);
}

BlockId FunctionBuilder::State::known(Block block) {
  const BlockId id(static_cast<uint32_t>(block) - earlierBlocks);
  require(id.index != 0 && id.index < function().blocks.size(), "no such block");
  return id;
}

pleat::Value FunctionBuilder::State::nth(Range list, unsigned index) {
  require(index < list.count, "no such parameter");
  return function().values[list.first + index];
}

Composer &FunctionBuilder::State::code() {
  require(isOpen, "no block is open");
  return builder;
}

Composer &FunctionBuilder::State::lastCode() {
  code();
  isOpen = false;
  return builder;
}

Edge FunctionBuilder::State::edgeTo(const Destination &to, float probability) {
  std::vector<IrValue> arguments;
  for (const Value argument : to.arguments)
    arguments.push_back(known(argument));
  return {known(to.block), function().addValues(arguments), probability};
}

SymbolId FunctionBuilder::State::symbolNamed(const std::string &name) {
  require(!name.empty() && name.find('\0') == std::string::npos, "a name is empty, or holds a zero byte");
  const auto [entry, isNew] = symbols.try_emplace(name, SymbolId::global(module.symbols.size()));
  if (isNew)
    module.symbols.push_back({.name = name, .isPreemptible = true});
  return entry->second;
}

/// It extends each parameter or result as a C compiler would.
Signature FunctionBuilder::State::signatureOf(const std::vector<IrType> &parameters, IrType result) {
  const auto passings = [&](std::span<const IrType> passed) {
    const auto first = static_cast<uint32_t>(function().passings.size());
    for (const IrType type : passed) {
      require(type != i8 && type != i16, "I8 and I16 cannot be passed; extend them to I32");
      require(!isMask(type), "a vector of Bool cannot be passed; extend it");
      Passing &passing = function().passings.emplace_back();
      passing.flags = type == i1 ? Passing::ZeroExtended : type == i32 ? Passing::SignExtended : 0;
    }
    return Range{first, static_cast<uint32_t>(passed.size())};
  };
  return {.parameters = passings(parameters), .results = passings({&result, result.isNone() ? 0U : 1U})};
}

ValueLayout FunctionBuilder::State::layoutOfResult(IrType type) {
  if (!type.isVector() && type.bits() <= 64)
    return {};
  std::vector<ValueField> &fields = function().source->fields;
  fields.push_back({type});
  return {type.bytes(), type.bytes(), false, {static_cast<uint32_t>(fields.size() - 1), 1}};
}

void FunctionBuilder::State::requireFinished() const {
  require(!isOpen, "the last block has not ended");
  require(functions.empty() || functions.back().order.size() == functions.back().blocks.size(),
          "a block was never opened");
}

void FunctionBuilder::State::startFunction(const std::string &name, const std::vector<Type> &parameters,
                                           Type result, Linkage linkage) {
  requireFinished();
  const SymbolId id = symbolNamed(name);
  Symbol &symbol = module.symbols[id.index()];
  require(!std::exchange(symbol.isDefined, true), "a function of that name has been started before");
  symbol.isPreemptible = false;
  symbol.isDiscardable = linkage == Linkage::Internal;
  if (linkage == Linkage::Internal)
    symbol.linkage = pleat::Linkage::Internal;
  else
    symbol.visibility = Visibility::Protected;
  if (functions.empty()) {
    module.sourceName = name;
  } else {
    earlierValues += function().nodes.size();
    earlierBlocks += function().blocks.size();
  }

  Function &made = functions.emplace_back();
  made.symbol = id;
  made.phase = Phase::Imported;
  made.source = std::make_shared<SourceFacts>();
  made.source->convention = "ccc";
  resultType = typeOf(result);
  made.source->result = layoutOfResult(resultType);
  const auto passed = typesOf(parameters);
  made.signature = signatureOf(passed, resultType);
  const BlockId entry = made.addBlock();
  made.setParameters(entry, passed);
  made.parameters = std::exchange(made[entry].parameters, {});
  builder.attach(made);
  builder.setLocation(0);
  builder.open(entry);
  isOpen = true;
}

} // namespace pleat
