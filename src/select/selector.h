// Instruction selection: greedy and bottom-up.
//
// Blocks and their code are walked backwards, so all users of a value are selected before it is. A node that
// no selected instruction wants in a register, and that has no side effects, is dropped: that is how a
// pattern swallows the nodes that it covers, and how dead code goes. A selected node is overwritten in place,
// and so keeps its id.
//
// The instructions for one node form a group, which is built in forward order. State such as flags is only
// live within a group.
#pragma once

#include "select/tidy.h"
#include "target/locations.h"
#include "target/machine.h"
#include "target/match.h"
#include "target/pass.h"

#include <llvm/Support/MathExtras.h>

namespace pleat {

class Selector final : public Pass {
public:
  explicit Selector(PassContext &context);
  void run() override;

private:
  struct Usage {
    uint32_t count = 0;
    uint32_t epoch = 0;      ///< Equal for two nodes if they share a block, with no side effect between.
    bool asValue = false;    ///< Some user wants more than to address memory with it.
    bool elsewhere = false;  ///< Some user is in another block.
    bool onEdge = false;     ///< It is an argument of an edge.
    bool isDemanded = false; ///< Some selected instruction reads it.
  };

  struct Address {
    Value root = {}; ///< The node being selected, if the address is wanted as its value.
    Value base = {}, index = {}, anchor = {};
    int64_t displacement = 0;
    uint32_t scaleLog2 = 0;
    unsigned operations = 0; ///< How many it saves.
  };

  /// The linker's ranges leave this much room around a symbol.
  static constexpr int64_t maxSymbolOffset = 1 << 24;
  static constexpr unsigned maxOperands = 12;

  /// An instruction that is about to be made.
  struct Request {
    Op form = noForm;
    /// By operand. Registers and addresses are still generic values here.
    std::array<Value, maxOperands> inputs = {};
    uint32_t foldable = 0; ///< A bit for each operand that may come straight from memory.
    Value result = {};     ///< The node to overwrite, if any.
    uint8_t resultSlot = noIndex;
    std::optional<Address> address = {}; ///< If it is matched already.
    std::span<const Value> pairs = {};   ///< See machine.h.
    uint16_t flags = 0;
    Access access = {}; ///< It counts only if the form loads or stores.
  };

  // usage.cpp
  void analyzeUsage();
  void noteUse(uint32_t position, BlockId user, bool asValue);
  std::optional<unsigned> directReferenceOf(Value call) const;
  Value accessSymbol(Value symbol);
  /// Whether it is a generic value that belongs to no block.
  bool isFloating(Value value) const {
    const Node &node = function_[value];
    return !node.block && isGeneric(node.op) && node.op != Op::Parameter && node.op != Op::Result &&
           node.op != Op::MoveStackAddress;
  }
  bool hasUsage(Value value) const { return value.index < usage_.size(); }
  bool hasOneUse(Value value) const { return hasUsage(value) && usage_[value].count == 1; }

  // selector.cpp
  void selectBlock(BlockId block);
  void selectEdgeArguments(BlockId block);
  void endGroup();
  void select(Value node);
  Value selectNew(Op op, Type type, std::initializer_list<Value> operands, uint16_t flags = 0);
  Request requestForPermutation(Value node);
  bool foldStore(Value store);
  void selectLookup(Value node);
  bool selectAsAddress(Value node);

  // rules.cpp
  const Rule &chooseRule(RuleKind kind, Value root, Match &match, bool &isExclusive);
  bool isSafe(const Rule &rule, Value root, const Match &match) const;
  bool isProfitable(const Rule &rule, Value root, const Match &match) const;
  unsigned timesUsed(const Rule &rule, unsigned capture) const;
  void apply(const Rule &rule, Value result, Match &match, bool isExclusive);
  void foldIn(Request &request, const Fold &fold, Value access) const;
  Value selectCondition(Value comparison);
  Value scratchAddress(uint32_t offset);

  // instructions.cpp
  Value build(Request &request);
  void chooseVariant(Request &request) const;
  Value originOfLowBytes(Value value) const;
  void foldLoad(Request &request);
  bool tryFold(Request &request, unsigned operand, Value loaded);
  bool isSinkableLoad(Value value) const;
  bool isSinkable(Value value) const;
  static void reorder(Request &request, const Variant &variant);
  Value registerOperand(const Form &form, const Operand &operand, Value input);
  Value immediateOperand(const Operand &operand, Value constant);
  Value addPseudo(Op op, Value result, Value output, Value input);

