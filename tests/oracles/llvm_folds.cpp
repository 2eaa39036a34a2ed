// Prints LLVM's own x86 fold table, for comparison: a line for each pair, with the names of the two opcodes
// and an example of each in assembly, separated by tabs.
#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/raw_ostream.h>

// No installed header declares these.
namespace llvm {
struct X86FoldTableEntry {
  unsigned registerOpcode, memoryOpcode;
  uint16_t flags;
};
const X86FoldTableEntry *lookupTwoAddrFoldTable(unsigned opcode);
const X86FoldTableEntry *lookupFoldTable(unsigned opcode, unsigned operand);
const X86FoldTableEntry *lookupBroadcastFoldTable(unsigned opcode, unsigned operand);
} // namespace llvm

namespace {

using namespace llvm;

class Examples {
public:
  Examples(const Target &target, const Triple &triple)
      : instructions(target.createMCInstrInfo()), registers_(target.createMCRegInfo(triple)),
        assembly_(target.createMCAsmInfo(*registers_, triple, MCTargetOptions())),
        subtarget_(target.createMCSubtargetInfo(triple, "", "")),
        printer_(target.createMCInstPrinter(triple, 0, *assembly_, *instructions, *registers_)) {}

  /// Empty for a pseudo-instruction. Every address is 0, and so is every immediate.
  std::string of(unsigned opcode) const {
    const MCInstrDesc &description = instructions->get(opcode);
    if (description.isPseudo())
      return {};
    MCInst instruction;
    instruction.setOpcode(opcode);
    for (const MCOperandInfo &operand : description.operands()) {
      const int holder =
          instructions->getOpRegClassID(operand, subtarget_->getHwMode(MCSubtargetInfo::HwMode_RegInfo));
      if (holder < 0)
        instruction.addOperand(MCOperand::createImm(0));
      else
        instruction.addOperand(MCOperand::createReg(operand.OperandType == MCOI::OPERAND_MEMORY
                                                        ? MCRegister()
                                                        : registers_->getRegClass(holder).getRegister(0)));
    }
    std::string text;
    raw_string_ostream out(text);
    printer_->printInst(&instruction, 0, "", *subtarget_, out);
    SmallVector<StringRef> words;
    SplitString(text, words);
    return join(words, " ");
  }

  const std::unique_ptr<MCInstrInfo> instructions;

private:
  const std::unique_ptr<MCRegisterInfo> registers_;
  const std::unique_ptr<MCAsmInfo> assembly_;
  const std::unique_ptr<MCSubtargetInfo> subtarget_;
  const std::unique_ptr<MCInstPrinter> printer_;
};

} // namespace

int main() {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86TargetMC();
  const Triple triple("x86_64-linux-gnu");
  std::string error;
  const Examples examples(*TargetRegistry::lookupTarget(triple, error), triple);
  const auto print = [&](const X86FoldTableEntry *entry) {
    if (entry)
      outs() << examples.instructions->getName(entry->registerOpcode) << '\t'
             << examples.instructions->getName(entry->memoryOpcode) << '\t'
             << examples.of(entry->registerOpcode) << '\t' << examples.of(entry->memoryOpcode) << '\n';
  };
  constexpr unsigned mostOperands = 5;
  for (unsigned opcode = 0; opcode < examples.instructions->getNumOpcodes(); ++opcode) {
    print(lookupTwoAddrFoldTable(opcode));
    for (unsigned operand = 0; operand < mostOperands; ++operand) {
      print(lookupFoldTable(opcode, operand));
      print(lookupBroadcastFoldTable(opcode, operand));
    }
  }
}
