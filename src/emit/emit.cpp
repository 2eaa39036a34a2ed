#include "emit/object_emitter.h"
#include "emit/writers.h"
#include "ir/error.h"

namespace pleat {
namespace {

void requireEncodings(const Target &target) {
  if (target.machine().elfMachine == 0)
    throw CompileError("target '" + std::string(target.text(target.machine().name)) +
                       "' has no encodings; use -filetype=asm");
}

} // namespace

std::unique_ptr<Emitter> createEmitter(const Target &target, const Module &module,
                                       const CodeOptions &options) {
  if (options.emitsAssembly)
    return createAssemblyEmitter(target, module, options);
  requireEncodings(target);
  return std::make_unique<ObjectEmitter>(target, module, options);
}

std::unique_ptr<Writer> createWriter(const Target &target, const Module &module, const CodeOptions &options,
                                     FeatureSet defaultFeatures) {
  if (options.emitsAssembly)
    return createAssemblyWriter(target, module, options, defaultFeatures);
  requireEncodings(target);
  return createObjectWriter(target, module, options, defaultFeatures);
}

} // namespace pleat
