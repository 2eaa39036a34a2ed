// Finds the mistakes in encodings that would silently give wrong bytes: an operand with too few bits, and two
// instructions with the same bit pattern.
#include "describe/derivation.h"
#include "describe/source.h"
#include "target/machine.h"

#include <llvm/ADT/StringExtras.h>

#include <bitset>
#include <map>

namespace pleat::model {
namespace {

using llvm::StringRef;
using llvm::Twine;
using Bits = std::bitset<256>;

struct EncodedForm {
  const Record *instruction;
  const Form *form;
  StringRef mnemonic;
  std::vector<Operand::Kind> kinds; ///< The kind of each field or, if a hook encodes it, of each operand.
  Bits fixed = {}, value = {};
  unsigned freeBits = 0; ///< An operand that is in two fields counts once.
};

class EncodingChecker {
public:
  EncodingChecker(Source &source, const Description &description)
      : source_(source), description_(description), tables_(description.tables) {}

  void run() {
    std::vector<EncodedForm> forms;
    for (const Record *instruction : source_.enumerate("Instruction")) {
      for (const Form &form : source_.forms.at(instruction).of(tables_.forms)) {
        if (form.encoding.empty())
          continue;
        if (!form.isEncodedByHook)
          checkFields(*instruction, form);
        else if (tables_.machines[0].hooks.empty())
          source_.fail(*instruction,
                       "it has a hookEncoding, but the Machine names no hooks; define 'bits<N> encoding'");
        if (!source_.flag(*instruction, "mayOverlap"))
          forms.push_back(digest(*instruction, form));
      }
    }
    // Only forms whose always-fixed bits agree can overlap.
    Bits common = ~Bits();
    for (const EncodedForm &form : forms)
      if (!form.form->isEncodedByHook)
        common &= form.fixed;
    std::map<std::pair<size_t, uint32_t>, std::vector<const EncodedForm *>> groups;
    for (const EncodedForm &form : forms) {
      const auto numbers = form.form->encoding.of(tables_.numbers);
      const size_t key = form.form->isEncodedByHook
                             ? size_t{llvm::hash_combine_range(numbers.begin(), numbers.end())}
                             : std::hash<Bits>()(form.value & common);
      std::vector<const EncodedForm *> &group = groups[{key, numbers.size()}];
      for (const EncodedForm *earlier : group)
        if (overlap(*earlier, form))
          source_.fail(*form.instruction, "the encodings of " + nameOf(*form.form) + " and " +
                                              nameOf(*earlier->form) +
                                              " overlap; change a fixed bit, or say 'let mayOverlap = true'");
      group.push_back(&form);
    }
  }

private:
  std::string nameOf(const Form &form) const { return std::string(description_.text(form.name)); }

  /// The bits of a register's number, or of a number's field, that the encoding must hold.
  uint64_t bitsNeeded(const Form &form, const Operand &operand, Field::Part part) const {
    const auto ofClass = [&](const Slot &slot) {
      uint64_t ones = 0, zeros = 0;
      for (const Register reg : description_.registersOf(slot)) {
        ones |= tables_.registers[static_cast<unsigned>(reg)].encoding;
        zeros |= ~uint64_t{tables_.registers[static_cast<unsigned>(reg)].encoding};
      }
      return slot.fixed == Register::None && slot.runPosition <= 1 ? ones & zeros : 0;
    };
    const Slot &slot = form.slots.of(tables_.slots)[std::min(operand.inputSlot, operand.outputSlot)];
    if (operand.kind == Operand::Kind::Condition)
      return 0;
    if (operand.kind != Operand::Kind::Address) {
      if (part != Field::Part::Whole)
        return 0;
      return operand.kind == Operand::Kind::Register
                 ? ofClass(slot)
                 : llvm::maskTrailingOnes<uint64_t>(tables_.immediates[operand.detail].bits);
    }
    const AddressMode &mode = tables_.addressModes[operand.detail];
    if (part == Field::Part::Displacement)
      return llvm::maskTrailingOnes<uint64_t>(
          std::bit_width(static_cast<uint64_t>(int64_t{mode.max} - mode.min) / mode.multipleOf));
    if (part == Field::Part::Index && mode.scales != 0)
      return ofClass(form.slots.of(tables_.slots)[operand.inputSlot + indexSlot]);
    return part == Field::Part::Base ? ofClass(slot) : 0;
  }

