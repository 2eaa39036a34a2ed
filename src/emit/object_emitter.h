// Turns a laid-out function into bytes, with its relocations, labels and unwind program.
//
// One walk encodes every instruction but the branches to blocks, whose sizes are not yet known. Relaxation
// then sizes and inserts those, and every offset that the walk noted is moved accordingly.
#pragma once

#include "debug/describer.h"
#include "emit/assembler/inline_code.h"
#include "emit/emit.h"
#include "emit/local_symbols.h"
#include "emit/relaxation.h"
#include "emit/split_references.h"

namespace pleat {

class ObjectEmitter final : public Emitter {
public:
  ObjectEmitter(const Target &target, const Module &module, const CodeOptions &options)
      : target_(target), module_(module), options_(options), writesObject_(!options.emitsAssembly),
        encoder_(target, /*onlyMeasures=*/options.emitsAssembly), relaxation_(target, encoder_),
        inline_(target, module, options), splits_(target), describer_(target, module) {}

  FunctionCode emit(const Function &function) override;
  /// The branches of the last function, as they were encoded, and its padding.
  std::span<const Gap> gaps() const { return relaxation_.gaps(); }
  /// What objects and assembly both say of the function, but for its description.
  FunctionCode startCode(const Function &function);
  std::shared_ptr<FunctionDescription> describe(const Function &function) {
    return function.debugInfo ? describer_.describe(function) : nullptr;
  }

private:
  struct Mark {
    UnrelaxedPosition position;
    Value node;
  };

  /// What a relocation refers to: a symbol and an offset or, if `isOwnCode`, a position in the fixed bytes.
  struct Referent {
    SymbolId symbol;
    int64_t offset;
    bool isOwnCode = false;
  };

  /// The most that the target, the function's symbol and its blocks ask for. For a function that is optimized
  /// for size, the target asks only for what its instructions need, if its padding shows what that is.
  uint8_t alignmentLog2Of(const Function &function);
  unsigned shrinkUnitOf(const Function &function);
  void addMark(uint32_t offset, uint32_t type, int64_t addend = 0);
  void alignBlock(uint8_t alignmentLog2, const FunctionCode &code);
  void relocateBranches(FunctionCode &code);
  void notePosition() {
    if (describes_)
      positions_.push_back(relaxation_.positionAt(size_));
  }
  void placeDescription(FunctionCode &code);
  void encodeBlock(const Function &function, BlockId block, FunctionCode &code);
  uint8_t *room();
  void encodeHalves(const SplitReferences::Halves &halves, FunctionCode &code);
  void addRelocation(const Instruction &instruction, const SymbolField &field, FunctionCode &code);
  void addRelocations(const Instruction &instruction, const SymbolField &field, const Reference &reference,
                      const Referent &referent, bool isRelaxable);
  void addLabels(const Function &function, FunctionCode &code);

  const Target &target_;
  const Module &module_;
  const CodeOptions &options_;
  bool writesObject_;
  Encoder encoder_;
  Relaxation relaxation_;
  InlineCode inline_;
  LocalSymbols locals_;
  SplitReferences splits_;
  FunctionDescriber describer_;
  bool describes_ = false;
  const LinkerRelaxation *linker_ = nullptr; ///< Set if the linker may shorten the current function.
  bool hasMarks_ = false;
  std::optional<std::pair<FeatureSet, unsigned>> lastShrinkUnit_;
  uint32_t sharedHighPart_ = 0; ///< Where the last instruction is that left one in the scratch register.
  /// The bytes of everything but branches and padding. Only the first `size_` bytes count.
  std::vector<uint8_t> fixed_;
  uint32_t size_ = 0;
  std::vector<CodeRelocation> relocations_;
  std::vector<uint32_t> gapsBeforeRelocations_;
  std::vector<Mark> unwinds_;
  std::vector<UnrelaxedPosition> callRangeEnds_;
  std::vector<UnrelaxedPosition> positions_; ///< Those that CodeMarks name.
  std::vector<uint8_t> unwindProgram_;
};

} // namespace pleat
