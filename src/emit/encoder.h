// Encodes single instructions, and makes padding. A form's fixed bits are copied and its operands' numbers
// are put into its fields; only a form with a `hookEncoding` goes to the target's hook.
#pragma once

#include "target/hooks.h"

namespace pleat {

class Encoder {
public:
  /// If it only measures, an instruction with no encoding counts as the longest possible, and is no error.
  explicit Encoder(const Target &target, bool onlyMeasures = false);

  /// Like Hooks::encode. A described field is reported with a size of 0, since it need not be whole bytes.
  unsigned encode(const Instruction &instruction, uint8_t *bytes, SymbolFields &fields) const {
    return instruction.form.isEncodedByHook ? encodeByHook_(instruction, bytes, fields)
                                            : encodeFields(instruction, bytes, fields);
  }
  /// Fills in the label's field of an encoded instruction.
  void setDistance(const Instruction &instruction, const SymbolField &field, int64_t distance,
                   uint8_t *bytes) const;

  /// Writes the Machine's `nop` instruction, and returns its size: 0 if there is none, or it has no encoding.
  unsigned encodeNop(uint8_t *bytes) const;
  unsigned nopBytes() const;

  /// Whether there is padding that may be executed.
  bool canPad() const { return paddingUnit_ != 0 || hasEncodedNop(); }
  /// The alignment that instructions need, as the shortest padding shows it. 0 if the target lists no
  /// padding.
  unsigned paddingUnit() const { return paddingUnit_; }
  /// Uses the longest padding that fits, again and again, and then the `nop` instruction.
  void fillWithNops(std::span<uint8_t> bytes) const;

private:
  unsigned encodeFields(const Instruction &instruction, uint8_t *bytes, SymbolFields &fields) const;
  bool hasEncodedNop() const;
  std::string_view longestPadding(size_t room) const;

  const Target &target_;
  const Hooks &hooks_;
  decltype(Hooks::encode) encodeByHook_;
  unsigned paddingUnit_ = 0;
  bool onlyMeasures_;
};

/// The reference's relocation, in the variant that the form's encoding needs.
inline uint32_t relocationIn(const Target &target, const Form &form, const Reference &reference) {
  return form.relocationVariant == 0 || reference.variants.empty()
             ? reference.relocation
             : reference.variants.of(target.numbers)[form.relocationVariant - 1];
}
/// How far the form's label reaches.
const ImmediateKind &reachOf(const Target &target, const Form &form);
/// The form that reaches furthest. It is the one for a symbol, which may be anywhere.
const Form &longestForm(const Target &target, const Form &form);

} // namespace pleat
