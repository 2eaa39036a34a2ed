// Derives how many low bits of each input a form needs. The selector then leaves out the extensions that no
// instruction would notice.
//
//   sw     reads 32 bits of the value          sll    reads 6 bits of the count
//   add    for n bits of its result, needs n bits of each input
//   addw   gives the low 32 bits that add does
#include "describe/goals/goals.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::model {
namespace {

using Kind = Expression::Kind;

/// How many low bits of the operand decide the low `bits` bits of the expression.
unsigned bitsRead(ExpressionRef expression, unsigned operand, unsigned bits) {
  if (!expression)
    return 0;
  bits = std::min(bits, expression->type.bits());
  if (expression->is(Kind::Operand))
    return expression->index == operand ? bits : 0;
  const bool isLowToHigh = expression->type.isScalarInteger() &&
                           (resizesInteger(expression->op) ||
                            isOneOf(expression->op, {Op::Add, Op::Sub, Op::Mul, Op::And, Op::Or, Op::Xor}));
  if (expression->is(Op::And) && expression->operands[1]->is(Kind::Constant) && isLowToHigh)
    bits = std::min(bits, expression->operands[1]->bits.getActiveBits());
  unsigned most = 0;
  for (const auto [position, part] : llvm::enumerate(expression->operands)) {
    const bool follows =
        isLowToHigh ||
        (expression->type.isScalarInteger() &&
         ((expression->is(Op::Shl) && position == 0) || (expression->is(Op::Select) && position != 0)));
    most = std::max(most, bitsRead(part, operand, follows ? bits : ~0U));
  }
  return most;
}

unsigned bitsRead(const FormSemantics &form, unsigned operand, unsigned bits) {
  unsigned most = 0;
  for (const Statement &statement : form.statements)
    most = std::max({most, bitsRead(statement.value, operand, bits),
                     bitsRead(statement.address, operand, ~0U), bitsRead(statement.guard, operand, ~0U)});
  return most;
}

/// Whether copies and spills keep the whole register, so that its upper bits mean the same everywhere.
bool isWholeInteger(const Description &description, const OperandSemantics &operand) {
  if (!operand.isRegister() || !operand.type.isScalarInteger() || operand.type != operand.wholeRegister ||
      operand.type.bits() > 64)
    return false;
  const RegisterClass &holder = description.tables.registerClasses[operand.registerClass];
  return 8 * description.tables.transfers[holder.transfers.first].bytes >= holder.bits;
}

/// The value of the one statement of a form that only sets a whole register, or null.
ExpressionRef soleResult(const Description &description, unsigned index) {
  const FormSemantics &form = description.semantics.forms[index];
  const Statement *only = form.statements.size() == 1 ? form.statements.data() : nullptr;
  return only && only->kind == Statement::Kind::SetOperand && !only->guard &&
                 description.tables.forms[index].properties == 0 &&
                 isWholeInteger(description, form.operands[only->index])
             ? only->value
             : nullptr;
}

void findReadBits(Description &description, unsigned index) {
  const FormSemantics &meaning = description.semantics.forms[index];
  Form &form = description.tables.forms[index];
  const ExpressionRef result = soleResult(description, index);
  for (const unsigned position : meaning.arguments()) {
    const OperandSemantics &input = meaning.operands[position];
    if (!isWholeInteger(description, input) || (!result && form.outputCount != 0 && input.isOutput))
      continue;
    Operand &operand = description.tables.operands[form.operands.first + position];
    if (const unsigned bits = bitsRead(meaning, position, ~0U);
        bits != 0 && bits < input.type.bits() && admitReadBits(description, index, position, bits, 0))
      operand.readBits = bits;
    operand.followsResult =
        result && llvm::all_of(followedWidths, [&](unsigned bits) {
          return bits >= input.type.bits() || (bitsRead(meaning, position, bits) <= bits &&
                                               admitReadBits(description, index, position, bits, bits));
        });
  }
  if (result && result->operands.size() == 2 && (result->is(Op::Shl) || result->is(Op::And)) &&
      result->operands[0]->is(Kind::Operand) && result->operands[1]->is(Kind::Operand) &&
      meaning.operands[result->operands[0]->index].isRegister() &&
      meaning.operands[result->operands[1]->index].kind == Operand::Kind::Immediate &&
      meaning.arguments().size() == 2)
    form.withImmediate = result->op;
}

/// Whether `whole` takes every choice of operands that `narrow` does.
bool takesOperandsOf(const Description &description, const FormSemantics &whole,
                     const FormSemantics &narrow) {
  return std::ranges::equal(
      whole.operands, narrow.operands, [&](const OperandSemantics &a, const OperandSemantics &b) {
        if (a.kind != Operand::Kind::Immediate || b.kind != a.kind || a.type != b.type)
          return a == b;
        const ImmediateKind &wide = description.tables.immediates[a.detail],
                            &given = description.tables.immediates[b.detail];
        return wide.min <= given.min && wide.max >= given.max && wide.multipleOf == given.multipleOf &&
               wide.computed.empty() && (given.references & ~wide.references) == 0;
      });
}

/// Links a form that extends the result of a narrow operation to the one that does that operation on whole
/// registers. The latter often has a shorter encoding.
void findWholeForm(Description &description, unsigned index) {
  const ExpressionRef result = soleResult(description, index);
  if (!result || !result->is(Op::SignExtend) || result->operands[0]->operands.size() != 2)
    return;
  Form &form = description.tables.forms[index];
  const unsigned bits = result->operands[0]->type.bits();
  for (unsigned other = 0; other < description.formCount() && form.whole == noForm; ++other) {
    const ExpressionRef rival = soleResult(description, other);
    const Form &candidate = description.tables.forms[other];
    if (rival && rival->is(result->operands[0]->op) && candidate.cost <= form.cost &&
        (candidate.features & ~form.features) == 0 && candidate.registers <= form.registers &&
        isOneOf(rival->op, {Op::Add, Op::Sub, Op::Mul, Op::Shl}) &&
        std::ranges::equal(rival->operands, result->operands[0]->operands,
                           [](ExpressionRef a, ExpressionRef b) {
                             return a->is(Kind::Operand) && b->is(Op::Truncate) && b->operands[0] == a;
                           }) &&
        takesOperandsOf(description, description.semantics.forms[other],
                        description.semantics.forms[index]) &&
        admitWholeForm(description, index, other, bits)) {
      form.whole = Target::formOp(other);
      form.wholeAgreesOn = bits;
    }
  }
}

} // namespace

void deriveReadBits(Description &description) {
  for (unsigned index = 0; index < description.formCount(); ++index) {
    if (isMaskedOrBroadcast(description.tables.forms[index]))
      continue;
    findReadBits(description, index);
    findWholeForm(description, index);
  }
}

} // namespace pleat::model
