// Rewrites generic code without Switch into code that the selector can take:
//
// - Every value has a legal type, except that a scalar comparison is an i1, used only as the condition of a
//   Branch, Select, ZeroExtend or SignExtend.
// - Every node that is not dead is matched by a selection rule, is a free conversion, or is one that the
//   selector handles itself. Some rule fits the alignment of each Load and Store.
// - Arguments, results and parameters are legal, extended as their Passing says.
//
// `lower` takes one node and gives a value of the same type that means the same. It builds that value with
// `emit`, which lowers in turn, so each rewrite takes only one step and may use any type and operation. A
// value of illegal type is a node in no block, whose Pieces stand for it as its type's Shape says. The
// recursion is as deep as the chain of rewrites, which depends on types but not on the function's size.
#pragma once

#include "ir/builder.h"
#include "legalize/capabilities.h"
#include "legalize/permutation_search.h"
#include "target/match.h"
#include "target/pass.h"

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

#include "target/passing.h"
#include <deque>

namespace pleat::legalize {

class Legalizer;

/// A value whose operators emit code. A number stands for a constant of the value's type.
class Term : public Value {
public:
  Term(Legalizer &legalizer, Value value) : Value(value), legalizer_(&legalizer) {}
  Type type() const;
  unsigned width() const { return type().elementBits(); }

  Term apply(Op op) const;
  Term apply(Op op, Value right) const;
  Term apply(Op op, int64_t right) const;
  /// Gives i1 lanes.
  Term is(Op comparison, Value right) const;
  Term is(Op comparison, int64_t right) const;
  Term select(Value ifTrue, Value ifFalse) const;
  /// Emits nothing if the type is the value's own.
  Term convert(Op op, Type to) const;
  Term as(Type to) const { return convert(Op::Bitcast, to); }

  Term operator+(auto right) const { return apply(Op::Add, right); }
  Term operator-(auto right) const { return apply(Op::Sub, right); }
  Term operator*(auto right) const { return apply(Op::Mul, right); }
  Term operator&(auto right) const { return apply(Op::And, right); }
  Term operator|(auto right) const { return apply(Op::Or, right); }
  Term operator^(auto right) const { return apply(Op::Xor, right); }
  Term operator<<(auto right) const { return apply(Op::Shl, right); }
  /// Shifts zeros in.
  Term operator>>(auto right) const { return apply(Op::LShr, right); }
  Term operator~() const { return *this ^ -1; }
  Term operator-() const;
  /// All ones where the value is negative.
  Term sign() const { return apply(Op::AShr, width() - 1); }

private:
  Legalizer *legalizer_;
};

/// What fills the bits above a narrow integer. As a fact about a promoted value, it is a set.
enum Extension : uint8_t { AnyBits = 0, ZeroBits = 1, SignBits = 2 };

struct Pieces {
  Value first, second;
  uint8_t known = AnyBits; ///< A mask always has SignBits, in lanes whose width suited its producer.
};

/// One lane of a vector, or a scalar. Without a source its contents do not matter.
struct Lane {
  Value source;
  unsigned index = 0;
};

using Values = llvm::SmallVector<Value, 8>;
using Lanes = llvm::SmallVector<Lane, 16>;

class Legalizer final : public Pass {
public:
  explicit Legalizer(PassContext &context) : Pass(context), matcher_(target_, function_) {}
  void run() override;

private:
  friend class Term;
  using Kind = Shape::Kind;

  // legalizer.cpp
  /// For a node whose inputs were replaced after the builder had handed it over.
  void resolveInputs(Value node);
  void chooseCapabilities(Capabilities::Floats floats);
  void lowerBlockParameters();
  bool isPlainlyLegal(Value node) const;
  Value lower(Value node);
  Value lowerArithmetic(Value node);
  void lowerTerminator(Value node);
  Value create(Op op, Type type, std::span<const Value> operands, int64_t immediate = 0, uint16_t flags = 0);
  Term emit(Op op, Type type, llvm::ArrayRef<Value> operands, int64_t immediate = 0, uint16_t flags = 0);
  /// The node's operation on other operands.
  Term emitLike(Value node, Type type, llvm::ArrayRef<Value> operands);
  bool isSelectable(Value node) const;
  /// These give no value unless a rule takes the node, whose types must be legal.
  Value trySelect(Op op, Type type, llvm::ArrayRef<Value> operands);
  Value tryRules(Value node);
  Value tryExpansion(Value node);
  [[noreturn]] void unsupported(Value node) const;

