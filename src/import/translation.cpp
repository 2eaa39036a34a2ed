#include "import/translation.h"

#include "import/operators.h"
#include "read/text_of.h"

namespace pleat {

Translation::Translation(const GlobalImporter &module)
    : globals(module), options(module.options()), lock(module.lock()),
      types(module.layout(), module.addresses(), lock), pointer(types.pointer()), blockAddresses(module) {}

void Translation::start(Body &body, Function &function) {
  body_ = &body;
  function.reserve(body.code.size());
  function.phase = Phase::Imported;
  if (!function.source)
    function.source = std::make_shared<SourceFacts>();
  function.source->clear();
  attach(function);
  setLocation(0);
  blockAddresses.start(body, function);
  fields_.assign(1, Value()); // A word of 0 means that nothing is defined yet.
}

const llvm::Constant &Translation::constantOf(const Item &item) const {
  const auto *constant = item.as<llvm::Constant>();
  if (!constant)
    types.refuseType("an operand of type", *item.type);
  return *constant;
}

Value Translation::valueOfConstant(const Item &item) {
  return item.isNumber() ? function().create(Op::Constant, types.convert(item.type), {}, item.number)
                         : importConstant(constantOf(item));
}

void Translation::appendFields(const Item &item, Values &fields) {
  if (!item.type->isAggregateType())
    return fields.push_back(valueOf(item));
  const size_t count = types.fieldsOf(item.type).size();
  if (item.word != 0)
    return fields.append(fields_.begin() + item.word,
                         fields_.begin() + item.word + static_cast<ptrdiff_t>(count));
  const std::scoped_lock held(lock); // LLVM makes the members of some constants on demand.
  if (count != 0)
    for (unsigned index = 0; const llvm::Constant *member = constantOf(item).getAggregateElement(index);
         ++index)
      appendFields(body().itemOf(*member), fields);
}

void Translation::define(const Item &item, std::span<const Value> fields) {
  if (item.type->isAggregateType()) {
    item.word = fields_.size();
    fields_.insert(fields_.end(), fields.begin(), fields.end());
  } else if (!fields.empty()) {
    item.word = fields.front().index;
  }
}

Value Translation::importConstant(const llvm::Constant &constant) {
  const Type type = types.convert(constant.getType());
  if (const auto *global = llvm::dyn_cast<llvm::GlobalValue>(&constant)) {
    if (global->getAddressSpace() != 0)
      return function().constant(type, globals.evaluate(constant)->addend);
    const SymbolId symbol = globals.symbolOf(*global);
    const Value address = function().addressOf(symbol, type);
    return global->isThreadLocal() && globals.isDynamicThreadLocal(symbol)
               ? add(Op::ThreadLocal, type, {address})
               : address;
  }
  if (llvm::isa<llvm::ConstantPointerNull, llvm::ConstantAggregateZero>(constant))
    return function().constant(type, 0);
  if (llvm::isa<llvm::UndefValue>(constant))
    return function().undefined(type);
  if (const auto *number = llvm::dyn_cast<llvm::ConstantInt>(&constant))
    return integer(type, number->getValue());
  if (const auto *number = llvm::dyn_cast<llvm::ConstantFP>(&constant))
    return floatConstant(type, number->getValue());
  const std::scoped_lock held(lock);
  if (const auto *expression = llvm::dyn_cast<llvm::ConstantExpr>(&constant)) {
    requireFewTerms(*expression);
    return importOperator(*this, body().instructionFor(*expression));
  }
  if (constant.getType()->isVectorTy())
    return importVector(constant, type);
  if (const auto *address = llvm::dyn_cast<llvm::BlockAddress>(&constant))
    return blockAddresses.import(*address, pointer);
  if (const std::optional<LinkerValue> value = globals.evaluate(constant))
    return function().addressOf(value->symbol, type);
  refuse("the operand " + textOf(constant));
}

Value Translation::importVector(const llvm::Constant &constant, Type type) {
  if (const llvm::Constant *element = constant.getSplatValue(/*AllowPoison=*/true))
    return splat(importConstant(*element), type);
  llvm::SmallVector<uint8_t, 64> bytes(type.bytes());
  if (writeNumbers(constant, type, bytes))
    return function().constantFromBytes(type, bytes);
  Values lanes;
  for (unsigned lane = 0; lane < type.lanes(); ++lane)
    lanes.push_back(importConstant(*constant.getAggregateElement(lane)));
  return add(Op::BuildVector, type, lanes);
}

void Translation::extractMember(const Item &instruction) {
  const Item &whole = instruction.operand(0);
  const size_t position = types.firstFieldOf(whole.type, instruction.numbers);
  // A copy of all the fields for the sake of each would take quadratic time.
  if (whole.word != 0 && !instruction.type->isAggregateType()) {
    instruction.word = fields_[whole.word + position].index;
    return;
  }
  Values fields;
  appendFields(whole, fields);
  define(instruction, std::span(fields).subspan(position, types.fieldsOf(instruction.type).size()));
}

void Translation::insertMember(const Item &instruction) {
  const Item &whole = instruction.operand(0);
  // A chain of insertions shares one list, for the same reason.
  if (whole.word != 0 && whole.opcode == llvm::Instruction::InsertValue && whole.useCount == 1) {
    instruction.word = whole.word;
  } else {
    Values fields;
    appendFields(whole, fields);
    define(instruction, fields);
  }
  Values member;
  appendFields(instruction.operand(1), member);
  llvm::copy(member, fields_.data() + instruction.word + types.firstFieldOf(whole.type, instruction.numbers));
}

} // namespace pleat
