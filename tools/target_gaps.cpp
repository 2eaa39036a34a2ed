#include "target_gaps.h"

#include "describe/expression.h"
#include "ir/error.h"
#include "legalize/passes.h"
#include "pipeline/sources.h"
#include "text/parse.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace pleat {
namespace {

/// Whether the operation is a conversion that can go between the two types.
bool converts(Op op, Type from, Type to) {
  if (op == Op::Bitcast)
    return from != to && from.bits() == to.bits();
  if (op == Op::Splat)
    return to.isVector() && to.element() == from;
  if (from.lanes() != to.lanes())
    return false;
  switch (op) {
  case Op::Truncate: return from.isInteger() && to.isInteger() && from.bits() > to.bits();
  case Op::ZeroExtend:
  case Op::SignExtend: return from.isInteger() && to.isInteger() && from.bits() < to.bits();
  case Op::FExtend: return from.isFloat() && to.isFloat() && from.bits() < to.bits();
  case Op::FTruncate: return from.isFloat() && to.isFloat() && from.bits() > to.bits();
  case Op::FloatToSigned:
  case Op::FloatToUnsigned: return from.isFloat() && to.isInteger();
  case Op::SignedToFloat:
  case Op::UnsignedToFloat: return from.isInteger() && to.isFloat();
  default: return false;
  }
}

class GapFinder {
public:
  explicit GapFinder(const Target &target)
      : target_(target), features_(target.processors[0].features), pointer_(target.machine().pointer.name()) {
    for (const LegalType &legal : target.legalTypes)
      if ((legal.features & ~features_) == 0)
        types_.push_back(legal.type);
  }

  void run(llvm::raw_ostream &out) {
    tryCallsAndAddresses();
    for (const Type type : types_) {
      tryValues(type);
      for (const Op op : genericOperations)
        tryOperation(op, type);
    }
    for (const char *verdict : {"cannot do", "calls a library for"})
      for (const Gap &gap : gaps_)
        if (gap.verdict == verdict)
          out << verdict << ' ' << gap.what << (gap.types.empty() ? "" : ": ") << gap.types
              << (gap.cause.empty() ? "" : " (" + gap.cause + ")") << '\n';
    std::vector<std::string_view> unencoded;
    for (const Form &form : target_.forms)
      if (form.encoding.empty())
        unencoded.push_back(target_.text(form.name));
    if (target_.machine().elfMachine == 0)
      out << "cannot write objects: there is no elfMachine\n";
    else if (!unencoded.empty())
      out << "cannot encode: " << llvm::join(unencoded, ", ") << '\n';
  }

private:
  struct Gap {
    std::string verdict, what, cause, types;
  };

  void compileProbe(const std::string &text) const {
    ParsedModule parsed = parse("probe", text, names_, features_);
    ListedFunctions source(parsed.functions);
    PipelineOptions options;
    options.code.emitsAssembly = true;
    options.code.optimizationLevel = 0;
    compile(target_, parsed.module, source, options, llvm::nulls());
  }

  bool callsLibrary(const std::string &text) const {
    ParsedModule parsed = parse("probe", text, names_, features_);
    const CodeOptions options{.optimizationLevel = 0};
    PassContext context{target_, parsed.module, options, std::move(parsed.functions[0])};
    createLegalizer(context)->run();
    return llvm::any_of(context.function.localSymbols,
                        [](const LocalSymbol &symbol) { return symbol.kind == LocalSymbol::Kind::Library; });
  }

  void attemptFunction(const std::string &what, const std::string &types, const std::string &text) {
    Gap gap{"calls a library for", what, "", types};
    try {
      compileProbe(text);
      if (!callsLibrary(text))
        return;
    } catch (const CompileError &error) {
      gap.verdict = "cannot do";
      gap.cause = llvm::StringRef(error.what()).split('\n').first.split("'probe': ").second;
    }
    const auto known = std::ranges::find_if(
        gaps_, [&](const Gap &each) { return each.verdict == gap.verdict && each.what == what; });
    if (known == gaps_.end())
      gaps_.push_back(gap);
    else
      known->types += ", " + types;
  }

