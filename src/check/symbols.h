// The symbols on which the code runs. Each remembers where it comes from, which says when two constants are
// the same, and gives the words for a message.
#pragma once

#include "check/equalities.h"
#include "check/frame_map.h"

namespace pleat::check {

class Symbols : Versions {
public:
  /// How a final instruction comes by a constant.
  enum class Making : uint8_t {
    InRegister,
    Stored, ///< It writes the constant to the frame.
    Pooled, ///< Its memory operand is the constant.
  };

  Symbols(const Versions &versions, const Pairing &pairing, const FrameMap &map, Equalities &equalities);

  /// What the final instruction computes, each time that the vertex runs.
  Term result(VertexId vertex, Place place);
  /// What it leaves where it has destroyed a value.
  Term remains(VertexId vertex, Place place);
  /// What the register holds when the function starts.
  Term initial(Register reg);
  /// What a place in a register stack holds while it is not in use.
  Term empty() const { return empty_; }
  /// The address must be known.
  Term address(FrameAddress address) const;
  Term selectedConstant(Value instruction);
  /// `address` is set if the instruction reads the frame.
  Term finalConstant(Place place, Making making, FrameAddress address = {});

  /// How many low bytes the two symbols are sure to share.
  uint32_t sharedBytes(AtomId found, AtomId wanted) const;
  std::string describe(Term term) const;

  /// Whether two operands that are no registers, one of each version, are the same.
  bool isSameOperand(const Function &one, Value left, const Function &other, Value right) const;

private:
  struct Origin {
    enum class Kind : uint8_t { Other, Result, Remains, Initial, Address, Constant };
    Kind kind = Kind::Other;
    Making making = Making::InRegister;
    Register reg = Register::None;
    Place place = {};       ///< Of the final instruction, if any.
    Value instruction = {}; ///< Of a selected constant.
    FrameAddress address = {};
  };

  Term add(VertexId vertex, const Origin &origin);
  Origin originOf(AtomId atom) const { return origins_.lookup(atom.index); }
  const Function &functionOf(const Origin &constant) const {
    return constant.instruction ? selected : laidOut;
  }
  const Node &nodeOf(const Origin &constant) const {
    return constant.instruction ? selected[constant.instruction] : laidOut[finalAt(constant.place)];
  }
  bool haveSameAddress(const Origin &one, const Origin &other) const;
  bool haveSameInputs(const Origin &one, const Origin &other, unsigned butOperand) const;

  const Pairing &pairing_;
  const FrameMap &map_;
  Equalities &equalities_;
  llvm::DenseMap<uint32_t, Origin> origins_;
  llvm::DenseMap<uint32_t, Term> selectedConstants_;
  std::map<Register, Term> initial_;
  std::map<FrameAddress::Base, Term> bases_;
  Term empty_;
};

} // namespace pleat::check
