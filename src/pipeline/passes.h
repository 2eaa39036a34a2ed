#pragma once

#include "target/pass.h"

namespace pleat {

struct PassEntry {
  std::string_view name;
  std::unique_ptr<Pass> (*create)(PassContext &);
  bool isOptional; ///< Left out at -O0.
};

/// The pipeline between import and emission, in order.
std::span<const PassEntry> pipelinePasses();

} // namespace pleat
