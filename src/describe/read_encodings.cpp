// Turns a form's `bits<N> encoding` into fixed bytes and the fields of its operands.
#include "describe/form_draft.h"

#include <llvm/ADT/StringSet.h>

namespace pleat::model {
namespace {

using llvm::StringRef;
using llvm::Twine;

/// A Field of width 1, for a bit of the encoding that comes from an operand.
Field fieldFor(const FormDraft &draft, const llvm::Init *bit, unsigned instructionBit) {
  const auto *ofVariable = llvm::dyn_cast<llvm::VarBitInit>(bit);
  const auto *variable = llvm::dyn_cast<llvm::VarInit>(ofVariable ? ofVariable->getBitVar() : bit);
  if (!variable)
    draft.fail(
        "bit " + Twine(instructionBit) +
        " of the encoding is neither 0, 1 nor part of an operand; set it, or start from 'bits<N> encoding "
        "= 0'");
  StringRef name = variable->getName();
  const Field::Part part = draft.findOperand(name)              ? Field::Part::Whole
                           : name.consume_back("_base")         ? Field::Part::Base
                           : name.consume_back("_index")        ? Field::Part::Index
                           : name.consume_back("_displacement") ? Field::Part::Displacement
                           : name.consume_back("_inverse")      ? Field::Part::Inverse
                                                                : Field::Part::Whole;
  const unsigned operand = draft.operandNamed(name);
  const Operand::Kind kind = draft.semantics.operands[operand].kind;
  if (part == Field::Part::Inverse && kind != Operand::Kind::Condition)
    draft.fail("only a condition has the field " + name + "_inverse");
  if ((kind == Operand::Kind::Address) == (part == Field::Part::Whole || part == Field::Part::Inverse))
    draft.fail("only an address has the fields " + name + "_base, " + name + "_index and " + name +
               "_displacement, and it has no others");
  return {static_cast<uint8_t>(operand), part, static_cast<uint8_t>(ofVariable ? ofVariable->getBitNum() : 0),
          static_cast<uint8_t>(instructionBit), 1};
}

} // namespace

EncodingReader::EncodingReader(Source &source, bool readsShortForms) : source_(source) {
  llvm::StringSet<> shortNames;
  for (const Record *instruction : source.enumerate("Instruction"))
    if (isShortInstruction(source, *instruction))
      shortNames.insert(instruction->getName());
  for (const Record *record : source.enumerate("Encoding"))
    if (const StringRef name = source.string(*record, "form");
        shortNames.contains(name.split('.').first) == readsShortForms &&
        !untaken_.emplace(name, record).second)
      source.fail(*record, name + " has an encoding already; delete one");
}

void EncodingReader::read(const FormDraft &draft) {
  TargetTables &tables = draft.description.tables;
  const std::string name(draft.description.text(draft.form.name));
  const llvm::RecordVal *field = draft.instruction.getValue("encoding");
  if (const auto apart = untaken_.extract(name)) {
    if (field)
      source_.fail(*apart.mapped(), name + " has an encoding already; delete one");
    field = apart.mapped()->getValue("encoding");
    if (!field)
      source_.fail(*apart.mapped(), "it has no field 'bits<N> encoding'; define one");
  }
  const auto *bits = field ? llvm::dyn_cast<llvm::BitsInit>(field->getValue()) : nullptr;
  if (!bits) {
    draft.form.encoding = appendAll(tables.numbers, source_.numbers(draft.instruction, "hookEncoding"));
    draft.form.isEncodedByHook = !draft.form.encoding.empty();
    return;
  }
  if (bits->getNumBits() % 8 != 0 || bits->getNumBits() > 256)
    draft.fail("the encoding must be a whole number of bytes, at most 32");
  std::vector<uint32_t> bytes(bits->getNumBits() / 8);
  std::vector<Field> fields;
  for (unsigned position = 0; position < bits->getNumBits(); ++position) {
    if (const auto *fixed = llvm::dyn_cast<llvm::BitInit>(bits->getBit(position))) {
      bytes[position / 8] |= (fixed->getValue() ? 1U : 0U) << position % 8;
      continue;
    }
    const Field next = fieldFor(draft, bits->getBit(position), position);
    Field *last = fields.empty() ? nullptr : &fields.back();
    if (last && last->operand == next.operand && last->part == next.part &&
        last->operandBit + last->width == next.operandBit &&
        last->instructionBit + last->width == next.instructionBit)
      ++last->width;
    else
      fields.push_back(next);
  }
  draft.form.encoding = appendAll(tables.numbers, bytes);
  draft.form.fields = appendAll(tables.fields, fields);
}

void EncodingReader::finish() const {
  for (const auto &[name, record] : untaken_)
    source_.fail(*record,
                 "there is no form " + name + "; `pleat-target explain` lists an instruction's forms");
}

} // namespace pleat::model
