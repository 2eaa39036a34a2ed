#include "lower/assembly_constraints.h"

#include "target/immediates.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace pleat {
namespace {

using llvm::InlineAsm;
using llvm::StringRef;

struct NamedRegister {
  Register reg = Register::None;
  size_t whichName = 0;
};

/// A constraint's name for a register lacks the sigil that assembly has.
NamedRegister findRegister(const Target &target, StringRef name) {
  const auto bare = [](StringRef text) { return text.drop_until(llvm::isAlnum); };
  for (const Spelling &spelling : target.spellings)
    if (spelling.kind == Spelling::Kind::Register && bare(target.text(spelling.written)) == bare(name)) {
      name = target.text(spelling.meant);
      break;
    }
  for (size_t index = 0; index < target.registers.size(); ++index)
    for (const auto [whichName, text] : llvm::enumerate(target.registers[index].names.of(target.texts)))
      if (bare(target.text(text)).equals_insensitive(bare(name)))
        return {static_cast<Register>(index), whichName};
  return {};
}

bool isScalarArgument(const AssemblyConstraints::Operand &operand) {
  return operand.info->hasArg() && !operand.info->isIndirect && !operand.layout->isAggregate;
}

/// A symbol, which may be none, and the number to add to it.
std::optional<std::pair<SymbolId, int64_t>> linkerValueOf(const Function &function, Value value) {
  constexpr unsigned maxSteps = 16;
  uint64_t sum = 0;
  for (unsigned step = 0; step < maxSteps && function.typeOf(value).isScalarInteger(); ++step) {
    const Node &node = function[value];
    if (node.op == Op::Constant || node.op == Op::Undefined)
      return {{SymbolId(), sum + node.immediate}};
    if (node.op == Op::Symbol &&
        (!node.symbol().isLocal() ||
         function.localSymbols[node.symbol().index()].kind == LocalSymbol::Kind::Label))
      return {{node.symbol(), sum + node.offset()}};
    if ((node.op == Op::Add || node.op == Op::Sub) && function.isConstant(function.operand(value, 1))) {
      const uint64_t number = function[function.operand(value, 1)].immediate;
      sum += node.op == Op::Add ? number : -number;
    } else if (node.op != Op::Truncate && node.op != Op::ThreadLocal) {
      break;
    }
    value = function.operand(value, 0);
  }
  return std::nullopt;
}

} // namespace

AssemblyConstraints::AssemblyConstraints(const Lowering &code, const SourceAssembly &statement,
                                         std::span<const Value> arguments)
    : code_(code), target_(code.target), constraints_(InlineAsm::ParseConstraints(statement.constraints)) {
  listOperands(statement, arguments);
  chooseAlternative();
  fixRegisters();
}

void AssemblyConstraints::listOperands(const SourceAssembly &statement, std::span<const Value> arguments) {
  const auto isResult = [](const InlineAsm::ConstraintInfo &info) {
    return info.Type == InlineAsm::isOutput && !info.isIndirect;
  };
  if (std::cmp_not_equal(llvm::count_if(constraints_, std::mem_fn(&InlineAsm::ConstraintInfo::hasArg)),
                         statement.arguments.size()) ||
      std::cmp_not_equal(llvm::count_if(constraints_, isResult), statement.outputs.size()))
    throw CompileError("inline assembly: the constraints '" + statement.constraints +
                       "' do not fit its arguments and results");
  auto argument = statement.arguments.begin();
  auto output = statement.outputs.begin();
  for (InlineAsm::ConstraintInfo &info : constraints_) {
    if (info.Type == InlineAsm::isClobber)
      continue;
    Operand &operand = operands.emplace_back(Operand{&info});
    if (info.hasArg()) {
      const auto &[value, pointee] = *argument++;
      operand.layout = info.isIndirect ? &pointee : &value;
      llvm::append_range(operand.argument, arguments.first(value.fields.count));
      arguments = arguments.subspan(value.fields.count);
    } else if (isResult(info)) {
      operand.layout = &*output++;
    }
  }
}

