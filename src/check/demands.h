// What the registers and the frame must hold when each final instruction runs.
#pragma once

#include "check/symbols.h"

namespace pleat::check {

/// Where a final instruction has one of its inputs or outputs.
struct Location {
  enum class Kind : uint8_t { Register, Frame, Pool, State };
  Kind kind = Kind::Register;
  Register reg = Register::None;
  FrameAddress address = {};
  uint32_t bytes = Term::allBytes; ///< The instruction reads or writes no more than these.

  static Location of(Register reg) { return {.reg = reg}; }
  bool operator==(const Location &) const = default;
};

class Demands : Versions {
public:
  using DemandId = Id<struct DemandTag>;

  Demands(const Versions &versions, const FrameMap &map, const Symbols &symbols, Equalities &equalities)
      : Versions(versions), map_(map), symbols_(symbols), equalities_(equalities) {}

  /// If there is a `fault`, the message says that, and not what the terms are.
  DemandId add(Place place, const Location &location, Term found, Term wanted, const char *fault = nullptr) {
    return demands_.append({place, location, found, wanted, fault});
  }
  /// The instruction takes these two inputs in either order.
  void allowExchange(DemandId one, DemandId other) {
    demands_[one].partner = other;
    demands_[other].partner = one;
  }

  /// Throws CompileError for the first that does not hold.
  void prove();

private:
  struct Demand {
    Place place;
    Location location;
    Term found, wanted;
    const char *fault;
    DemandId partner = {};
  };

  std::optional<Equalities::Difference> compare(const Demand &demand, Term wanted);
  [[noreturn]] void report(const Demand &demand, const Equalities::Difference &difference) const;
  std::string describe(const Location &location) const;

  const FrameMap &map_;
  const Symbols &symbols_;
  Equalities &equalities_;
  IdVector<DemandId, Demand> demands_;
};

} // namespace pleat::check
