// Turns one LLVM function body into generic code, in a single walk over its reachable blocks.
#pragma once

#include "import/globals.h"
#include "import/import.h"
#include "import/protector.h"
#include "import/shared_slots.h"
#include "ir/builder.h"
#include "read/body.h"
#include "settings/module_settings.h"

#include <llvm/IR/InstrTypes.h>

namespace pleat {

class BankAccesses;
struct MathFunction;

/// Whether the intrinsic only tells an optimizer or a debugger something.
bool makesNoCode(llvm::Intrinsic::ID id);
/// What llvm.is.constant says of it.
bool isManifestConstant(const Item &term);

class FunctionImporter {
public:
  FunctionImporter(const Target &target, const ImportOptions &options, TypeImporter &types,
                   const GlobalImporter &globals, SettingChecker &settings, ContextLock &lock);
  ~FunctionImporter();

  /// `function` is empty but for its symbol.
  void run(Body &body, Function &function);
  /// The body's reachable blocks, in the order in which `run` imported them.
  llvm::ArrayRef<uint32_t> importedBlocks() const { return order_; }

private:
  /// The parts of a value of any type.
  using Values = llvm::SmallVector<Value, 8>;
  static constexpr uint32_t none = ~0U;

  struct BlockFacts {
    BlockId id;                    ///< None if the block is unreachable.
    SymbolId label;                ///< Made when first needed.
    uint32_t firstIncoming = none; ///< Heads the list, in incomings_, of the phis that it feeds.
    uint32_t phiOperand = 0;       ///< Where the first phi has its value from the block being imported.
    uint32_t action = 0;           ///< Of a landing pad, once it is known.
    uint32_t successor = none;     ///< Its position among the successors of the switch being imported.
  };
  struct Incoming {
    uint32_t block, phiOperand, next;
  };
  /// What a list of attributes says about a call, or about the function that is called.
  struct CallAttributes {
    Range passings; ///< In passings_: the result's, and then those of the first parameters.
    bool isCold = false;
    bool returnsTwice = false;
    bool isForbidden = false; ///< By C's attribute `error` or `warning`.
    bool neverReturns = false;
    bool neverUnwinds = false;
    bool isUntracked = false; ///< nocf_check
    bool isUnique = false;    ///< nomerge
  };

  /// A byval parameter that arrives in parts.
  struct SplitParameter {
    Value copy;
    Range words; ///< Among the function's parameters. The address of the rest follows them.
    uint32_t restBytes;
  };

  // function_importer.cpp: the function as a whole, and values.
  const FunctionAttributes &attributesOf(const llvm::Function &source);
  void importBlock(uint32_t block);
  /// For any type but an aggregate.
  Value valueOf(const Item &term) { return term.word != 0 ? Value(term.word) : valueOfConstant(term); }
  Value valueOfConstant(const Item &term);
  void appendParts(const Item &term, Values &parts);
  void define(const Item &term, std::span<const Value> parts);
  Value importConstant(const llvm::Constant &constant);
  Value importVector(const llvm::Constant &constant, Type type);
  Value importBlockAddress(const llvm::BlockAddress &address);
  Value integer(Type type, const llvm::APInt &element);
  Value floating(Type type, const llvm::APFloat &element) { return integer(type, element.bitcastToAPInt()); }

  // control.cpp: blocks, edges and terminators.
  std::optional<llvm::APInt> foldConstantQuery(const Item &term, unsigned depth);
  llvm::ArrayRef<uint32_t> liveSuccessorsOf(const Item &terminator);
  void findBlocks();
  void createParameters(uint32_t block);
  SymbolId labelOf(uint32_t block);
  SymbolId lateLabelOf(const llvm::BasicBlock &block);
  bool usesBlockNumbers();
  /// As each block is started.
  void noteIncomings(uint32_t origin);
  bool followsNoReturn(const Item &instruction);
  void importTerminator(const Item &terminator);
  const Item &incomingValue(const Item &phi, uint32_t origin) const;
  Edge edgeTo(uint32_t destination, uint32_t origin);
  void importBranch(const Item &branch);
  void importSwitch(const Item &source);
  void importWideSwitch(const Item &source);
  void importIndirectBranch(const Item &branch);
  uint32_t successorFor(uint32_t destination, uint32_t origin, float weight);
  void finishEdges(const Item &terminator, bool isMeasured);
  void addSwitch(Value selector, size_t firstCase);

