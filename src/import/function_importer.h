// Turns one LLVM function body into generic code, in a single walk over its reachable blocks.
#pragma once

#include "import/debug_locations.h"
#include "import/globals.h"
#include "import/import.h"
#include "import/scratch_word.h"
#include "import/shared_slots.h"
#include "ir/builder.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

namespace llvm {
class ConstrainedFPIntrinsic;
class GEPOperator;
class Operator;
} // namespace llvm

namespace pleat {

class BankAccesses;
struct MathFunction;

class FunctionImporter {
public:
  FunctionImporter(const Target &target, const ImportOptions &options, TypeImporter &types,
                   const GlobalImporter &globals, DebugImporter *debug);
  /// `function` is empty but for its symbol.
  void run(const llvm::Function &source, Function &function);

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

  // function_importer.cpp: the function as a whole, and values.
  const FunctionAttributes &attributesOf(const llvm::Function &source);
  void importBlock(const llvm::BasicBlock &block);
  /// For any type but an aggregate.
  Value valueOf(const llvm::Value *value) {
    if (const auto *instruction = llvm::dyn_cast<llvm::Instruction>(value))
      if (const unsigned word = scratchWordOf(*instruction))
        return Value(word);
    return valueOfOther(value);
  }
  Value valueOfOther(const llvm::Value *value);
  void appendParts(const llvm::Value *value, Values &parts);
  /// What an instruction's scratch word or an argument's entry holds: a Value, or a position in parts_.
  unsigned wordFor(const llvm::Type *type, std::span<const Value> parts);
  void define(const llvm::Instruction &instruction, std::span<const Value> parts) {
    scratchWordOf(instruction) = wordFor(instruction.getType(), parts);
  }
  Value importConstant(const llvm::Constant &constant);
  Value importVector(const llvm::Constant &constant, Type type);
  Value importBlockAddress(const llvm::BlockAddress &address);
  Value integer(Type type, const llvm::APInt &element);
  Value floating(Type type, const llvm::APFloat &element) { return integer(type, element.bitcastToAPInt()); }

  // control.cpp: blocks, edges and terminators.
  BlockFacts &factsOf(const llvm::BasicBlock &block) { return blocks_[block.getNumber()]; }
  void findBlocks();
  void createParameters(const llvm::BasicBlock &block);
  SymbolId labelOf(const llvm::BasicBlock &block);
  bool usesBlockNumbers();
  void importTerminator(const llvm::Instruction &terminator);
  Edge edgeTo(const llvm::BasicBlock &destination, const llvm::BasicBlock &origin);
  void importBranch(const llvm::BranchInst &branch);
  void importSwitch(const llvm::SwitchInst &source);
  void importWideSwitch(const llvm::SwitchInst &source);
  void importIndirectBranch(const llvm::IndirectBrInst &branch);
  uint32_t successorFor(const llvm::BasicBlock &destination, const llvm::BasicBlock &origin, float weight);
  void finishEdges(const llvm::Instruction &terminator, bool isMeasured);
  void addSwitch(Value selector, size_t firstCase);

  // instructions.cpp
  void importInstruction(const llvm::Instruction &instruction);
  void importAggregate(const llvm::Instruction &instruction);
  /// What instructions and constant expressions share.
  Value importOperator(const llvm::Operator &source);
  /// Puts a constant on the right, if the operation allows it.
  Value binary(Op op, Type type, Value left, Value right, uint16_t flags = 0);
  static Op floatComparisonOf(llvm::CmpInst::Predicate predicate);
  Value importComparison(const llvm::CmpInst &comparison);
  Value importSelect(const llvm::SelectInst &source);
  Value importAddress(const llvm::GEPOperator &source);
  Value importShuffle(Value left, Value right, llvm::ArrayRef<int> mask);
  void importLoad(const llvm::LoadInst &load);
  void importStore(const llvm::StoreInst &store);
  void loadParts(llvm::Type *type, Value address, llvm::Align alignment, uint16_t flags, Values &parts);
  void storeParts(llvm::Type *type, std::span<const Value> parts, Value address, llvm::Align alignment,
                  uint16_t flags);
  Value freeze(Value value);
  Value resize(Value value, Type type, Op extension, uint16_t flags = 0);
  Value splat(Value value, Type type);
  Value select(Value condition, Value ifTrue, Value ifFalse);
  Value laneOf(Value vector, unsigned lane);
  Value joinLanes(std::span<const Value> lanes);
  Value laneNumber(const llvm::Value *index);

  // stack.cpp
  void planStack();
  Value stackObject(uint64_t size, llvm::Align alignment, StackObject::Kind kind = StackObject::Kind::Local);
  Value importAlloca(const llvm::AllocaInst &source);
  Value allocateWithProbes(Value size, llvm::Align alignment);
  Value readStackGuard();
  void checkStackGuard();
  /// Returns false if it does not know the intrinsic.
  bool importFrameIntrinsic(const llvm::CallInst &call, llvm::Intrinsic::ID id);
  Value frameAddress(unsigned level);
  Value returnAddress(unsigned level);
  Value returnAddressSlot();
  void callProfilingHook(const char *attribute);

  // atomics.cpp
  void importAtomic(const llvm::Instruction &instruction);
  void importAtomicAccess(const llvm::Instruction &instruction, bool mustFence);

