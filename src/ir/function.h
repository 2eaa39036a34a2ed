// A function in SSA form, from import to emission. Nodes, operands, code and edges live in pools that only
// grow, and a thread reuses one Function for all its work. Growing a pool invalidates references and spans
// into it, but never ids or Ranges.
// Blocks have parameters in place of phis, and edges carry their arguments. Constants and addresses are
// "blockless": they are nodes, but belong to no block. Every edge can be split, because the importer gives
// each block whose address is taken a single predecessor.
#pragma once

#include "ir/access.h"
#include "ir/id.h"
#include "ir/module.h"
#include "ir/operation.h"
#include "ir/type.h"

#include <array>
#include <initializer_list>
#include <string_view>

namespace pleat {

using BlockId = Id<struct BlockTag>;
using EdgeId = Id<struct EdgeTag>;
using StackObjectId = Id<struct StackObjectTag>;
/// Indexes Target::registers.
enum class Register : uint8_t { None = 0xff };

/// An operand: a node (standing for its result) or, in selected code, a register or a small number.
struct Value {
  static constexpr uint32_t registerBit = 1U << 31;
  static constexpr uint32_t literalBit = 1U << 30;
  uint32_t index = 0; ///< Node 0 is never used, so that 0 means none.

  constexpr Value() = default;
  constexpr explicit Value(size_t node) : index(static_cast<uint32_t>(node)) {}
  static constexpr Value of(Register reg) { return Value(registerBit | static_cast<uint32_t>(reg)); }
  static constexpr Value literal(uint32_t number) { return Value(literalBit | number); }

  constexpr explicit operator bool() const { return index != 0; }
  constexpr bool isNode() const { return index - 1 < literalBit - 1; }
  constexpr bool isRegister() const { return (index & registerBit) != 0; }
  constexpr bool isLiteral() const { return index >> 30 == 1; }
  constexpr Register asRegister() const { return static_cast<Register>(index); }
  constexpr uint32_t asLiteral() const { return index & ~literalBit; }
  constexpr auto operator<=>(const Value &) const = default;
};

struct Node {
  /// For generic operations; machine.h says what `flags` holds in selected code.
  enum Flag : uint16_t {
    AlignmentMask = 0x3f, ///< The logarithm of a memory access's alignment.
    // LLVM's fast-math flags, beside NoNaNs. They share the alignment's bits, and `lower` clears them.
    Reassociates = 1 << 0,
    NoInfinities = 1 << 1,
    NoSignedZeros = 1 << 2,
    TakesReciprocal = 1 << 3,
    Contracts = 1 << 4,
    Approximates = 1 << 5,
    FastMath = Reassociates | NoInfinities | NoSignedZeros | TakesReciprocal | Contracts | Approximates,
    // Two flags of an Add that comes from a getelementptr. Only the optimizer's input has them.
    Indexes = 1 << 0,  ///< The sum points into the same object as the first operand.
    InBounds = 1 << 1, ///< The sum is null only if the first operand is.

    NoSignedWrap = 1 << 6,
    NoUnsignedWrap = 1 << 7,
    Exact = 1 << 8,        ///< No bit is lost: an exact division or shift, a disjoint Or, an extension of a
                           ///< value that is not negative, a truncation that sign extension would undo.
    Volatile = 1 << 9,     ///< Happens exactly once, in order, at its own width. Atomic accesses have it too.
    Invariant = 1 << 10,   ///< Loads memory that never changes and cannot fault.
    StrictFloat = 1 << 11, ///< Reads the rounding mode, and may set the exception flags.
    NoNaNs = 1 << 12,
    Unpredictable = 1 << 13, ///< A Select that must not become a branch.
    MustRaise = 1 << 14,     ///< A strict operation that must run even if its result is unused.
    Signals = 1 << 15,       ///< A strict comparison that raises Invalid for a quiet NaN too.
    FloatEffects = StrictFloat | MustRaise | Signals,
  };