  void checkFields(const Record &instruction, const Form &form) const {
    static constexpr std::pair<Field::Part, StringRef> parts[] = {
        {Field::Part::Whole, ""},
        {Field::Part::Base, "_base"},
        {Field::Part::Index, "_index"},
        {Field::Part::Displacement, "_displacement"}};
    for (unsigned position = 0; position < form.operands.count; ++position) {
      const Operand &operand = form.operands.of(tables_.operands)[position];
      for (const auto &[part, suffix] : parts) {
        const uint64_t needed = bitsNeeded(form, operand, part);
        uint64_t missing = needed;
        for (const Field &field : form.fields.of(tables_.fields))
          if (field.operand == position && field.part == part && field.operandBit < 64)
            missing &=
                ~(llvm::maskTrailingOnes<uint64_t>(std::min<unsigned>(field.width, 64)) << field.operandBit);
        if (missing != 0)
          source_.fail(instruction, "the encoding of " + nameOf(form) + " has no place for bit " +
                                        Twine(std::countr_zero(missing)) + " of $" +
                                        description_.text(operand.name) + "; give it a field 'bits<" +
                                        Twine(std::bit_width(needed)) + "> " +
                                        description_.text(operand.name) + suffix + "'");
      }
    }
  }

  EncodedForm digest(const Record &instruction, const Form &form) const {
    const auto operands = form.operands.of(tables_.operands);
    EncodedForm encoded{&instruction, &form, llvm::getToken(description_.text(form.syntax)).first, {}};
    if (form.isEncodedByHook) {
      for (const Operand &operand : operands)
        encoded.kinds.push_back(operand.kind);
      return encoded;
    }
    for (unsigned bit = 0; bit < 8 * form.encoding.count; ++bit) {
      encoded.fixed[bit] = true;
      encoded.value[bit] = (form.encoding.of(tables_.numbers)[bit / 8] >> bit % 8 & 1) != 0;
    }
    std::map<std::pair<uint8_t, Field::Part>, Bits> used;
    for (const Field &field : form.fields.of(tables_.fields)) {
      encoded.kinds.push_back(operands[field.operand].kind);
      for (unsigned bit = 0; bit < field.width; ++bit) {
        encoded.fixed[field.instructionBit + bit] = false;
        used[{field.operand, field.part}][(field.operandBit + bit) % Bits().size()] = true;
      }
    }
    for (const auto &[operand, bits] : used)
      encoded.freeBits += bits.count();
    return encoded;
  }

  /// One instruction may be described at several types, and another may be a special case of it.
  bool overlap(const EncodedForm &a, const EncodedForm &b) const {
    if (a.form->isEncodedByHook != b.form->isEncodedByHook)
      return false; // Only the hook knows what bytes it makes.
    if (a.form->isEncodedByHook)
      return a.mnemonic != b.mnemonic && a.kinds == b.kinds &&
             llvm::equal(a.form->encoding.of(tables_.numbers), b.form->encoding.of(tables_.numbers));
    if (((a.value ^ b.value) & a.fixed & b.fixed).any())
      return false;
    const auto isSpecialCase = [](const EncodedForm &narrow, const EncodedForm &wide) {
      return (wide.fixed & ~narrow.fixed).none() && narrow.freeBits < wide.freeBits;
    };
    return !isSpecialCase(a, b) && !isSpecialCase(b, a) &&
           (a.mnemonic != b.mnemonic || (a.fixed == b.fixed && a.kinds != b.kinds));
  }

  Source &source_;
  const Description &description_;
  const TargetTables &tables_;
};

} // namespace

void checkEncodings(Source &source, const Description &description) {
  EncodingChecker(source, description).run();
}

} // namespace pleat::model
