// Moves a loop's test from its top to its bottom. The way in gets a copy of the header, which guards the
// loop.
//
//   jump header(0)                                 branch (slt 0, %n), body(0), exit
//   header(%i): branch (slt %i, %n), body, exit    body(%i): ...
//   body: ...                               ->         %next = add %i, 1
//         jump header(add %i, 1)                       branch (slt %next, %n), body(%next), exit
//
// The body then runs whenever the loop is entered, so its loads may be hoisted.
#include "optimize/duplicator.h"
#include "optimize/loops/shape.h"

namespace pleat::optimize {
namespace {

constexpr unsigned maxHeaderSize = 16, maxHeaderSizeForSize = 4;

class Rotation final : public Step {
public:
  using Step::Step;

  bool run() override {
    if (!prepareLoops(function_, flow_))
      return false;
    duplicator_.start();
    for (LoopId id(0); id.index < flow_.loops().size(); ++id.index) {
      const LoopShape shape(function_, flow_, id);
      const auto exits = [&](BlockId block) {
        return terminatorOf(function_, block) == Op::Branch &&
               llvm::any_of(function_[block].successors.of(function_.edges),
                            [&](const Edge &edge) { return !shape.contains(edge.to); });
      };
      if (shape.latch.block && exits(shape.header) && !exits(shape.latch.block) &&
          sizeOfCopy(function_, shape.header,
                     function_.attributes.optimizesForSize ? maxHeaderSizeForSize : maxHeaderSize)) {
        rotated_.emplace_back(shape.header, shape.entry.edge);
        movePragmas(shape);
      }
    }
    for (const auto &[header, entry] : rotated_) {
      const BlockId guard = duplicator_.copy({&header, 1});
      function_[entry].to = guard;
    }
    rotated_.clear();
    return duplicator_.finish();
  }

private:
  void movePragmas(const LoopShape &shape) {
    auto &loops = function_.source->loops;
    const SourceLoop pragmas = loops.lookup(shape.header.index);
    const bool hasPragmas = loops.erase(shape.header.index);
    for (const Edge &edge : function_[shape.header].successors.of(function_.edges))
      if (shape.contains(edge.to) && hasPragmas)
        loops[edge.to.index] = pragmas;
      else if (shape.contains(edge.to))
        loops.erase(edge.to.index);
  }

  Duplicator duplicator_{bench_};
  std::vector<std::pair<BlockId, EdgeId>> rotated_;
};

} // namespace

StepPointer createRotation(Workbench &bench) { return std::make_unique<Rotation>(bench); }

} // namespace pleat::optimize