  Op op = Op::Undefined;
  uint16_t flags = 0;
  Type type;
  Range operands;
  int64_t immediate = 0; ///< One number, or an index and an offset joined by `pack`.
  BlockId block;         ///< None for a blockless value.
  uint32_t location = 0; ///< Indexes FunctionDebugInfo::locations; 0 if unknown.

  static int64_t pack(uint32_t index, int32_t offset = 0) {
    return static_cast<int64_t>(uint64_t{index} << 32 | static_cast<uint32_t>(offset));
  }
  uint32_t index() const { return static_cast<uint32_t>(static_cast<uint64_t>(immediate) >> 32); }
  int32_t offset() const { return static_cast<int32_t>(immediate); }
  SymbolId symbol() const { return {index()}; }
  bool is(Flag flag) const { return (flags & flag) != 0; }

  // In an instruction that accesses memory, generic or selected, index() packs the memory descriptor and
  // the logarithm of the address's scale.
  static constexpr unsigned scaleBits = 32 - Access::bitCount;
  static int64_t pack(Access access, unsigned scaleLog2 = 0, int32_t offset = 0) {
    return pack(access.bits() << scaleBits | scaleLog2, offset);
  }
  unsigned scaleLog2() const { return index() & ((1U << scaleBits) - 1); }
  /// Generic code keeps isVolatile and isInvariant in `flags`; these two functions hide that.
  Access access() const {
    Access result = Access::fromBits(index() >> scaleBits);
    if (isGeneric(op)) {
      result.isVolatile = is(Volatile);
      result.isInvariant = is(Invariant);
    }
    return result;
  }
  void setAccess(Access access) {
    if (isGeneric(op)) {
      flags = (flags & ~(Volatile | Invariant)) | (access.isVolatile ? Volatile : 0) |
              (access.isInvariant ? Invariant : 0);
      access.isVolatile = access.isInvariant = false;
    }
    immediate = pack(access, scaleLog2(), offset());
  }

  uint64_t alignment() const { return uint64_t{1} << (flags & AlignmentMask); }
  /// A Constant's element, of at most 64 bits, without its sign extension.
  uint64_t unsignedImmediate() const {
    const unsigned bits = type.elementBits();
    return bits >= 64 ? immediate : immediate & ((uint64_t{1} << bits) - 1);
  }
};

struct Edge {
  BlockId to;
  Range arguments;         ///< In Function::values, one for each parameter of `to`. Never shared.
  float probability = 1;   ///< The probabilities of a block's edges add up to 1.
  bool isMeasured = false; ///< The probability is from a profile or a hint, so no guess changes it.
};

struct Block {
  Range parameters;    ///< In Function::values.
  Range code;          ///< In Function::schedule. Until layout, it ends with the one terminator.
  Range successors;    ///< In Function::edges.
  SymbolId label;      ///< Set if the block's address is taken.
  bool isCold = false; ///< Calls a function that is marked cold.
  uint8_t alignmentLog2 = 0;
};

struct StackObject {
  /// An Incoming object lies at a fixed offset among the arguments that the caller left on the stack, and an
  /// Outgoing one among those being left for a callee. Frame layout places all the others.
  ///
  /// The last four kinds serve the stack protector. The Guard is at the top of the frame, where an overrun
  /// reaches it before the return address. Below it come LargeBuffer, SmallBuffer and AddressTaken objects,
  /// so that those likeliest to overrun can damage the fewest others.
  enum class Kind : uint8_t {
    Local,
    Spill,
    Incoming,
    Outgoing,
    AddressTaken,
    SmallBuffer,
    LargeBuffer,
    Guard
  };
  uint64_t size = 0;
  uint32_t alignment = 1;
  Kind kind = Kind::Local;
  int64_t offset = 0;
};

/// How one argument, parameter or result is passed.
struct Passing {
  enum Flag : uint16_t {
    ZeroExtended = 1 << 0,
    SignExtended = 1 << 1,
    ResultPointer = 1 << 2, ///< Points to space for the function's result (sret).
    InMemory = 1 << 3,      ///< Points to `bytes` bytes, which are copied to the stack (byval).
    Unnamed = 1 << 4,       ///< Among the variadic arguments.
    Marked = 1 << 5,        ///< Has the attribute inreg, whose meaning is up to the convention.
    Carried = 1 << 6,       ///< Part of a value of another type; see PassingRule::carrier.
    Chain = 1 << 7,         ///< Points to the frame of an enclosing function (nest).
    OneLane = 1 << 8,       ///< A vector of one lane, which this IR has as a scalar.
    InArray = 1 << 9,       ///< An element of an array, or part of one.
    Continues = 1 << 10,    ///< In the same array as the value before it.
    StartsPair = 1 << 11,   ///< Takes a register at an even position in its rule.
  };
  /// What LLVM's attributes of these names promise about a pointer. They do not change how it is passed.
  enum Promise : uint8_t { NoAlias = 1 << 0, NonNull = 1 << 1, NoCapture = 1 << 2, ReadOnly = 1 << 3 };
  uint16_t flags = 0;
  /// For the first part of an integer that the legalizer split: how many parts there are.
  uint8_t parts = 1;
  uint8_t promises = 0;             ///< A set of Promise bits.
  uint16_t alignment = 0;           ///< On the stack; 0 unless it exceeds the type's own.
  uint8_t pointeeAlignmentLog2 = 0; ///< What a pointer is promised to be aligned to.
  uint8_t arrayAlignment = 0;       ///< Of an array that goes whole to the stack; if 0, that of its parts.
  uint32_t bytes = 0;
  Type original; ///< Unless void, the value is this type's bits in another type, and is passed as this type.

