// FunctionBuilder, but for the operations on lanes and the atomic ones.
#include "ir/verify.h"
#include "library/builder_state.h"
#include "library/compilation.h"
#include "optimize/copier.h"
#include "pipeline/sources.h"

namespace pleat {
namespace {

using Api = FunctionBuilder;

// These tables are indexed by the public enumerations.
constexpr Op unaryOps[] = {Op::Abs,  Op::PopCount, Op::LeadingZeros, Op::TrailingZeros,
                           Op::FNeg, Op::FAbs,     Op::FSqrt};
constexpr Op conversionOps[] = {
    Op::Truncate,      Op::ZeroExtend,      Op::SignExtend,    Op::FExtend,         Op::FTruncate,
    Op::FloatToSigned, Op::FloatToUnsigned, Op::SignedToFloat, Op::UnsignedToFloat, Op::Bitcast};

constexpr uint32_t stackSpaceAlignment = 16;

} // namespace

FunctionBuilder::FunctionBuilder(const std::string &name, const std::vector<Type> &parameters, Type result)
    : state_(std::make_unique<State>()) {
  state_->attempt("FunctionBuilder", [&] {
    state_->startFunction(name, parameters, result, Linkage::External);
    return pleat::Value();
  });
}

FunctionBuilder::FunctionBuilder(FunctionBuilder &&) noexcept = default;
FunctionBuilder &FunctionBuilder::operator=(FunctionBuilder &&) noexcept = default;
FunctionBuilder::~FunctionBuilder() = default;

void FunctionBuilder::startFunction(const std::string &name, const std::vector<Type> &parameters, Type result,
                                    Linkage linkage) {
  state_->attempt("startFunction", [&] {
    state_->startFunction(name, parameters, result, linkage);
    return pleat::Value();
  });
}

void FunctionBuilder::setPosition(const std::string &file, unsigned line, unsigned column) {
  State &state = *state_;
  state.attempt("setPosition", [&] {
    State::require(!file.empty() && file.find('\0') == std::string::npos,
                   "a name is empty, or holds a zero byte");
    State::require(line != 0, "lines count from 1");
    if (!state.positions)
      state.positions.emplace(state.module, file);
    state.builder.setLocation(state.positions->locationAt(state.function(), file, line, column));
    return pleat::Value();
  });
}

Api::Value FunctionBuilder::parameter(unsigned index) {
  return state_->attempt("parameter", [&] { return state_->nth(state_->function().parameters, index); });
}

Api::Value FunctionBuilder::integer(Type type, int64_t value) {
  return state_->attempt("integer", [&] {
    State::require(State::valueType(type).isInteger(), "the type is a float");
    return state_->function().constant(State::valueType(type), value);
  });
}

Api::Value FunctionBuilder::floating(Type type, double value) {
  return state_->attempt("floating", [&] {
    State::require(State::valueType(type).isFloat(), "the type is an integer");
    return state_->function().constant(State::valueType(type),
                                       State::valueType(type).element() == f64
                                           ? std::bit_cast<int64_t>(value)
                                           : std::bit_cast<int32_t>(static_cast<float>(value)));
  });
}

Api::Value FunctionBuilder::address(const std::string &symbol) {
  return state_->attempt("address",
                         [&] { return state_->function().addressOf(state_->symbolNamed(symbol), i64); });
}

Api::Value FunctionBuilder::stackSpace(uint32_t bytes) {
  return state_->attempt("stackSpace", [&] {
    Function &function = state_->function();
    function.source->objects.append({});
    return function.addressOf(function.stackObjects.append({std::max(bytes, 1U), stackSpaceAlignment}), i64);
  });
}

Api::Value FunctionBuilder::binary(Binary operation, Value left, Value right) {
  State &state = *state_;
  return state.attempt("binary", [&] {
    Op op = State::operationOf(operation);
    auto first = state.known(left), second = state.known(right, state.function().typeOf(first));
    // The passes look for a constant on the right.
    if (const std::optional<Op> swapped = withSwappedOperands(op);
        swapped && state.function().isConstant(first)) {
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
    return state_->code().add(State::entryFor(unaryOps, operation), state_->function().typeOf(value),
                              {value});
  });
}

Api::Value FunctionBuilder::convert(Conversion conversion, Type to, Value operand) {
  return state_->attempt("convert", [&] {
    const Op op = State::entryFor(conversionOps, conversion);
    const auto value = state_->known(operand);
    return op == Op::Bitcast && state_->function().typeOf(value) == State::valueType(to)
               ? value
               : state_->code().add(op, State::valueType(to), {value});
  });
}

Api::Value FunctionBuilder::select(Value condition, Value ifTrue, Value ifFalse) {
  State &state = *state_;
  return state.attempt("select", [&] {
    const auto type = state.function().typeOf(state.known(ifTrue));
    const bool isByLane = state.function().typeOf(state.known(condition)).isVector();
    return state.code().add(Op::Select, type,
                            {state.known(condition, isByLane ? type.withElement(i1) : i1),
                             state.known(ifTrue), state.known(ifFalse, type)});
  });
}

Api::Value FunctionBuilder::load(Type type, Value address) {
  return state_->attempt("load", [&] {
    State::require(State::valueType(type).element() != i1, "a Bool has no size; load an I8");
    return state_->code().load(State::valueType(type), state_->known(address, i64), 1);
  });
}

void FunctionBuilder::store(Value value, Value address) {
  state_->attempt("store", [&] {
    State::require(state_->function().typeOf(state_->known(value)).element() != i1,
                   "a Bool has no size; extend it to I8");
    return state_->code().store(state_->known(value), state_->known(address, i64), 1);
  });
}

Api::Value FunctionBuilder::call(Type result, Value callee, const std::vector<Value> &arguments) {
  State &state = *state_;
  return state.attempt("call", [&] {
    Function &function = state.function();
    std::vector operands{state.known(callee, i64)};
    std::vector<pleat::Type> passed;
    for (const Value argument : arguments)
      passed.push_back(function.typeOf(operands.emplace_back(state.known(argument))));
    CallSite site{.signature = state.signatureOf(passed, State::typeOf(result))};
    state.code().add(Op::Call, {}, operands, Node::pack(function.calls.size()));
    pleat::Value value;
    if (result != Type::Void) {
      value = function.create(Op::Result, State::valueType(result));
      function[value].block = state.builder.block();
      site.results = function.addValues({&value, 1});
    }
    function.calls.push_back(site);
    // The resolver may give any meaning to a name of the C library.
    function.source->calls.push_back({.own = state.module.sourcePool->intern({{"nobuiltin", ""}}),
                                      .convention = function.source->convention,
                                      .result = state.layoutOfResult(State::typeOf(result))});
    return value;
  });
}

Api::Block FunctionBuilder::addBlock(const std::vector<Type> &parameters) {
  Block added{};
  state_->attempt("addBlock", [&] {
    const BlockId block = state_->function().addBlock();
    state_->function().setParameters(block, State::typesOf(parameters));
    added = static_cast<Block>(state_->earlierBlocks + block.index);
    return pleat::Value();
  });
  return added;
}

Api::Value FunctionBuilder::parameter(Block block, unsigned index) {
  return state_->attempt(
      "parameter", [&] { return state_->nth(state_->function()[state_->known(block)].parameters, index); });
}

void FunctionBuilder::open(Block block) {
  State &state = *state_;
  state.attempt("open", [&] {
    State::require(!std::exchange(state.isOpen, true), "the previous block has not ended");
    State::require(state.function()[state.known(block)].code.empty(), "the block has been opened before");
    state.builder.open(state.known(block));
    return pleat::Value();
  });
}

void FunctionBuilder::jump(const Destination &to) {
  State &state = *state_;
  state.attempt("jump", [&] {
    const Edge edge = state.edgeTo(to, 1);
    state.function().setSuccessors(state.code().block(), {&edge, 1});
    return state.lastCode().add(Op::Jump, {}, {});
  });
}

void FunctionBuilder::branch(Value condition, const Destination &ifTrue, const Destination &ifFalse) {
  State &state = *state_;
  state.attempt("branch", [&] {
    constexpr float even = 0.5F;
    State::require(ifTrue.block != ifFalse.block, "both ways lead to one block; use select and jump");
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
    State::require(state_->resultType.isNone(), "the function has a result");
    return state_->lastCode().add(Op::Return, {}, {});
  });
}

Result<std::string> FunctionBuilder::compile(const CompileOptions &options) const {
  const State &state = *state_;
  if (state.failure)
    return *state.failure;
  return guarded([&] {
    state.requireFinished();
    const Compilation compilation(options, "");
    const Target &target = compilation.target();
    State::require(target.machine().pointer == i64, "the builder needs a target with 64-bit pointers");
    // The passes change all of these.
    Module module = state.module;
    if (module.debugInfo)
      module.debugInfo = std::make_shared<DebugInfo>(*module.debugInfo);
    std::vector<Function> functions(state.functions.size());
    std::vector<SymbolId> symbols;
    for (const auto [copy, original] : llvm::zip_equal(functions, state.functions)) {
      optimize::assign(copy, original);
      ControlFlow().updateOrder(copy); // Sorts the blocks, and drops those that nothing reaches.
      verifyGeneric(copy, module);
      symbols.push_back(copy.symbol);
    }
    ListedFunctions listed(functions);
    if (!compilation.optimizer)
      return compilation.run(module, listed);
    OptimizedFunctions optimized(target, module, symbols, listed, *compilation.optimizer);
    return compilation.run(module, optimized);
  });
}

} // namespace pleat
