// Reads registers with their classes and types, and the state that is never allocated.
#include "describe/read_expression.h"

namespace pleat::model {
namespace {

using llvm::Twine;

void readHeldType(const Source &source, Description &description, const Record &record, const Record &held) {
  TargetTables &tables = description.tables;
  const RegisterClass &holder = tables.registerClasses.back();
  const auto spills = holder.transfers.of(tables.transfers);
  const Type type = source.typeOf(held);
  if (type == i1)
    source.fail(record, "no register holds an i1; leave it out");
  if (description.isLegal(type))
    source.fail(record,
                type.name() + " is in a class already; a type has only one, so remove it from the other");
  if (type.bits() > holder.bits)
    source.fail(record, type.name() + " does not fit in " + Twine(holder.bits) +
                            " bits; widen the class, or leave the type out");
  if (spills.empty() || spills.back().bytes < type.bytes())
    source.fail(record, "no spill type is as wide as " + type.name() + "; add it to spillTypes");
  if (tables.legalTypes.size() == maxLegalTypes)
    source.fail(record, "the classes may hold at most " + Twine(maxLegalTypes) + " types in all, and " +
                            type.name() + " is one more");
  LegalType &legal = appendZeroed(tables.legalTypes);
  legal.type = type;
  legal.registerClass = source.indexOf(record);
  legal.features =
      source.set(record, "features") | (type.isVector() ? source.set(record, "vectorFeatures") : 0);
  for (const Record *needs : source.children(record, "typeFeatures"))
    if (llvm::is_contained(source.children(*needs, "types"), &held))
      legal.features |= source.set(*needs, "features");
  legal.isSignExtended = llvm::is_contained(source.children(record, "signExtendedTypes"), &held);
  if (legal.isSignExtended && (!type.isScalarInteger() || spills.front().bytes * 8 < holder.bits))
    source.fail(record, "only integers can be kept sign-extended, in a class that is spilled whole");
  if (llvm::is_contained(source.children(record, "boxedTypes"), &held))
    description.boxedTypes.push_back(type);
  // Otherwise a bitcast or a lane's extraction would make a value of a boxed type with no instruction.
  for (const Record *boxed : source.children(record, "boxedTypes"))
    if (type.isVector() || !type.isFloat() || !llvm::is_contained(source.children(record, "types"), boxed) ||
        (source.typeOf(*boxed).bits() == type.bits() && !description.keepsExtended(type)))
      source.fail(record, "a class with boxedTypes must hold them, hold only scalar floats, and box all or "
                          "none of each width");
}

void readClass(const Source &source, Description &description, const Record &record) {
  TargetTables &tables = description.tables;
  const uint8_t index = source.indexOf(record);
  RegisterClass &holder = appendZeroed(tables.registerClasses);
  holder.name = description.addText(record.getName());
  holder.bits = source.number(record, "width", 1, Type::maxElementBits);
  holder.isStack = source.flag(record, "isStack");
  const size_t firstRegister = tables.registerLists.size();
  const auto claim = [&](const Record &member) {
    RegisterInfo &info = tables.registers[source.indexOf(member)];
    if (info.registerClass != noIndex)
      source.fail(record, member.getName() +
                              " is in a class already; classes must be disjoint, so remove it from one");
    info.registerClass = index;
  };
  for (const Record *member : source.children(record, "registers")) {
    claim(*member);
    holder.members.insert(source.registerOf(*member));
    if (!source.flag(*member, "reserved"))
      tables.registerLists.push_back(source.registerOf(*member));
  }
  holder.allocationOrder = rangeFrom(firstRegister, tables.registerLists);
  for (const Record *extra : source.children(record, "extraRegisters")) {
    claim(*extra);
    tables.registerLists.push_back(source.registerOf(*extra));
  }
  holder.extraRegisters = rangeFrom(holder.allocationOrder.end(), tables.registerLists);
  holder.extraFeatures = source.set(record, "extraFeatures");
  for (const Register reg : rangeFrom(firstRegister, tables.registerLists).of(tables.registerLists))
    holder.allocatable.insert(reg);
  holder.unrestricted = holder.members;

  std::vector<unsigned> spillSizes;
  for (const Record *type : source.children(record, "spillTypes"))
    spillSizes.push_back(source.typeOf(*type).bytes());
  llvm::sort(spillSizes);
  spillSizes.erase(llvm::unique(spillSizes), spillSizes.end());
  holder.transfers = {static_cast<uint32_t>(tables.transfers.size()),
                      static_cast<uint32_t>(spillSizes.size())};
  for (const unsigned bytes : spillSizes) {
    Transfer &transfer = appendZeroed(tables.transfers);
    transfer.bytes = bytes;
    transfer.features = description.withImplied(source.set(record, "features"));
  }

  for (const Record *held : source.children(record, "types"))
    readHeldType(source, description, record, *held);
}

/// Such a value is carried as the type in which the class would spill it.
void readGuestTypes(const Source &source, Description &description, const Record &record) {
  std::vector<LegalType> &legalTypes = description.tables.legalTypes;
  const uint8_t index = source.indexOf(record);
  const auto isPlain = [&](Type type) {
    return description.isLegal(type) && !type.isVector() && !description.keepsExtended(type) &&
           !description.tables.registerClasses[description.classOf(type)].isStack;
  };
  for (const Record *listed : source.children(record, "guestTypes")) {
    const Type type = source.typeOf(*listed);
    const auto guest = std::ranges::find(legalTypes, type, &LegalType::type);
    if (!isPlain(type) || !type.isInteger() || guest->registerClass == index || !guest->otherType.isNone())
      source.fail(record,
                  "its guestTypes must be integers that just one other class holds, and does not keep "
                  "extended; remove " +
                      type.name());
    Type carrier;
    for (const Record *spilled : source.children(record, "spillTypes"))
      if (const Type each = source.typeOf(*spilled);
          each.bits() >= type.bits() && (carrier.isNone() || each.bits() < carrier.bits()))
        carrier = each;
    if (!isPlain(carrier) || description.classOf(carrier) != index ||
        description.classOf(carrier.asInteger()) != guest->registerClass)
      source.fail(record, "to hold " + type.name() +
                              ", it must spill that as a scalar of its own, which is as wide "
                              "as some integer of the other class; change spillTypes");
    guest->otherType = carrier;
    if (carrier.bits() == type.bits())
      std::ranges::find(legalTypes, carrier, &LegalType::type)->otherType = type;
  }
}

void linkRegisters(std::span<RegisterInfo> registers) {
  for (RegisterInfo &info : registers) {
    const auto distanceTo = [&](const RegisterInfo &other) {
      return std::pair(other.registerClass != info.registerClass,
                       static_cast<uint16_t>(other.encoding - info.encoding - 1));
    };
    info.next =
        static_cast<Register>(std::ranges::min_element(registers, {}, distanceTo) - registers.begin());
  }
}

void readFloatUnits(Source &source, Description &description) {
  Semantics &semantics = description.semantics;
  for (const Record *record : source.enumerate("FloatUnit", noIndex)) {
    FloatUnit unit{.control = source.indexOf(source.child(*record, "control")),
                   .status = source.indexOf(source.child(*record, "status")),
                   .isStandard = source.flag(*record, "isStandard"),
                   .hasOneNaN = source.flag(*record, "hasOneNaN"),
                   .isTinyBeforeRounding = source.flag(*record, "isTinyBeforeRounding")};
    const StateSemantics &control = semantics.states[unit.control], &status = semantics.states[unit.status];
    if (control.type.bits() > 64 || status.type.bits() > 64)
      source.fail(*record, "its states may have at most 64 bits; describe the rest as another State");
    unit.roundingShift = source.number(*record, "roundingShift", 0, int64_t{control.type.bits()} - 2);
    const std::vector<int64_t> codes = source.numbers(*record, "roundingCodes"),
                               bits = source.numbers(*record, "flagBits");
    if (!std::ranges::is_permutation(codes, std::array<int64_t, roundingModeCount>{0, 1, 2, 3}))
      source.fail(*record, "roundingCodes must have each number from 0 to 3 once");
    if (bits.size() != unit.flagBits.size() ||
        llvm::any_of(bits, [&](int64_t bit) { return bit < 0 || bit >= status.type.bits(); }))
      source.fail(*record, "flagBits must list five bits of " + status.name);
    llvm::copy(codes, unit.roundingCodes.begin());
    llvm::copy(bits, unit.flagBits.begin());
    if (!control.usual || unit.roundingIn(*control.usual) != llvm::RoundingMode::NearestTiesToEven)
      source.fail(*record,
                  control.name + " must usually round to nearest; give it such a value with 'let usual'");
    semantics.floatUnits.push_back(unit);
    semantics.floatStates |= StateSet{1} << unit.control | StateSet{1} << unit.status;
  }
}

} // namespace

void readRegisters(Source &source, Description &description) {
  TargetTables &tables = description.tables;
  for (const Record *record : source.enumerate("Register", RegisterSet::capacity)) {
    RegisterInfo &info = appendZeroed(tables.registers);
    info.names = description.addTexts(source.strings(*record, "names"));
    info.encoding = source.number(*record, "encoding", 0, UINT16_MAX);
    info.dwarfNumber = source.number(*record, "dwarfNumber", -1, UINT16_MAX);
    info.registerClass = noIndex;
    if (info.names.empty())
      source.fail(*record, "a register needs a name");
  }
  for (const Record *record : source.enumerate("RegisterClass", noIndex))
    readClass(source, description, *record);
  for (const Record *record : source.enumerate("RegisterClass", noIndex))
    readGuestTypes(source, description, *record);
  linkRegisters(tables.registers);
}

void readState(Source &source, Description &description) {
  Semantics &semantics = description.semantics;
  for (const Record *record : source.enumerate("State", 32)) {
    semantics.states.push_back({source.type(*record, "type"), std::nullopt, record->getName().str()});
    if (!record->isValueUnset("usual"))
      semantics.states.back().usual = source.number(*record, "usual", INT64_MIN, INT64_MAX);
  }
  for (const Record *record : source.enumerate("Condition", 64)) {
    Condition &condition = appendZeroed(description.tables.conditions);
    condition.name = description.addText(source.string(*record, "name"));
    condition.encoding = source.number(*record, "encoding", 0, UINT8_MAX);
    condition.inverse = noIndex;
    semantics.conditions.push_back(
        ExpressionReader(source, description, *record).readAs({&source.dag(*record, "test")}, i1));
  }
  readFloatUnits(source, description);
}

} // namespace pleat::model
