// What the assembler makes of one function's inline assembly, or of a module's. Symbols go by name, and the
// object writer fills in every field that depends on one.
#pragma once

#include "emit/sections.h"
#include "target/hooks.h"

namespace pleat {

/// What messages call a module's own assembly.
inline constexpr std::string_view moduleAssemblyOrigin = "module-level assembly";

/// The value of an expression: the symbol `plus`, less the symbol `minus`, plus a number. Either name may be
/// empty.
struct Sum {
  int64_t number = 0;
  std::string plus = {}, minus = {};
  std::string decoration = {}; ///< The syntax of its Reference, in capitals: "@PLT" for "name@plt".

  bool isNumber() const { return plus.empty() && minus.empty(); }
};

struct Assembled {
  /// A section as a directive names it.
  struct Destination {
    enum class Kind : uint8_t {
      Named,
      InLine,   ///< Among the function's instructions.
      OutOfLine ///< After the function.
    };
    Kind kind = Kind::Named;
    Section section = {};
    bool hasFlags = false;
  };

  /// A run of bytes that has padding only before it.
  struct Piece {
    uint32_t destination = 0;
    uint8_t alignmentLog2 = 0;
    std::optional<uint8_t> fill = {};
    uint64_t maxPadding = ~uint64_t{0};
    std::vector<uint8_t> bytes = {};
    uint32_t offset = 0; ///< For a piece that is InLine: where the emitter put it in the function.
  };

  struct Position {
    uint32_t piece = 0, offset = 0;
    uint32_t branchesBefore = 0; ///< Within its piece. `offset` omits these branches until they are relaxed.
  };

  /// Bytes of an instruction or a datum that depend on a symbol.
  struct Field {
    Position position; ///< Where the instruction or datum starts.
    Sum value;
    SymbolField field;
    const Form *form = nullptr;           ///< Null for a datum.
    const Reference *reference = nullptr; ///< Null if the value is meant as it stands.
  };

  struct Label {
    std::string name;
    Position position;
  };

  struct Declaration {
    enum class Kind : uint8_t { Binding, Visibility, Type, Size, Alias, Common, Version };
    Kind kind;
    std::string name;
    uint64_t detail = 0; ///< The ELF constant, or a common symbol's alignment.
    Sum value = {};
  };

  /// DWARF call frame instructions that hold from a position on.
  struct Unwind {
    Position position;
    std::vector<uint8_t> bytes;
  };

  /// From .cfi_startproc to .cfi_endproc.
  struct Procedure {
    Position start, end;
    std::vector<Unwind> unwinds;
  };

  std::vector<Destination> destinations;
  std::vector<Piece> pieces;
  std::vector<Field> fields;
  std::vector<Label> labels;
  std::vector<std::pair<Position, Position>> data; ///< The stretches that hold no instructions.
  std::vector<Declaration> declarations;
  std::vector<Procedure> procedures;
  std::vector<Unwind> unwinds; ///< Those that add to the enclosing function's own unwind program.

  bool isInLine(const Piece &piece) const {
    return destinations[piece.destination].kind == Destination::Kind::InLine;
  }
};

} // namespace pleat