  Term term(Value value) { return {*this, value}; }
  Term operand(Value node, unsigned position) { return term(function_.operand(node, position)); }
  Values operandsOf(Value node) const {
    return {function_.operands(node).begin(), function_.operands(node).end()};
  }
  Op opOf(Value value) const { return function_[value].op; }
  Type typeOf(Value value) const { return function_.typeOf(value); }
  Kind kindOf(Type type) const { return can_->shapeOf(type).kind; }
  Type pointer() const { return target_.machine().pointer; }

  // constants.cpp
  Term constant(Type type, int64_t element) { return term(function_.constant(type, element)); }
  Term undefined(Type type) { return term(function_.undefined(type)); }
  bool isLiteral(Value value) const { return opOf(value) == Op::Constant || opOf(value) == Op::Data; }
  llvm::APInt bitsOf(Value literal) const;
  Term literal(Type type, const llvm::APInt &bits);
  Term uniform(Type type, const llvm::APInt &element);
  Term signBit(Type type) { return uniform(type, llvm::APInt::getSignMask(type.elementBits())); }
  Term lowBits(Type type, unsigned count) {
    return uniform(type, llvm::APInt::getLowBitsSet(type.elementBits(), count));
  }
  Term resizeLiteral(Value value, Extension extension, Type to);
  /// A value that is already there, or a constant, if the operation amounts to one.
  Value fold(Op op, Type type, llvm::ArrayRef<Value> operands);
  Value foldConstants(Op op, Value left, Value right);

  // pieces.cpp
  Pieces piecesOf(Value value);
  Term firstPiece(Value value) { return term(piecesOf(value).first); }
  Term secondPiece(Value value) { return term(piecesOf(value).second); }
  Term fromPieces(Type type, Pieces pieces);
  /// The value of a type that is in the low bits of each element of `carrier`.
  Term narrowed(Type type, Value carrier, uint8_t known = AnyBits);
  Term extended(Value value, Extension extension, Type wide);
  /// Fills all but the low bits of each element.
  Term extendedInPlace(Term carrier, unsigned bits, Extension extension);
  Term resized(Value value, Extension extension, Type to);
  uint8_t knownExtension(Value value);
  /// The legal values that carry a value along an edge, and the reverse.
  void flatten(Value value, Values &leaves);
  Value createParameter(Type type, BlockId block, Values &leaves);
  /// Gives a new block parameters of any types.
  Values addParameters(BlockId block, llvm::ArrayRef<Type> types);
  Edge edgeTo(BlockId block, llvm::ArrayRef<Value> arguments, float probability = 1);

  // conditions.cpp
  struct TwoTests {
    Op combination; ///< And or Or.
    Op first, second;
  };
  bool isComparison(Value value) const { return has(opOf(value), OpInfo::Compares) && typeOf(value) == i1; }
  Value lowerComparison(Value node);
  Term asComparison(Value condition);
  /// Offers each equivalent of a comparison, saying if it is inverted, until one is accepted.
  bool forEachVariant(Value comparison, llvm::function_ref<bool(Value, bool)> accept);
  std::optional<TwoTests> twoTestsFor(Op op, llvm::function_ref<bool(Op)> isAvailable);
  Value simplifyComparison(Value comparison);
  Value tryMaterialize(Value comparison, Type type);
  Value extendComparison(Value comparison, Extension extension, Type type);
  Value restateComparison(Value comparison);
  void branch(Value condition, Edge ifTrue, Edge ifFalse);
  Value lowerSelect(Value node);
  Value selectByBranch(Value condition, Value ifTrue, Value ifFalse);

  // promotion.cpp
  Type carrierFor(Value node);
  Type widerWithRules(Op op, Type type) const;
  Value promote(Value node, Type wide);
  Value promoteBitwise(Value node, Type wide);
  Value promoteComparison(Value node, Type wide);
  Value lowerResize(Value node);

  // wide_integers.cpp
  Value splitInteger(Value node);
  Value splitMultiply(Value node);
  Value splitShift(Value node);
  Value splitComparison(Value node);
  Value divideByLoop(Value node);

  // expansions.cpp
  /// In simpler operations of the same type. Gives no value if the operation is primitive.
  Value expand(Value node);
  Value expandMulHigh(Value node);
  Value expandFunnel(Value node);
  Value expandSaturation(Value node);
  Value expandBitCount(Value node);
  Value expandReversal(Value node);
  Value expandOverflow(Value node);
  Value expandFloat(Value node);
  bool isLiteralWithoutNaN(Value value);

