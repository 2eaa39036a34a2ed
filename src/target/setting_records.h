// The records of a Target that say what becomes of each thing that LLVM's IR and options can ask for.
#pragma once

#include "target/register_records.h"

#include <string_view>

namespace pleat {

/// The table is sorted by kind, and then by name. targets/pleat-settings.td has most of it.
struct Setting {
  enum class Kind : uint8_t {
    FunctionAttribute,
    ParameterAttribute,
    VariableAttribute,
    Property,
    Metadata,
    NamedMetadata,
    ModuleFlag,
    Feature,
    Processor,
    System,
    Environment,
    TargetOption,
    HiddenOption,
  };
  /// The kinds' names in descriptions and messages.
  static constexpr std::string_view kindNames[] = {
      "function attribute", "parameter attribute", "variable attribute", "property",  "metadata",
      "named metadata",     "module flag",         "target feature",     "processor", "system",
      "environment",        "target option",       "-mllvm option"};

  enum class Treatment : uint8_t { Honoured, Harmless, Refused };

  Text name;          ///< A final * matches any ending.
  Text note;          ///< Why it is treated so. For a refused target option, the flag that sets it.
  Range idleValues;   ///< In Target::texts: values with which a refused setting has no effect, and passes.
  FeatureSet implied; ///< The described features that this one switches on.
  Kind kind;
  Treatment treatment;
  bool holdsAtCalls; ///< A function attribute that matters to the caller too.
};

/// Where a system keeps the stack protector's value: at this offset from the thread pointer.
struct StackGuardSlot {
  Text system;
  int32_t offset;
};

} // namespace pleat
