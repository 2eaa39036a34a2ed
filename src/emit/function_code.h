// One compiled function, on its way from an Emitter to the Writer.
#pragma once

#include "debug/description.h"
#include "emit/shrinking.h"
#include "ir/function.h"

namespace pleat {

/// A field of the code that depends on where a symbol ends up.
struct CodeRelocation {
  uint32_t offset;
  uint32_t type;
  SymbolId symbol; ///< None for a mark, which only tells the linker something.
  /// The field's size if it holds a plain distance, and otherwise 0. The writer fills in such a field itself
  /// if the symbol is in the same section.
  uint8_t distanceBytes;
  bool needsSymbol; ///< More than the symbol's address matters, so its section cannot stand in for it.
  int64_t addend;
  bool isOwnCode = false; ///< It refers to this very code, even if the linker takes another definition.
};

/// A block whose address is taken.
struct CodeLabel {
  SymbolId symbol;
  uint32_t offset;
};

/// The calls from the end of the previous range up to `end` have the same landing pad and action.
struct CallRange {
  uint32_t end = 0;   ///< Unused in assembly, which has a label for each range.
  uint32_t pad = ~0U; ///< An offset into the code or, for assembly, the number of a block.
  uint32_t action = 0;

  bool hasPad() const { return pad != ~0U; }
};

struct FunctionCode {
  SymbolId symbol;
  SectionChoice placement;
  FeatureSet features = 0;
  uint8_t alignmentLog2 = 0;
  bool hasUnwindTable = false;
  bool isUnwoundAtRunTime = true; ///< If not, the table serves only debuggers.
  uint8_t signingKey = 0;         ///< As in FunctionAttributes.
  /// The local symbols that the code uses, numbered afresh. Their contents are in `constants` and
  /// `jumpTargets`.
  std::vector<LocalSymbol> localSymbols;
  std::vector<uint8_t> constants;
  ExceptionTables exceptions;
  std::vector<CallRange> callRanges;
  std::shared_ptr<FunctionDescription>
      description; ///< Null without debug information. The Writer takes it over.

  /// These are for an object file.
  std::vector<uint8_t> bytes;
  std::vector<uint8_t> unwindProgram; ///< DWARF call frame instructions.
  std::vector<CodeDistance> unwindDistances;
  ShrinkPoints shrinkPoints;
  uint8_t shrinkUnit = 0; ///< The linker deletes multiples of this many bytes.
  std::vector<CodeRelocation> relocations;
  std::vector<CodeLabel> labels;
  std::shared_ptr<const struct Assembled> assembled; ///< Its inline assembly, if any.
  /// Offsets into `bytes` or, for assembly, numbers of blocks.
  std::vector<uint32_t> jumpTargets;

  /// For assembly: all that lies between the function's label and its end.
  std::string text;
  std::vector<SymbolId> undefinedSymbols; ///< The module's undefined symbols that the text names.
};

} // namespace pleat
