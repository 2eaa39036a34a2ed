#include "import/assembly_constraints.h"

#include "ir/error.h"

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

} // namespace

AssemblyConstraints::AssemblyConstraints(const Target &target, FeatureSet features, TypeImporter &types,
                                         const GlobalImporter &globals, const Item &call,
                                         const InlineAsm &source)
    : target_(target), features_(features), types_(types), globals_(globals),
      constraints_(source.ParseConstraints()) {
  listOperands(call);
  chooseAlternative();
  fixRegisters();
}

void AssemblyConstraints::listOperands(const Item &call) {
  unsigned arguments = 0, results = 0;
  for (InlineAsm::ConstraintInfo &info : constraints_) {
    if (info.Type == InlineAsm::isClobber)
      continue;
    Constrained &item = items.emplace_back(Constrained{&info});
    if (info.hasArg()) {
      item.argument = &call.operand(arguments);
      item.type = info.isIndirect ? call.attributes.getParamElementType(arguments) : item.argument->type;
      ++arguments;
    } else if (info.Type == InlineAsm::isOutput) {
      item.type = call.type->isStructTy() ? call.type->getStructElementType(results++) : call.type;
    }
  }
}

void AssemblyConstraints::chooseAlternative() {
  size_t count = 1;
  for (const Constrained &item : items)
    count = std::max(count, item.info->multipleAlternatives.size());
  const Constrained *failed = nullptr;
  for (unsigned alternative = 0; alternative < count; ++alternative) {
    const auto found = std::ranges::find_if(items, [&](Constrained &item) {
      item.info->selectAlternative(alternative);
      return !choose(item);
    });
    if (found == items.end())
      return;
    failed = &*found;
  }
  throw CompileError("inline assembly: operand " + std::to_string(failed - items.data()) + ", of type " +
                     textOf(*failed->type) + ", cannot meet the constraint '" +
                     llvm::join(failed->info->Codes, "") + "'");
}

/// A number is best, then a register; a symbol needs one of those in most code models.
bool AssemblyConstraints::choose(Constrained &item) {
  item = {item.info, item.argument, item.type};
  const auto any = [&](Kind kind, auto accepts) {
    if (item.kind == Kind::None && std::ranges::any_of(item.info->Codes, accepts))
      item.kind = kind;
  };
  const auto among = [](std::initializer_list<StringRef> codes) {
    return [list = std::vector(codes)](StringRef code) { return llvm::is_contained(list, code); };
  };
  if (item.info->Type == InlineAsm::isLabel)
    item.kind = Kind::Label;
  any(Kind::Tied, [&](StringRef code) { return !code.getAsInteger(10, item.tie); });
  any(Kind::Immediate, [&](StringRef code) { return takesNumber(item, code); });
  if (item.info->isIndirect && item.info->Type == InlineAsm::isInput)
    any(Kind::Memory, among({"m", "o", "V", "g", "X"}));
  if (takesSymbol(item))
    any(Kind::Immediate, among({"X"}));
  any(Kind::Register, [&](StringRef code) { return takesRegister(item, code); });
  if (takesSymbol(item))
    any(Kind::Immediate, among({"i", "s", "Ws"}));
  any(Kind::Address, among({"p"}));
  any(Kind::Memory, [&](StringRef code) {
    // A target's own codes for memory are narrower kinds of address, which a bare register always is.
    return among({"m", "o", "V", "g", "X"})(code) ||
           (item.info->isIndirect && code != "r" && !constraintFor(code));
  });
  return item.kind != Kind::None;
}

const Constraint *AssemblyConstraints::constraintFor(StringRef code) const {
  const auto found = std::ranges::find(target_.constraints, std::string_view(code),
                                       [&](const Constraint &each) { return target_.text(each.code); });
  return found == target_.constraints.end() ? nullptr : &*found;
}

bool AssemblyConstraints::takesNumber(Constrained &item, StringRef code) const {
  if (!item.argument || item.info->isIndirect)
    return false;
  const Item &term = *item.argument;
  const std::optional<LinkerValue> value = term.isNumber() ? LinkerValue{.addend = term.number}
                                           : term.type->isPointerTy() && term.constant()
                                               ? globals_.evaluate(*term.constant())
                                               : std::nullopt;
  if (!value || !value->isNumber())
    return false;
  const Constraint *first = constraintFor(code);
  const unsigned bits = term.isNumber() ? term.type->getIntegerBitWidth() : 64;
  const bool isUnsigned = bits == 1 || (first && first->min >= 0 && bits < 64);
  const int64_t number = isUnsigned ? static_cast<int64_t>(term.unsignedNumber()) : value->addend;
  item.constant.addend = number;
  if (!first)
    return code == "i" || code == "n" || code == "g" || code == "X";
  // One code may stand for several ranges.
  return std::ranges::any_of(target_.constraints, [&](const Constraint &range) {
    return target_.text(range.code) == std::string_view(code) && range.registerClass == noIndex &&
           number >= range.min && number <= range.max;
  });
}

