#include "describe/read_expression.h"

#include "describe/accesses.h"

namespace pleat::model {

using llvm::DagInit;
using llvm::Twine;
using Kind = Expression::Kind;

namespace {

std::optional<Op> operationOf(const DagInit &dag) {
  const Record *record = recordOf(dag.getOperator());
  if (!record ||
      (!record->isSubClassOf("Operation") && record->getName() != "branch" && record->getName() != "trap"))
    return std::nullopt;
  const std::optional<Op> op = operationSpelled(record->getName());
  const bool isKnown =
      op && (isComputation(*op) || isMaskedAccess(*op) || isAtomicAccess(*op) || op == Op::ThreadPointer ||
             llvm::is_contained({Op::Undefined, Op::Load, Op::Store, Op::Branch, Op::Trap}, *op));
  return isKnown ? op : std::nullopt;
}

std::optional<int64_t> numberOf(const llvm::Init *value) {
  if (!llvm::isa<llvm::IntInit, llvm::BitInit, llvm::BitsInit>(value))
    return std::nullopt;
  const auto *number = llvm::dyn_cast_or_null<llvm::IntInit>(
      value->convertInitializerTo(llvm::IntRecTy::get(value->getRecordKeeper())));
  return number ? std::optional(number->getValue()) : std::nullopt;
}

} // namespace

ExpressionReader::Arguments ExpressionReader::argumentsOf(const DagInit &dag) {
  Arguments arguments;
  for (unsigned position = 0; position < dag.getNumArgs(); ++position)
    arguments.push_back({dag.getArg(position), dag.getArgNameStr(position)});
  return arguments;
}

bool ExpressionReader::isUntyped(Argument argument) {
  const auto *dag = llvm::dyn_cast<DagInit>(argument.value);
  if (!dag)
    return numberOf(argument.value).has_value();
  const std::optional<Op> op = operationOf(*dag);
  if (!op || has(*op, OpInfo::Compares) || op == Op::Store || op == Op::Trap || op == Op::Branch)
    return false;
  const Arguments arguments = argumentsOf(*dag);
  return llvm::all_of(llvm::drop_begin(arguments, op == Op::Select && !arguments.empty() ? 1 : 0), isUntyped);
}

const Record &ExpressionReader::operatorOf(const DagInit &dag) const {
  const Record *record = recordOf(dag.getOperator());
  if (!record)
    fail(dag.getAsString() + " has no operator");
  return *record;
}

ExpressionReader::Arguments ExpressionReader::expectArguments(const DagInit &dag, size_t count) const {
  if (dag.getNumArgs() != count)
    fail(dag.getAsString() + " has " + Twine(dag.getNumArgs()) + " operands, but takes " + Twine(count));
  return argumentsOf(dag);
}

ExpressionRef ExpressionReader::read(Argument argument, Type hint) {
  if (!argument.name.empty())
    return readName(argument);
  if (numberOf(argument.value)) {
    if (hint.isNone())
      fail("nothing implies the type of " + argument.value->getAsString() + "; write it as (i32 " +
           argument.value->getAsString() + ") or the like");
    return pool_.constant({hint, llvm::APInt::getSplat(hint.bits(), readElement(hint, argument.value))});
  }
  if (const Record *record = recordOf(argument.value))
    return readOther(*record, nullptr, hint);
  const auto *dag = llvm::dyn_cast<DagInit>(argument.value);
  if (!dag)
    fail(argument.value->getAsString() + " is not an expression");
  if (const std::optional<Op> op = operationOf(*dag))
    return simplified(pool_, readOperation(*op, *dag, hint));
  const Record &record = operatorOf(*dag);
  return record.isSubClassOf("Type") ? readConstant(source_.typeOf(record), *dag)
                                     : readOther(record, dag, hint);
}

ExpressionRef ExpressionReader::readAs(Argument argument, Type type) {
  const ExpressionRef expression = read(argument, type);
  if (expression->type != type)
    fail((argument.name.empty() ? argument.value->getAsString() : "$" + argument.name.str()) + " is " +
         expression->type.name() + " where " + type.name() + " belongs; " +
         (expression->type.isVector() && !type.isVector() ? "take one lane with extractlane" : "convert it"));
  return expression;
}

ExpressionRef ExpressionReader::readName(Argument argument) { fail("$" + argument.name + " is not defined"); }

ExpressionRef ExpressionReader::readOther(const Record &record, const DagInit *dag, Type) {
  if (!dag && record.isSubClassOf("State"))
    return pool_.leaf(Kind::State, source_.type(record, "type"), source_.indexOf(record));
  fail((dag ? dag->getAsString() : record.getName().str()) + " is not a value here");
}

llvm::APInt ExpressionReader::readElement(Type type, const llvm::Init *value) const {
  const std::optional<int64_t> number = numberOf(value);
  const unsigned width = type.elementBits();
  if (!number || (width < 64 && !llvm::isIntN(width, *number) && !llvm::isUIntN(width, *number)))
    fail(value->getAsString() + " is not a number that fits " + type.element().name() +
         "; use a smaller one, or a wider type");
  return llvm::APInt(64, *number).sextOrTrunc(width);
}

ExpressionRef ExpressionReader::readConstant(Type type, const DagInit &dag) {
  if (dag.getNumArgs() != 1)
    expectArguments(dag, type.lanes());
  llvm::APInt bits(type.bits(), 0);
  for (unsigned lane = 0; lane < type.lanes(); ++lane)
    bits.insertBits(readElement(type, dag.getArg(lane % dag.getNumArgs())), lane * type.elementBits());
  return pool_.constant({type, bits});
}

/// Reads operands that must all have the same type. Those that have a type of their own are read first, and
/// give it to the bare numbers.
ExpressionList ExpressionReader::readAlike(llvm::ArrayRef<Argument> arguments, Type hint) {
  ExpressionList expressions(arguments.size());
  for (const bool untyped : {false, true})
    for (auto [argument, expression] : llvm::zip(arguments, expressions))
      if (isUntyped(argument) == untyped)
        hint = (expression = read(argument, hint))->type;
  return expressions;
}

std::vector<int32_t> ExpressionReader::readMask(Argument argument, unsigned sourceLanes) const {
  const auto *list = llvm::dyn_cast<llvm::ListInit>(argument.value);
  if (!list || list->empty() || list->size() > Type::maxLanes)
    fail("a shuffle ends with the list of its lanes, as in [0, 4, 1, 5]");
  std::vector<int32_t> mask;
  for (const llvm::Init *element : *list) {
    const std::optional<int64_t> lane = numberOf(element);
    if (!lane || *lane < -1 || *lane >= 2 * int64_t{sourceLanes})
      fail("the shuffle's operands have no lane " + element->getAsString());
    mask.push_back(static_cast<int32_t>(*lane));
  }
  return mask;
}

/// Reads a masked or atomic access. A gather or a scatter may be written with one vector of addresses, in
/// place of its base, indices, scale and signedness.
ExpressionRef ExpressionReader::readAccess(Op op, const DagInit &dag, Type hint) {
  const Type pointer = description_.pointer();
  const bool hasAddresses = (op == Op::Gather || op == Op::Scatter) && dag.getNumArgs() == 3;
  const Arguments arguments = expectArguments(dag, hasAddresses ? 3 : infoOf(op).operandCount);
  ExpressionList operands{read(arguments[0], hint)};
  const Type type = operands[0]->type;
  if (arguments.size() > 2)
    operands.push_back(read(arguments[1], type.asInteger()));
  if (hasAddresses)
    operands.append({pool_.constant(pointer, 0), readAs(arguments[2], type.withElement(pointer)),
                     pool_.constant(pointer, 1), pool_.constant(pointer, 1)});
  else
    for (const Argument argument : llvm::drop_begin(arguments, operands.size()))
      operands.push_back(read(argument, pointer));
  if (const char *error = findAccessError(op, operands, pointer))
    fail(dag.getAsString() + " has the wrong operands: " + error);
  return pool_.operation(op, has(op, OpInfo::Stores) && isMaskedAccess(op) ? Type() : type,
                         std::move(operands));
}

ExpressionRef ExpressionReader::readOperation(Op op, const DagInit &dag, Type hint) {
  if (isMaskedAccess(op) || isAtomicAccess(op))
    return readAccess(op, dag, hint);
  if (op == Op::ThreadPointer)
    return pool_.operation(op, description_.pointer(), {});
  const Arguments all = argumentsOf(dag);
  llvm::ArrayRef<Argument> arguments = all;
  Type type;
  if (!all.empty() && all[0].name.empty() && recordOf(all[0].value, "Type")) {
    hint = type = source_.typeOf(*recordOf(all[0].value));
    arguments = arguments.drop_front();
  }
  std::vector<int32_t> mask;
  if (const Record *combiner =
          op == Op::Reduce && arguments.size() == 2 ? recordOf(arguments[0].value, "Operation") : nullptr) {
    const Op by = operationSpelled(combiner->getName()).value_or(Op::Undefined);
    if (!isOneOf(by, {Op::Add, Op::Mul, Op::And, Op::Or, Op::Xor, Op::SMin, Op::SMax, Op::UMin, Op::UMax,
                      Op::FAdd, Op::FMinNum, Op::FMaxNum, Op::FMinimum, Op::FMaximum}))
      fail(dag.getAsString() +
           " must combine the lanes by add, fadd, mul, and, or, xor, a minimum or a maximum");
    if (by != Op::Add)
      mask = {static_cast<int32_t>(by)};
    arguments = arguments.drop_front();
  }
  const int count = op == Op::Shuffle ? 3 : infoOf(op).operandCount;
  if (count < 0 ? arguments.empty() : arguments.size() != static_cast<size_t>(count))
    fail(dag.getAsString() + " has " + Twine(arguments.size()) + " operands, but takes " +
         (count < 0 ? "one for each lane" : std::to_string(count)));
  // A trunc may take its type from the context, so that one store serves every size of its memory operand.
  if (op == Op::Truncate && type.isNone())
    type = hint;
  const bool needsType = op == Op::Load || (has(op, OpInfo::Converts) && op != Op::ExtractLane);
  if ((needsType && type.isNone()) || (op == Op::Undefined && hint.isNone()))
    fail(dag.getAsString() + " needs the type of its result first, as in (" + infoOf(op).spelling.data() +
         " i32, ...)");

  const Type pointer = description_.pointer();
  ExpressionList operands;
  Type implied = type;
  switch (op) {
  case Op::Undefined: return pool_.leaf(Kind::Undefined, hint);
  case Op::Trap: break;
  case Op::Branch: operands = {read(arguments[0], i1)}; break;
  case Op::Load: operands = {readAs(arguments[0], pointer)}; break;
  case Op::Store: operands = {read(arguments[0]), readAs(arguments[1], pointer)}; break;
  case Op::Select:
    operands = {read(arguments[0], i1)};
    operands.append(readAlike(arguments.drop_front(), hint));
    implied = operands[1]->type;
    break;
  case Op::ExtractLane:
    operands = {read(arguments[0]), read(arguments[1], i32)};
    implied = operands[0]->type.element();
    break;
  case Op::InsertLane:
    operands = {read(arguments[0], hint)};
    implied = operands[0]->type;
    operands.append({read(arguments[1], implied.element()), read(arguments[2], i32)});
    break;
  case Op::BuildVector:
    operands = readAlike(arguments, hint.element());
    implied = operands[0]->type.withLanes(operands.size());
    break;
  case Op::Shuffle:
    operands = readAlike(arguments.drop_back(), hint);
    mask = readMask(arguments.back(), operands[0]->type.lanes());
    implied = operands[0]->type.withLanes(mask.size());
    break;
  case Op::UpperHalf:
    operands = {read(arguments[0])};
    implied = operands[0]->type.withLanes(std::max(operands[0]->type.lanes() / 2, 1U));
    break;
  case Op::JoinHalves:
    operands = readAlike(arguments, hint.isVector() ? hint.withLanes(hint.lanes() / 2) : Type());
    implied = operands[0]->type.withLanes(std::min<unsigned>(2 * operands[0]->type.lanes(), Type::maxLanes));
    break;
  case Op::RotateLanes:
    operands = {read(arguments[0], hint), read(arguments[1], i32)};
    implied = operands[0]->type;
    break;
  case Op::Lookup:
    operands = {read(arguments[0]), read(arguments[1])};
    implied = operands[0]->type.withLanes(operands[1]->type.lanes());
    break;
  case Op::PairLookup:
    operands = readAlike(arguments.drop_back(), hint);
    implied = operands[0]->type;
    operands.push_back(read(arguments.back(), implied.asInteger()));
    break;
  case Op::Splat:
  case Op::ScalarToVector: operands = {read(arguments[0], type.element())}; break;
  default:
    if (needsType) {
      operands = {read(arguments[0])};
      // A conversion to the same type does nothing, so that a family of instructions can state one conversion
      // for all its widths.
      if (operands[0]->type == type &&
          (resizesInteger(op) || isOneOf(op, {Op::FExtend, Op::FTruncate, Op::Bitcast, Op::Resize})))
        return operands[0];
    } else {
      operands = readAlike(arguments, has(op, OpInfo::Compares) ? Type() : hint);
      implied = !has(op, OpInfo::Compares) ? operands[0]->type
                : isMask(type)             ? type
                                           : comparisonType(operands[0]->type);
    }
  }
  const char *error = findTypeError(op, implied, operands);
  if (!error && op == Op::Reduce &&
      implied.isFloat() != (!mask.empty() && has(static_cast<Op>(mask[0]), OpInfo::FloatArithmetic)))
    error = "it combines floats by an operation on floats, and integers by one on integers";
  if (!error && !type.isNone() && type != implied)
    error = "that is not the type it gives";
  if (error) {
    std::string types;
    for (const ExpressionRef operand : operands)
      types += (types.empty() ? "" : ", ") + operand->type.name();
    fail(dag.getAsString() + " cannot take " + types + ": " + error);
  }
  return pool_.operation(op, implied, std::move(operands), std::move(mask));
}

ExpressionRef simplified(ExpressionPool &pool, ExpressionRef expression) {
  if (!expression->is(Kind::Operation) || !isComputation(expression->op))
    return expression;
  // TableGen cannot pass a bare $name where a dag belongs, so descriptions write (or $name, 0).
  if (llvm::is_contained({Op::Add, Op::Sub, Op::Or, Op::Xor, Op::Shl, Op::LShr, Op::AShr}, expression->op) &&
      expression->operands[1]->element() == 0)
    return expression->operands[0];
  llvm::SmallVector<Datum, 3> operands;
  for (const ExpressionRef operand : expression->operands) {
    if (!operand->is(Kind::Constant))
      return expression;
    operands.emplace_back(operand->type, operand->bits);
  }
  const std::optional<Datum> value = evaluate(expression->op, expression->type, operands, expression->mask);
  return value && value->isExact() ? pool.constant(*value) : expression;
}

} // namespace pleat::model