  // masked.cpp
  void importMaskedAccess(const llvm::CallInst &call, llvm::Intrinsic::ID id);
  void splitAddresses(Value addresses, Values &operands);
  Value countEnabledBelow(Value mask, Type type);

  // address_spaces.cpp. The first returns false if the instruction is just as on any other target.
  bool importWithOtherPointers(const llvm::Instruction &instruction);
  Value wrapPointer(const llvm::Value &source, Value value);
  bool importTransferInBank(const llvm::CallInst &call);
  void importLaneAccess(const llvm::CallInst &call, Op op, const Values &operands, llvm::Align alignment);
  BankAccesses accesses();

  // calls.cpp
  uint8_t conventionOf(llvm::CallingConv::ID id);
  bool returnsInMemory(llvm::Type *type, uint8_t convention);
  Passing passingOf(llvm::AttributeSet attributes) const;
  Range addPassings(Passing passing, size_t count);
  void importParameters();
  void importReturn(const llvm::ReturnInst &source);
  void importCall(const llvm::CallInst &call);
  void importFunctionCall(const llvm::CallBase &call, CallSite site);
  void leaveFunction();
  bool mayBeTailCall(const llvm::CallInst &call, Passing result) const;
  /// Completes the site with Result nodes, which it appends to `results`.
  void addCall(CallSite site, std::span<const Value> operands,
               std::span<const TypeImporter::Part> resultParts, Values &results);
  Value callLibrary(std::string_view name, Type result, std::span<const Value> arguments);

  // exceptions.cpp
  void importInvoke(const llvm::InvokeInst &invoke);
  void importResume(const llvm::ResumeInst &resume);
  uint32_t actionOf(const llvm::LandingPadInst &pad);
  uint32_t typeNumberOf(const llvm::Value *typeInfo);

  // assembly.cpp
  class AssemblyImporter;
  void importAssembly(const llvm::CallBase &call);
  /// Returns false if the target does not know the intrinsic.
  bool importAssemblyIntrinsic(const llvm::CallInst &call);

  // intrinsics.cpp
  void importIntrinsic(const llvm::CallInst &call, llvm::Intrinsic::ID id);
  Value importValueIntrinsic(const llvm::CallInst &call, llvm::Intrinsic::ID id);
  void importOverflow(const llvm::CallInst &call, Op arithmetic, Op test);
  void importMemoryIntrinsic(const llvm::CallInst &call, Op op);
  Value reduce(Op op, Value vector);
  Value importFloatReduction(const llvm::CallInst &call, Op op);
  uint64_t vaListBytes() const;

  // vector_intrinsics.cpp and fixed_point.cpp. The first two return false if they do not know the intrinsic.
  bool importVectorIntrinsic(const llvm::CallInst &call, llvm::Intrinsic::ID id);
  bool importFixedPoint(const llvm::CallInst &call, llvm::Intrinsic::ID id);
  Value laneNumbers(Type type);

  // target_intrinsics.cpp. The first returns false if the target does not know the intrinsic.
  bool importTargetIntrinsic(const llvm::CallInst &call);
  Value applyIntrinsic(const TargetIntrinsic &intrinsic, llvm::ArrayRef<Value> arguments);
  Value applyMasked(const TargetIntrinsic &intrinsic, Values arguments, Type type);
  bool isDescribed(const llvm::CallInst &call) const;
  Value expandIntrinsic(const Rule &rule, llvm::ArrayRef<Value> captures);
  Value reinterpret(Value value, Type type);

  // strict_floats.cpp
  /// Makes the floating-point operations among the latest nodes strict.
  void constrainFrom(size_t firstNode, uint16_t effects);
  void importConstrained(const llvm::ConstrainedFPIntrinsic &call);
  void importEnvironmentAccess(const llvm::CallInst &call, llvm::Intrinsic::ID id);

  // float_intrinsics.cpp. The first returns false if it does not know the intrinsic.
  bool importMathCall(const llvm::CallInst &call, llvm::Intrinsic::ID id);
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
  DebugImporter *debug_; ///< Null if the module has no debug information.
  Type pointer_;
  bool hasOtherPointers_; ///< Narrow ones, or ones into a bank.
  llvm::DenseMap<llvm::AttributeSet, FunctionAttributes> attributes_;
  llvm::SmallVector<std::pair<llvm::CallingConv::ID, uint8_t>> conventions_;

  const llvm::Function *source_ = nullptr;
  Builder builder_;
  Value resultPointer_; ///< The hidden parameter, if the results are returned in memory.
  Value guardSlot_;     ///< If the stack is protected.
  bool isProfiled_ = false;
  bool showsFrame_ = false; ///< A callee may have been given its address, so it must outlast the call.
  uint64_t fixedStackBytes_ = 0;
  SharedSlots sharedSlots_;
  std::optional<bool> usesBlockNumbers_;
  std::vector<unsigned> arguments_;
  std::vector<Value> parts_;
  std::vector<BlockFacts> blocks_;
  std::vector<Incoming> incomings_;
  std::vector<const llvm::BasicBlock *> order_;
  std::vector<std::pair<const llvm::Instruction *, unsigned>> searchStack_;
  std::vector<Edge> edges_;
};

} // namespace pleat
