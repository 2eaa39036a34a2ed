// Moves the edge to each landing pad to just after the call that may throw.
//
//   b0: try b1, pad                b0: jump b1
//   b1: %r = call @f       ->      b1: %r = call @f
//       ...                            try b2, pad
//                                  b2: ...
//
// Until now the Try has come before its call, so that whatever the pad needs is computed before the call,
// however the generic passes move code. The allocator needs the edge at the point where control really
// leaves.
#include "ir/builder.h"
#include "select/passes.h"

namespace pleat {
namespace {

class LandingAttachment final : public Pass {
public:
  using Pass::Pass;

  void run() override {
    if (!function_.mayContain(Op::Try))
      return;
    edges_.resize(function_.blocks.size());
    builder_.rewrite(function_, [&](Value value) {
      const Node node = function_[value];
      if (node.op == Op::Try) {
        const auto edges = function_[builder_.block()].successors.of(function_.edges);
        edges_[edges[1].to] = edges[1];
        builder_.jump(edges[0].to);
        return;
      }
      builder_.place(value);
      if (node.op != Op::Call)
        return;
      const CallSite &site = function_.calls[node.index()];
      for (const Value result : site.results.of(function_.values))
        function_[result].block = builder_.block();
      if (!site.landing)
        return;
      const Edge &landing = edges_[site.landing];
      const Edge edges[] = {{function_.addBlock(), {}, 1 - landing.probability, true}, landing};
      function_.setSuccessors(builder_.block(), edges);
      builder_.add(Op::Try, Type(), {}, site.action);
      builder_.open(edges[0].to);
    });
    flow_.update(function_);
  }

private:
  Builder builder_;
  IdVector<BlockId, Edge> edges_; ///< By the landing pad that each leads to.
};

} // namespace

std::unique_ptr<Pass> createLandingAttachment(PassContext &context) {
  return std::make_unique<LandingAttachment>(context);
}

} // namespace pleat
