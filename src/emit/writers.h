// The two kinds of output, between which emit.cpp chooses.
#pragma once

#include "emit/emit.h"

namespace pleat {

std::unique_ptr<Writer> createObjectWriter(const Target &target, const Module &module,
                                           const CodeOptions &options, FeatureSet defaultFeatures);
std::unique_ptr<Emitter> createAssemblyEmitter(const Target &target, const Module &module,
                                               const CodeOptions &options);
std::unique_ptr<Writer> createAssemblyWriter(const Target &target, const Module &module,
                                             const CodeOptions &options, FeatureSet defaultFeatures);

} // namespace pleat
