// How a calling convention breaks arguments and results up into legal values. It follows LLVM:
//
// - An integer goes in as many words as it needs, the lowest first.
// - A float that is not legal goes as its bits: in a legal type of a passing rule that names it, if any.
// - A type whose parameter rule has a carrier goes as its bits, in values of that type.
// - A vector of i1 never goes in a mask register: its lanes are of odd width.
// - A short vector is widened, and a long one of 2^n lanes is split. Lanes of odd width grow until they fill
//   a legal vector, as do all short vectors' integers if the convention promotes lanes. Any other vector goes
//   lane by lane.
// - Where the convention packs vectors, one of 2^n lanes of 2^m bytes goes as its bits instead, in words.
// - A lane that is wider than two words takes a number of them that is a power of two.
// - An argument of more integers than the convention allows goes by reference, to a word for each of them.
#pragma once

#include "ir/function.h"
#include "target/type_shapes.h"

namespace pleat {

/// The legal values that stand for some arguments or results.
struct PassedParts {
  llvm::SmallVector<Type, 8> types;
  llvm::SmallVector<Passing, 8> passings;
};

/// Whether the rule takes a legal value of this type.
bool takes(const Target &target, const PassingRule &rule, Type type, Passing passing);

class PassingShapes {
public:
  PassingShapes(const Target &target, const TypeShapes &shapes, const Convention &convention)
      : target_(target), shapes_(shapes), convention_(convention) {}

  const Convention &convention() const { return convention_; }
  bool isPassedAsIs(Type type, Passing passing) const {
    return shapes_.isLegal(type) && !isMask(type) && !isWidenedLane(type, passing) &&
           (!convention_.hasCarriers || carrierOf(type, passing).isNone());
  }
  /// The type of the values in which one of this type travels as bits, or void if it needs none.
  Type carrierOf(Type type, Passing passing) const;
  /// The type to which a value is converted as a whole before it is passed, or void.
  Type standInFor(Type type, Passing passing) const;
  bool isPassedInHalves(Type type) const;
  /// How a lane is passed, of a vector that goes lane by lane.
  Passing passingOfLane(Type vector, Passing passing) const;

  /// Appends the parts of one value. Throws CompileError if the convention does not define its type.
  void appendParts(Type type, Passing passing, PassedParts &parts) const;
  /// The same for an argument or a parameter, which may go by reference or start a pair.
  void appendArgument(Type type, Passing passing, PassedParts &parts) const;
  bool isPassedByReference(Type type, Passing passing) const;
  /// Whether the bits above a float are ones, in the type that `standInFor` gives.
  bool isPaddedWithOnes(Type type, Passing passing) const;
  /// Gives each float that falls through to a rule with a carrier that carrier's type.
  void placeArguments(PassedParts &arguments) const;
  /// Returns false if some result finds no register. One whose first rule is full may change its type: a
  /// float carrier becomes an integer, and a float may be promoted. A result rule's carrier applies too.
  bool placeResults(PassedParts &results) const;

private:
  bool isWidenedLane(Type type, Passing passing) const {
    return passing.is(Passing::OneLane) && !type.isVector() && countsAsVector(type, passing);
  }
  Type smallestVectorFor(Type lane) const;
  void alignPair(Type type, Passing passing, std::span<const Type> types, Passing &leading) const;
  bool isPacked(Type type, Passing passing) const;
  bool hasBareLanes(Type type) const;
  bool hasIntegerLanes(Type type) const;
  bool isMadeOfIntegers(Type type) const;
  bool countsAsVector(Type type, Passing passing) const;
  const PassingRule *ruleForSoftened(Type element) const;
  void requireDefined(Type type, Passing passing) const;
  void breakUp(Type type, Passing passing, PassedParts &parts) const;

  const Target &target_;
  const TypeShapes &shapes_;
  const Convention &convention_;
};

} // namespace pleat