  // instructions.cpp
  void importInstruction(const Item &instruction);
  void importAggregate(const Item &instruction);
  /// What instructions and constant expressions share.
  Value importOperator(const Item &source);
  /// Puts a constant on the right, if the operation allows it.
  Value binary(Op op, Type type, Value left, Value right, uint16_t flags = 0);
  static Op floatComparisonOf(llvm::CmpInst::Predicate predicate);
  Value importComparison(const Item &comparison);
  Value importSelect(const Item &source);
  Value importAddress(const Item &source);
  Value importShuffle(Value left, Value right, llvm::ArrayRef<int> mask);
  void importLoad(const Item &load);
  void importStore(const Item &store);
  void loadParts(llvm::Type *type, Value address, llvm::Align alignment, uint16_t flags, Values &parts);
  void storeParts(llvm::Type *type, std::span<const Value> parts, Value address, llvm::Align alignment,
                  uint16_t flags);
  Value freeze(Value value);
  Value resize(Value value, Type type, Op extension, uint16_t flags = 0);
  Value splat(Value value, Type type);
  Value select(Value condition, Value ifTrue, Value ifFalse);
  Value laneOf(Value vector, unsigned lane);
  Value joinLanes(std::span<const Value> lanes);
  Value laneNumber(const Item &index);

  // stack.cpp
  void planStack();
  Value stackObject(uint64_t size, llvm::Align alignment, StackObject::Kind kind = StackObject::Kind::Local);
  Value importAlloca(const Item &source);
  void callProbe(Value size);
  Value allocateWithProbes(Value size, llvm::Align alignment);
  Value readStackGuard();
  void checkStackGuard();
  void checkStackGuardBefore(const Item &call);

  // frames.cpp
  /// Returns false if it does not know the intrinsic.
  bool importFrameIntrinsic(const Item &call, llvm::Intrinsic::ID id);
  Value frameAddress(unsigned level);
  Value returnAddress(unsigned level);
  Value returnAddressSlot();
  void callProfilingHook(const char *attribute);

  // atomics.cpp
  void importAtomic(const Item &instruction);
  void importAtomicAccess(const Item &instruction, bool mustFence);

  // special_accesses.cpp. Those that try make nothing if the target has no instruction for the access.
  Value tryWideAtomicLoad(Type type, Value address, llvm::Align alignment);
  Value tryStreamingLoad(Type type, Value address, llvm::Align alignment);
  void importStreamingStore(const Item &store, Value address);
  bool tryStreamingStore(Value value, Value address, llvm::Align alignment);

  // masked.cpp
  void importMaskedAccess(const Item &call, llvm::Intrinsic::ID id);
  void splitAddresses(Value addresses, Values &operands);
  Value countEnabledBelow(Value mask, Type type);

  // address_spaces.cpp. The first returns false if the instruction is just as on any other target.
  bool importWithOtherPointers(const Item &instruction);
  Value wrapPointer(const Item &source, Value value);
  void importAccessWithOtherPointers(const Item &access);
  bool importTransferInBank(const Item &call, bool fills);
  void importLaneAccess(const Item &call, Op op, const Values &operands, llvm::Align alignment);
  BankAccesses accesses();

  // calls.cpp
  uint8_t conventionOf(llvm::CallingConv::ID id);
  bool returnsInMemory(llvm::Type *type, uint8_t convention);
  Passing passingOf(llvm::AttributeSet attributes);
  CallAttributes digest(llvm::AttributeList attributes);
  /// Whether it returns and unwinds is also told by a direct callee. The rest is the call's own.
  CallAttributes attributesOfCall(const Item &call);
  void reportForbiddenCall(const Item &call) const;
  Passing passingAt(const CallAttributes &attributes, unsigned position) const {
    return position < attributes.passings.count ? passings_[attributes.passings.first + position] : Passing();
  }
  Range addPassings(Passing passing, size_t count);
  Range addPassings(Passing passing, std::span<const TypeImporter::Part> parts);
  void importParameters();
  void importReturn(const Item &source);
  void importCall(const Item &call);
  void importFunctionCall(const Item &call, CallSite site);
  void leaveFunction();
  bool comparesMemory(const Item &call, const llvm::Function &callee) const;
  bool isOnlyTestedForZero(const Item &call);
  bool isReturnedAtOnce(const Item &call) const;
  bool mayBeTailCall(const Item &call, Passing result) const;
  /// Completes the site with Result nodes, which it appends to `results`.
  void addCall(CallSite site, std::span<const Value> operands,
               std::span<const TypeImporter::Part> resultParts, Values &results);
  Value callLibrary(std::string_view name, Type result, std::span<const Value> arguments);

  // memory_arguments.cpp
  bool isSplit(Passing passing, uint8_t convention) const;
  unsigned addSplitPassings(Passing whole, uint8_t convention);
  void splitArgument(Value address, Passing whole, uint8_t convention, Values &operands);
  Value splitParameter(Passing whole, Values &parameters);
  void joinSplitParameters();

  // exceptions.cpp
  const llvm::GlobalValue *personality() const;
  void keepUnknownPersonality();
  void importInvoke(const Item &invoke);
  void importResume(const Item &resume);
  uint32_t actionOf(const Item &pad);
  uint32_t typeNumberOf(const llvm::Constant *typeInfo);