  bool is(Flag flag) const { return (flags & flag) != 0; }
};

struct Signature {
  uint8_t convention = 0; ///< Indexes Target::conventions.
  bool isVariadic = false;
  Range parameters; ///< In Function::passings.
  Range results;    ///< In Function::passings.
};

/// Describes one operand position of a machine instruction. An instruction's outputs come first.
struct Slot {
  enum class Role : uint8_t {
    Output,
    EarlyOutput, ///< Written before the inputs are read.
    TiedOutput,  ///< In the same register as slot `tie`.
    Input,       ///< A register; in an address it may be none.
    TiedInput,   ///< In the same register as slot `tie`.
    Other,
  };
  Role role;
  uint8_t registerClass;
  Register fixed; ///< The only register that will do, if any.
  uint8_t tie;
  /// If the slot does not take just its class's members: the registers that it takes, in
  /// Target::registerSets.
  uint8_t registerSet = UINT8_MAX;
  /// If not 0, the slot's place in a run of registers, from 1. Each later slot of a run takes the
  /// RegisterInfo::next of the slot before it.
  uint8_t runPosition = 0;

  /// Whether the slot's register cannot be changed on its own.
  bool isPinned() const { return fixed != Register::None || runPosition != 0; }
};

/// What $0, $1 and so on stand for in the text of an inline assembly statement.
struct AssemblyOperand {
  enum class Kind : uint8_t { Register, Address, Immediate, Label };
  Kind kind = Kind::Immediate;
  uint8_t slot = 0;      ///< The slot of a register, or the first of an address's three.
  uint8_t scaleLog2 = 0; ///< Of an address.
  uint8_t whichName = 0; ///< Which of a register's names has the width of its value.
  bool isBare = false;   ///< An address must be a single register.
  SymbolId symbol = {};  ///< If set, an immediate is this symbol's address plus `number`.
  int64_t number = 0;    ///< An immediate, a displacement, or which of the statement's own labels it is.
};

/// Until selection, a statement is a Call with an undefined callee. The Call has a result for each output
/// slot, and an argument for each input register and each address. A clobbered register is an unused output.
struct InlineAssembly {
  std::string text;     ///< As LLVM has it, with $0 and ${0:modifier} for operands.
  std::string epilogue; ///< Follows the text, in the target's own dialect.
  std::vector<AssemblyOperand> operands;
  std::vector<Slot> slots;
  bool isInOtherDialect = false;
  bool mayCall = false; ///< The text may make a call, so the stack must be aligned for one.
};
using AssemblyId = Id<struct AssemblyTag>;

struct CallSite {
  /// Allowed: the callee touches none of the caller's stack objects, and the block returns the call's
  /// results (or nothing) straight after it.
  enum class Tail : uint8_t { No, Allowed, Required };
  Signature signature;
  Range results; ///< Result nodes, in Function::values.
  Tail tail = Tail::No;
  BlockId landing = {}; ///< The landing pad, if this function handles the callee's exceptions.
  uint32_t action = 0;  ///< 1 plus an offset into ExceptionTables::actions, or 0 for a cleanup alone.
  /// The callee is the library's bcmp, or its memcmp with a result that is only compared with zero.
  bool comparesMemory = false;
  bool isUntracked = false; ///< Its callee need not start with the target's branch mark.
  AssemblyId assembly = {}; ///< Set if the node is inline assembly and not a real call.
  /// If set, this form makes the call in place of the usual one, with the callee and the only argument as its
  /// operands. Thread-local accesses use this, since linkers expect exact sequences.
  Op form = Op::Undefined;
};

/// What a personality routine reads to choose a handler, in the format of GCC's exception tables.
struct ExceptionTables {
  SymbolId personality;        ///< None if no routine need be called.
  std::vector<SymbolId> types; ///< Type numbers start at 1. A missing symbol catches everything.
  std::vector<uint8_t> actions;
  std::vector<uint8_t> specifications;
};

/// Where an exception from the last call of a laid-out block goes.
struct Landing {
  BlockId pad;
  uint32_t action = 0;
};

struct SwitchCase {
  int64_t value;      ///< Sign-extended.
  uint32_t successor; ///< Its position among the block's successors.
};

/// A symbol that belongs to one function, so that passes can make it without changing the module.
struct LocalSymbol {
  enum class Kind : uint8_t {
    Constant,  ///< `contents` is in Function::data.
    JumpTable, ///< For each edge of `contents`, the 32-bit distance from the table to its block.
    Label,     ///< A block's address. `contents` holds its function's symbol and a number for the block.
    Library,   ///< The external function `name`.
  };
  Kind kind = Kind::Constant;
  uint32_t alignment = 1;
  Range contents = {};        ///< For a JumpTable, in Function::jumpTableEdges.
  std::string_view name = {}; ///< Outlives the module.
};

enum class Phase : uint8_t { Imported, Generic, Selected, Allocated, LaidOut };
/// A bit for each of Target::features.
using FeatureSet = uint64_t;

/// The least size of a stack's guard area.
inline constexpr uint32_t stackProbeBytes = 4096;
/// A larger frame is probed by a loop.
inline constexpr uint32_t maxUnrolledProbeBytes = 8 * stackProbeBytes;

struct FunctionAttributes {
  FeatureSet features = 0;
  bool keepsFramePointer = false;
  bool chainsFrames = false; ///< It keeps one if it makes a call, and else leaves that register alone.
  bool needsUnwindTable = true;
  bool avoidsRedZone = false;
  bool realignsStack = false; ///< Its callers may have left the stack misaligned.
  bool callsReturnsTwice = false;
  bool optimizesForSize = false;
  bool avoidsJumpTables = false;
  bool probesStack = false; ///< Touches each page of its frame in turn, so as not to skip a guard page.
  std::string_view probeFunction = {}; ///< If any, it does the probing. The name outlives the module.
  uint64_t frameLimit = ~uint64_t{0};  ///< A larger frame gets a warning.
  bool marksBranchTargets = false;
  bool isUntracked = false;       ///< Its entry gets no branch mark, despite marksBranchTargets.
  bool signsReturn = false;       ///< It signs its return address, if it saves that.
  bool signsInLeaves = false;     ///< It does even if it leaves that in the link register.
  uint8_t signingKey = 0;         ///< Indexes Target::returnSignings.
  bool keepsCallsApart = false;   ///< Each call and trap must keep an address of its own.
  bool hasStrictFloats = false;   ///< Code must raise exactly the floating-point exceptions of the source.
  bool savesAllRegisters = false; ///< Saves every callee-saved register, for a garbage collector to scan.
  bool requiresTailCall = false;  ///< It has a musttail call, which may overwrite its stack parameters.
};

class Function {
public:
  Function() { clear(); }
  /// Empties the function and keeps its memory.
  void clear();
  /// Reserves what the passes usually need for a function of so many instructions. Memory that is never
  /// touched costs nothing, whereas a pool that doubles must copy itself into fresh pages.
  void reserve(size_t instructions);

