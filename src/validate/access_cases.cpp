// Loads and stores, plain and masked. The memory is only as large and as aligned as the access says.
#include "validate/cases.h"

namespace pleat::validate {
namespace {

void drawPlainAccesses(Sketch &sketch, Type type, unsigned alignment) {
  const uint16_t flags = std::countr_zero(alignment);
  const auto load = [&] {
    return sketch.make(Op::Load, type, sketch.memory(type.bytes(), alignment), flags);
  };
  const auto store = [&](Value value) {
    sketch.make(Op::Store, Type(), {value, sketch.memory(type.bytes(), alignment)}, flags);
    sketch.finish({});
  };
  finishWithExtensions(sketch, load());
  store(sketch.input(type));
  store(sketch.constantLanes(type, [](unsigned lane) { return 0x0123456789abcdef + lane; }));
  if (type.isVector() && type.isInteger() && type.elementBits() < 32 && alignment == 1)
    sketch.finish(sketch.convert(Op::SignExtend, load(), i32));
}

void drawMaskedAccesses(Sketch &sketch, Type type) {
  const Type mask = type.withElement(i1), pointer = sketch.target().machine().pointer;
  const unsigned size = type.element().bytes();
  const auto access = [&](Op op, Value enabled, unsigned bytes, llvm::ArrayRef<Value> indexing = {}) {
    llvm::SmallVector<Value> operands{sketch.input(type), enabled, sketch.memory(bytes, size)};
    operands.append(indexing.begin(), indexing.end());
    const bool stores = has(op, OpInfo::Stores);
    const Value result = sketch.make(op, stores ? Type() : type, operands, std::countr_zero(size));
    sketch.finish(stores ? llvm::ArrayRef<Value>() : result);
  };
  const auto someLanes = [&] {
    return sketch.constantLanes(mask, [](unsigned lane) { return lane % 3 != 1; });
  };
  for (const Op op : {Op::MaskedLoad, Op::MaskedStore}) {
    access(op, sketch.input(mask), type.bytes());
    access(op, someLanes(), type.bytes());
  }
  if (type.lanes() > 4 || size < 4)
    return;
  access(Op::Gather, sketch.input(mask), type.bytes(),
         {sketch.constantLanes(type.withElement(i64), [&](unsigned lane) { return type.lanes() - 1 - lane; }),
          sketch.constant(pointer, size), sketch.constant(pointer, 1)});
  for (const Op op : {Op::Gather, Op::Scatter})
    for (const auto &[index, isSigned] : {std::pair(i32, 1), {i32, 0}, {i64, 1}}) {
      const auto accessIf = [&](Value enabled) {
        access(op, enabled, 2 * size,
               {sketch.input(type.withElement(index)), sketch.constant(pointer, size),
                sketch.constant(pointer, isSigned)});
      };
      accessIf(sketch.input(mask));
      accessIf(sketch.constant(mask, -1));
    }
}

} // namespace

void drawAccesses(Sketch &sketch) {
  for (const Type type : allTypes(sketch.shapes())) {
    for (const unsigned alignment : {1U, std::bit_ceil(type.element().bytes())})
      drawPlainAccesses(sketch, type, alignment);
    if (type.isVector() && type.lanes() <= 16 && sketch.shapes().isLegal(type.element()))
      drawMaskedAccesses(sketch, type);
  }
}

} // namespace pleat::validate
