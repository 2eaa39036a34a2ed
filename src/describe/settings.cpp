// Reads the table of LLVM's settings, and writes it as Markdown.
#include "describe/describe.h"
#include "describe/source.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <map>

namespace pleat {
namespace model {
namespace {

using llvm::StringRef;

constexpr StringRef treatmentNames[] = {"honoured", "harmless", "refused"};

template <class Enumeration>
Enumeration choice(const Source &source, const Record &record, StringRef field, const auto &names) {
  const auto found =
      llvm::find_if(names, [&](StringRef name) { return name == source.string(record, field); });
  if (found == std::end(names))
    source.fail(record,
                "its " + field + " must be one of: " +
                    llvm::join(llvm::map_range(names, [](auto name) { return StringRef(name); }), ", "));
  return static_cast<Enumeration>(found - std::begin(names));
}

std::vector<std::string> namesIn(const Source &source, const Record &record) {
  std::vector<std::string> names;
  for (const StringRef name : llvm::split(source.string(record, "names"), ','))
    names.push_back(name.trim().str());
  return names;
}

} // namespace

void readSettings(Source &source, Description &description) {
  // A later entry replaces an earlier one.
  std::map<std::pair<Setting::Kind, std::string>, Setting> settings;
  const Range whenOff = description.addTexts({"-"});
  for (const StringRef start : source.strings(source.machine(), "refusedFeatures"))
    settings[{Setting::Kind::Feature, start.str() + "*"}] = {.idleValues = whenOff,
                                                             .treatment = Setting::Treatment::Refused};
  for (const Record *record : source.enumerate("LlvmSetting")) {
    const auto kind = choice<Setting::Kind>(source, *record, "kind", Setting::kindNames);
    const Setting setting{.note = description.addText(source.string(*record, "note")),
                          .idleValues = description.addTexts(source.strings(*record, "idleValues")),
                          .implied = description.withImplied(source.set(*record, "implies")),
                          .treatment =
                              choice<Setting::Treatment>(source, *record, "treatment", treatmentNames),
                          .holdsAtCalls = source.flag(*record, "atCalls")};
    for (const std::string &name : namesIn(source, *record))
      settings[{kind, name}] = setting;
  }
  for (const auto &[key, setting] : settings) {
    Setting &entry = appendZeroed(description.tables.settings);
    entry.kind = key.first;
    entry.name = description.addText(key.second);
    entry.note = setting.note;
    entry.idleValues = setting.idleValues;
    entry.implied = setting.implied;
    entry.treatment = setting.treatment;
    entry.holdsAtCalls = setting.holdsAtCalls;
  }

  for (const Record *record : source.enumerate("StackGuardSlot"))
    for (const StringRef system : source.strings(*record, "systems"))
      description.tables.stackGuardSlots.push_back(
          {description.addText(system), static_cast<int32_t>(source.number(*record, "offset"))});
}

} // namespace model

void writeSettings(const std::string &path, const std::vector<std::string> &includeDirectories, bool onlyOwn,
                   llvm::raw_ostream &out) {
  using namespace model;
  Source source(path, includeDirectories);
  out << "| Kind | Names | Treatment | Note |\n|---|---|---|---|\n";
  for (const Record *record : source.enumerate("LlvmSetting")) {
    if (onlyOwn && source.fileOf(*record).ends_with("pleat-settings.td"))
      continue;
    out << "| " << source.string(*record, "kind") << " | `" << llvm::join(namesIn(source, *record), "` `")
        << "` | " << source.string(*record, "treatment");
    if (const auto idle = source.strings(*record, "idleValues"); !idle.empty())
      out << ", unless \"" << llvm::join(idle, "\", \"") << '"';
    out << " | " << source.string(*record, "note") << " |\n";
  }
}

} // namespace pleat
