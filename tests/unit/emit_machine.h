// A few RISC-V instructions as hand-made tables, so that LLVM's assembler and linker can judge what the
// emitter makes of a fixed-width target with no hooks.
#pragma once

#include "target/machine.h"

#include <llvm/BinaryFormat/ELF.h>

namespace pleat::test {

constexpr Op formNumbered(unsigned index) { return static_cast<Op>(genericOpCount + index); }
inline constexpr Op addImmediate = formNumbered(0), loadUpper = formNumbered(1), storeWord = formNumbered(2),
                    branchIfEqual = formNumbered(3), branchIfUnequal = formNumbered(4),
                    jump = formNumbered(5), call = formNumbered(6), ret = formNumbered(7),
                    nop = formNumbered(8);
enum ReferenceIndex : uint16_t { CallReference, HighReference, LowReference };
inline constexpr Register link{1}, stackPointer{2};

class EmitMachine {
public:
  explicit EmitMachine(Type pointer) {
    using namespace llvm::ELF;
    for (uint16_t number = 0; number < 32; ++number)
      tables_.registers.push_back(
          {append(tables_.texts, {text("x" + std::to_string(number))}), number, number, 0});
    tables_.references = {{text("Call"), text(""), text(""), R_RISCV_JAL, true, false},
                          {text("High"), text("%hi("), text(")"), R_RISCV_HI20, false, true},
                          {text("Low"), text("%lo("), text(")"), R_RISCV_LO12_I, false, true}};
    tables_.immediates = {{.min = -2048, .max = 2047, .multipleOf = 1},
                          {.min = -4096, .max = 4094, .multipleOf = 2},
                          {.min = -(1 << 20), .max = (1 << 20) - 2, .multipleOf = 2}};
    tables_.addressModes = {{.min = -2048, .max = 2047, .multipleOf = 1}};
    addForms();
    tables_.machines = {{.name = text("example"),
                         .addressSyntax = text("$displacement(${base})"),
                         .pointer = pointer,
                         .elfMachine = EM_RISCV,
                         .absoluteRelocations = {0, 0, R_RISCV_32, R_RISCV_64},
                         .relativeRelocations = {0, 0, R_RISCV_32_PCREL, 0},
                         .functionAlignmentLog2 = 2,
                         .stackPointer = stackPointer,
                         .linkRegister = link,
                         .jump = jump,
                         .nop = nop}};
  }
  std::vector<std::byte> serialize() const { return tables_.serialize(); }

private:
  using Kind = Operand::Kind;
  static constexpr Field::Part whole = Field::Part::Whole, base = Field::Part::Base,
                               displacement = Field::Part::Displacement;

  template <class Record>
  static Range append(std::vector<Record> &table, const std::vector<Record> &records) {
    table.insert(table.end(), records.begin(), records.end());
    return {static_cast<uint32_t>(table.size() - records.size()), static_cast<uint32_t>(records.size())};
  }
  Text text(std::string_view characters) {
    return {append(tables_.characters, {characters.begin(), characters.end()})};
  }
  Operand operand(std::string_view name, Kind kind, uint8_t detail = 0) {
    return {.name = text(name), .kind = kind, .detail = detail, .outputSlot = noIndex};
  }

  /// Operands take slots in order.
  Form &addForm(std::string_view syntax, uint32_t bits, std::vector<Operand> operands = {},
                const std::vector<Field> &fields = {}) {
    Form form{.syntax = text(syntax), .addressSlot = noIndex, .conditionSlot = noIndex, .labelSlot = noIndex};
    uint8_t slot = 0;
    for (Operand &each : operands) {
      each.inputSlot = slot;
      if (each.kind == Kind::Address)
        form.addressSlot = slot;
      if (each.kind == Kind::Label)
        form.labelSlot = slot;
      slot += each.kind == Kind::Address ? addressSlotCount : 1;
    }
    form.operands = append(tables_.operands, operands);
    form.slots = append(tables_.slots, std::vector<Slot>(slot));
    form.fields = append(tables_.fields, fields);
    form.encoding = append(tables_.numbers, {bits & 0xff, bits >> 8 & 0xff, bits >> 16 & 0xff, bits >> 24});
    return tables_.forms.emplace_back(form);
  }

  void addForms() {
    const Operand a = operand("a", Kind::Register), b = operand("b", Kind::Register),
                  number = operand("number", Kind::Immediate);
    addForm("addi $a, $b, $number", 0x13, {a, b, number},
            {{0, whole, 0, 7, 5}, {1, whole, 0, 15, 5}, {2, whole, 0, 20, 12}});
    addForm("lui $a, $number", 0x37, {a, number}, {{0, whole, 0, 7, 5}, {1, whole, 0, 12, 20}});
    addForm(
        "sw $a, $at", 0x2023, {a, operand("at", Kind::Address)},
        {{0, whole, 0, 20, 5}, {1, base, 0, 15, 5}, {1, displacement, 0, 7, 5}, {1, displacement, 5, 25, 7}});
    for (const bool ifEqual : {true, false}) {
      Form &branch = addForm(ifEqual ? "beq $a, $b, $to" : "bne $a, $b, $to", ifEqual ? 0x63 : 0x1063,
                             {a, b, operand("to", Kind::Label, 1)},
                             {{0, whole, 0, 15, 5},
                              {1, whole, 0, 20, 5},
                              {2, whole, 0, 8, 4},
                              {2, whole, 4, 25, 6},
                              {2, whole, 10, 7, 1},
                              {2, whole, 11, 31, 1}});
      branch.properties = Form::Branches;
      branch.inverse = ifEqual ? branchIfUnequal : branchIfEqual;
    }
    for (const bool links : {false, true})
      addForm(links ? "jal $to" : "j $to", links ? 0xef : 0x6f, {operand("to", Kind::Label, 2)},
              {{0, whole, 0, 21, 10}, {0, whole, 10, 20, 1}, {0, whole, 11, 12, 8}, {0, whole, 19, 31, 1}});
    addForm("ret", 0x8067);
    addForm("nop", 0x13);
  }

  TargetTables tables_;
};

} // namespace pleat::test