  // floats.cpp
  Value lowerFloat(Value node);
  Value compareByLibrary(Value node);
  Value changePrecision(Value node);
  Value floatToInteger(Value node);
  Term quietNaN(Type type);
  Term powerOfTwo(Type type, int exponent);
  Value floatToUnsignedBySigned(Term source, Type type);
  Value floatToWideInteger(Value node);
  Value integerToFloat(Value node);
  Value wideIntegerToFloat(Value node);
  Value integerByLibrary(Value node);

  // half_floats.cpp
  Term extendHalf(Term source);
  Term truncateToHalf(Term source);
  Value convertHalvesInLanes(Value node);
  Term truncateToBrainFloat(Term source);
  Term fuseBrainFloats(Value node);

  // working_floats.cpp
  const TargetIntrinsic *conversionOfBits(std::string_view name, Type narrow) const;
  /// The wider float in which the target computes with one that it cannot hold, or void.
  Type workingFloatFor(Type type) const;
  Value convertByWorkingFloat(Term source, Type to);

  // strict_floats.cpp
  bool isStrict() const { return function_.attributes.hasStrictFloats; }
  void setFloatEffects(uint16_t effects);
  void takeFloatEffectsOf(Value node);
  Value compareStrictlyByLibrary(Value node, std::string_view signalling);
  Term invalidUnlessFits(Term source, Type type, bool isSigned);
  Value floatToIntegerStrictly(Value node);

  // memory.cpp
  Term load(Type type, Value address, uint64_t offset, uint16_t flags);
  void store(Value value, Value address, uint64_t offset, uint16_t flags);
  Value offsetAddress(Value address, uint64_t offset);
  bool movesAsIntegers(Type type) const;
  bool canLoadAgain(Value value) const;
  Value lowerLoad(Value node);
  void lowerStore(Value node);
  Type scalarForAccess(Type type, Type widened) const;
  bool hasLibrary() const { return target_.machine().hasLibrary || options_.assumesLibrary; }
  bool tryUnrollMemoryCall(Value node);
  void lowerMemoryCall(Value node);
  /// The address of new stack space, and the flags for accessing it.
  std::pair<Value, uint16_t> temporary(uint64_t bytes);

  // atomics.cpp
  Type swappedAs(Type type) const;
  Type swappedWordFor(Type type, uint16_t flags) const;
  Term compareAndSwap(Term value, Term expected, Value address, uint16_t flags);
  Term updateInLoop(Type type, Value address, uint16_t flags, llvm::function_ref<Term(Term)> update);
  Value lowerAtomicLoad(Value node);
  Value lowerCompareAndSwap(Value node);
  Value lowerAtomicUpdate(Value node);

  // thread_local.cpp
  Value lowerThreadLocal(Value node);

  // masked.cpp
  struct MaskedAccess;
  Value lowerMasked(Value node);
  unsigned indexBits(const MaskedAccess &access) const;
  const Rule *findMaskedRule(const MaskedAccess &access, Type piece) const;
  Term scaledIndices(Value indices, bool isSigned, int64_t factor, Type type);
  Term inEveryLane(Value scalar, Type type);
  MaskedAccess partOf(MaskedAccess access, unsigned first, unsigned count);
  Value fitToRule(const MaskedAccess &access, const Rule &rule);
  Term harmlessAddress(uint64_t bytes, uint16_t &flags);
  Value expandMasked(const MaskedAccess &access);

  // calls.cpp
  PassingShapes passingFor(const Signature &signature) const {
    return {target_, *can_, target_.conventions[signature.convention]};
  }
  bool passesAsIs(std::span<const Value> values, Range passings, const PassingShapes &shapes,
                  bool isSent) const;
  bool returnsAsIs(std::span<const Value> values, Range passings, const PassingShapes &shapes,
                   bool isSent) const;
  PassedParts partsOf(llvm::ArrayRef<Value> values, Range passings, const PassingShapes &shapes) const;
  PassedParts send(llvm::ArrayRef<Value> originals, Range passings, const PassingShapes &shapes,
                   Values &values);
  void breakUp(Value value, Passing passing, const PassingShapes &shapes, Values &values);
  Value receive(Type type, Passing passing, const PassingShapes &shapes, llvm::ArrayRef<Value> &parts);
  Values createReceivers(Op op, llvm::ArrayRef<Value> originals, const PassedParts &parts);
  void receiveAll(llvm::ArrayRef<Value> originals, Range passings, const PassingShapes &shapes,
                  llvm::ArrayRef<Value> parts);
  Range addPassings(llvm::ArrayRef<Passing> passings);
  void lowerParameters();
  void noteReturn(BlockId block);
  bool isReturnedAtOnce(Value call) const;
  void lowerCall(Value node);
  void lowerReturn(Value node);
  Term callLibrary(std::string_view name, Type result, llvm::ArrayRef<Value> arguments);
  Term callAddress(Value callee, Type result, llvm::ArrayRef<Value> arguments);

