// Assembles a few instructions that belong to no object file, such as the code that a description holds.
//
//   movabsq $function, %r11     ->  bytes 49 bb 00 00 00 00 00 00 00 00 eb f4
//   jmp .-10                        and a pointer to `function` at offset 2
#pragma once

#include "target/target.h"

#include <string>

namespace pleat {

struct CodeFragment {
  /// Bytes that are left zero for the address of a symbol that the text does not define.
  struct Pointer {
    std::string symbol;
    uint32_t offset;
  };
  std::vector<uint8_t> bytes;
  std::vector<Pointer> pointers;
};

/// The code runs at any address: its own labels are resolved, and all that is left open is whole pointers.
/// Throws CompileError, whose message starts with `origin`.
CodeFragment assembleFragment(const Target &target, std::string_view text, const std::string &origin);

} // namespace pleat
