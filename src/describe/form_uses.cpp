// Finds what a form reads, writes and otherwise does. This only inspects its statements, and runs nothing.
#include "describe/form_draft.h"

namespace pleat::model {
namespace {

using llvm::Twine;
using Kind = Expression::Kind;

constexpr unsigned loadCost = 30, storeCost = 10;
constexpr int64_t maxAccessOffset = 256;

class UseFinder {
public:
  explicit UseFinder(const FormDraft &draft)
      : draft_(draft), form_(draft.form), semantics_(draft.semantics), isRead_(draft.choices.size()) {}

  void run() {
    noteStatements();
    noteFloatEffects();
    noteOrdering();
  }

private:
  /// If the address is an operand, records the type of the access on it. With accesses further on too, that
  /// is an integer which covers them all.
  void noteAccess(ExpressionRef address, Type type) {
    int64_t offset = 0;
    if (address->is(Op::Add) && address->operands[1]->is(Kind::Constant)) {
      offset = address->operands[1]->element().value_or(-1);
      if (offset < 0 || offset > maxAccessOffset)
        return;
      address = address->operands[0];
    }
    if (!address->is(Kind::Operand) || semantics_.operands[address->index].kind != Operand::Kind::Address)
      return;
    if (offset != 0)
      extent_ = std::max<unsigned>(extent_, offset + type.bytes());
    semantics_.operands[address->index].type = extent_ > type.bytes() ? Type::integer(8 * extent_) : type;
  }

  void noteReads(ExpressionRef expression) {
    walk(expression, [&](ExpressionRef part) {
      if (part->has(OpInfo::Stores) || part->is(Op::Branch) || part->is(Op::Trap))
        draft_.fail(Twine(infoOf(part->op).spelling) + " gives no value");
      if (part->is(Kind::State))
        form_.reads |= StateSet{1} << part->index;
      if (part->is(Kind::Operand)) {
        isRead_[part->index] = true;
        if (semantics_.operands[part->index].kind == Operand::Kind::Condition)
          for (const ExpressionRef test : draft_.description.semantics.conditions)
            noteReads(test);
      }
      if (part->is(Op::Load)) {
        form_.properties |= Form::Loads;
        noteAccess(part->operands[0], part->type);
      } else if (part->is(Op::MaskedLoad) || part->is(Op::Gather) || part->is(Op::BankLoad)) {
        form_.properties |= Form::Loads | (part->is(Op::BankLoad) ? Form::UsesBank : 0);
        noteAccess(part->operands[2], part->type);
      } else if (part->has(OpInfo::MayTrap)) {
        form_.properties |= Form::MayTrap;
      }
      return true;
    });
  }

  /// Notes what the new value of a state reads. An arm of a select that leaves the state unchanged does not
  /// count as reading it.
  void noteStateValue(ExpressionRef value, unsigned state) {
    if (value->is(Op::Select)) {
      noteReads(value->operands[0]);
      noteStateValue(value->operands[1], state);
      noteStateValue(value->operands[2], state);
    } else if (!value->is(Kind::State) || value->index != state) {
      noteReads(value);
    }
  }

  void noteStatements() {
    for (const Statement &statement : semantics_.statements) {
      noteReads(statement.guard);
      noteReads(statement.address);
      if (statement.kind == Statement::Kind::SetState)
        noteStateValue(statement.value, statement.index);
      else
        noteReads(statement.value);
      switch (statement.kind) {
      case Statement::Kind::SetOperand:
        if (semantics_.operands[statement.index].isOutput && !statement.guard)
          draft_.fail("$" + draft_.choices[statement.index].name +
                      " is set twice; combine the two values with select");
        semantics_.operands[statement.index].isOutput = true;
        isRead_[statement.index] = isRead_[statement.index] || statement.guard;
        break;
      case Statement::Kind::SetState: form_.writes |= StateSet{1} << statement.index; break;
      case Statement::Kind::Store:
        form_.properties |= Form::Stores | (statement.isInBank ? Form::UsesBank : 0);
        noteAccess(statement.address, statement.value->type);
        break;
      case Statement::Kind::Call: form_.properties |= Form::Calls; break;
      case Statement::Kind::Jump:
      case Statement::Kind::Return: form_.properties |= statement.guard ? Form::Branches : Form::Jumps; break;
      case Statement::Kind::Trap:
        form_.properties |= Form::MayTrap | (statement.guard ? 0 : Form::HasEffects);
        break;
      default: form_.properties |= Form::HasEffects;
      }
    }
    for (unsigned position = 0; position < draft_.choices.size(); ++position)
      semantics_.operands[position].isInput = isRead_[position] || !semantics_.operands[position].isOutput;
    if (!form_.is(Form::UsesBank))
      form_.cost += (form_.is(Form::Loads) ? loadCost : 0) + (form_.is(Form::Stores) ? storeCost : 0);
  }

  /// An ordering counts as an effect, so that the form is never taken for a plain access.
  void noteOrdering() {
    const Ordering ordering = draft_.source.orderingOf(draft_.instruction);
    if (ordering == Ordering::Relaxed) {
      semantics_.ordering = semantics_.isFence ? Ordering::Sequential : Ordering::Relaxed;
      return;
    }
    if (!semantics_.isFence && !form_.is(Form::Loads | Form::Stores))
      draft_.fail("it has an ordering, so it must access memory or be a (fence)");
    semantics_.ordering = ordering;
    form_.properties |= Form::HasEffects;
    Machine &machine = draft_.description.tables.machines[0];
    machine.hasOrderedAccesses |= !semantics_.isFence && !machine.ordersAccesses;
  }

  /// Plain code may ignore the rounding mode and the flags, so floating-point arithmetic has no side effect.
  /// An instruction that accesses a FloatUnit's states by name has one.
  void noteFloatEffects() {
    semantics_.usesFloats =
        !semantics_.causes.empty() || llvm::any_of(semantics_.statements, [](const Statement &statement) {
          return usesFloatEnvironment(statement.value) || usesFloatEnvironment(statement.guard);
        });
    semantics_.signals = draft_.source.flag(draft_.instruction, "signals");
    if (!draft_.instruction.isValueUnset("floatUnit"))
      semantics_.floatUnit = draft_.source.indexOf(draft_.source.child(draft_.instruction, "floatUnit"));
    if (!semantics_.usesFloats &&
        ((form_.reads | form_.writes) & draft_.description.semantics.floatStates) != 0)
      form_.properties |= Form::HasEffects;
  }

  const FormDraft &draft_;
  Form &form_;
  FormSemantics &semantics_;
  std::vector<bool> isRead_; ///< By operand.
  unsigned extent_ = 0;      ///< Where the accesses end that do not start at the address.
};

} // namespace

void findUses(const FormDraft &draft) { UseFinder(draft).run(); }

} // namespace pleat::model
