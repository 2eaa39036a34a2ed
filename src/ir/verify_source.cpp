// Checks the SourceFacts of imported code: that each index leads somewhere, and that each call agrees with
// what is said about it.
#include "ir/source_facts.h"
#include "ir/verifier.h"

namespace pleat {
namespace {

class SourceVerifier final : public Verifier {
public:
  using Verifier::Verifier;

  void run() {
    require(function_.source != nullptr, "imported code lacks its source facts");
    const SourceFacts &source = *function_.source;
    require(source.calls.size() == function_.calls.size() &&
                source.objects.size() == function_.stackObjects.size(),
            "a call or a stack object lacks its source facts");
    checkLayout(source.result, function_.signature);
    checkGlobal(source.personality);
    for (const LandingClauses &pad : source.pads)
      for (const LandingClauses::Clause &clause : pad.clauses)
        for (const SymbolId type : clause.types)
          checkGlobal(type);
    forEachBlock([&] {
      forEachInstruction([&](const Node &node) {
        if (node.op == Op::Call)
          checkCall(function_.calls[node.index()], source.calls[node.index()]);
      });
    });
  }

private:
  void checkGlobal(SymbolId symbol) const {
    require(!symbol || !symbol.isLocal(),
            "a personality or the type of an exception must be a global symbol");
  }

  void checkLayout(const ValueLayout &layout, const Signature &signature) const {
    require(layout.fields.empty() || layout.fields.count == signature.results.count,
            "the layout of the result needs one field for each result");
  }

  void checkCall(const CallSite &site, const SourceCall &call) const {
    const SourceFacts &source = *function_.source;
    const bool isAssembly = call.assembly != SourceCall::none;
    require(!site.landing || (call.pad < source.pads.size() && source.personality),
            "a call with a landing pad needs the pad's clauses, and a personality");
    require((!isAssembly && call.intrinsic.empty()) || is(function_.operand(node_, 0), Op::Undefined),
            "an intrinsic or an assembly statement has no callee");
    if (!isAssembly)
      return checkLayout(call.result, site.signature);
    require(call.assembly < source.assemblies.size(), "there is no such assembly statement");
    size_t inputs = 0, outputs = 0;
    for (const SourceAssembly::Argument &argument : source.assemblies[call.assembly].arguments)
      inputs += argument.value.fields.count;
    for (const ValueLayout &output : source.assemblies[call.assembly].outputs)
      outputs += output.fields.count;
    // An asm goto has one more result.
    require(inputs == site.signature.parameters.count && site.results.count - outputs <= 1,
            "the operands and results do not match the assembly statement's");
  }
};

} // namespace

void verifySourceFacts(const Function &function, const Module &module) {
  SourceVerifier(function, module).run();
}

} // namespace pleat