  // assembly.cpp
  class AssemblyImporter;
  void importAssembly(const Item &call);
  /// Returns false if the target does not know the intrinsic.
  bool importAssemblyIntrinsic(const Item &call);

  // object_sizes.cpp
  class ObjectSizes;

  // intrinsics.cpp
  void importIntrinsic(const Item &call, llvm::Intrinsic::ID id);
  Value importValueIntrinsic(const Item &call, llvm::Intrinsic::ID id);
  void importOverflow(const Item &call, Op arithmetic, Op test);
  void importTrap(const Item &call);
  Value reduce(Op op, Value vector);
  Value importFloatReduction(const Item &call, Op op);

  // transfers.cpp
  void importTransfer(const Item &call, Op op);
  void importInlineTransfer(const Item &call, Op op);
  /// Returns false if the memcmp had better be called.
  bool importShortOrdering(const Item &call);
  void importVaCopy(const Item &call);

  // vector_intrinsics.cpp and fixed_point.cpp. The first two return false if they do not know the intrinsic.
  bool importVectorIntrinsic(const Item &call, llvm::Intrinsic::ID id);
  bool importFixedPoint(const Item &call, llvm::Intrinsic::ID id);
  Value laneNumbers(Type type);

  // target_intrinsics.cpp. The first returns false if the target does not know the intrinsic.
  bool importTargetIntrinsic(const Item &call);
  Value applyIntrinsic(const TargetIntrinsic &intrinsic, llvm::ArrayRef<Value> arguments);
  Value applyMasked(const TargetIntrinsic &intrinsic, Values arguments, Type type);
  bool isDescribed(const Item &call) const;
  Value expandIntrinsic(const Rule &rule, llvm::ArrayRef<Value> captures);
  Value reinterpret(Value value, Type type);

  // strict_floats.cpp
  /// Makes the floating-point operations among the latest nodes strict.
  void constrainFrom(size_t firstNode, uint16_t effects);
  void importConstrained(const Item &call);
  void importEnvironmentAccess(const Item &call, llvm::Intrinsic::ID id);

  // float_intrinsics.cpp. The first returns false if it does not know the intrinsic.
  bool importMathCall(const Item &call, llvm::Intrinsic::ID id);
  Value callMath(const MathFunction &math, Type result, std::span<const Value> arguments);
  Value integerPower(Value base, int64_t exponent, const llvm::fltSemantics &format);
  Value testFloatClass(Value value, unsigned classes, const llvm::fltSemantics &format);
  Value convertSaturating(Value value, Type type, bool isSigned, const llvm::fltSemantics &format);

  Function &function() const { return builder_.function(); }
  Type typeOf(Value value) const { return function().typeOf(value); }

  const Target &target_;
  ImportOptions options_;
  TypeImporter &types_;
  const GlobalImporter &globals_;
  SettingChecker &settings_;
  ContextLock &lock_;
  Type pointer_;
  bool asksObjectSizes_;  ///< Some function of the module may.
  bool asksForConstants_; ///< The same, of that or llvm.is.constant.
  bool hasOtherPointers_; ///< Narrow ones, or ones into a bank.
  llvm::DenseMap<llvm::AttributeSet, FunctionAttributes> attributes_;
  llvm::SmallVector<std::pair<llvm::CallingConv::ID, uint8_t>> conventions_;
  llvm::DenseMap<llvm::AttributeList, CallAttributes> callAttributes_;
  std::vector<Passing> passings_;

  Body *body_ = nullptr;
  const llvm::Function *source_ = nullptr;
  Builder builder_;
  Value resultPointer_; ///< The hidden parameter, if the results are returned in memory.
  Value guardSlot_;     ///< If the stack is protected.
  bool isProfiled_ = false;
  bool showsFrame_ = false; ///< A callee may have been given its address, so it must outlast the call.
  uint64_t fixedStackBytes_ = 0;
  SharedSlots sharedSlots_;
  ProtectorPlan protector_;
  std::unique_ptr<ObjectSizes> objectSizes_; ///< Null if nothing asks.
  std::vector<SplitParameter> splitParameters_;
  llvm::DenseMap<const llvm::BasicBlock *, SymbolId> lateLabels_;
  std::optional<bool> usesBlockNumbers_;
  /// By position, how many of its users compare an instruction with zero. Counted when first needed.
  std::vector<uint32_t> zeroTests_;
  std::vector<Value> parts_;
  std::vector<BlockFacts> blocks_;
  std::vector<Incoming> incomings_;
  std::vector<uint32_t> order_;
  std::vector<std::pair<uint32_t, llvm::ArrayRef<uint32_t>>> searchStack_;
  std::vector<Edge> edges_;
};

} // namespace pleat
