// Both sides of a library call: the stub on the target, and the host's answer.
//
// A stub's buffer has a slot for each parameter, and then a va_list. The result replaces the first slot.
#include "ir/builder.h"
#include "simulate/library.h"

namespace pleat::simulation {
namespace {

constexpr uint32_t slotBytes = 16;

Range addPassings(Function &function, size_t count, Passing passing = {}) {
  const Range range{static_cast<uint32_t>(function.passings.size()), static_cast<uint32_t>(count)};
  function.passings.resize(range.end(), passing);
  return range;
}

} // namespace

void buildStub(const Target &target, const LibraryFunction &callee, Function &function) {
  const Type pointer = target.machine().pointer;
  const uint32_t alignment = std::min(slotBytes, target.machine().stackAlignment);
  const size_t count = callee.parameters.size();
  const StackObjectId buffer =
      function.stackObjects.append({(count + target.conventions[0].vaList.count + 1) * slotBytes, alignment});
  const auto slot = [&](size_t position) {
    return function.addressOf(buffer, pointer, static_cast<int32_t>(position * slotBytes));
  };
  Builder builder;
  builder.attach(function);
  builder.open(function.addBlock());

  llvm::SmallVector<Value, 4> parameters;
  for (const Type type : callee.parameters) {
    parameters.push_back(function.create(Op::Parameter, type));
    function[parameters.back()].block = builder.block();
    builder.store(parameters.back(), slot(parameters.size() - 1), alignment);
  }
  function.parameters = function.addValues(parameters);
  function.signature.parameters = addPassings(function, count);
  function.signature.isVariadic = callee.isVariadic;
  function.signature.convention = target.defaultConvention(function.attributes.features);
  if (callee.isVariadic)
    builder.add(Op::VariadicStart, Type(), {slot(count)});

  const SymbolId host = function.addLocalSymbol({.kind = LocalSymbol::Kind::Library, .name = hostEntryName});
  function.calls.push_back(
      {.signature = {.convention = function.signature.convention, .parameters = addPassings(function, 1)}});
  builder.add(Op::Call, Type(), {function.addressOf(host, pointer), slot(0)}, Node::pack(0));
  if (callee.result.isNone()) {
    builder.add(Op::Return, Type(), {});
    return;
  }
  // A caller that does not expect the extension is not harmed by it.
  function.signature.results =
      addPassings(function, 1, callee.result == i32 ? Passing{.flags = Passing::SignExtended} : Passing());
  Value result = builder.load(callee.result, slot(0), alignment);
  if (callee.result.isInteger() && callee.result.bits() < pointer.bits() &&
      target.machine().takesNarrowPointers)
    result = builder.add(Op::ZeroExtend, pointer, {result});
  builder.add(Op::Return, Type(), {result});
}

void answerStub(const LibraryFunction &callee, LibraryCall &call, uint64_t buffer) {
  uint64_t slot = buffer;
  for (const Type type : callee.parameters) {
    call.arguments.emplace_back(type, call.memory.load(type, slot));
    slot += slotBytes;
  }
  call.unnamedArguments = slot;
  const llvm::APInt result = callee.run(call);
  if (!callee.result.isNone())
    call.memory.store(result.sextOrTrunc(callee.result.bits()), buffer);
}

} // namespace pleat::simulation
