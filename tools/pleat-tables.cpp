// Derives a target's tables from its description, and writes them as the bytes that Target reads.
#include "describe/describe.h"
#include "ir/error.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/WithColor.h>

namespace {

namespace cl = llvm::cl;

cl::OptionCategory category("Options");
cl::opt<std::string> input(cl::Positional, cl::Required, cl::desc("<description.td>"), cl::cat(category));
cl::list<std::string> includes("I", cl::Prefix, cl::desc("Look here for included files"),
                               cl::value_desc("directory"), cl::cat(category));
cl::opt<std::string> output("o", cl::desc("Write the tables"), cl::value_desc("file"), cl::cat(category));
cl::opt<std::string> depfile("depfile", cl::desc("Write a Makefile rule that names the files read"),
                             cl::value_desc("file"), cl::cat(category));
cl::opt<bool> dump("dump", cl::desc("Print what was derived"), cl::cat(category));

void writeFile(const std::string &path, llvm::StringRef contents) {
  llvm::Error error = llvm::writeToOutput(path, [&](llvm::raw_ostream &out) {
    out << contents;
    return llvm::Error::success();
  });
  if (error)
    throw pleat::CompileError("cannot write " + llvm::toString(std::move(error)));
}

std::string escapedForMake(llvm::StringRef path) {
  std::string escaped;
  for (const char letter : path) {
    if (letter == ' ' || letter == '#' || letter == '$')
      escaped += letter == '$' ? '$' : '\\';
    escaped += letter;
  }
  return escaped;
}

} // namespace

int main(int argc, char **argv) try {
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argc, argv, "Derives a target's tables from its description\n");
  std::vector<std::string> filesRead;
  const std::vector<std::byte> bytes = pleat::describe(input, includes, &filesRead).serialize();
  if (!output.empty())
    writeFile(output, {reinterpret_cast<const char *>(bytes.data()), bytes.size()});
  if (!depfile.empty()) {
    std::string rule = escapedForMake(output) + ":";
    for (const std::string &path : filesRead)
      rule += " " + escapedForMake(path);
    writeFile(depfile, rule + "\n");
  }
  if (dump)
    pleat::dumpTables(pleat::Target(bytes), llvm::outs());
  return 0;
} catch (const pleat::CompileError &error) {
  llvm::WithColor::error(llvm::errs(), "pleat-tables") << error.what() << '\n';
  return 1;
}