bool AssemblyConstraints::takesSymbol(Constrained &item) const {
  const llvm::Constant *constant = item.argument ? item.argument->constant() : nullptr;
  if (item.kind != Kind::None || !constant || item.info->isIndirect || !item.type->isIntOrPtrTy())
    return false;
  // A block that nothing jumps to stands for its function, whether or not the module has a symbol for it.
  if (const auto *label = llvm::dyn_cast<llvm::BlockAddress>(constant);
      label && !isIndirectDestination(*label->getBasicBlock()))
    constant = label->getFunction();
  const std::optional<LinkerValue> value = globals_.evaluate(*constant);
  if (value && !value->base)
    item.constant = *value;
  return value && !value->base;
}

bool AssemblyConstraints::takesRegister(Constrained &item, StringRef code) const {
  if (item.type->isAggregateType() && !(item.info->isIndirect && item.type->isSized()))
    return false;
  const Type type = valueTypeOf(item);
  item.fixed = Register::None;
  item.constraint = constraintFor(code);
  if (item.constraint) {
    item.registerClass = item.constraint->registerClass;
  } else if (code.starts_with("{")) {
    const auto [reg, whichName] = findRegister(target_, code.drop_back());
    item.fixed = reg;
    item.registerClass = reg == Register::None ? noIndex : target_.info(reg).registerClass;
    // A name without a width is for some part other than the lowest, where no value is kept.
    if (const size_t count = nameWidthsOf(item.registerClass).size(); count != 0 && whichName >= count)
      return false;
  } else if (code == "X" && !type.isNone() && target_.typeIndex(type) != noIndex) {
    item.registerClass = target_.registerClassOf(type);
  } else {
    item.registerClass =
        code == "r" || code == "g" || code == "X" ? target_.registerClassOf(types_.pointer()) : noIndex;
  }
  item.held = type.isNone() ? type
                            : holderOf(item.constraint && !item.constraint->epilogue.empty() ? i8 : type,
                                       item.registerClass);
  return !item.held.isNone();
}

Type AssemblyConstraints::valueTypeOf(const Constrained &item) const {
  if (!item.type->isAggregateType())
    return types_.convert(item.type);
  const uint64_t bytes = types_.strideOf(item.type);
  return std::has_single_bit(bytes) && bytes <= types_.pointer().bytes() ? Type::integer(8 * bytes) : Type();
}

Type AssemblyConstraints::holderOf(Type type, unsigned registerClass) const {
  Type best;
  for (const LegalType &legal : target_.legalTypes) {
    if (legal.registerClass != registerClass || (legal.features & ~features_) != 0)
      continue;
    if (legal.type == type)
      return type;
    if (legal.type.bits() >= type.bits() && (best.isNone() || legal.type.bits() < best.bits()))
      best = legal.type;
  }
  return best;
}

/// A constraint that lists registers gets the first that nothing else has.
void AssemblyConstraints::fixRegisters() {
  for (const InlineAsm::ConstraintInfo &info : constraints_)
    if (info.Type == InlineAsm::isClobber)
      if (const Register reg = findRegister(target_, StringRef(info.Codes[0]).drop_back()).reg;
          reg != Register::None)
        clobbered.insert(reg);
  const auto choicesOf = [&](const Constrained &item) {
    return item.kind == Kind::Register && item.constraint
               ? item.constraint->registers.of(target_.registerLists)
               : std::span<const Register>();
  };
  RegisterSet taken = clobbered;
  for (Constrained &item : items) {
    if (choicesOf(item).size() == 1)
      item.fixed = choicesOf(item).front();
    if (item.kind == Kind::Register && item.fixed != Register::None)
      taken.insert(item.fixed);
  }
  for (Constrained &item : items) {
    if (choicesOf(item).size() < 2)
      continue;
    const auto free =
        std::ranges::find_if(choicesOf(item), [&](Register reg) { return !taken.contains(reg); });
    if (free == choicesOf(item).end())
      throw CompileError("inline assembly needs more registers than there are");
    taken.insert(item.fixed = *free);
  }
}

std::span<const uint32_t> AssemblyConstraints::nameWidthsOf(unsigned registerClass) const {
  const auto named = std::ranges::find(target_.constraints, registerClass, &Constraint::registerClass);
  return named == target_.constraints.end() ? std::span<const uint32_t>()
                                            : named->nameWidths.of(target_.numbers);
}

} // namespace pleat
