// The cases on which the passes are validated. They are chosen by the sketch's legal types, so that on any
// target there are types of each Shape.
#pragma once

#include "validate/sketch.h"

namespace pleat::validate {

// For the legalizer.
void drawArithmetic(Sketch &sketch);
void drawConversions(Sketch &sketch);
void drawLaneMoves(Sketch &sketch);
void drawAccesses(Sketch &sketch);
// For `simplify`.
void drawSimplifications(Sketch &sketch);

inline constexpr Type f16 = Type::floating(16), bf16(Type::Kind::BrainFloat, 16);
inline constexpr uint16_t strictFlags = Node::StrictFloat | Node::MustRaise;

/// Integers of the usual widths and of some odd ones, and every float.
std::vector<Type> scalarTypes();
/// Each legal vector; for each element one that is shorter, one that is longer and one of an odd length;
/// masks; and some with unusual elements.
std::vector<Type> vectorTypes(const TypeShapes &shapes);
/// Both of those.
std::vector<Type> allTypes(const TypeShapes &shapes);

/// False for types that are cut or widened to others much alike for every operation. A few stand for all
/// there.
bool takesAllOperations(const TypeShapes &shapes, Type type);
/// Whether the operation is done in a wider format that lacks twice the precision. The result may then be off
/// by one in the last place, as it is with other compilers, so nothing is claimed of it.
bool roundsTwice(const TypeShapes &shapes, Op op, Type type);

/// Ends a case. A result in a wider carrier is also extended both ways, which tests what the legalizer
/// believes about the carrier's upper bits.
void finishWithExtensions(Sketch &sketch, Value result);

} // namespace pleat::validate
