#include "lower/probes.h"

#include <llvm/Support/MathExtras.h>

namespace pleat {
namespace {

void callProbe(Lowering &code, Value size) {
  const SymbolId probe = code.function().addLocalSymbol(
      {.kind = LocalSymbol::Kind::Library, .name = code.function().attributes.probeFunction});
  CallSite site{
      .assembly = code.function().assemblies.append(
          {.text = std::string(code.target.text(code.target.assemblySyntax().probeCall)),
           .operands = {{AssemblyOperand::Kind::Register}, {.symbol = probe}},
           .slots = {{Slot::Role::Input, code.target.registerClassOf(code.pointer), Register::None, noIndex}},
           .mayCall = true})};
  site.signature.parameters = code.addPassings({}, 1);
  code.addCall(site, std::array{code.function().undefined(code.pointer), size}, {});
}

/// A page at a time. One allocation lies just below the last, so together they make one object.
Value allocateWithProbes(Lowering &code, Value size, uint64_t alignment) {
  const int64_t slack =
      alignment > code.target.machine().stackAlignment ? static_cast<int64_t>(alignment) - 1 : 0;
  auto probe = [&] { code.load(i8, code.add(Op::StackSave, code.pointer, {}), 1, Node::Volatile); };
  const BlockId head = code.function().addBlock(), body = code.function().addBlock(),
                exit = code.function().addBlock();
  code.function().setParameters(head, {&code.pointer, 1});
  const Value rest = code.function().parametersOf(head).front(),
              page = code.function().constant(code.pointer, stackProbeBytes);
  const Value total = code.offsetAddress(size, slack);
  code.jump(head, {&total, 1});

  code.open(head);
  probe();
  code.branch(code.compare(Op::UGt, rest, page), {body, {}, 0.5F}, {exit, {}, 0.5F});

  code.open(body);
  code.add(Op::StackAllocate, code.pointer, {page});
  const Value next = code.binary(Op::Add, rest, -int64_t{stackProbeBytes});
  code.jump(head, {&next, 1});

  code.open(exit);
  const Value space = code.add(Op::StackAllocate, code.pointer, {rest});
  probe();
  return slack == 0 ? space : code.binary(Op::And, code.binary(Op::Add, space, slack), ~slack);
}

} // namespace

void lowerStackAllocation(Lowering &code, Value allocation) {
  Function &function = code.function();
  const Value size = function.operand(allocation, 0);
  const uint64_t alignment = function[allocation].alignment();
  if (!function.attributes.probeFunction.empty())
    callProbe(code, code.offsetAddress(size, static_cast<int64_t>(alignment)));
  else if (function.attributes.probesStack)
    return function.replace(allocation, allocateWithProbes(code, size, alignment));
  code.place(allocation);
}

void keepFramePointerForProbes(Function &function) {
  if (!function.attributes.probesStack)
    return;
  uint64_t bytes = 0;
  for (const StackObject &object : function.stackObjects)
    if (object.kind != StackObject::Kind::Incoming)
      bytes = llvm::SaturatingAdd(bytes, object.size, uint64_t{object.alignment});
  function.attributes.keepsFramePointer |= bytes > maxUnrolledProbeBytes;
}

} // namespace pleat
