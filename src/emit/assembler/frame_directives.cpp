// The part of Assembler that translates .cfi directives into DWARF call frame instructions.
#include "emit/assembler/assembler.h"
#include "emit/unwind.h"
#include "ir/bytes.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/BinaryFormat/Dwarf.h>

namespace pleat {

using namespace llvm::dwarf;
using llvm::StringRef;

/// Reads a DWARF number or a register's name, which here may lack its prefix, such as % or $.
unsigned Assembler::readDwarfRegister(Cursor &cursor) {
  const StringRef written = cursor.argument();
  cursor.take(",");
  if (unsigned number = 0; !written.getAsInteger(0, number))
    return number;
  const StringRef sigil = target_.text(target_.texts[target_.registers[0].names.first]).substr(0, 1);
  for (const std::string &name : {written.str(), (sigil + written).str()}) {
    if (name == target_.text(target_.assemblySyntax().programCounter))
      return target_.machine().returnAddressDwarfNumber;
    Cursor whole(name);
    if (const auto found = parser().readRegister(whole); found && whole.atEnd())
      return target_.info(found->reg).dwarfNumber;
  }
  fail("'" + written + "' is no register");
}

bool Assembler::runFrameDirective(StringRef directive, Cursor &cursor) {
  if (!directive.consume_front(".cfi_"))
    return false;
  const Machine &machine = target_.machine();
  const bool isInLine = result_.isInLine(result_.pieces.back());
  if (directive == "startproc") {
    if (isInLine || std::exchange(isInProcedure_, true))
      fail("a procedure is open already");
    result_.procedures.push_back({here()});
    frameOffsets_.push_back(machine.linkRegister == Register::None ? machine.pointer.bytes() : 0);
    return true;
  }
  if (isInProcedure_ == isInLine)
    fail("it lies in no procedure");
  if (directive == "endproc" && isInProcedure_) {
    result_.procedures.back().end = here();
    isInProcedure_ = false;
    frameOffsets_.resize(1);
    return true;
  }

  std::vector<uint8_t> program;
  const auto addRegister = [&] { appendUnsigned(program, readDwarfRegister(cursor)); };
  const auto addFrameOffset = [&](int64_t base) {
    if ((frameOffsets_.back() = base + readNumber(cursor)) < 0)
      fail("the offset is negative");
    appendUnsigned(program, frameOffsets_.back());
  };
  const uint8_t opcode = llvm::StringSwitch<uint8_t>(directive)
                             .Case("def_cfa", DW_CFA_def_cfa)
                             .Case("def_cfa_register", DW_CFA_def_cfa_register)
                             .Cases({"def_cfa_offset", "adjust_cfa_offset"}, DW_CFA_def_cfa_offset)
                             .Cases({"offset", "rel_offset"}, DW_CFA_offset_extended_sf)
                             .Case("restore", DW_CFA_restore_extended)
                             .Case("undefined", DW_CFA_undefined)
                             .Case("same_value", DW_CFA_same_value)
                             .Case("register", DW_CFA_register)
                             .Case("remember_state", DW_CFA_remember_state)
                             .Case("restore_state", DW_CFA_restore_state)
                             .Default(DW_CFA_nop);
  program.push_back(opcode);
  switch (opcode) {
  case DW_CFA_nop:
    if (directive != "escape")
      return false;
    program.clear();
    do
      program.push_back(readNumber(cursor));
    while (cursor.take(","));
    break;
  case DW_CFA_def_cfa:
    addRegister();
    addFrameOffset(0);
    break;
  case DW_CFA_def_cfa_offset:
    addFrameOffset(directive.starts_with("adjust") ? frameOffsets_.back() : 0);
    break;
  case DW_CFA_offset_extended_sf: {
    addRegister();
    const int64_t offset = readNumber(cursor) - (directive == "offset" ? 0 : frameOffsets_.back());
    if (offset % unwindDataAlignment != 0)
      fail("the offset is not aligned");
    appendSigned(program, offset / unwindDataAlignment);
    break;
  }
  case DW_CFA_remember_state: frameOffsets_.push_back(frameOffsets_.back()); break;
  case DW_CFA_restore_state: frameOffsets_.resize(std::max<size_t>(frameOffsets_.size() - 1, 1)); break;
  case DW_CFA_register: addRegister(); [[fallthrough]];
  default: addRegister();
  }
  (isInProcedure_ ? result_.procedures.back().unwinds : result_.unwinds)
      .push_back({here(), std::move(program)});
  return true;
}

} // namespace pleat
