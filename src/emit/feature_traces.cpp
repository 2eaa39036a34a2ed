#include "emit/feature_traces.h"

#include "emit/assembly_names.h"
#include "ir/bytes.h"

#include <algorithm>

namespace pleat {

uint32_t FeatureTraces::elfFlags() const {
  uint32_t flags = target_.machine().elfFlags;
  for (const FeatureTrace &trace : target_.featureTraces)
    if (trace.kind == FeatureTrace::Kind::Flags && trace.holdsFor(shared_))
      flags |= trace.number;
  return flags;
}

auto FeatureTraces::attributes() const -> std::vector<Attribute> {
  std::vector<Attribute> all;
  for (const FeatureTrace &trace : target_.featureTraces) {
    const bool isText = trace.kind == FeatureTrace::Kind::Text;
    if ((!isText && trace.kind != FeatureTrace::Kind::Number) || !trace.holdsFor(shared_))
      continue;
    const auto known = std::ranges::find(all, trace.tag, &Attribute::tag);
    Attribute &attribute = known != all.end() ? *known : all.emplace_back(Attribute{trace.tag});
    attribute.number = trace.number;
    if (isText)
      attribute.text = attribute.text.value_or("").append(target_.text(trace.text));
  }
  return all;
}

/// A version, and the vendor's part, which holds the attributes of the whole file. Both parts have a length
/// that counts all of their own bytes.
std::vector<uint8_t> FeatureTraces::attributeBytes(const AttributeSection &section) const {
  constexpr uint8_t version = 'A', fileTag = 1;
  std::vector<uint8_t> bytes{version, 0, 0, 0, 0};
  const auto appendText = [&](std::string_view text) {
    bytes.insert(bytes.end(), text.begin(), text.end());
    bytes.push_back(0);
  };
  appendText(target_.text(section.vendor));
  const size_t filePart = bytes.size();
  bytes.insert(bytes.end(), {fileTag, 0, 0, 0, 0});
  for (const Attribute &attribute : attributes()) {
    appendUnsigned(bytes, attribute.tag);
    attribute.text ? appendText(*attribute.text) : appendUnsigned(bytes, attribute.number);
  }
  storeNumber(&bytes[1], bytes.size() - 1, 4);
  storeNumber(&bytes[filePart + 1], bytes.size() - filePart, 4);
  return bytes;
}

std::string FeatureTraces::fileDirectives() const {
  std::string lines;
  for (const Attribute &attribute : attributes()) {
    lines.append("\t").append(target_.text(target_.attributeSections.front().directive));
    appendDecimal(lines += ' ', attribute.tag);
    attribute.text ? appendString(lines += ", ", *attribute.text)
                   : appendDecimal(lines += ", ", attribute.number);
    lines += '\n';
  }
  for (const FeatureTrace &trace : target_.featureTraces)
    if (trace.kind == FeatureTrace::Kind::Directive && trace.holdsFor(shared_))
      lines.append("\t").append(target_.text(trace.directive)) += '\n';
  return lines;
}

std::string FeatureTraces::functionDirectives(FeatureSet features) const {
  std::string lines;
  for (const FeatureTrace &trace : target_.featureTraces)
    if (!trace.directive.empty() && trace.holdsFor(features) && !trace.holdsFor(shared_))
      lines.append("\t").append(target_.text(trace.directive)) += '\n';
  return lines;
}

} // namespace pleat
