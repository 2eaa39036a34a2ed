#include "describe/bound_forms.h"

#include "describe/read_expression.h"

#include "target/immediates.h"

#include <llvm/ADT/StringExtras.h>

namespace pleat::model {
namespace {

ExpressionRef bindIn(ExpressionPool &pool, ExpressionRef expression, const BoundOperands &bound) {
  if (!expression)
    return nullptr;
  Expression copy = *expression;
  if (expression->is(Expression::Kind::Operand)) {
    const BoundOperand *binding = bound.at(expression->index);
    if (binding && binding->kind != BoundOperand::Kind::Operand)
      return pool.constant(expression->type,
                           binding->kind == BoundOperand::Kind::Number ? binding->value : 0);
    copy.index = bound.positionAfter(binding ? binding->value : expression->index);
  }
  for (ExpressionRef &operand : copy.operands)
    operand = bindIn(pool, operand, bound);
  if (copy.is(Expression::Kind::Operation) && copy.operands.size() == 2 &&
      withSwappedOperands(copy.op) == copy.op && copy.operands[0]->is(Expression::Kind::Constant))
    std::swap(copy.operands[0], copy.operands[1]);
  return simplified(pool, pool.intern(std::move(copy)));
}

/// How assembly writes what the operand is bound to.
std::string textOfBinding(const Description &description, const BoundForm &form,
                          const BoundOperand &binding) {
  const TargetTables &tables = description.tables;
  const Operand &operand = form.origin.operands.of(tables.operands)[binding.position];
  switch (binding.kind) {
  case BoundOperand::Kind::Operand: return "${" + form.choices[binding.value].name.str() + "}";
  case BoundOperand::Kind::Register: {
    const llvm::StringRef name =
        description.text(tables.registers[binding.value].names.of(tables.texts)[operand.detail]);
    return llvm::join(llvm::split(name, '$'), "$$");
  }
  case BoundOperand::Kind::Number: break;
  }
  const ImmediateKind &kind = tables.immediates[operand.detail];
  return std::to_string(kind.printsField ? fieldForNumber(tables.computedNumbers, kind, binding.value)
                                         : binding.value);
}

} // namespace

const BoundOperand *BoundOperands::at(unsigned position) const {
  const BoundOperand *found = std::ranges::find(*this, position, &BoundOperand::position);
  return found != end() ? found : nullptr;
}

unsigned BoundOperands::positionAfter(unsigned position) const {
  return position - llvm::count_if(*this, [&](const BoundOperand &each) { return each.position < position; });
}

std::vector<OperandChoice> BoundForm::remaining() const {
  std::vector<OperandChoice> left;
  for (const auto [position, choice] : llvm::enumerate(choices))
    if (!bound.at(position))
      left.push_back(choice);
  return left;
}

std::string BoundForm::name(const Description &description) const {
  std::string text(description.text(origin.name));
  for (const BoundOperand &binding : bound)
    text += "." + choices[binding.position].name.str() + "_" +
            (binding.kind == BoundOperand::Kind::Operand  ? choices[binding.value].name.str()
             : binding.kind == BoundOperand::Kind::Number ? std::to_string(binding.value)
                                                          : "0");
  return text;
}

void BoundForm::encode(const FormDraft &draft) const {
  TargetTables &tables = draft.description.tables;
  const auto fixed = origin.encoding.of(tables.numbers);
  std::vector<uint32_t> bytes(fixed.begin(), fixed.end());
  std::vector<Field> fields;
  for (Field field : origin.fields.of(tables.fields)) {
    const BoundOperand *binding = bound.at(field.operand);
    if (!binding || binding->kind == BoundOperand::Kind::Operand) {
      field.operand = bound.positionAfter(binding ? binding->value : field.operand);
      fields.push_back(field);
      continue;
    }
    const Operand &operand = origin.operands.of(tables.operands)[field.operand];
    const int64_t number =
        binding->kind == BoundOperand::Kind::Register
            ? tables.registers[binding->value].encoding
            : fieldForNumber(tables.computedNumbers, tables.immediates[operand.detail], binding->value);
    for (unsigned bit = 0; bit < field.width; ++bit)
      bytes[(field.instructionBit + bit) / 8] |= (number >> std::min(field.operandBit + bit, 63U) & 1)
                                                 << (field.instructionBit + bit) % 8;
  }
  draft.form.encoding = appendAll(tables.numbers, bytes);
  draft.form.fields = appendAll(tables.fields, fields);
}

FormSemantics withBoundOperands(ExpressionPool &pool, FormSemantics form, const BoundOperands &bound) {
  for (const BoundOperand &binding : llvm::reverse(bound))
    form.operands.erase(form.operands.begin() + binding.position);
  for (Statement &statement : form.statements) {
    if (statement.kind == Statement::Kind::SetOperand)
      statement.index = bound.positionAfter(statement.index);
    for (ExpressionRef *part : {&statement.value, &statement.address, &statement.guard})
      *part = bindIn(pool, *part, bound);
  }
  return form;
}

AliasReader::AliasReader(Source &source, Description &description)
    : source_(source), description_(description) {
  for (const Record *alias : source.enumerate("AssemblyAlias")) {
    const Record *instruction = recordOf(source.dag(*alias, "meaning").getOperator(), "Instruction");
    if (!instruction)
      source.fail(*alias, "its meaning must be an instruction with some operands bound, as in (ADDI 0:$imm)");
    aliases_[instruction].push_back(alias);
  }
}

/// Nothing if this form has another alternative than the alias binds.
std::optional<BoundOperands> AliasReader::readBindings(const Record &alias, const Form &form,
                                                       llvm::ArrayRef<OperandChoice> choices) const {
  const TargetTables &tables = description_.tables;
  const auto positionOf = [&](llvm::StringRef name) -> unsigned {
    const OperandChoice *found = std::ranges::find(choices, name, &OperandChoice::name);
    if (found == choices.end())
      source_.fail(alias, "its instruction has no operand $" + name);
    return found - choices.begin();
  };
  if (form.isEncodedByHook)
    source_.fail(alias,
                 "its instruction has a hookEncoding; describe the alias as an instruction of its own");
  const llvm::DagInit &meaning = source_.dag(alias, "meaning");
  BoundOperands bound;
  for (unsigned index = 0; index < meaning.getNumArgs(); ++index) {
    const unsigned position = positionOf(meaning.getArgNameStr(index));
    const Operand &operand = form.operands.of(tables.operands)[position];
    const llvm::Init *value = meaning.getArg(index);
    bool fits = operand.kind == Operand::Kind::Register;
    if (bound.at(position))
      source_.fail(alias, "it binds $" + choices[position].name + " twice");
    if (const auto *number = llvm::dyn_cast<llvm::IntInit>(value)) {
      fits = operand.kind == Operand::Kind::Immediate &&
             holdsNumber(tables.computedNumbers, tables.immediates[operand.detail], number->getValue());
      bound.push_back({position, BoundOperand::Kind::Number, number->getValue()});
    } else if (const auto *name = llvm::dyn_cast<llvm::StringInit>(value)) {
      const unsigned other = positionOf(name->getValue());
      fits = fits && form.operands.of(tables.operands)[other].kind == operand.kind &&
             !meaning.getArgNo(name->getValue());
      bound.push_back({position, BoundOperand::Kind::Operand, other});
    } else if (const Record *reg = recordOf(value, "Register")) {
      bound.push_back({position, BoundOperand::Kind::Register, source_.indexOf(*reg)});
    } else {
      fits = false;
    }
    if (!fits && choices[position].suffix.empty())
      source_.fail(alias, "$" + choices[position].name + " cannot be " + value->getAsString() +
                              "; give a number that fits, a register, or the name of a free operand");
    if (!fits)
      return std::nullopt;
  }
  std::ranges::sort(bound, {}, &BoundOperand::position);
  return bound;
}

std::vector<BoundForm> AliasReader::aliasesOf(const Record &instruction, const Form &form,
                                              llvm::ArrayRef<OperandChoice> choices) const {
  std::vector<BoundForm> forms;
  for (const Record *alias : aliases_.lookup(&instruction))
    if (const std::optional<BoundOperands> bound = readBindings(*alias, form, choices))
      forms.push_back({form, choices, *bound, source_.string(*alias, "syntax").str()});
  return forms;
}

std::string AliasReader::syntaxFor(const Record &instruction, const BoundForm &form) const {
  for (const BoundForm &alias : aliasesOf(instruction, form.origin, form.choices))
    if (alias.bound == form.bound)
      return alias.syntax;
  std::string syntax;
  llvm::StringRef rest = description_.text(form.origin.syntax);
  for (size_t at = 0; (at = rest.find('$')) != llvm::StringRef::npos;) {
    syntax += rest.take_front(at);
    rest = rest.drop_front(at + 1);
    if (rest.consume_front("$")) {
      syntax += "$$";
      continue;
    }
    const bool isBraced = rest.consume_front("{");
    const llvm::StringRef name =
        rest.take_while([](char letter) { return llvm::isAlnum(letter) || letter == '_'; });
    rest = rest.drop_front(name.size() + (isBraced ? 1 : 0));
    const BoundOperand *binding =
        form.bound.at(std::ranges::find(form.choices, name, &OperandChoice::name) - form.choices.begin());
    syntax += binding    ? textOfBinding(description_, form, *binding)
              : isBraced ? "${" + name.str() + "}"
                         : "$" + name.str();
  }
  return syntax + rest.str();
}

} // namespace pleat::model
