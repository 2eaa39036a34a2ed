#include "target_gaps.h"

#include "describe/expression.h"
#include "ir/error.h"
#include "pipeline/sources.h"
#include "settings/features.h"
#include "text/parse.h"

#include <llvm/ADT/MapVector.h>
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

/// Something that the target cannot do, or does by a call.
struct Gap {
  std::string what;
  std::string cause;  ///< Empty if it only calls a library.
  std::string remedy; ///< The features of which any one would close the gap.
  std::string types;

  /// The cause without its types, since one missing instruction fails at several.
  llvm::StringRef family() const { return llvm::StringRef(cause).split('(').first; }
  bool isRoot() const { return family() == "cannot select " + what; }
  std::string text() const {
    return what + (remedy.empty() ? "" : " without " + remedy) + (types.empty() ? "" : ": " + types);
  }
};

/// Each cause is told once, with the operation that it names or else with the first that it stops.
void printFailures(const std::vector<Gap> &gaps, llvm::raw_ostream &out) {
  llvm::MapVector<llvm::StringRef, std::vector<const Gap *>> byCause;
  for (const Gap &gap : gaps)
    if (!gap.cause.empty())
      byCause[gap.family()].push_back(&gap);
  for (std::vector<const Gap *> &group : llvm::make_second_range(byCause)) {
    const auto root = std::ranges::find_if(group, &Gap::isRoot);
    const Gap *head = root != group.end() ? *root : group[0];
    out << "cannot do " << head->text() << " (" << head->cause << ")\n";
    std::vector<llvm::StringRef> others;
    for (const Gap *gap : group)
      if (gap->what != head->what && !llvm::is_contained(others, gap->what))
        others.emplace_back(gap->what);
    if (!others.empty())
      out << "  nor, for that reason: " << llvm::join(others, ", ") << '\n';
  }
}

/// Operations that need a library at the same types, under the same features, share a line.
void printLibraryCalls(const std::vector<Gap> &gaps, llvm::raw_ostream &out) {
  std::vector<Gap> lines;
  for (const Gap &gap : gaps) {
    if (!gap.cause.empty())
      continue;
    const auto alike = std::ranges::find_if(
        lines, [&](const Gap &line) { return line.types == gap.types && line.remedy == gap.remedy; });
    if (alike == lines.end())
      lines.push_back(gap);
    else
      alike->what += ", " + gap.what;
  }
  for (const Gap &line : lines)
    out << "calls a library for " << line.text() << '\n';
}

class GapFinder {
public:
  explicit GapFinder(const Target &target)
      : target_(target), usual_(featuresFor(target, {})), features_(usual_),
        pointer_(target.machine().pointer.name()) {}

  void run(llvm::raw_ostream &out) {
    tryCallsAndAddresses();
    for (const LegalType &legal : target_.legalTypes) {
      if (!enable(legal.features))
        continue;
      tryValues(legal.type);
      for (const Op op : genericOperations)
        tryOperation(op, legal.type);
      tryConversions(legal);
    }
    printFailures(gaps_, out);
    printLibraryCalls(gaps_, out);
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
  FeatureSet joined(FeatureSet features, FeatureSet added) const {
    for (; added != 0; added &= added - 1)
      features |= target_.features[std::countr_zero(added)].implied;
    return withAbsences(target_.features, features);
  }

  /// Sets the features for the next probes. Returns false if no function can have them.
  bool enable(FeatureSet needed) {
    features_ = joined(usual_, needed);
    return (needed & ~features_) == 0;
  }

  /// Nothing if the function compiles with no call to a library. Otherwise the error, if there is one.
  std::optional<std::string> troubleWith(const std::string &text, FeatureSet features) const try {
    ParsedModule parsed = parse("probe", text, names_, features);
    ListedFunctions source(parsed.functions);
    PipelineOptions options;
    options.code.emitsAssembly = true;
    options.code.optimizationLevel = 0;
    bool callsLibrary = false;
    options.receiver = [&](const Function &function) {
      callsLibrary = llvm::any_of(function.localSymbols, [](const LocalSymbol &symbol) {
        return symbol.kind == LocalSymbol::Kind::Library;
      });
    };
    compile(target_, parsed.module, source, options, llvm::nulls());
    return callsLibrary ? std::optional(std::string()) : std::nullopt;
  } catch (const CompileError &error) {
    const llvm::StringRef line = llvm::StringRef(error.what()).split('\n').first;
    return (line.contains("'probe': ") ? line.split("'probe': ").second : line).str();
  }

  /// The features that make the function compile, or spare it a call, except those that imply another such.
  std::string remedyFor(const std::string &text, bool fails) const {
    const auto helps = [&](FeatureSet added) {
      const std::optional<std::string> trouble = troubleWith(text, joined(features_, added));
      return !trouble || (fails && trouble->empty());
    };
    FeatureSet optional = 0, helpful = 0;
    for (const auto [index, feature] : llvm::enumerate(target_.features))
      if (feature.unless == 0 && feature.excluded == 0 && feature.vectorBits == 0 && !feature.isAbi)
        optional |= FeatureSet{1} << index & ~features_;
    if (optional == 0 || !helps(optional))
      return {};
    for (; optional != 0; optional &= optional - 1)
      helpful |= helps(optional & -optional) ? optional & -optional : 0;
    std::vector<std::string> names;
    for (const auto [index, feature] : llvm::enumerate(target_.features))
      if ((feature.implied & helpful) == FeatureSet{1} << index)
        names.push_back("+" + std::string(target_.text(feature.name)));
    return names.empty() ? "several features" : llvm::join(names, " or ");
  }

  void attemptFunction(const std::string &what, const std::string &types, const std::string &text) {
    const std::optional<std::string> trouble = troubleWith(text, features_);
    if (!trouble)
      return;
    const Gap gap{what, *trouble, remedyFor(text, !trouble->empty()), types};
    const auto known = std::ranges::find_if(gaps_, [&](const Gap &each) {
      return each.what == what && each.family() == gap.family() && each.remedy == gap.remedy;
    });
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

  void tryConversions(const LegalType &from) {
    for (const LegalType &to : target_.legalTypes)
      for (const Op op : genericOperations)
        if (const std::string spelling(infoOf(op).spelling);
            converts(op, from.type, to.type) && enable(from.features | to.features))
          attempt(spelling, from.type.name() + " to " + to.type.name(),
                  load("%a", from.type) + result(to.type, spelling + " %a"));
  }

  void tryOperation(Op op, Type type) {
    const std::string spelling(infoOf(op).spelling);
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
      return attempt(spelling, type.name(),
                     code + (isMask(type) ? store("%c", type) : result(type.asInteger(), "sext %c")));
    attempt(spelling, type.name(), code + result(target_.machine().pointer, "zext %c"));
    attempt("a branch on " + spelling, type.name(),
            code + "branch %c -> b1, b2\nb1:\n" + store("%a0", type) + "jump -> b2\nb2:\n");
  }

  const Target &target_;
  text::TargetNames names_{target_};
  FeatureSet usual_, features_;
  std::string pointer_;
  std::vector<Gap> gaps_;
};

} // namespace

void listGaps(const Target &target, llvm::raw_ostream &out) { GapFinder(target).run(out); }

} // namespace pleat