  // vectors.cpp
  Value lowerVector(Value node);
  Value reshapeVector(Value node);
  Value splitVector(Value node, unsigned lowLanes);
  Value widenVector(Value node, unsigned lanes);
  Value scalarize(Value node);
  Value expandVector(Value node);
  Value shiftVector(Value node);
  Value moveBytesInLanes(Value node);
  Value compareVectors(Value node);
  Value compareLegalVectors(Value node);
  Value selectLanes(Value node);
  Value reduce(Op op, Value vector);

  // vector_conversions.cpp
  bool lanesFit(Value vector, unsigned bits, bool isSigned);
  Value resizeVector(Value node);
  Term repeatLanes(Term lanes, Type to);
  Value packClamped(Term source, Type to);
  std::optional<uint32_t> clampingPacking(Type source, bool isSigned);
  std::optional<uint32_t> packingFor(Type source, unsigned bits, bool isSigned);
  Term pack(Term source, Type to, uint32_t entry);
  bool convertsLanes(Op op, Type to, Type from) const;
  Value convertInRegisters(Value node);
  Value convertVector(Value node);
  Term resizeMask(Value mask, Type to);

  // mask_registers.cpp
  /// For a node that gives or takes a mask, where masks have registers. Nothing if the usual way will do.
  std::optional<Value> lowerOnMasks(Value node);
  Type wordFor(unsigned lanes) const;
  Term maskBits(Value mask, Type word);
  Term maskFromBits(Term bits, Type type);
  Type maskableFrom(Type type) const;
  Value compareToMask(Value node);
  Value selectByMask(Value node);
  Value extendMask(Value node);
  Value combineMasks(Value node);
  Value accessMaskLane(Value node);
  Value reduceMask(Op op, Term mask);
  Value gatherMask(Type type, Lanes lanes);

  // lanes.cpp
  Term extract(Value vector, unsigned lane);
  Term slice(Value vector, unsigned first, unsigned count);
  Term concatenate(Value low, Value high);
  Value lowerExtract(Value node);
  Value extractLegal(Value vector, unsigned lane);
  Value originOf(Value value) const { return value.index < origins_.size() ? origins_[value] : Value(); }
  Value definitionOf(Value value) const { return originOf(value) ? originOf(value) : value; }
  Value rememberOrigin(Value value, Value node);
  Value insertAt(Value node, unsigned lane);
  Value lowerInsert(Value node);
  Value completedVector(Value insertion);
  Value accessVariableLane(Value node);
  Value lowerScalarToVector(Value node);
  Value lowerSplat(Value node);
  Value buildVector(Type type, llvm::ArrayRef<Value> elements);
  Value buildLegalVector(Type type, llvm::ArrayRef<Value> elements);

  // bitcasts.cpp
  Value lowerBitcastOnce(Value node);
  Value lowerBitcast(Value node);
  Value bitcastInHalves(Term source, Type to);
  Value collectSigns(Term lanes);
  Value packLanes(Term vector);
  Value unpackLanes(Term integer, Type to);

  // array_arithmetic.cpp: this and the next are for the machines that TypeShapes::arrayType names.
  bool isInArray(Type type) const {
    return !can_->arrayType().isNone() && type.isVector() && type.isInteger();
  }
  /// The low or high half of a scalar, or of each lane.
  Term elementHalf(Value value, bool isHigh);
  /// A Halved value, from the same operation on the low halves and on the high halves of its elements.
  Value moveHalves(Value node);
  Value addHalves(Value node);
  Value resizeHalves(Value node);
  Term sumLanes(Term vector, Type total, Extension extension);
  Value reduceArray(Op op, Term vector);
  void computeLaneConstants();
  Value computeLaneConstant(Value data);