void AssemblyConstraints::chooseAlternative() {
  size_t count = 1;
  for (const Operand &operand : operands)
    count = std::max(count, operand.info->multipleAlternatives.size());
  const Operand *failed = nullptr;
  for (unsigned alternative = 0; alternative < count; ++alternative) {
    const auto found = std::ranges::find_if(operands, [&](Operand &operand) {
      operand.info->selectAlternative(alternative);
      return !choose(operand);
    });
    if (found == operands.end())
      return;
    failed = &*found;
  }
  throw CompileError("inline assembly: operand " + std::to_string(failed - operands.data()) + ", of type " +
                     (failed->layout->isAggregate ? "aggregate" : valueTypeOf(*failed).name()) +
                     ", cannot meet the constraint '" + llvm::join(failed->info->Codes, "") + "'");
}

/// Picks among an operand's codes. An immediate number is best. A register comes before an immediate symbol,
/// which most code models do not allow.
bool AssemblyConstraints::choose(Operand &operand) {
  operand = {operand.info, operand.layout, operand.argument};
  const auto any = [&](Kind kind, auto accepts) {
    if (operand.kind == Kind::None && std::ranges::any_of(operand.info->Codes, accepts))
      operand.kind = kind;
  };
  const auto among = [](std::initializer_list<StringRef> codes) {
    return [list = std::vector(codes)](StringRef code) { return llvm::is_contained(list, code); };
  };
  if (operand.info->Type == InlineAsm::isLabel)
    operand.kind = Kind::Label;
  any(Kind::Tied, [&](StringRef code) { return !code.getAsInteger(10, operand.tie); });
  any(Kind::Immediate, [&](StringRef code) { return takesNumber(operand, code); });
  if (operand.info->isIndirect && operand.info->Type == InlineAsm::isInput)
    any(Kind::Memory, among({"m", "o", "V", "g", "X"}));
  if (takesSymbol(operand))
    any(Kind::Immediate, among({"X"}));
  any(Kind::Register, [&](StringRef code) { return takesRegister(operand, code); });
  if (takesSymbol(operand))
    any(Kind::Immediate, among({"i", "s", "S", "Ws"}));
  any(Kind::Address, among({"p"}));
  any(Kind::Memory, [&](StringRef code) {
    // A target's own memory codes ask for restricted kinds of address. An address in a single register
    // satisfies them all.
    return among({"m", "o", "V", "g", "X"})(code) ||
           (operand.info->isIndirect && code != "r" && !constraintFor(code));
  });
  operand.takesAnyAddress = std::ranges::any_of(operand.info->Codes, among({"m", "o", "V", "g", "X"}));
  return operand.kind != Kind::None;
}

const Constraint *AssemblyConstraints::constraintFor(StringRef code) const {
  const auto found = std::ranges::find(target_.constraints, std::string_view(code),
                                       [&](const Constraint &each) { return target_.text(each.code); });
  return found == target_.constraints.end() ? nullptr : &*found;
}

bool AssemblyConstraints::takesNumber(Operand &operand, StringRef code) const {
  const Node *node = isScalarArgument(operand) ? &code_.function()[operand.argument.front()] : nullptr;
  if (!node || node->op != Op::Constant || !node->type.isScalarInteger())
    return false;
  const Constraint *first = constraintFor(code);
  const bool isUnsigned = node->type == i1 || (first && first->min >= 0);
  const int64_t number = operand.number =
      isUnsigned ? static_cast<int64_t>(node->unsignedImmediate()) : node->immediate;
  if (!first)
    return code == "i" || code == "n" || code == "g" || code == "X";
  // One code may stand for several ranges.
  return std::ranges::any_of(target_.constraints, [&](const Constraint &range) {
    if (target_.text(range.code) != std::string_view(code) || range.registerClass != noIndex)
      return false;
    if (range.immediate == noIndex)
      return number >= range.min && number <= range.max;
    const std::optional<int64_t> held = immediateFor(target_, target_.immediates[range.immediate], *node);
    operand.number = held.value_or(number);
    return held.has_value();
  });
}

bool AssemblyConstraints::takesSymbol(Operand &operand) const {
  if (operand.kind != Kind::None || !isScalarArgument(operand))
    return false;
  const auto value = linkerValueOf(code_.function(), operand.argument.front());
  if (value)
    std::tie(operand.symbol, operand.number) = *value;
  return value.has_value();
}