  SymbolId symbol;
  Phase phase = Phase::Generic;
  FunctionAttributes attributes;
  SectionChoice placement;
  Signature signature;
  Range parameters; ///< Parameter nodes, in `values`.

  /// The blocks in use: the entry first (no edge leads to it), and every block after its dominators.
  std::vector<BlockId> order;
  IdVector<Value, Node> nodes;
  IdVector<BlockId, Block> blocks;
  IdVector<EdgeId, Edge> edges;
  IdVector<StackObjectId, StackObject> stackObjects;
  std::vector<Value> values;
  std::vector<Value> schedule;
  std::vector<CallSite> calls;
  IdVector<AssemblyId, InlineAssembly> assemblies;
  std::vector<Passing> passings;
  std::vector<SwitchCase> cases;
  std::vector<int32_t> masks;
  std::vector<uint8_t> data;
  std::vector<LocalSymbol> localSymbols;
  std::vector<EdgeId> jumpTableEdges;
  std::vector<Register>
      resultRegisters;         ///< Callee-saved registers that hold results, and so are not restored.
  uint32_t bankFrameBytes = 0; ///< From frame layout on: the size of its spills in the target's bank.
  uint64_t frameBytes = 0;     ///< From frame layout on: the stack frame, less the return address.
  ExceptionTables exceptions;
  IdVector<BlockId, Landing> landings;
  std::shared_ptr<struct SourceFacts> source;          ///< Means something only while the phase is Imported.
  std::shared_ptr<struct FunctionDebugInfo> debugInfo; ///< Null if it has none.
  /// Changes whenever blocks or edges do, so that analyses know when they are stale.
  uint64_t controlFlowVersion = 0;
  /// The controlFlowVersion at which the edges' probabilities were last refined. Doing that twice would shift
  /// them again.
  uint64_t refinedVersion = 0;

