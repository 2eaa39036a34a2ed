#include "check/versions.h"

#include "ir/error.h"

namespace pleat::check {

std::string Versions::nameOf(Op op) const {
  return std::string(isGeneric(op) ? infoOf(op).spelling : target.text(target.form(op).name));
}

std::string Versions::nameOf(Register reg) const {
  return "$" + llvm::StringRef(target.text(target.texts[target.info(reg).names.first])).ltrim("%$").str();
}

std::string Versions::nameOf(Place place) const {
  std::string name = "b" + std::to_string(place.block.index);
  if (place.position < laidOut[place.block].code.count)
    name += ", instruction " + std::to_string(place.position + 1) + " (" +
            nameOf(laidOut[finalAt({place.block, place.position})].op) + ")";
  return name;
}

std::string Versions::nameOfSelected(Value instruction) const {
  const Node &node = selected[instruction];
  return nameOf(node.op) + (node.block ? " of selected b" + std::to_string(node.block.index) : "");
}

void Versions::fail(Place place, const llvm::Twine &fault) const {
  throw CompileError("wrong final code" + (place.block ? " in " + nameOf(place) : "") + ": " + fault.str());
}

const Node *stackAddressIn(const Function &function, const Node &node) {
  for (const Value operand : node.operands.of(function.values))
    if (operand.isNode() && function[operand].op == Op::StackAddress)
      return &function[operand];
  return nullptr;
}

PassedRegisters::PassedRegisters(const Versions &versions, const Node &node) {
  const std::span<const Value> pairs = node.operands.of(versions.selected.values)
                                           .subspan(slotsOf(versions.target, versions.selected, node).size());
  outputs = pairs.first(pairs.empty() ? 0 : 2 * (node.flags & MachineFlags::outputPairMask));
  inputs = pairs.subspan(outputs.size());
}

} // namespace pleat::check