bool AssemblyConstraints::takesRegister(Operand &operand, StringRef code) const {
  if (operand.layout->isAggregate && !operand.info->isIndirect)
    return false;
  const Type type = valueTypeOf(operand);
  operand.fixed = Register::None;
  operand.constraint = constraintFor(code);
  if (operand.constraint) {
    operand.registerClass = operand.constraint->registerClass;
  } else if (code.starts_with("{")) {
    const auto [reg, whichName] = findRegister(target_, code.drop_back());
    operand.fixed = reg;
    operand.registerClass = reg == Register::None ? noIndex : target_.info(reg).registerClass;
    // A name that has no width names an upper part of the register, where Pleat cannot keep a value.
    if (const size_t count = nameWidthsOf(operand.registerClass).size(); count != 0 && whichName >= count)
      return false;
  } else if (code == "X" && !type.isNone() && target_.typeIndex(type) != noIndex) {
    operand.registerClass = target_.registerClassOf(type);
  } else {
    operand.registerClass =
        code == "r" || code == "g" || code == "X" ? target_.registerClassOf(code_.pointer) : noIndex;
  }
  operand.held = type.isNone()
                     ? type
                     : holderOf(operand.constraint && !operand.constraint->epilogue.empty() ? i8 : type,
                                operand.registerClass);
  return !operand.held.isNone() && canReach(operand.fixed, operand.held);
}

/// A statement may name one of a class's extra registers only if the function has an instruction that copies
/// to it.
bool AssemblyConstraints::canReach(Register reg, Type type) const {
  if (reg == Register::None)
    return true;
  const RegisterClass &registers = target_.registerClasses[target_.info(reg).registerClass];
  return !llvm::is_contained(registers.extraRegisters.of(target_.registerLists), reg) ||
         std::ranges::any_of(registers.transfers.of(target_.transfers), [&](const Transfer &transfer) {
           return transfer.bytes >= type.bytes() && code_.hasFeatures(transfer.features) &&
                  target_.takes(target_.slots[target_.form(transfer.move).slots.first], reg);
         });
}

Type AssemblyConstraints::valueTypeOf(const Operand &operand) const {
  if (!operand.layout->isAggregate)
    return code_.fieldsOf(*operand.layout).front().type;
  const uint64_t bytes = operand.layout->size;
  return std::has_single_bit(bytes) && bytes <= code_.pointer.bytes() ? Type::integer(8 * bytes) : Type();
}

Type AssemblyConstraints::holderOf(Type type, unsigned registerClass) const {
  Type best;
  for (const LegalType &legal : target_.legalTypes) {
    if (legal.registerClass != registerClass || !code_.hasFeatures(legal.features))
      continue;
    if (legal.type == type)
      return type;
    if (legal.type.bits() >= type.bits() && (best.isNone() || legal.type.bits() < best.bits()))
      best = legal.type;
  }
  return best;
}

/// An operand whose constraint lists particular registers gets the first of them that is still free.
void AssemblyConstraints::fixRegisters() {
  for (const InlineAsm::ConstraintInfo &info : constraints_)
    if (info.Type == InlineAsm::isClobber)
      if (const Register reg = findRegister(target_, StringRef(info.Codes[0]).drop_back()).reg;
          reg != Register::None)
        clobbered.insert(reg);
  const auto choicesOf = [&](const Operand &operand) {
    return operand.kind == Kind::Register && operand.constraint
               ? operand.constraint->registers.of(target_.registerLists)
               : std::span<const Register>();
  };
  RegisterSet taken = clobbered;
  for (Operand &operand : operands) {
    if (choicesOf(operand).size() == 1)
      operand.fixed = choicesOf(operand).front();
    if (operand.kind == Kind::Register && operand.fixed != Register::None)
      taken.insert(operand.fixed);
  }
  for (Operand &operand : operands) {
    if (choicesOf(operand).size() < 2)
      continue;
    const auto free =
        std::ranges::find_if(choicesOf(operand), [&](Register reg) { return !taken.contains(reg); });
    if (free == choicesOf(operand).end())
      throw CompileError("inline assembly needs more registers than there are");
    taken.insert(operand.fixed = *free);
  }
}

std::span<const uint32_t> AssemblyConstraints::nameWidthsOf(unsigned registerClass) const {
  const auto named = std::ranges::find(target_.constraints, registerClass, &Constraint::registerClass);
  return named == target_.constraints.end() ? std::span<const uint32_t>()
                                            : named->nameWidths.of(target_.numbers);
}

} // namespace pleat