  Node &operator[](Value value) { return nodes[value]; }
  const Node &operator[](Value value) const { return nodes[value]; }
  Block &operator[](BlockId block) { return blocks[block]; }
  const Block &operator[](BlockId block) const { return blocks[block]; }
  Edge &operator[](EdgeId edge) { return edges[edge]; }
  const Edge &operator[](EdgeId edge) const { return edges[edge]; }

  Type typeOf(Value value) const { return nodes[value].type; }
  std::span<Value> operands(Value value) { return nodes[value].operands.of(values); }
  std::span<const Value> operands(Value value) const { return nodes[value].operands.of(values); }
  Value operand(Value value, unsigned position) const {
    return values[nodes[value].operands.first + position];
  }
  std::span<const Value> code(BlockId block) const { return blocks[block].code.of(schedule); }
  Value terminator(BlockId block) const { return schedule[blocks[block].code.end() - 1]; }
  IdRange<EdgeId> successors(BlockId block) const { return IdRange<EdgeId>(blocks[block].successors); }
  std::span<Value> arguments(EdgeId edge) { return edges[edge].arguments.of(values); }
  std::span<const Value> arguments(EdgeId edge) const { return edges[edge].arguments.of(values); }
  std::span<const Value> parametersOf(BlockId block) const { return blocks[block].parameters.of(values); }
  /// A Shuffle's source lane for each lane, or -1 for any. They start at index() in `masks`.
  std::span<const int32_t> shuffleMask(Value shuffle) const {
    return {masks.data() + nodes[shuffle].index(), typeOf(shuffle).lanes()};
  }
  /// A Switch's cases: offset() of them from index() in `cases`.
  std::span<SwitchCase> switchCases(Value node) {
    return {cases.data() + nodes[node].index(), static_cast<size_t>(nodes[node].offset())};
  }
  std::span<const uint8_t> dataOf(Value node) const {
    return {data.data() + nodes[node].index(), typeOf(node).bytes()};
  }

