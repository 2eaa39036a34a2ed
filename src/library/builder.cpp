#include "pleat/builder.h"

#include "ir/builder.h"
#include "ir/error.h"
#include "ir/verify.h"
#include "library/compilation.h"
#include "library/guard.h"
#include "library/source_positions.h"
#include "pipeline/sources.h"
#include "settings/features.h"
#include "settings/target_names.h"

#include <llvm/ADT/StringMap.h>

namespace pleat {
namespace {

using Api = FunctionBuilder;

// These tables are indexed by the public enumerations.
constexpr Type types[] = {Type(), i1, i8, i16, i32, i64, f32, f64};
constexpr Op binaryOps[] = {
    Op::Add,  Op::Sub,  Op::Mul,  Op::SDiv, Op::UDiv, Op::SRem,         Op::URem,         Op::And,
    Op::Or,   Op::Xor,  Op::Shl,  Op::LShr, Op::AShr, Op::SMin,         Op::SMax,         Op::UMin,
    Op::UMax, Op::FAdd, Op::FSub, Op::FMul, Op::FDiv, Op::Eq,           Op::Ne,           Op::SLt,
    Op::SLe,  Op::SGt,  Op::SGe,  Op::ULt,  Op::ULe,  Op::UGt,          Op::UGe,          Op::FOEq,
    Op::FUNe, Op::FOLt, Op::FOLe, Op::FOGt, Op::FOGe, Op::SAddOverflow, Op::SSubOverflow, Op::SMulOverflow};
constexpr Op unaryOps[] = {Op::Abs,  Op::PopCount, Op::LeadingZeros, Op::TrailingZeros,
                           Op::FNeg, Op::FAbs,     Op::FSqrt};
constexpr Op conversionOps[] = {
    Op::Truncate,      Op::ZeroExtend,      Op::SignExtend,    Op::FExtend,         Op::FTruncate,
    Op::FloatToSigned, Op::FloatToUnsigned, Op::SignedToFloat, Op::UnsignedToFloat, Op::Bitcast};

constexpr uint32_t stackSpaceAlignment = 16;

void require(bool holds, const char *fault) {
  if (!holds)
    throw CompileError(fault);
}

template <class Entry, size_t Count, class Enumeration>
Entry entryFor(const Entry (&table)[Count], Enumeration which) {
  require(static_cast<size_t>(which) < Count, "no such type or operation");
  return table[static_cast<size_t>(which)];
}

Type valueType(Api::Type type) {
  require(type != Api::Type::Void, "no value has the type Void");
  return entryFor(types, type);
}

} // namespace

struct FunctionBuilder::State {
  // The names of the public types hide those of the IR here.
  using IrType = pleat::Type;
  using IrValue = pleat::Value;

  Module module;
  llvm::StringMap<SymbolId> symbols;
  Function function;
  Builder builder;
  std::optional<SourcePositions> positions;
  IrType resultType;
  bool isOpen = true;
  std::optional<Failure> failure;

  /// Runs the step and remembers its error, unless an earlier step has failed.
  template <class Step>
  Value attempt(const char *method, Step step) {
    IrValue result;
    if (!failure && (failure = runGuarded([&] { result = step(); })))
      failure->message = std::string(method) + ": " + failure->message;
    return static_cast<Value>(result.index);
  }

  IrValue known(Value value) const {
    const IrValue node(static_cast<uint32_t>(value));
    require(node && node.index < function.nodes.size(), "no such value");
    return node;
  }
  IrValue known(Value value, IrType type) const {
    const IrType actual = function.typeOf(known(value));
    if (actual != type)
      throw CompileError("a value is " + actual.name() + " where " + type.name() + " belongs");
    return known(value);
  }
  BlockId known(Block block) const {
    const BlockId id(static_cast<uint32_t>(block));
    require(id.index != 0 && id.index < function.blocks.size(), "no such block");
    return id;
  }

  Builder &code() {
    require(isOpen, "no block is open");
    return builder;
  }
  Builder &lastCode() {
    code();
    isOpen = false;
    return builder;
  }

  Edge edgeTo(const Destination &to, float probability) {
    std::vector<IrValue> arguments;
    for (const Value argument : to.arguments)
      arguments.push_back(known(argument));
    return {known(to.block), function.addValues(arguments), probability};
  }

  SymbolId symbolNamed(const std::string &name) {
    require(!name.empty() && name.find('\0') == std::string::npos, "a name is empty, or holds a zero byte");
    const auto [entry, isNew] = symbols.try_emplace(name, SymbolId::global(module.symbols.size()));
    if (isNew)
      module.symbols.push_back({.name = name, .isPreemptible = true});
    return entry->second;
  }