  // masks.cpp
  bool selectUnderMask(Value node);
  Value maskableWork(Value value) const;
  bool tryInvert(Value comparison);
  bool moveToTiedPlace(Request &request, unsigned place, Value wanted) const;
  void applyMask(Request &request);
  bool tryMaskedLoadFold(Request &request, unsigned operand, Value loaded) const;
  bool tryBroadcastFold(Request &request, unsigned operand, Value input);

  // addresses.cpp
  Address matchAddress(Value value, const AddressMode &mode, bool forMemory);
  bool mayAbsorb(Value value, bool isOffset, bool forMemory) const;
  Value absorbOffsets(Value value, Address &address, const AddressMode &mode, unsigned scaleLog2,
                      bool forMemory);
  bool absorbIndex(Value value, Address &address, const AddressMode &mode, bool forMemory);
  bool takesDisplacement(Value anchor, int64_t displacement) const;
  Value floatingSum(Value base, int64_t offset);

  // constants.cpp
  Value inRegister(Value value);
  Value asMoveSource(Value value);
  Value materialize(Value blockless);
  void selectFloating(Value node);
  const Rule *findConstantRule(Value constant, Match &match) const;
  Value poolLoad(Value constant);
  BlockId hoistingTarget() const;
  Value hoist(Value blockless, BlockId to);
  void selectHoisted(BlockId block);

  // parameters.cpp
  const Convention &conventionOf(const Signature &signature) const {
    return target_.conventions[signature.convention];
  }
  void requireFreeBasePointer(const ArgumentLocations &assignment) const;
  void assignParameters();
  void selectEntry();
  void selectLanding(BlockId block);

  // variadics.cpp
  void receiveUnnamed();
  void saveVariadicRegisters();
  void selectVariadicStart(Value node);

  // calls.cpp
  void selectCall(Value node, bool isTail);
  void selectReturn(Value node);
  std::optional<Address> foldCallee(Request &request, Value callee);
  uint16_t wideFlagFor(std::span<const Value> passed) const;
  void storeArguments(std::span<const Value> arguments, const CallSite &site,
                      const ArgumentLocations &assignment, bool isTail);
  void copyToStack(Value source, StackObjectId area, int32_t offset, Passing passing);
  Register tailCallRegister(const Convention &convention, std::span<const Value> pairs) const;

  // strict_comparisons.cpp
  void noteComparisonOf(Value user);
  bool selectForExceptions(Value node);

  // assembly.cpp
  void selectAssembly(Value node);

  // stack.cpp
  void selectStackOperation(Value node);

  Matcher matcher_;
  Tidier tidier_;
  const Type pointer_;
  IdVector<Value, Usage> usage_;
  IdVector<LoopId, uint8_t> loopHasCall_;
  BlockId block_;
  uint32_t epoch_ = 0;     ///< Of the node being selected, or 0 if no load may sink to here.
  unsigned ruleDepth_ = 0; ///< How many rules are being applied, one within another.
  const Rule *loopingRule_ = nullptr;
  uint32_t location_ = 0;
  /// While `work` is being selected: the mask that its instruction should take in, if it can.
  struct {
    Value work, mask, otherwise;
    Type type;
    bool isApplied = false;
  } masking_;
  std::vector<Value> group_;
  std::vector<Value> reversedCode_;
  /// The strict comparisons that run later in the block, with no access to the environment before them.
  std::vector<Value> comparisons_;

  struct Hoisted {
    Value original, copy;
    uint32_t next;
  };
  std::vector<Hoisted> hoisted_; ///< Lists, one for each block; element 0 ends them.
  IdVector<BlockId, uint32_t> firstHoisted_;

  std::vector<Value> caught_;    ///< Those that are used, until the head of their landing pad is reached.
  std::vector<Value> linkReads_; ///< Likewise, until the entry is reached.
  std::vector<Value> unnamed_;   ///< Pairs of a register that may hold an unnamed argument, and its value.
  ArgumentLocations parameters_;
  Value resultPointer_;
  StackObjectId scratch_, incoming_, outgoing_, aboveOutgoing_, saveArea_;
};

} // namespace pleat