  /// Copies the list, which must not lie in `values` itself, to the end of `values`.
  Range addValues(std::span<const Value> list) {
    const Range range{static_cast<uint32_t>(values.size()), static_cast<uint32_t>(list.size())};
    for (const Value value : list)
      values.push_back(value);
    return range;
  }
  /// Copies a run of `values` to its end.
  Range copyValues(Range list);
  /// Makes a node that is in no block yet.
  Value create(Op op, Type type, std::span<const Value> operands = {}, int64_t immediate = 0,
               uint16_t flags = 0) {
    if (isGeneric(op))
      created_[static_cast<unsigned>(op)] = true;
    return nodes.append({op, flags, type, addValues(operands), immediate, BlockId(), 0});
  }
  Value create(Op op, Type type, std::initializer_list<Value> operands, int64_t immediate = 0,
               uint16_t flags = 0) {
    return create(op, type, std::span(operands.begin(), operands.size()), immediate, flags);
  }
  /// False if `create` has made no such node: a pass that has nothing to do can return at once.
  bool mayContain(Op op) const { return created_[static_cast<unsigned>(op)]; }

  /// Truncates `bits` to the width of the type's element.
  Value constant(Type type, int64_t bits) {
    const unsigned spare = type.elementBits() < 64 ? 64 - type.elementBits() : 0;
    return create(Op::Constant, type, {},
                  static_cast<int64_t>(static_cast<uint64_t>(bits) << spare) >> spare);
  }
  /// A Constant if one can hold these bytes, else Data. The bytes must not lie in `data`.
  Value constantFromBytes(Type type, std::span<const uint8_t> bytes);
  /// The bytes of a Constant or Data, as in memory; zeros for Undefined.
  std::vector<uint8_t> bytesOf(Value constant) const;
  Value undefined(Type type) { return create(Op::Undefined, type); }
  Value addressOf(SymbolId target, Type pointer, int32_t offset = 0) {
    return create(Op::Symbol, pointer, {}, Node::pack(target.raw, offset));
  }
  Value addressOf(StackObjectId object, Type pointer, int32_t offset = 0) {
    return create(Op::StackAddress, pointer, {}, Node::pack(object.index, offset));
  }
  bool isConstant(Value value) const { return nodes[value].op == Op::Constant; }
  bool isConstant(Value value, int64_t bits) const {
    return isConstant(value) && nodes[value].immediate == bits;
  }

  SymbolId addLocalSymbol(const LocalSymbol &local);
  /// Read-only memory that holds the bytes, which must not lie in `data`.
  SymbolId addPooledConstant(std::span<const uint8_t> bytes, uint32_t alignment);
  BlockId addBlock() {
    ++controlFlowVersion;
    return blocks.append({});
  }
  /// Gives a block new Parameter nodes, in place of those it had.
  void setParameters(BlockId block, std::span<const Type> types);
  /// Gives a block these edges, in place of those it had. The list must not lie in `edges`.
  void setSuccessors(BlockId block, std::span<const Edge> list);

  /// Turns `old` into an Alias of `replacement`; the caller drops it from its block. There are no use lists,
  /// so each user finds the replacement by calling `resolve`.
  void replace(Value old, Value replacement) {
    nodes[old].op = Op::Alias;
    nodes[old].operands = addValues({&replacement, 1});
  }
  Value resolve(Value value) const {
    while (nodes[value].op == Op::Alias)
      value = operand(value, 0);
    return value;
  }

private:
  std::array<bool, genericOpCount> created_{};
};

/// Whether the two are the same value, or are equal constants or addresses.
inline bool areAlike(const Function &function, Value left, Value right) {
  if (left == right || !left.isNode() || !right.isNode())
    return left == right;
  const Node &one = function[left], &other = function[right];
  return one.op == other.op && isGeneric(one.op) && has(one.op, OpInfo::Blockless) &&
         one.immediate == other.immediate && one.flags == other.flags && one.type == other.type;
}

} // namespace pleat
