// Generates the code that runs one instruction on a processor, and lays out the memory that it uses.
//
// All that an instruction can affect lies in memory, at fixed addresses: a cell for each register and state
// word, a little stack, and a window at each end of the data, beyond which lie guard pages. A Snapshot holds
// those bytes. The code is made of the forms that the description has for spills and jumps:
//
//   entry:  load the state words and the registers from their cells; jump to the stub
//   stub:   the instruction under test; jump to exit
//   exit:   store the registers and the state words to their cells; return
#pragma once

#include "describe/test_bed.h"
#include "emit/encoder.h"

namespace pleat::testing {

using Snapshot = std::vector<uint8_t>;

/// A form with its operands.
struct Instance {
  Op form = noForm;
  /// For each operand: a Register, an immediate, or the index of a condition.
  llvm::SmallVector<int64_t, 4> choices;
  Register base = Register::None, index = Register::None;
  uint32_t scaleLog2 = 0;
  int32_t displacement = 0;
};

class Harness {
public:
  /// At least the page size of any system that runs the tests.
  static constexpr uint64_t page = 1 << 16;
  static constexpr uint64_t origin = 0x20000000, data = origin + 2 * page, dataEnd = data + page,
                            code = dataEnd + page;
  static constexpr unsigned windowBytes = 256, stackBytes = 64;

  /// The harness covers the registers that exist with these features.
  Harness(const Target &target, const model::TestBed &bed, FeatureSet features);

  /// The address of the register's cell, or 0 if it has none.
  uint64_t cellOf(Register reg) const { return cells_[static_cast<unsigned>(reg)]; }
  unsigned bytesOf(Register reg) const { return transfers_[target_.info(reg).registerClass]->bytes; }
  uint64_t cellOfWord(unsigned word) const { return words_ + wordRoom * word + wordRoom / 2; }
  /// This cell holds the address of the stub to run.
  uint64_t stubCell = 0;
  /// This cell is overwritten if control goes to `destination`, or to the instruction's label.
  uint64_t takenCell = 0;
  /// On a register stack, a value from this cell's first half is pushed below the operands, and popped into
  /// its second half. That shows whether the instruction left the stack at the right depth.
  uint64_t sentinelCell = 0;
  static constexpr unsigned sentinelRoom = 32;
  uint64_t stack = 0;
  uint64_t destination = code;

  /// Whether the instruction under test may have the register as an operand.
  bool offers(Register reg) const { return cellOf(reg) != 0 && reg != base_ && reg != scratch_; }
  /// The position in a Snapshot of the bytes at this address, if it covers them all.
  std::optional<size_t> positionOf(uint64_t address, unsigned bytes) const;
  uint64_t addressAt(size_t position) const;
  /// A snapshot with random bytes in every cell.
  const Snapshot &background() const { return background_; }

  struct Stub {
    uint64_t start, returnAddress;
  };
  /// Starts the code afresh. Throws CompileError if the description lacks what a harness needs.
  void beginCode();
  Stub addStub(const Instance &instance);

  /// What one run did. The next two write the request to targets/test_driver.c, and read its response.
  struct Observation {
    bool traps = false;
    Snapshot after;
  };
  std::vector<uint64_t> requestFor(std::span<const Snapshot *const> jobs) const;
  std::vector<Observation> observationsIn(std::span<const uint64_t> response) const;

private:
  /// Code that stores a state word may use the bytes below it as a stack.
  static constexpr unsigned wordRoom = 16;

  uint64_t allocate(unsigned bytes, unsigned alignment = 8);
  void chooseRegisters();
  void layOut();
  void fillBackground();

  void add(Value node, std::optional<int64_t> distance = {});
  void transfer(Register reg, uint64_t cell, bool stores, Register through = Register::None);
  void goTo(uint64_t pointerCell);
  void moveWords(uint64_t pointers, bool stores);
  void moveStackOperands(const Instance &instance, bool stores);
  void moveRegisters(bool stores);
  void addEntry();
  void addExit();
  Value nodeFor(const Instance &instance);
  void setControlWord(uint64_t cell, uint64_t value) { control_[(cell - origin) / 8] = value; }

  const Target &target_;
  const model::TestBed &bed_;
  FeatureSet features_;
  std::vector<const Transfer *> transfers_; ///< By class; null if the features leave it out.
  Register argument_ = Register::None, base_ = Register::None, scratch_ = Register::None;
  std::vector<std::pair<Register, uint64_t>> saved_;
  std::vector<uint64_t> cells_;
  uint64_t next_ = origin, watched_ = 0, words_ = 0, exitCell_ = 0, wordPointers_ = 0, usualWords_ = 0,
           entry_ = 0;
  std::vector<uint64_t> control_; ///< The words from the origin up to those that are watched.
  Snapshot background_;
  Function function_;
  std::vector<uint8_t> code_;
};

} // namespace pleat::testing
