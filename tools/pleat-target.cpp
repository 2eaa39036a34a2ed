// The command that checks a description and says what is derived from it.
#include "describe/derivation.h"
#include "describe/explain.h"
#include "describe/source.h"
#include "describe/unused.h"
#include "heap.h"
#include "ir/error.h"
#include "target/hooks.h"
#include "target_gaps.h"
#include "target_proofs.h"
#include "testing/campaign.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/WithColor.h>

namespace {

namespace cl = llvm::cl;

cl::OptionCategory category("Options");
cl::list<std::string> words(cl::Positional, cl::desc("COMMAND TARGET [INSTRUCTION]"), cl::cat(category));
cl::list<std::string> includes("I", cl::Prefix, cl::desc("Look here first for included files"),
                               cl::value_desc("directory"), cl::cat(category));
cl::opt<bool> json("json", cl::desc("folds, prove: print JSON"), cl::cat(category));
cl::list<std::string> why("why", cl::multi_val(2), cl::desc("folds: explain a pair, or why it is none"),
                          cl::value_desc("REGISTER_FORM MEMORY_FORM"), cl::cat(category));
cl::opt<std::string> only("only", cl::desc("test: only the forms whose names match"), cl::value_desc("regex"),
                          cl::cat(category));
cl::opt<bool> records("record", cl::desc("test, prove: record the results beside the description"),
                      cl::cat(category));
cl::opt<bool> simulates("simulate", cl::desc("test: act as if the processor lacked those instructions"),
                        cl::cat(category));
cl::opt<bool> fresh("fresh", cl::desc("prove: use no earlier result"), cl::cat(category));
cl::opt<bool> onlyOwn("own", cl::desc("settings: only those that the description adds"), cl::cat(category));

void folds(const std::string &path, llvm::raw_ostream &out) {
  using namespace pleat::model;
  if (why.size() > 2 || (json && !why.empty()))
    throw pleat::CompileError("--why explains one pair, and only in words");
  Source source(path, includes);
  Description description;
  deriveThroughFolds(source, description);
  if (why.empty())
    return json ? printFoldsAsJson(description, out) : printFolds(description, out);
  const unsigned plain = formNamed(description, why[0]), folded = formNamed(description, why[1]);
  out << explainFold(description, plain, folded) << '\n';
}

void test(const std::string &path, llvm::raw_ostream &out) {
  using namespace pleat::model;
  Source source(path, includes);
  Description description;
  deriveThroughFolds(source, description);
  llvm::SmallString<128> recording(path);
  llvm::sys::path::replace_extension(recording, "recorded");
  const bool passes =
      pleat::testing::runCampaign(description, foldRowsOf(description), readTestBed(source, description),
                                  {only, recording.str().str(), records, simulates}, out);
  out.flush();
  if (!passes)
    throw pleat::CompileError("some tests failed");
}

void check(const std::string &path, llvm::raw_ostream &out) {
  using namespace pleat::model;
  Source source(path, includes);
  Description description;
  derive(source, description);
  const std::vector<std::byte> bytes = description.tables.serialize();
  const pleat::Target target(bytes);
  pleat::hooksOf(target); // It throws for unknown hooks.
  for (const pleat::PassingRule &rule : target.passingRules)
    if (!rule.mistake.empty())
      throw pleat::CompileError(std::string(target.text(rule.mistake)));
  out << target.text(target.machine().name) << " is valid: " << target.forms.size() << " forms, "
      << target.rules.size() << " rules, " << target.folds.size() << " folds\n";
  pleat::listGaps(target, out);
  if (const std::vector<std::string> names = findUnselected(source, description); !names.empty())
    out << "never selects, so only assembly can name: " << llvm::join(names, ", ") << '\n';
  for (const std::string &message : findUnusedRecords(source, description))
    out << message << '\n';
}

void files(const std::string &path, llvm::raw_ostream &out) {
  for (const std::string &file : pleat::model::Source(path, includes).files())
    out << file << '\0';
}

struct Verb {
  llvm::StringRef usage, help;
  void (*run)(const std::string &path, llvm::raw_ostream &out);

  llvm::StringRef name() const { return usage.split(' ').first; }
};

constexpr Verb verbs[] = {
    {"check TARGET", "Validate it, and list what it cannot do yet and what it never uses", check},
    {"explain TARGET INSTRUCTION", "Show what is derived for an instruction or a form, and the views refused",
     [](const std::string &path, llvm::raw_ostream &out) {
       pleat::explainInstruction(path, includes, words[2], out);
     }},
    {"prove TARGET", "Prove every entry of its tables, and list those that are only tested",
     [](const std::string &path, llvm::raw_ostream &out) {
       pleat::proveTarget(path, includes, {json, fresh, records}, out);
     }},
    {"folds TARGET", "List the pairs of register and memory forms", folds},
    {"test TARGET", "Run every form and every pair, and compare them with their semantics", test},
    {"docs TARGET", "Write its instruction reference, as Markdown",
     [](const std::string &path, llvm::raw_ostream &out) { pleat::writeReference(path, includes, out); }},
    {"settings TARGET", "List what becomes of LLVM's attributes, flags and options, as Markdown",
     [](const std::string &path, llvm::raw_ostream &out) {
       pleat::writeSettings(path, includes, onlyOwn, out);
     }},
    {"files TARGET", "List the files that it is read from, each ended by a zero byte", files},
    {"tables TARGET", "Write the tables as bytes, which is how libpleat loads a description",
     [](const std::string &path, llvm::raw_ostream &out) {
       const std::vector<std::byte> bytes = pleat::loadTables(path, includes);
       out.write(reinterpret_cast<const char *>(bytes.data()), bytes.size());
     }},
    {"dump TARGET", "List every form, fold, rule and permutation",
     [](const std::string &path, llvm::raw_ostream &out) {
       pleat::dumpTables(pleat::Target(pleat::loadTables(path, includes)), out);
     }},
};

std::string overview() {
  constexpr unsigned usageWidth = 28;
  std::string text =
      "Checks and explains descriptions. TARGET is a built-in target's name or a .td file.\n\n";
  llvm::raw_string_ostream out(text);
  for (const Verb &verb : verbs)
    out << "  " << llvm::left_justify(verb.usage, usageWidth) << verb.help << '\n';
  return text;
}

void run(llvm::raw_ostream &out) {
  if (words.empty())
    throw pleat::CompileError("expected a command; try --help");
  const Verb *verb = std::ranges::find(verbs, words[0], &Verb::name);
  if (verb == std::end(verbs))
    throw pleat::CompileError("unknown command '" + words[0] + "'; try --help");
  if (words.size() != verb->usage.count(' ') + 1)
    throw pleat::CompileError("expected " + verb->usage.str());
  verb->run(pleat::descriptionPath(words[1]), out);
}

} // namespace

int main(int argc, char **argv) try {
  pleat::prepareHeap();
  cl::HideUnrelatedOptions(category);
  cl::SetVersionPrinter([](llvm::raw_ostream &out) { out << "Pleat " PLEAT_VERSION "\n"; });
  cl::ParseCommandLineOptions(argc, argv, overview());
  run(llvm::outs());
  return 0;
} catch (const pleat::CompileError &error) {
  llvm::WithColor::error(llvm::errs(), "pleat-target") << error.what() << '\n';
  return 1;
}
