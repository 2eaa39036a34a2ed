#include "prove/solver.h"

#include "ir/error.h"

#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

namespace pleat::prove {
namespace {

struct TemporaryFile {
  explicit TemporaryFile(llvm::StringRef text) {
    int descriptor = -1;
    std::error_code error = llvm::sys::fs::createTemporaryFile("pleat", "smt2", descriptor, path);
    if (!error) {
      remover.setFile(path);
      llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/true);
      stream << text;
      stream.close();
      error = stream.error();
      stream.clear_error();
    }
    if (error)
      throw CompileError("cannot write a temporary file for the solver: " + error.message());
  }

  llvm::SmallString<128> path;
  llvm::FileRemover remover;
};

/// What the solver prints. Empty if it crashes, as Z3 does on a few questions.
std::string runSolver(const std::string &script) {
  llvm::SmallString<128> program(
      llvm::sys::path::parent_path(llvm::sys::fs::getMainExecutable(nullptr, nullptr)));
  llvm::sys::path::append(program, "..", "libexec", "pleat-solver");
  const TemporaryFile input(script), output("");
  std::string cause;
  const int status =
      llvm::sys::ExecuteAndWait(program, {program}, std::nullopt,
                                {input.path.str(), output.path.str(), output.path.str()}, 0, 0, &cause);
  constexpr int crashed = -2, firstInternalError = 101, lastInternalError = 114;
  if (status == crashed || (status >= firstInternalError && status <= lastInternalError))
    return {};
  const auto printed = llvm::MemoryBuffer::getFile(output.path);
  if (status != 0 || !printed)
    throw CompileError("cannot run the solver " + program.str().str() + ": " +
                       (printed && cause.empty() ? (*printed)->getBuffer().rtrim().str() : cause));
  return (*printed)->getBuffer().str();
}

} // namespace

Answer solve(const Question &question, unsigned effort) {
  const std::string printed =
      runSolver("(set-option :rlimit " + std::to_string(effort) + ")\n" + question.text());
  llvm::SmallVector<llvm::StringRef> lines;
  llvm::StringRef(printed).split(lines, '\n');
  if (lines[0] == "unsat")
    return {Status::Proved};
  if (lines[0] != "sat") {
    if (lines[0].starts_with("(error") && !lines[0].contains("resource") && !lines[0].contains("canceled"))
      throw CompileError("the solver does not understand a question: " + lines[0].str());
    return {Status::Tested};
  }
  Answer answer{Status::Refuted};
  for (auto [variable, line] : llvm::zip(question.variables, llvm::drop_begin(lines))) {
    const unsigned radix = line.consume_front("#x") ? 16 : line.consume_front("#b") ? 2 : 10;
    llvm::APInt value;
    if (!line.getAsInteger(radix, value))
      answer.values.push_back(value.zextOrTrunc(variable.width()));
  }
  const bool isConfirmed =
      answer.values.size() == question.variables.size() && question.holdsFor(answer.values);
  return isConfirmed ? answer : Answer{Status::Tested};
}

} // namespace pleat::prove
