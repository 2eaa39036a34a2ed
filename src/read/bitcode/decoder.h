// Decodes function bodies straight from bitcode, in a fifth of the time that LLVM takes to build its objects
// for them and to free those. LLVM still reads the rest of the module, and any body that has something rare,
// such as `asm goto` or metadata as an argument. Both ways give the same Body.
#pragma once

#include "read/bitcode/debug_decoder.h"
#include "read/bitcode/module_index.h"

namespace pleat::bitcode {

/// Each thread has its own.
class Decoder {
public:
  struct Options {
    AliasClasses &aliasClasses;
    llvm::ArrayRef<unsigned> refusedMetadata; ///< A function with metadata of these kinds is left to LLVM.
    bool readsDebugInfo, readsLoops;
  };

  Decoder(const ModuleIndex &module, const Options &options);

  /// False if the function is for LLVM to read.
  bool decode(const llvm::Function &function, Body &body);
  /// Whether the links to and within a function's metadata are sound. LLVM's reader crashes on one that leads
  /// nowhere. It overwrites `body`.
  bool hasSoundMetadata(const llvm::Function &function, Body &body);
  /// Adds debug information to a body that LLVM has read, so that all functions refer to the same copy of the
  /// module's metadata. False if the records are damaged.
  bool decodeDebugInfo(Body &body);

private:
  /// Walks the function's block. The caller supplies the handling of its records and of their attachments.
  void readFunction(Body &body, auto readRecord, auto attach);
  /// The same, but it decodes the debug records. `readInstruction` gives the number of instructions so far.
  void readCode(Body &body, auto readInstruction, auto attach);
  void readAttachments(const BlockPlace &place, Body &body, auto attach);
  void attachTo(Item &item, uint64_t kind, uint64_t node, Body &body);

  const ModuleIndex &module_;
  Options options_;
  ValueTable values_;
  AttributeLists attributes_;
  MetadataTable metadata_;
  DebugDecoder debug_;
};

} // namespace pleat::bitcode