  void attempt(const std::string &what, const std::string &types, const std::string &code,
               const std::string &objects = "") {
    attemptFunction(what, types,
                    "function @probe(%p: " + pointer_ + ") {\n" + objects + "b0:\n" + code + "return\n}\n");
  }

  static std::string access(Type type) {
    return "%p align " + std::to_string(std::bit_ceil(type.bytes())) + " volatile\n";
  }
  static std::string load(const std::string &name, Type type) {
    return name + ": " + type.name() + " = load " + access(type);
  }
  static std::string store(const std::string &value, Type type) {
    return "store " + value + ", " + access(type);
  }
  static std::string result(Type type, const std::string &operation) {
    return "%r: " + type.name() + " = " + operation + "\n" + store("%r", type);
  }

  void tryCallsAndAddresses() {
    const Type pointer = target_.machine().pointer;
    attempt("a call", "", "call " + pointer_ + " @other()\n");
    attempt("an indirect call", "", "call %p()\n");
    attempt("the address of a symbol", "", store(pointer_ + " @other", pointer));
    attempt("the address of a stack object", "", store(pointer_ + " $0+8", pointer),
            "$0 = object 16 align 4\n");
    attempt("an over-aligned stack object", "", store(pointer_ + " $0", pointer),
            "$0 = object 16 align 256\n");
    attempt("a large stack frame", "", store(pointer_ + " $0", pointer), "$0 = object 1000000 align 4\n");
    attempt("a stack object of varying size", "", result(pointer, "stackallocate %p align 4"));
    attempt("an indirect jump", "", "indirectjump %p -> b1\nb1:\n");
    attempt("a trap", "", "trap\n");
    attempt("a fence", "", "fence\n");
  }

  void tryValues(Type type) {
    const std::string name = type.name();
    attempt("a constant", name, store(name + (type.elementBits() < 8 ? " 1" : " 77"), type));
    attemptFunction("a parameter and a result", name,
                    "function @probe(%a: " + name + ") results 1 {\nb0:\nreturn %a\n}\n");
    attempt("select", name,
            load("%a", type) + load("%b", type) + "%c: i1 = eq %p, " + pointer_ + " 0\n" +
                result(type, "select %c, %a, %b"));
    if (!type.isVector())
      return;
    attempt("extractlane", name, load("%a", type) + result(type.element(), "extractlane %a, i32 1"));
    attempt("insertlane", name,
            load("%a", type) + load("%b", type.element()) + result(type, "insertlane %a, %b, i32 1"));
  }

  void tryOperation(Op op, Type type) {
    const std::string spelling(infoOf(op).spelling);
    for (const Type to : types_)
      if (converts(op, type, to))
        attempt(spelling, type.name() + " to " + to.name(), load("%a", type) + result(to, spelling + " %a"));
    if (!has(op, OpInfo::Arithmetic | OpInfo::Compares) || model::takesFloats(op) != type.isFloat() ||
        (op == Op::ByteSwap && type.elementBits() % 16 != 0))
      return;
    std::string code, operation = spelling;
    for (int operand = 0; operand < infoOf(op).operandCount; ++operand) {
      code += load("%a" + std::to_string(operand), type);
      operation += (operand == 0 ? " %a" : ", %a") + std::to_string(operand);
    }
    if (!has(op, OpInfo::Compares))
      return attempt(spelling, type.name(), code + result(type, operation));
    code += "%c: " + type.withElement(i1).name() + " = " + operation + "\n";
    if (type.isVector())
      return attempt(spelling, type.name(), code + result(type.asInteger(), "sext %c"));
    attempt(spelling, type.name(), code + result(target_.machine().pointer, "zext %c"));
    attempt("a branch on " + spelling, type.name(),
            code + "branch %c -> b1, b2\nb1:\n" + store("%a0", type) + "jump -> b2\nb2:\n");
  }

  const Target &target_;
  text::TargetNames names_{target_};
  FeatureSet features_;
  std::string pointer_;
  std::vector<Type> types_;
  std::vector<Gap> gaps_;
};

} // namespace

void listGaps(const Target &target, llvm::raw_ostream &out) { GapFinder(target).run(out); }

} // namespace pleat
