// Edge and random values, and machines that hold them. All is a function of the round, so tables are
// reproducible.
#pragma once

#include "describe/description.h"

namespace pleat::model {

/// Enough rounds for every pair of extreme values, with twice as many random ones between them.
inline constexpr unsigned sampleRounds = 150;

/// As many rounds as give the same number of samples, if each of so many lanes is one.
inline unsigned roundsFor(unsigned rounds, unsigned lanes) { return rounds / std::min(lanes, 8U); }
/// The same for a form's inputs.
unsigned roundsFor(const FormSemantics &form);

class Random {
public:
  explicit Random(uint64_t seed) : state_(seed * 0xd1342543de82ef95) {}
  uint64_t next();
  unsigned below(unsigned limit) { return (next() >> 16) % limit; }
  Datum bits(Type type);
  /// Aligned, and far from any other.
  Datum address(Type pointer);
  /// The value in the low bits of `whole`, with garbage above.
  Datum inRegister(const Datum &value, Type whole);

private:
  uint64_t state_;
};

struct SampleRequest {
  Type type;
  const ImmediateKind *immediate = nullptr; ///< That the value must fit, if any.
};
struct Samples {
  llvm::SmallVector<Datum, 4> values;
  Random random; ///< For whatever else the round needs.
};
/// A value for each request. They are often equal, opposite or adjacent.
const Samples &sampleValues(const Description &description, llvm::ArrayRef<SampleRequest> requests,
                            unsigned round);

/// Holds garbage until it is written, save in state that has a usual value.
class SampledMachine final : public MachineState {
public:
  struct Write {
    uint64_t place;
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
  /// A store that leaves no trace in `stores`.
  void preset(const Datum &value, uint64_t address) { memory_.push_back({address, value}); }

  /// What has happened, oldest first.
  std::vector<Write> states, registers;
  llvm::SmallVector<Access, 2> loads, stores;

private:
  const Semantics *semantics_;
  uint64_t seed_;
  std::vector<Write> memory_;
};

/// One execution of one form, on sampled operands. Registers that it only writes start unspecified.
struct Run {
  SampledMachine machine;
  llvm::SmallVector<Datum, 4> operands;
  Outcome outcome;

  Run(const Description &description, const FormSemantics &form, unsigned round);
  Run &execute(const Description &description, const FormSemantics &form) {
    outcome = model::execute(description.semantics, form, operands, machine);
    return *this;
  }
  /// Whether all but operands and memory ended up as it may after `wanted`.
  bool refinesEffects(Run &wanted);
};

} // namespace pleat::model
