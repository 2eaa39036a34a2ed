#pragma once

#include "target/pass.h"

namespace pleat {

/// Removes extensions, by making narrow values wide where they are defined.
std::unique_ptr<Pass> createWidening(PassContext &context);
/// Lets addresses whose offsets are too large share a nearer base.
std::unique_ptr<Pass> createOffsetSplitting(PassContext &context);
/// Moves the edge to each landing pad to where its call is.
std::unique_ptr<Pass> createLandingAttachment(PassContext &context);
/// Turns legal generic code into the target's instructions.
std::unique_ptr<Pass> createSelector(PassContext &context);
/// Replaces two selected instructions by one: paired accesses, write-back, and arithmetic that compares too.
std::unique_ptr<Pass> createInstructionFusion(PassContext &context);

} // namespace pleat
