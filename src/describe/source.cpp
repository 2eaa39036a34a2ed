#include "describe/source.h"

#include "ir/error.h"

#include <llvm/ADT/StringExtras.h>

namespace pleat::model {

using llvm::StringRef;

Source::Source(const std::string &path, const std::vector<std::string> &includeDirectories)
    : files_(path, includeDirectories) {
  files_.parse(buffers_, records_);
  if (!records_.getClass("Machine") || records_.getAllDerivedDefinitions("Machine").empty())
    throw CompileError(path + ": there is no Machine; include \"pleat.td\" and define one");
}

std::vector<std::string> Source::files() const {
  std::vector<std::string> paths;
  for (unsigned buffer = 1; buffer <= buffers_.getNumBuffers(); ++buffer)
    paths.push_back(buffers_.getMemoryBuffer(buffer)->getBufferIdentifier().str());
  return paths;
}

StringRef Source::fileOf(const Record &record) const {
  return buffers_.getMemoryBuffer(buffers_.FindBufferContainingLoc(record.getLoc()[0]))
      ->getBufferIdentifier();
}

void Source::fail(const Record &record, const llvm::Twine &message) const {
  throw CompileError(located(record, message));
}

std::string Source::located(const Record &record, const llvm::Twine &message) const {
  const auto fileAndLine = [&](llvm::SMLoc location) {
    const unsigned buffer = buffers_.FindBufferContainingLoc(location);
    return buffer == 0 ? files().front()
                       : buffers_.getMemoryBuffer(buffer)->getBufferIdentifier().str() + ":" +
                             std::to_string(buffers_.FindLineNumber(location, buffer));
  };
  std::string prefix = fileAndLine(record.getLoc().empty() ? llvm::SMLoc() : record.getLoc()[0]) + ": ";
  if (!record.getName().starts_with("anonymous_"))
    prefix += "in " + record.getName().str() + ": ";
  // A record made by a multiclass has the location of each defm after its own.
  const bool isMade = record.getLoc().size() > 1;
  // TableGen prints a bare $name in a dag with its unset value.
  return prefix + llvm::join(llvm::split(message.str(), "?:$"), "$") +
         (isMade ? "\n  made by the defm at " + fileAndLine(record.getLoc().back()) : "");
}

Records Source::all() const {
  Records found;
  for (const auto &record : llvm::make_second_range(records_.getDefs()))
    found.push_back(record.get());
  llvm::sort(found, llvm::LessRecordByID());
  return found;
}

Records Source::enumerate(StringRef className, size_t limit) {
  Records found = records_.getAllDerivedDefinitionsIfDefined(className);
  llvm::sort(found, llvm::LessRecordByID());
  if (found.size() > limit)
    fail(*found[limit], "a description may have at most " + llvm::Twine(limit) + " of class " + className);
  for (unsigned index = 0; index < found.size(); ++index)
    indices_[found[index]] = index;
  return found;
}

template <class Init>
const Init &Source::expect(const Record &record, StringRef field, const llvm::Init *value) const {
  const auto *typed = llvm::dyn_cast<Init>(value);
  if (!typed)
    fail(record, "'" + field + "' has no value; give it one with 'let " + field + " = ...'");
  return *typed;
}

template <class Init>
std::vector<const Init *> Source::list(const Record &record, StringRef field) const {
  std::vector<const Init *> elements;
  for (const llvm::Init *element : expect<llvm::ListInit>(record, field, record.getValueInit(field)))
    elements.push_back(&expect<Init>(record, field, element));
  return elements;
}

int64_t Source::number(const Record &record, StringRef field, int64_t min, int64_t max) const {
  const llvm::Init *value = record.getValueInit(field);
  if (const auto *bit = llvm::dyn_cast<llvm::BitInit>(value))
    return bit->getValue() ? 1 : 0;
  const int64_t result = expect<llvm::IntInit>(record, field, value).getValue();
  if (result < min || result > max)
    fail(record, "'" + field + "' is " + llvm::Twine(result) + ", but must be from " + llvm::Twine(min) +
                     " to " + llvm::Twine(max));
  return result;
}

uint32_t Source::powerOfTwo(const Record &record, StringRef field, int64_t max) const {
  const auto result = static_cast<uint32_t>(number(record, field, 1, max));
  if (!std::has_single_bit(result))
    fail(record, "'" + field + "' must be a power of two");
  return result;
}

StringRef Source::string(const Record &record, StringRef field) const {
  return expect<llvm::StringInit>(record, field, record.getValueInit(field)).getValue();
}

const Record &Source::child(const Record &record, StringRef field) const {
  return *expect<llvm::DefInit>(record, field, record.getValueInit(field)).getDef();
}

const llvm::DagInit &Source::dag(const Record &record, StringRef field) const {
  return expect<llvm::DagInit>(record, field, record.getValueInit(field));
}

Records Source::children(const Record &record, StringRef field) const {
  Records result;
  for (const llvm::DefInit *element : list<llvm::DefInit>(record, field))
    result.push_back(element->getDef());
  return result;
}

std::vector<int64_t> Source::numbers(const Record &record, StringRef field) const {
  std::vector<int64_t> result;
  for (const llvm::IntInit *element : list<llvm::IntInit>(record, field))
    result.push_back(element->getValue());
  return result;
}

std::vector<StringRef> Source::strings(const Record &record, StringRef field) const {
  std::vector<StringRef> result;
  for (const llvm::StringInit *element : list<llvm::StringInit>(record, field))
    result.push_back(element->getValue());
  return result;
}

std::vector<const llvm::DagInit *> Source::dags(const Record &record, StringRef field) const {
  return list<llvm::DagInit>(record, field);
}

Type Source::typeOf(const Record &type) const {
  const StringRef kind = string(type, "kind");
  const auto bits = static_cast<unsigned>(number(type, "elementBits", 1, Type::maxElementBits));
  const auto lanes = static_cast<unsigned>(number(type, "lanes", 1, Type::maxLanes));
  if (kind == "brain" && bits == 16)
    return {Type::Kind::BrainFloat, bits, lanes};
  if (kind != "integer" && (kind != "float" || !llvm::is_contained({16U, 32U, 64U, 80U, 128U}, bits)))
    fail(type, "a type is made of integers, or of floats of 16, 32, 64, 80 or 128 bits");
  return {kind == "float" ? Type::Kind::Float : Type::Kind::Integer, bits, lanes};
}

uint64_t Source::set(const Record &record, StringRef field) const {
  uint64_t members = 0;
  for (const Record *member : children(record, field))
    members |= uint64_t{1} << indexOf(*member);
  return members;
}

Register Source::optionalRegister(const Record &record, StringRef field) const {
  return record.isValueUnset(field) ? Register::None : registerOf(child(record, field));
}

Ordering Source::orderingOf(const Record &record) const {
  static constexpr std::pair<llvm::StringRef, Ordering> orderings[] = {{"", Ordering::Relaxed},
                                                                       {"acquire", Ordering::Acquire},
                                                                       {"release", Ordering::Release},
                                                                       {"acq_rel", Ordering::AcquireRelease},
                                                                       {"seq_cst", Ordering::Sequential}};
  for (const auto &[name, ordering] : orderings)
    if (name == string(record, "ordering"))
      return ordering;
  fail(record, "its ordering must be acquire, release, acq_rel or seq_cst");
}

ImmediateKind Source::immediateKind(const Record &immediate) const {
  ImmediateKind kind{};
  kind.bits = number(immediate, "width", 0, 64);
  kind.multipleOf = number(immediate, "multipleOf", 1, INT64_MAX);
  kind.references = set(immediate, "references");
  if (kind.bits + llvm::Log2_64_Ceil(kind.multipleOf) > 64)
    fail(immediate, "its numbers need more than 64 bits");
  const bool isSigned = flag(immediate, "isSigned") || kind.bits == 64;
  kind.min = isSigned ? llvm::minIntN(kind.bits) * kind.multipleOf : 0;
  kind.max = (isSigned ? llvm::maxIntN(kind.bits) : static_cast<int64_t>(llvm::maxUIntN(kind.bits))) *
             kind.multipleOf;
  const int64_t bias = number(immediate, "bias", INT32_MIN);
  kind.printsField = flag(immediate, "printsField");
  kind.signedLowBits = number(immediate, "signedLowBits", 0, isSigned ? std::max(kind.bits - 1, 0) : 0);
  if (kind.signedLowBits != 0)
    kind.max -= (int64_t{1} << (kind.signedLowBits - 1)) * kind.multipleOf;
  if (kind.printsField && (kind.signedLowBits != 0 || kind.bits == 64 || bias != 0))
    fail(immediate, "printsField needs a field of under 64 bits, with no bias or signedLowBits");
  kind.isComplemented = flag(immediate, "isComplemented");
  if (kind.isComplemented) {
    if (kind.signedLowBits != 0 || kind.references != 0 || bias != 0 || !immediate.isValueUnset("decoding") ||
        !strings(immediate, "names").empty() || !std::has_single_bit<uint64_t>(kind.multipleOf))
      fail(immediate,
           "isComplemented goes only with printsField, and with a multipleOf that is a power of two");
    kind.min = ~std::exchange(kind.max, ~kind.min);
  }
  if (bias != 0) {
    const Type held = type(immediate, "type");
    const unsigned width = std::min(held.elementBits(), 64U);
    const int64_t limit = kind.min + bias < 0 || width == 64 ? llvm::maxIntN(width)
                                                             : static_cast<int64_t>(llvm::maxUIntN(width));
    if (bias > 0 ? kind.max > limit - bias : kind.min < llvm::minIntN(width) - bias)
      fail(immediate, "with its bias, its numbers do not fit " + held.name() + "; use a wider type");
    kind.min += bias;
    kind.max += bias;
  }
  return kind;
}

const Record *recordOf(const llvm::Init *value, StringRef className) {
  const auto *definition = llvm::dyn_cast<llvm::DefInit>(value);
  if (!definition || (!className.empty() && !definition->getDef()->isSubClassOf(className)))
    return nullptr;
  return definition->getDef();
}

} // namespace pleat::model
