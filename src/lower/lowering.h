// The core of `lower`, over which its other parts work: the function being rewritten, and the means to add
// calls and stack objects.
#pragma once

#include "ir/composer.h"
#include "ir/error.h"
#include "settings/features.h"
#include "target/pass.h"

namespace pleat {

using Values = Composer::Values;

class Lowering : public Composer {
public:
  explicit Lowering(PassContext &context)
      : target(context.target), module(context.module), options(context.options),
        pointer(target.machine().pointer), notices(context.notices) {}

  void start(Function &function) {
    attach(function);
    forbidsTailCalls = false;
  }
  const SourceFacts &facts() const { return *function().source; }
  const SourceAttributes &attributes() const { return *facts().attributes; }
  const SourceCall &sourceOf(Value call) const { return facts().calls[function()[call].index()]; }
  std::span<const ValueField> fieldsOf(const ValueLayout &layout) const {
    return layout.fields.of(facts().fields);
  }
  const std::string &functionName() const { return module.symbols[function().symbol.index()].name; }
  bool hasFeatures(FeatureSet features) const { return (features & ~function().attributes.features) == 0; }
  /// Whether the value is the address of one of the module's functions.
  bool namesFunction(Value value) const {
    const Node &node = function()[value];
    return node.op == Op::Symbol && node.offset() == 0 && !node.symbol().isLocal() &&
           module.symbols[node.symbol().index()].kind == Symbol::Kind::Function;
  }
  /// The index of the convention that LLVM spells so, under the function's ABI.
  uint8_t conventionNamed(std::string_view name) const;

  /// Gives the new object's address.
  Value stackObject(uint64_t size, uint64_t alignment, StackObject::Kind kind = StackObject::Kind::Local);
  Range addPassings(Passing passing, size_t count);
  /// Completes the site with Result nodes, and returns those.
  Values addCall(CallSite site, std::span<const Value> operands, std::span<const Type> resultTypes);
  /// By C's convention. An argument of type i32 is C's int.
  Value callLibrary(std::string_view name, Type result, std::span<const Value> arguments);
  /// For a Call that is dropped: makes the values stand for its results.
  void replaceResults(Value call, std::span<const Value> values);

  const Target &target;
  const Module &module;
  const CodeOptions &options;
  const Type pointer;
  std::vector<Notice> &notices;
  /// Something must run after each call, or a callee may have been given the address of the frame.
  bool forbidsTailCalls = false;
  /// The last answer of featuresFor. Most functions ask the same, and a list may name hundreds of features.
  std::optional<std::pair<FeatureRequest, FeatureSet>> knownFeatures;
};

/// Whether the register holds a pointer that only the program or its system sets, such as a thread pointer.
inline bool belongsToSystem(const Target &target, FeatureSet features, Register reg) {
  const Machine &machine = target.machine();
  const uint8_t general = target.registerClassOf(machine.pointer);
  return reg != Register::None && target.info(reg).registerClass == general && reg != machine.scratch &&
         reg != machine.linkRegister && reg != machine.framePointer &&
         (!target.registerClasses[general].allocatable.contains(reg) ||
          target.reservedBy(features).contains(reg));
}

} // namespace pleat
