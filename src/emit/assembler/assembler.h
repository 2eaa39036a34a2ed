// Assembles inline and module-level assembly, in the syntax of the GNU assembler.
//
//   1: decl %ecx                  piece 0:  ff c9 75 fc
//      jne 1b               ->
//      .p2align 4                 piece 1:  aligned to 16, e8 00 00 00 00
//      call done                  field:    `done`, at offset 1 of piece 1
//
// Each inline statement, each change of section and each alignment starts a new piece. A branch is short only
// if its label is in the same piece, so a piece has its final size before it gets an address.
#pragma once

#include "emit/assembler/instruction_parser.h"
#include "emit/encoder.h"

#include <llvm/ADT/Twine.h>

#include <llvm/ADT/StringSet.h>

namespace pleat {

class Assembler final : Scope {
public:
  explicit Assembler(const Target &target, bool isPositionIndependent = false)
      : target_(target), encoder_(target), isPositionIndependent_(isPositionIndependent) {}

  /// Assembles text that is in no function. Its macros and constants stay known to the functions that follow.
  /// This and the next three throw CompileError, whose message here starts with `origin`.
  Assembled assembleModule(std::string_view text, llvm::StringRef origin = moduleAssemblyOrigin);

  void startFunction(SymbolId function, const SectionGroup &group);
  /// Returns the pieces that it made. `frameOffset` is the current offset of the canonical frame address.
  Range addStatement(std::string_view text, int64_t frameOffset);
  Assembled finish();

  /// For text that another assembler will read: a bound on the bytes that it adds to its function. Only
  /// directives are run, and whatever is not understood counts as a long instruction. An Assembler that
  /// measures does nothing else.
  uint64_t measureStatement(std::string_view text);
  void measureModule(std::string_view text);

private:
  using Position = Assembled::Position;
  using Declared = Assembled::Declaration::Kind;
  using Statements = std::span<const std::string>;

  struct Branch {
    Position position;
    ParsedInstruction instruction;
    uint32_t end = 0; ///< The sum of the sizes of its piece's branches, up to and including this one.
  };
  struct Macro {
    std::vector<std::pair<std::string, std::string>> parameters; ///< Each name, and its default value.
    bool isVariadic = false;
    std::vector<std::string> body;
  };
  struct SectionState {
    uint32_t current = 0, previous = 0;
  };
  struct Options {
    bool fillsSlots; ///< Nops fill delay slots.
    bool isPositionIndependent;
  };
  /// What a module's assembly passes on to its functions.
  struct Definitions {
    llvm::StringMap<Sum> constants;
    llvm::StringMap<Macro> macros;
    llvm::StringSet<> symbols; ///< The names that have a binding, a visibility or a type.
  };

  // assembler.cpp
  [[noreturn]] static void fail(const llvm::Twine &fault);
  void start(std::string labelPrefix, Assembled::Destination first);
  void assemble(std::string_view text);
  void defineLabels(Cursor &cursor);
  void runStatement(Cursor &cursor, unsigned depth);
  void runInstruction(llvm::StringRef text, unsigned depth);
  void runOrGuess(Cursor &cursor, unsigned depth);
  bool runDirective(llvm::StringRef directive, Cursor &cursor);
  const Form *longerFormOf(const Form &form) const;
  void addInstruction(const ParsedInstruction &parsed);
  void encode(const ParsedInstruction &parsed, Position position, std::vector<uint8_t> &bytes);
  void relax(uint32_t piece);
  Assembled::Piece &startPiece();
  Position here() const;
  std::vector<uint8_t> &bytes() { return result_.pieces.back().bytes; }
  void spend(uint64_t amount);
  void defineLabel(const std::string &name);
  std::string numberedLabel(llvm::StringRef digits, unsigned instance) const;
  const Sum *constantNamed(llvm::StringRef name) const;
  Sum valueOf(llvm::StringRef name) override;
  std::optional<int64_t> distance(llvm::StringRef to, llvm::StringRef from) const override;
  Sum readSum(Cursor &cursor);
  int64_t readNumber(Cursor &cursor);
  static std::string readName(Cursor &cursor);
  static void expectComma(Cursor &cursor);

  // macros.cpp
  void run(Statements statements, unsigned depth);
  bool runBlock(llvm::StringRef directive, Cursor &cursor, Statements &following, unsigned depth);
  bool holds(llvm::StringRef directive, Cursor &cursor);
  void defineMacro(Cursor &cursor, Statements body);
  void expand(const Macro &macro, Cursor arguments, unsigned depth);
  bool runDescribedMacro(llvm::StringRef statement, unsigned depth);

  // directives.cpp. Each of these returns false if it does not know the directive.
  bool runDataDirective(llvm::StringRef directive, Cursor &cursor);
  bool runSymbolDirective(llvm::StringRef directive, Cursor &cursor);
  bool runSectionDirective(llvm::StringRef directive, Cursor &cursor);
  bool runOptionDirective(llvm::StringRef directive, Cursor &cursor);
  void addDatum(const Sum &value, unsigned size);
  void align(uint64_t alignment, Cursor &cursor);
  void includeBytes(Cursor &cursor);
  void assign(const std::string &name, Cursor &cursor);
  Assembled::Destination readSection(Cursor &cursor);
  void switchTo(Assembled::Destination destination);

  // frame_directives.cpp
  bool runFrameDirective(llvm::StringRef directive, Cursor &cursor);
  unsigned readDwarfRegister(Cursor &cursor);
  InstructionParser &parser();

  const Target &target_;
  Encoder encoder_;
  bool isPositionIndependent_;
  unsigned nopBytes_ = 0;
  std::optional<InstructionParser> parser_;
  Definitions module_, own_;

  Assembled result_;
  std::string labelPrefix_;
  std::vector<std::vector<Branch>> branches_; ///< By piece.
  llvm::StringMap<Position> labels_;
  llvm::StringMap<unsigned> instances_; ///< How often each numbered label, such as "1:", has been defined.
  SectionState sections_;
  std::vector<SectionState> pushedSections_;
  uint64_t spent_ = 0;
  unsigned expansions_ = 0;
  std::optional<uint64_t> guessedStatements_; ///< Set while measuring.
  bool isInOtherDialect_ = false;
  std::vector<Options> options_; ///< The last are in force; the others were pushed.
  bool isSlotForbidden_ = false;
  bool isInProcedure_ = false;
  std::vector<int64_t> frameOffsets_; ///< The last is the current one; the others are remembered.
};

} // namespace pleat