  // array_moves.cpp
  /// Where elements lie in memory.
  struct Elements {
    Value address;
    uint64_t offset, stride;
    Type type;
    uint16_t flags;
  };
  void repeat(unsigned count, llvm::function_ref<void(Term)> body);
  void copyElements(Elements from, Elements to, unsigned count);
  Value loadArray(Type type, Elements from);
  void storeArray(Term value, Elements to);
  Value moveLanes(Type type, const Lanes &lanes);
  Value moveLanesInMemory(Type type, const Lanes &lanes);

  // shuffles.cpp
  Value lowerShuffle(Value node);
  /// A vector of any type from lanes of any vectors and scalars with its element type.
  Term gather(Type type, Lanes lanes);
  Lane resolveLane(Lane lane);
  Value gatherLegal(Type type, Lanes lanes);

  // permutations.cpp
  PermutationSearch &searchFor(Type type);
  Value placePermutation(Value node);
  Value tryPermute(Term left, Term right, const ByteMask &mask, unsigned mostSteps = 3);
  Value permute(Term left, Term right, const ByteMask &mask);
  Value permuteByPacking(Term left, Term right, const ByteMask &mask);
  Value permuteOne(Term source, const ByteMask &mask);
  Value permuteInPairs(Term source, const ByteMask &mask, unsigned unit);
  Value permuteByShifts(Term source, const ByteMask &mask, unsigned unit);
  Term keepBytes(Term vector, llvm::function_ref<bool(unsigned)> keeps);

  // lookups.cpp
  /// The entry of the target's lookups that gives the mask from one source, and its indices.
  std::optional<std::pair<uint32_t, llvm::APInt>> findLookup(Type type, const ByteMask &mask) const;
  Value permuteOrLookUp(Term source, const ByteMask &mask);
  Value lookUpInPair(Term left, Term right, const ByteMask &mask);
  Value gatherByLookups(Type type, const Lanes &lanes, llvm::ArrayRef<Value> sources);
  Value gatherBlocksFirst(Type type, const Lanes &lanes);
  Value permuteAcrossBlocks(Term source, const ByteMask &mask);
  Value permuteAndMerge(Term left, const ByteMask &leftOwn, Term right, const ByteMask &rightOwn,
                        const ByteMask &mask);

  // halves.cpp
  /// What a vector was joined from, or else the latest extraction of each half.
  struct Halves {
    Value parts[2];
    bool isJoined = false;
  };
  /// Void unless both are legal vectors.
  Type halfTypeOf(Type type) const;
  bool worksInHalves(Op op, Type type) const;
  /// The same register as a shorter or a longer vector.
  Term inRegisterAs(Value vector, Type type);
  Term halfOf(Value vector, bool isUpper);
  Term extractHalf(Value vector, bool isUpper);
  Term joinHalves(Value lower, Value upper);
  Lane shortenSource(Lane lane, Type type);
  Term gatherInHalves(Type type, const Lanes &lanes);

  Builder builder_;
  Matcher matcher_;
  std::deque<Capabilities> capabilities_;
  const Capabilities *can_ = nullptr;
  std::deque<PermutationSearch> searches_;

  IdVector<Value, Pieces> pieces_; ///< This and the next grow on demand.
  /// For the value of an InsertLane, a Splat, or a vector's minimum or maximum, a node in no block that still
  /// says so.
  IdVector<Value, Value> origins_;
  IdVector<Value, Halves> halves_;
  std::vector<Value> permutations_; ///< Those that were made, oldest first.
  IdVector<BlockId, uint8_t> hasNewParameters_;
  std::vector<std::pair<std::string_view, SymbolId>> libraries_;
  uint32_t location_ = 0;
  llvm::SmallDenseMap<uint32_t, Value>
      wholeBits_; ///< By node: the integers that a vector of floats was cast from.
  unsigned expansionDepth_ = 0;
  uint16_t floatEffects_ =
      0;                 ///< Of the node being lowered. Each floating-point operation made for it gets them.
  Range resultPassings_; ///< The function's, as they were.
  Value threadBlock_;    ///< The latest address of the module's thread-local variables.
  StackObjectId harmless_;           ///< What disabled lanes access.
  std::vector<Value> returnedCalls_; ///< Those whose results the next instruction returns, sorted.
  Value tailCall_;                   ///< Set between a tail call and its Return.
};

inline Type Term::type() const { return legalizer_->typeOf(*this); }

} // namespace pleat::legalize
