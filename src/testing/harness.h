// The machine on which instructions are tested, and the code round them.
//
// All that an instruction can affect lies in memory, at fixed addresses: a place for each register and state
// word, a little stack, and a window at each end of the data, beyond which lie guard pages. A Snapshot holds
// those bytes. The harness loads the registers, goes to a stub that holds the instruction, and stores them
// again. Its code is made of the forms that the description has for spills and jumps.
#pragma once

#include "describe/test_bed.h"
#include "emit/encoder.h"

namespace pleat::testing {

using Snapshot = std::vector<uint8_t>;

/// A form with its operands.
struct Instance {
  Op form = noForm;
  /// By operand: a Register, an immediate, or the index of a condition.
  llvm::SmallVector<int64_t, 4> choices;
  Register base = Register::None, index = Register::None;
  uint32_t scaleLog2 = 0;
  int32_t displacement = 0;
};

class Harness {
public:
  /// No page is larger.
  static constexpr uint64_t page = 1 << 16;
  static constexpr uint64_t origin = 0x20000000, data = origin + 2 * page, dataEnd = data + page,
                            code = dataEnd + page;
  static constexpr unsigned windowBytes = 256, stackBytes = 64;

  /// It has the registers that these features give.
  Harness(const Target &target, const model::TestBed &bed, FeatureSet features);

  /// The addresses of the places; 0 for a register that has none.
  uint64_t placeOf(Register reg) const { return places_[static_cast<unsigned>(reg)]; }
  unsigned bytesOf(Register reg) const { return transfers_[target_.info(reg).registerClass]->bytes; }
  uint64_t placeOfWord(unsigned word) const { return words_ + wordRoom * word + wordRoom / 2; }
  /// Holds the address of the stub to run.
  uint64_t stubPlace = 0;
  /// Is changed if control goes to `destination`, or to the instruction's label.
  uint64_t takenPlace = 0;
  /// What is under the operands on a register stack is copied from the first half to the second.
  uint64_t sentinelPlace = 0;
  static constexpr unsigned sentinelRoom = 32;
  uint64_t stack = 0;
  uint64_t destination = code;

  /// Whether an instruction may have it as an operand.
  bool offers(Register reg) const { return placeOf(reg) != 0 && reg != base_ && reg != scratch_; }
  /// The position in a Snapshot of so many bytes, if it has them all.
  std::optional<size_t> positionOf(uint64_t address, unsigned bytes) const;
  uint64_t addressAt(size_t position) const;
  /// Garbage in every place.
  const Snapshot &background() const { return background_; }

  struct Stub {
    uint64_t start, returnAddress;
  };
  /// Starts the code afresh. Throws CompileError if the description lacks what a harness needs.
  void beginCode();
  Stub addStub(const Instance &instance);

  /// The request for targets/test_driver.c, and what its response says.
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
  void transfer(Register reg, uint64_t place, bool stores, Register through = Register::None);
  void goTo(uint64_t pointerPlace);
  void moveWords(uint64_t pointers, bool stores);
  void moveStackOperands(const Instance &instance, bool stores);
  void moveRegisters(bool stores);
  void addEntry();
  void addExit();
  Value nodeFor(const Instance &instance);
  void setControlWord(uint64_t place, uint64_t value) { control_[(place - origin) / 8] = value; }

  const Target &target_;
  const model::TestBed &bed_;
  FeatureSet features_;
  std::vector<const Transfer *> transfers_; ///< By class; null if the features leave it out.
  Register argument_ = Register::None, base_ = Register::None, scratch_ = Register::None;
  std::vector<std::pair<Register, uint64_t>> saved_;
  std::vector<uint64_t> places_;
  uint64_t next_ = origin, watched_ = 0, words_ = 0, exitPlace_ = 0, wordPointers_ = 0, usualWords_ = 0,
           entry_ = 0;
  std::vector<uint64_t> control_; ///< The words from the origin up to those that are watched.
  Snapshot background_;
  Function function_;
  std::vector<uint8_t> code_;
};

} // namespace pleat::testing
