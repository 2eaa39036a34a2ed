#include "pipeline/pass_results.h"

#include "target/match.h"
#include "target/type_shapes.h"
#include "target/verifier.h"

namespace pleat {
namespace {

class ResultVerifier final : public TargetVerifier {
public:
  explicit ResultVerifier(const PassContext &context)
      : TargetVerifier(context.function, context.module, context.target) {}

  void checkNoSwitches() {
    forEachNode([&](const Node &node) { require(node.op != Op::Switch, "a switch is left"); });
  }

  void checkLegalTypes() {
    const TypeShapes shapes(target_, function_.attributes.features);
    const auto requireLegal = [&](Range values) {
      for (const Value value : values.of(function_.values))
        require(shapes.isLegal(function_.typeOf(value)),
                "the type " + function_.typeOf(value).name() + " is not legal");
    };
    requireLegal(function_.parameters);
    forEachBlock([&] {
      requireLegal(function_[block_].parameters);
      forEachInstruction([&](const Node &node) {
        require(node.type.isNone() || shapes.isLegal(node.type) ||
                    (node.type == i1 && has(node.op, OpInfo::Compares)) || isChain(node),
                "the type " + node.type.name() + " is not legal");
        if (node.op == Op::Call)
          requireLegal(function_.calls[node.index()].results);
        if (node.op == Op::Call || node.op == Op::Return)
          requireLegal(node.operands);
      });
    });
  }

  void checkLandingsAttached() {
    forEachBlock([&] {
      BlockId pad; // Of the last instruction.
      forEachInstruction([&](const Node &node) {
        require(node.op == Op::Try ? pad == edges()[1].to : !pad,
                "a call with a landing pad and its 'try' are apart");
        pad = node.op == Op::Call ? function_.calls[node.index()].landing : BlockId();
      });
    });
  }

  void checkNoStackObjects() {
    forEachNode([&](const Node &node) {
      for (const Value operand : node.operands.of(function_.values))
        require(!is(operand, Op::StackAddress), "a stack object is left");
    });
  }

private:
  void forEachNode(auto visit) {
    forEachBlock([&] { forEachInstruction(visit); });
  }
};

} // namespace

void verifyNoSwitches(const PassContext &context) { ResultVerifier(context).checkNoSwitches(); }
void verifyLegalTypes(const PassContext &context) { ResultVerifier(context).checkLegalTypes(); }
void verifyLandingsAttached(const PassContext &context) { ResultVerifier(context).checkLandingsAttached(); }
void verifyNoStackObjects(const PassContext &context) { ResultVerifier(context).checkNoStackObjects(); }

} // namespace pleat
