// The edge values and random values on which semantics are run, and a machine state filled with them. Every
// value depends only on the number of the round, so the derived tables are reproducible.
#pragma once

#include "describe/description.h"

namespace pleat::model {

/// Every third round takes extreme values. This many rounds cover every pair of them.
inline constexpr unsigned sampleRounds = 150;

/// Each lane of a vector is a sample, so vectors need fewer rounds: up to eight times fewer.
inline unsigned roundsFor(unsigned rounds, unsigned lanes) { return rounds / std::min(lanes, 8U); }
/// The number of rounds for a form, by the fewest lanes that any of its inputs has.
unsigned roundsFor(const FormSemantics &form);

class Random {
public:
  explicit Random(uint64_t seed) : state_(seed * 0xd1342543de82ef95) {}
  uint64_t next();
  unsigned below(unsigned limit) { return (next() >> 16) % limit; }
  Datum bits(Type type);
  /// An address that is aligned to 256, and almost surely far from any other.
  Datum address(Type pointer);
  /// The value in the low bits of `whole`, with garbage above.
  Datum inRegister(const Datum &value, Type whole);

private:
  uint64_t state_;
};

struct SampleRequest {
  Type type;
  const ImmediateKind *immediate = nullptr; ///< If set, the value must fit this immediate.
};
struct Samples {
  llvm::SmallVector<Datum, 4> values;
  Random random; ///< The generator, for any further values that the round needs.
};
/// A value for each request. The values are often equal, opposite or adjacent, which independent ones would
/// never be.
const Samples &sampleValues(const Description &description, llvm::ArrayRef<SampleRequest> requests,
                            unsigned round);

/// A machine whose memory, registers and states hold reproducible garbage until they are written. A state
/// that has a usual value starts with that.
class SampledMachine final : public MachineState {
public:
  struct Write {
    uint64_t location; ///< A state's index, a register's number, or an address.
    Datum value;
  };
  struct Access {
    uint64_t address;
    unsigned bytes;

    bool covers(const Access &other) const {
      return other.bytes <= bytes && other.address - address <= bytes - other.bytes;
    }
    bool operator==(const Access &) const = default;
  };

  SampledMachine(const Semantics &semantics, unsigned round) : semantics_(&semantics), seed_(round) {}

  Datum state(unsigned index) override;
  void setState(unsigned index, const Datum &value) override { states.push_back({index, value}); }
  Datum reservedRegister(Register reg, Type type) override;
  void setReservedRegister(Register reg, const Datum &value) override {
    registers.push_back({static_cast<uint64_t>(reg), value});
  }
  Datum load(Type type, uint64_t address) override;
  void store(const Datum &value, uint64_t address) override;
  /// Sets memory without recording a store.
  void preset(const Datum &value, uint64_t address) { memory_.push_back({address, value}); }

  /// The writes and the accesses so far, oldest first.
  std::vector<Write> states, registers;
  llvm::SmallVector<Access, 2> loads, stores;

private:
  const Semantics *semantics_;
  uint64_t seed_;
  std::vector<Write> memory_;
};

/// One execution of one form, on sampled operands. Registers that the form only writes start out unspecified.
struct Run {
  SampledMachine machine;
  llvm::SmallVector<Datum, 4> operands;
  Outcome outcome;

  Run(const Description &description, const FormSemantics &form, unsigned round);
  Run &execute(const Description &description, const FormSemantics &form) {
    outcome = model::execute(description.semantics, form, operands, machine);
    return *this;
  }
  /// Whether this run agrees with all that `wanted` specifies about control, states, reserved registers,
  /// exceptions and opaque effects. Operands and memory are left for the caller to compare.
  bool refinesEffects(Run &wanted);
};

} // namespace pleat::model
