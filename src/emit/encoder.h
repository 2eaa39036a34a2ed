// Encodes single instructions: through the target's hooks, or else from the fields of its description.
#pragma once

#include "target/hooks.h"

namespace pleat {

class Encoder {
public:
  /// If it only measures, an instruction with no encoding counts as the longest possible, and is no error.
  explicit Encoder(const Target &target, bool onlyMeasures = false)
      : target_(target), hooks_(hooksOf(target)), onlyMeasures_(onlyMeasures) {}

  /// As Hooks::encode. A field that is not whole bytes is reported as having none.
  unsigned encode(const Instruction &instruction, uint8_t *bytes, SymbolFields &fields) const {
    return hooks_ && !instruction.form.encoding.empty() ? hooks_->encode(instruction, bytes, fields)
                                                        : encodeFields(instruction, bytes, fields);
  }
  /// Fills in the label's field of an encoded instruction.
  void setDistance(const Instruction &instruction, const SymbolField &field, int64_t distance,
                   uint8_t *bytes) const;

  /// The size of the shortest padding, to which all instructions are aligned. 0 if there is none.
  unsigned nopBytes() const;
  void fillWithNops(std::span<uint8_t> bytes) const;

private:
  unsigned encodeFields(const Instruction &instruction, uint8_t *bytes, SymbolFields &fields) const;

  const Target &target_;
  const Hooks *hooks_;
  bool onlyMeasures_;
};

/// How far the form's label reaches.
const ImmediateKind &reachOf(const Target &target, const Form &form);
/// The form that reaches furthest. It is the one for a symbol, which may be anywhere.
const Form &longestForm(const Target &target, const Form &form);

} // namespace pleat