  /// Extends each parameter or result as a C compiler would.
  Range passings(const std::vector<IrType> &passed) {
    const auto first = static_cast<uint32_t>(function.passings.size());
    for (const IrType type : passed) {
      require(type != i8 && type != i16, "I8 and I16 cannot be passed; extend them to I32");
      Passing &passing = function.passings.emplace_back();
      passing.flags = type == i1 ? Passing::ZeroExtended : type == i32 ? Passing::SignExtended : 0;
    }
    return {first, static_cast<uint32_t>(passed.size())};
  }
  Signature signatureOf(const std::vector<IrType> &parameters, IrType result) {
    return {.parameters = passings(parameters),
            .results = passings(result.isNone() ? std::vector<IrType>() : std::vector{result})};
  }
  static std::vector<IrType> typesOf(const std::vector<Type> &list) {
    std::vector<IrType> converted;
    for (const Type type : list)
      converted.push_back(valueType(type));
    return converted;
  }
  IrValue nth(Range list, unsigned index) const {
    require(index < list.count, "no such parameter");
    return function.values[list.first + index];
  }
};

FunctionBuilder::FunctionBuilder(const std::string &name, const std::vector<Type> &parameters, Type result)
    : state_(std::make_unique<State>()) {
  State &state = *state_;
  state.attempt("FunctionBuilder", [&] {
    Function &function = state.function;
    function.symbol = state.symbolNamed(name);
    state.module.sourceName = name;
    state.module.symbols[0].isDefined = true;
    state.module.symbols[0].isPreemptible = false;
    state.module.symbols[0].visibility = Visibility::Protected;
    state.resultType = entryFor(types, result);
    const auto passed = State::typesOf(parameters);
    function.signature = state.signatureOf(passed, state.resultType);
    const BlockId entry = function.addBlock();
    function.setParameters(entry, passed);
    function.parameters = std::exchange(function[entry].parameters, {});
    state.builder.attach(function);
    state.builder.open(entry);
    return pleat::Value();
  });
}

FunctionBuilder::FunctionBuilder(FunctionBuilder &&) noexcept = default;
FunctionBuilder &FunctionBuilder::operator=(FunctionBuilder &&) noexcept = default;
FunctionBuilder::~FunctionBuilder() = default;

void FunctionBuilder::setPosition(const std::string &file, unsigned line, unsigned column) {
  State &state = *state_;
  state.attempt("setPosition", [&] {
    require(!file.empty() && file.find('\0') == std::string::npos, "a name is empty, or holds a zero byte");
    require(line != 0, "lines count from 1");
    if (!state.positions)
      state.positions.emplace(state.module, state.function, file, line);
    state.builder.setLocation(state.positions->locationAt(file, line, column));
    return pleat::Value();
  });
}

Api::Value FunctionBuilder::parameter(unsigned index) {
  return state_->attempt("parameter", [&] { return state_->nth(state_->function.parameters, index); });
}

Api::Value FunctionBuilder::integer(Type type, int64_t value) {
  return state_->attempt("integer", [&] {
    require(valueType(type).isInteger(), "the type is a float");
    return state_->function.constant(valueType(type), value);
  });
}

Api::Value FunctionBuilder::floating(Type type, double value) {
  return state_->attempt("floating", [&] {
    require(valueType(type).isFloat(), "the type is an integer");
    return state_->function.constant(valueType(type),
                                     type == Type::F64 ? std::bit_cast<int64_t>(value)
                                                       : std::bit_cast<int32_t>(static_cast<float>(value)));
  });
}

Api::Value FunctionBuilder::address(const std::string &symbol) {
  return state_->attempt("address",
                         [&] { return state_->function.addressOf(state_->symbolNamed(symbol), i64); });
}

Api::Value FunctionBuilder::stackSpace(uint32_t bytes) {
  return state_->attempt("stackSpace", [&] {
    Function &function = state_->function;
    return function.addressOf(function.stackObjects.append({std::max(bytes, 1U), stackSpaceAlignment}), i64);
  });
}

Api::Value FunctionBuilder::binary(Binary operation, Value left, Value right) {
  State &state = *state_;
  return state.attempt("binary", [&] {
    Op op = entryFor(binaryOps, operation);
    auto first = state.known(left), second = state.known(right, state.function.typeOf(first));
    // The passes look for a constant on the right.
    if (const std::optional<Op> swapped = withSwappedOperands(op);
        swapped && state.function.isConstant(first)) {
      op = *swapped;
      std::swap(first, second);
    }
    return has(op, OpInfo::Compares) ? state.code().compare(op, first, second)
                                     : state.code().binary(op, first, second);
  });
}

Api::Value FunctionBuilder::unary(Unary operation, Value operand) {
  return state_->attempt("unary", [&] {
    const auto value = state_->known(operand);
    return state_->code().add(entryFor(unaryOps, operation), state_->function.typeOf(value), {value});
  });
}

Api::Value FunctionBuilder::convert(Conversion conversion, Type to, Value operand) {
  return state_->attempt("convert", [&] {
    const Op op = entryFor(conversionOps, conversion);
    const auto value = state_->known(operand);
    return op == Op::Bitcast && state_->function.typeOf(value) == valueType(to)
               ? value
               : state_->code().add(op, valueType(to), {value});
  });
}

Api::Value FunctionBuilder::select(Value condition, Value ifTrue, Value ifFalse) {
  State &state = *state_;
  return state.attempt("select", [&] {
    const auto type = state.function.typeOf(state.known(ifTrue));
    return state.code().add(Op::Select, type,
                            {state.known(condition, i1), state.known(ifTrue), state.known(ifFalse, type)});
  });
}

Api::Value FunctionBuilder::load(Type type, Value address) {
  return state_->attempt("load", [&] {
    require(type != Type::Bool, "a Bool has no size; load an I8");
    return state_->code().load(valueType(type), state_->known(address, i64), 1);
  });
}

void FunctionBuilder::store(Value value, Value address) {
  state_->attempt("store", [&] {
    require(state_->function.typeOf(state_->known(value)) != i1, "a Bool has no size; extend it to I8");
    return state_->code().store(state_->known(value), state_->known(address, i64), 1);
  });
}

Api::Value FunctionBuilder::call(Type result, Value callee, const std::vector<Value> &arguments) {
  State &state = *state_;
  return state.attempt("call", [&] {
    Function &function = state.function;
    std::vector operands{state.known(callee, i64)};
    std::vector<pleat::Type> passed;
    for (const Value argument : arguments)
      passed.push_back(function.typeOf(operands.emplace_back(state.known(argument))));
    CallSite site{.signature = state.signatureOf(passed, entryFor(types, result))};
    state.code().add(Op::Call, {}, operands, Node::pack(function.calls.size()));
    pleat::Value value;
    if (result != Type::Void) {
      value = function.create(Op::Result, valueType(result));
      function[value].block = state.builder.block();
      site.results = function.addValues({&value, 1});
    }
    function.calls.push_back(site);
    return value;
  });
}

Api::Block FunctionBuilder::addBlock(const std::vector<Type> &parameters) {
  Block added{};
  state_->attempt("addBlock", [&] {
    const BlockId block = state_->function.addBlock();
    state_->function.setParameters(block, State::typesOf(parameters));
    added = static_cast<Block>(block.index);
    return pleat::Value();
  });
  return added;
}

Api::Value FunctionBuilder::parameter(Block block, unsigned index) {
  return state_->attempt(
      "parameter", [&] { return state_->nth(state_->function[state_->known(block)].parameters, index); });
}

void FunctionBuilder::open(Block block) {
  State &state = *state_;
  state.attempt("open", [&] {
    require(!std::exchange(state.isOpen, true), "the previous block has not ended");
    require(state.function[state.known(block)].code.empty(), "the block has been opened before");
    state.builder.open(state.known(block));
    return pleat::Value();
  });
}

void FunctionBuilder::jump(const Destination &to) {
  State &state = *state_;
  state.attempt("jump", [&] {
    const Edge edge = state.edgeTo(to, 1);
    state.function.setSuccessors(state.code().block(), {&edge, 1});
    return state.lastCode().add(Op::Jump, {}, {});
  });
}

void FunctionBuilder::branch(Value condition, const Destination &ifTrue, const Destination &ifFalse) {
  State &state = *state_;
  state.attempt("branch", [&] {
    constexpr float even = 0.5F;
    require(ifTrue.block != ifFalse.block, "both ways lead to one block; use select and jump");
    state.lastCode().branch(state.known(condition, i1), state.edgeTo(ifTrue, even),
                            state.edgeTo(ifFalse, even));
    return pleat::Value();
  });
}

void FunctionBuilder::returnValue(Value value) {
  state_->attempt("returnValue", [&] {
    return state_->lastCode().add(Op::Return, {}, {state_->known(value, state_->resultType)});
  });
}

void FunctionBuilder::returnNothing() {
  state_->attempt("returnNothing", [&] {
    require(state_->resultType.isNone(), "the function has a result");
    return state_->lastCode().add(Op::Return, {}, {});
  });
}

Result<std::string> FunctionBuilder::compile(const CompileOptions &options) const {
  const State &state = *state_;
  if (state.failure)
    return *state.failure;
  return guarded([&] {
    require(!state.isOpen, "the last block has not ended");
    require(state.function.order.size() == state.function.blocks.size(), "a block was never opened");
    const Compilation compilation(options, "");
    const Target &target = compilation.target();
    require(target.machine().pointer == i64, "the builder needs a target with 64-bit pointers");
    Function function = state.function;
    if (function.debugInfo) // The passes add to it.
      function.debugInfo = std::make_shared<FunctionDebugInfo>(*function.debugInfo);
    function.attributes.features =
        featuresFor(target, {.processor = options.processor,
                             .list = withHostFeatures(options.processor, options.features)});
    ControlFlow().update(function); // Sorts the blocks, and drops those that nothing reaches.
    verifyGeneric(function, state.module);
    ListedFunctions source({&function, 1});
    return compilation.run(state.module, source);
  });
}

} // namespace pleat
