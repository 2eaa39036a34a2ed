// What imported code says beyond its nodes: everything of the source whose meaning in machine code is up to
// the target. The importer only records it, and `lower` acts on it and then forgets it.
#pragma once

#include "ir/function.h"
#include "ir/source_attributes.h"

#include <llvm/ADT/DenseMap.h>

#include <algorithm>

namespace llvm {
class CallInst;
} // namespace llvm

namespace pleat {

/// A scalar or a vector within a value. An aggregate is flattened into one node for each of its fields.
struct ValueField {
  Type type;
  uint64_t offset = 0;
  Type stored = type;     ///< As it is in memory, where a pointer may be narrower.
  bool isOneLane = false; ///< LLVM has it as a vector of one lane.
};

/// How a value would lie in memory, for when the target decides to pass it there.
struct ValueLayout {
  uint64_t size = 0;
  uint32_t alignment = 1;
  bool isAggregate = false;
  Range fields = {}; ///< In SourceFacts::fields. Empty for an aggregate that is only ever pointed to.
};

/// The rest of a CallSite.
struct SourceCall {
  static constexpr uint32_t none = ~0U;

  const SourceAttributes *own = &SourceAttributes::empty;      ///< Of the call itself.
  const SourceAttributes *declared = &SourceAttributes::empty; ///< Of its callee, if the call is direct.
  /// As LLVM spells it, such as "ccc". Empty for an intrinsic and for inline assembly.
  std::string_view convention = {};
  /// For one of LLVM's intrinsics that is no operation: its name, such as "llvm.sin.f32". The Call's callee
  /// is then Undefined.
  std::string_view intrinsic = {};
  std::string_view family = {}; ///< The same without types or constraints, such as "llvm.sin".
  ValueLayout result = {};      ///< Has no fields if the result is void, or an integer that fits a pointer.
  uint32_t pad = none;          ///< In SourceFacts::pads, if CallSite::landing is set.
  uint32_t assembly = none;     ///< In SourceFacts::assemblies. The Call's callee is then Undefined.
  bool isBuiltin = false;       ///< The callee is the C library's memcmp, bcmp, sqrt or sqrtf.
  bool ignoresFloatExceptions = false; ///< A constrained intrinsic that need not raise them.
  bool forbidsTailCall = false;        ///< It is marked `notail`.
  /// For a warning at the call's place in the source. Null unless LLVM's own instruction stays alive.
  const llvm::CallInst *origin = nullptr;

  bool has(SourceAttributes::Trait trait) const { return own->has(trait) || declared->has(trait); }
};

/// The clauses of LLVM's landingpad instruction.
struct LandingClauses {
  struct Clause {
    bool isFilter = false; ///< It takes what is of none of the types. Otherwise it catches its one type.
    std::vector<SymbolId> types; ///< None stands for every type.

    bool operator==(const Clause &) const = default;
  };
  std::vector<Clause> clauses;
  bool cleansUp = false;

  bool catchesAll() const {
    return std::ranges::any_of(clauses, [](const Clause &each) { return !each.isFilter && !each.types[0]; });
  }
};

/// An inline assembly statement. Its Call has the fields of each argument as operands, and those of each
/// output as results. An asm goto has one more result: 0 if the text falls through, or else which label it
/// took, from 1 on.
struct SourceAssembly {
  struct Argument {
    ValueLayout value;
    ValueLayout pointee = {}; ///< For an indirect operand, such as "*m".
  };
  std::string text;
  std::string constraints; ///< As LLVM has them, such as "=r,r,~{memory}".
  bool isInOtherDialect = false;
  bool alignsStack = false;
  std::vector<Argument> arguments = {};
  std::vector<ValueLayout> outputs = {};
};

/// The arrays in a stack object, by which a stack protector judges how likely it is to overrun.
struct ObjectArrays {
  bool hasArray = false;
  bool isCounted = false; ///< It is an alloca of several elements.
  uint64_t largestBytes = 0;
  uint64_t largestCharacterBytes = 0; ///< Among arrays of i8.
};

/// Node::offset of a MemCopy, MemMove or MemSet, until `lower` and `lower-bank` have acted on it. It is 0
/// unless the transfer is inline or touches another address space. Node::access describes the destination.
struct TransferFacts {
  bool isInline : 1 = false; ///< It must not become a call.
  bool isSourceInOtherSpace : 1 = false;
  uint32_t destinationAlignmentLog2 : 6 = 0;
  uint32_t sourceAlignmentLog2 : 6 = 0;
  uint32_t spare : 18 = 0;

  static TransferFacts of(const Node &node) { return std::bit_cast<TransferFacts>(node.offset()); }
  int32_t offset() const { return std::bit_cast<int32_t>(*this); }
};

/// The bits of an ObjectSize's immediate, in the optimizer's input.
struct SizeQuery {
  static constexpr int64_t WantsLeast = 1, IsDynamic = 2; // NOLINT(readability-identifier-naming)
};

struct SourcePlace {
  std::string_view directory, file; ///< They outlive the module.
  uint32_t line = 0, column = 0;    ///< The line is 0 if the place is not known.

  bool operator==(const SourcePlace &) const = default;
};

/// What a loop's metadata says: where it starts, and what its pragmas ask for. A number is 0 if none does.
struct SourceLoop {
  static constexpr uint32_t fully = ~0U;

  SourcePlace place = {};
  uint32_t lanes = 0, interleaving = 0;
  uint32_t unrolling = 0;
  std::optional<bool> vectorizes = {}, masksRemainder = {};
  bool isVectorized = false; ///< It has come out of a vectorizer, as a vector loop or as the rest.
  bool isParallel = false;   ///< No access depends on one of another iteration.

  bool operator==(const SourceLoop &) const = default;
  bool forbidsVectors() const { return vectorizes == false || lanes == 1; }
  /// That also allows its floating-point reductions to be reordered.
  bool demandsVectors() const { return !forbidsVectors() && (vectorizes || lanes != 0); }
};

/// Of Function::attributes, imported code has only `needsUnwindTable` and `hasStrictFloats`. No Signature has
/// its convention yet, and CallSite::tail is the source's marker: Allowed for `tail`, and Required for
/// `musttail`.
struct SourceFacts {
  const SourceAttributes *attributes = &SourceAttributes::empty;
  std::string_view convention;
  ValueLayout result; ///< As in a SourceCall.
  SymbolId personality;
  /// The personality routine is not one of those known to do nothing for a function without landing pads.
  bool alwaysNeedsPersonality = false;
  std::vector<SourceCall> calls; ///< One for each of Function::calls.
  std::vector<LandingClauses> pads;
  std::vector<SourceAssembly> assemblies;
  std::vector<ValueField> fields;
  IdVector<StackObjectId, ObjectArrays> objects; ///< One for each of Function::stackObjects.
  llvm::DenseMap<uint32_t, SourceLoop> loops{};  ///< By their headers. Only the optimizer's input has them.

  /// Keeps its memory.
  void clear() {
    attributes = &SourceAttributes::empty;
    convention = {};
    result = {};
    personality = {};
    alwaysNeedsPersonality = false;
    calls.clear();
    pads.clear();
    assemblies.clear();
    fields.clear();
    objects.clear();
    loops.clear();
  }
};

} // namespace pleat
