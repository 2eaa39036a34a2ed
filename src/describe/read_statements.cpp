// Type-checks the semantics of one form, and turns them into statements.
#include "describe/form_draft.h"
#include "describe/read_expression.h"

namespace pleat::model {
namespace {

using llvm::DagInit;
using llvm::StringRef;
using llvm::Twine;
using Kind = Expression::Kind;

class StatementReader final : public ExpressionReader {
public:
  explicit StatementReader(const FormDraft &draft)
      : ExpressionReader(draft.source, draft.description, draft.instruction), draft_(draft),
        semantics_(draft.semantics) {}

  void run() {
    for (const DagInit *statement : source_.dags(owner_, "semantics"))
      readStatement(*statement, nullptr);
  }

private:
  ExpressionRef addressOf(unsigned position) {
    return pool_.leaf(Kind::Operand, description_.pointer(), position);
  }

  ExpressionRef readName(Argument argument) override {
    const unsigned position = draft_.operandNamed(argument.name);
    const Type type = semantics_.operands[position].type;
    if (draft_.choices[position].record->isSubClassOf("Memory"))
      return pool_.operation(Op::Load, type, {addressOf(position)});
    return isAddress(*draft_.choices[position].record) ? addressOf(position)
                                                       : pool_.leaf(Kind::Operand, type, position);
  }

  ExpressionRef readOther(const Record &record, const DagInit *dag, Type hint) override {
    if (!dag && record.isSubClassOf("Register")) {
      if (!source_.flag(record, "reserved"))
        fail("semantics may name only reserved registers; make " + record.getName() +
             " a FixedRegister operand");
      const uint8_t holder = description_.tables.registers[source_.indexOf(record)].registerClass;
      const Type type = holder == noIndex ? description_.pointer()
                                          : Type::integer(description_.tables.registerClasses[holder].bits);
      return pool_.leaf(Kind::Register, type, source_.indexOf(record));
    }
    if (dag && record.getName() == "raising")
      return readRaising(*dag, hint);
    if (!dag || !record.isSubClassOf("Opaque"))
      return ExpressionReader::readOther(record, dag, hint);
    Expression call{Kind::Opaque, record.isValueUnset("type") ? Type() : source_.type(record, "type"),
                    source_.indexOf(record)};
    for (const Argument argument : argumentsOf(*dag))
      call.operands.push_back(read(argument));
    return pool_.intern(std::move(call));
  }

  ExpressionRef readRaising(const DagInit &dag, Type hint) {
    const Arguments arguments = argumentsOf(dag);
    if (arguments.size() < 2)
      fail("write (raising value, causes...)");
    for (const Argument argument : llvm::drop_begin(arguments)) {
      const ExpressionRef cause = read(argument);
      if (!cause->is(Kind::Operation) || !usesFloatEnvironment(cause->op))
        fail("a cause in " + dag.getAsString() + " can raise nothing; give a floating-point operation");
      if (!llvm::is_contained(semantics_.causes, cause))
        semantics_.causes.push_back(cause);
    }
    return read(arguments[0], hint);
  }

  Statement readSet(const DagInit &dag) {
    if (dag.getNumArgs() > 2)
      fail(dag.getAsString() + " has " + Twine(dag.getNumArgs() - 1) +
           " destinations for one value; give each its own (set destination, value)");
    const Arguments arguments = expectArguments(dag, 2);
    const ExpressionRef destination = read(arguments[0]);
    const ExpressionRef value = readAs(arguments[1], destination->type);
    if (destination->is(Op::Load))
      return {Statement::Kind::Store, 0, value, destination->operands[0]};
    if (destination->is(Kind::State))
      return {Statement::Kind::SetState, destination->index, value};
    if (destination->is(Kind::Register))
      return {Statement::Kind::SetRegister, destination->index, value};
    if (!destination->is(Kind::Operand) || !semantics_.operands[destination->index].isRegister())
      fail(dag.getAsString() + " sets something that is not a register, memory or a State; set one of those");
    return {Statement::Kind::SetOperand, destination->index, value};
  }

  void readStatement(const DagInit &dag, ExpressionRef guard) {
    const Record &record = operatorOf(dag);
    const StringRef verb = record.getName();
    if (verb == "when") {
      const Arguments arguments = expectArguments(dag, 2);
      const ExpressionRef condition = readAs(arguments[0], i1);
      const auto *inner = llvm::dyn_cast<DagInit>(arguments[1].value);
      if (!inner)
        fail(dag.getAsString() + " must end with a statement; write (when condition, (set ...)) or the like");
      return readStatement(*inner, guard ? pool_.operation(Op::And, i1, {guard, condition}) : condition);
    }
    Statement statement{};
    if (verb == "set") {
      statement = readSet(dag);
    } else if (verb == "store") {
      const ExpressionRef store = read({&dag});
      statement = {Statement::Kind::Store, 0, store->operands[0], store->operands[1]};
    } else if (verb == "scatter" || verb == "maskedstore" || verb == "bankstore") {
      if (guard)
        fail(dag.getAsString() + " cannot be under (when ...); put the condition in its mask");
      expectArguments(dag, 3);
      const ExpressionList &operands = read({&dag})->operands;
      statement = {Statement::Kind::Store, 0, operands[0], operands[verb == "scatter" ? 3 : 2]};
      statement.isInBank = verb == "bankstore";
      guard = operands[1];
    } else if (verb == "jump" || verb == "call") {
      statement = {verb == "jump" ? Statement::Kind::Jump : Statement::Kind::Call, 0,
                   readAs(expectArguments(dag, 1)[0], description_.pointer())};
    } else if (verb == "ret" || verb == "trap") {
      expectArguments(dag, 0);
      statement = {verb == "ret" ? Statement::Kind::Return : Statement::Kind::Trap};
    } else if (record.isSubClassOf("Opaque")) {
      statement = {Statement::Kind::Effect, 0, read({&dag})};
      semantics_.isFence |= verb == "fence";
      semantics_.isAtomic |= verb == "atomic";
    } else {
      fail(dag.getAsString() + " is not a statement; say where the value goes with (set ...)");
    }
    statement.guard = guard;
    semantics_.statements.push_back(statement);
  }

  const FormDraft &draft_;
  FormSemantics &semantics_;
};

} // namespace

void readStatements(const FormDraft &draft) { StatementReader(draft).run(); }

ExpressionRef readExtraCycles(const FormDraft &draft) {
  if (draft.instruction.isValueUnset("extraCycles"))
    return nullptr;
  return StatementReader(draft).read({&draft.source.dag(draft.instruction, "extraCycles")}, i32);
}

} // namespace pleat::model
