// A program with a JIT, for tests/programs/jit_tools.py to run under gdb and perf. Its arguments are steps:
//
//   load FILE     loads an object
//   build         loads a function from the builder, `built`, which only calls hostCallback
//   build-lines   the same, with source positions in query.sql and udf.sql
//   call NAME     calls a function of the last object with hostCallback
//   free          frees the oldest object
//   churn FILE    loads and frees an object many times on several threads, each of which keeps one copy
//   orc FILE      loads an object with LLVM's own JIT, which tells gdb too
//   fork          goes on in a child process
//   pid           prints the process's id
//   stop          calls hostStop
//   hide, perf-map, jitdump FOLDER    set the options of later loads
#include <pleat/builder.h>
#include <pleat/jit.h>

#include <llvm/ExecutionEngine/Orc/Debugging/DebuggerSupport.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/Support/TargetSelect.h>

#include <deque>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

extern "C" [[gnu::noinline]] long hostCallback(long value) {
  asm volatile("");
  return value + 1;
}

extern "C" [[gnu::noinline]] void hostStop() { asm volatile(""); }

namespace {

namespace orc = llvm::orc;
using Entry = long(long (*)(long));

const llvm::ExitOnError check("error: ");

template <class T>
T valueOf(pleat::Result<T> result) {
  if (!result)
    check(llvm::createStringError(result.error()));
  return std::move(*result);
}

std::unique_ptr<llvm::MemoryBuffer> readFile(const std::string &path) {
  return check(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(path)));
}

std::string builtObject(bool hasPositions) {
  using Builder = pleat::FunctionBuilder;
  using Type = Builder::Type;
  Builder builder("built", {Type::Pointer}, Type::I64);
  const auto moveTo = [&](const std::string &file, unsigned line) {
    if (hasPositions)
      builder.setPosition(file, line);
  };
  moveTo("query.sql", 3);
  builder.store(builder.parameter(0), builder.stackSpace(200)); // Only an unwind table leads past this frame.
  moveTo("udf.sql", 40);
  const Builder::Value result =
      builder.call(Type::I64, builder.parameter(0), {builder.integer(Type::I64, 1)});
  moveTo("query.sql", 5);
  builder.returnValue(builder.binary(Builder::Binary::Mul, result, result));
  return valueOf(builder.compile());
}

class Host {
public:
  explicit Host(std::deque<std::string> words) : words_(std::move(words)) {}

  void run() {
    while (!words_.empty())
      step(next());
  }

private:
  std::string next() {
    std::string word = words_.at(0);
    words_.pop_front();
    return word;
  }

  pleat::LoadedObject load(std::string_view object) const {
    return valueOf(pleat::LoadedObject::load(object, {}, options_));
  }

  void churn(std::string_view object) {
    std::mutex mutex;
    std::vector<std::jthread> threads;
    while (threads.size() < 4)
      threads.emplace_back([&] {
        pleat::LoadedObject kept = load(object);
        for (int round = 0; round < 25; ++round)
          kept = load(object);
        const std::scoped_lock lock(mutex);
        objects_.push_back(std::move(kept));
      });
  }

  void loadWithOrc(const std::string &path) {
    llvm::InitializeNativeTarget();
    orc_ = check(orc::LLJITBuilder().create());
    check(orc::enableDebuggerSupport(*orc_));
    check(orc_->addObjectFile(readFile(path)));
    check(orc_->lookup("other"));
  }

  static void goOnInChild() {
    if (const pid_t child = fork(); child != 0) {
      int status = -1;
      waitpid(child, &status, 0);
      _exit(status != 0);
    }
  }

  void step(const std::string &word) {
    if (word == "load")
      objects_.push_back(load(readFile(next())->getBuffer()));
    else if (word == "build" || word == "build-lines")
      objects_.push_back(load(builtObject(word == "build-lines")));
    else if (word == "call")
      objects_.back().find<Entry>(next())(hostCallback);
    else if (word == "free")
      objects_.pop_front();
    else if (word == "churn")
      churn(readFile(next())->getBuffer());
    else if (word == "orc")
      loadWithOrc(next());
    else if (word == "fork")
      goOnInChild();
    else if (word == "pid")
      (llvm::outs() << getpid() << "\n").flush();
    else if (word == "stop")
      hostStop();
    else if (word == "hide")
      options_.informsDebugger = false;
    else if (word == "perf-map")
      options_.writesPerfMap = true;
    else if (word == "jitdump")
      options_.jitdumpFolder = next();
    else
      check(llvm::createStringError("unknown step '" + word + "'"));
  }

  std::deque<std::string> words_;
  pleat::JitOptions options_;
  std::deque<pleat::LoadedObject> objects_;
  std::unique_ptr<orc::LLJIT> orc_;
};

} // namespace

int main(int count, char **words) { Host({words + 1, words + count}).run(); }
