// The time from a small function's IR to its address, for Pleat and for LLVM's ORC. Neither runs IR passes.
// Making the module, starting ORC and freeing the code are not timed.
#include <pleat/jit.h>
#include <pleat/llvm.h>

#include <llvm/AsmParser/Parser.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>

#include <ctime>

namespace {

namespace orc = llvm::orc;
using Count = int64_t(const int64_t *, const int64_t *);

constexpr unsigned rounds = 200;
constexpr const char *source = R"(
define i64 @count(ptr %begin, ptr %end) {
entry:
  br label %head
head:
  %row = phi ptr [%begin, %entry], [%next, %body]
  %count = phi i64 [0, %entry], [%more, %body]
  %isDone = icmp eq ptr %row, %end
  br i1 %isDone, label %done, label %body
body:
  %price = load i64, ptr %row
  %place = getelementptr i64, ptr %row, i64 1
  %quantity = load i64, ptr %place
  %total = mul i64 %price, %quantity
  %isLarge = icmp sgt i64 %total, 500
  %isCheap = icmp slt i64 %price, 90
  %holds = and i1 %isLarge, %isCheap
  %one = zext i1 %holds to i64
  %more = add i64 %count, %one
  %next = getelementptr i64, ptr %row, i64 2
  br label %head
done:
  ret i64 %count
})";

const llvm::ExitOnError check("error: ");

void require(bool holds, const llvm::Twine &message) {
  if (!holds)
    check(llvm::createStringError(message));
}

double cpuMicroseconds() {
  timespec now{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return 1e6 * now.tv_sec + 1e-3 * now.tv_nsec;
}

/// Stops the clock, and tries the code.
double timeSince(double start, Count *count) {
  const double time = cpuMicroseconds() - start;
  const int64_t rows[] = {50, 11, 50, 10, 95, 20, 89, 6};
  require(count(std::begin(rows), std::end(rows)) == 2, "the compiled function is wrong");
  return time;
}

template <class Round>
double median(Round round) {
  std::vector<double> times;
  while (times.size() < rounds) {
    auto context = std::make_unique<llvm::LLVMContext>();
    llvm::SMDiagnostic fault;
    auto module = llvm::parseAssemblyString(source, fault, *context);
    times.push_back(round(orc::ThreadSafeModule(std::move(module), std::move(context))));
  }
  llvm::sort(times);
  return times[rounds / 2];
}

double orcLatency(llvm::CodeGenOptLevel level) {
  auto machine = check(orc::JITTargetMachineBuilder::detectHost());
  const auto jit =
      check(orc::LLJITBuilder().setJITTargetMachineBuilder(machine.setCodeGenOptLevel(level)).create());
  return median([&](orc::ThreadSafeModule module) {
    const auto tracker = jit->getMainJITDylib().createResourceTracker();
    const double start = cpuMicroseconds();
    check(jit->addIRModule(tracker, std::move(module)));
    const double time = timeSince(start, check(jit->lookup("count")).toPtr<Count>());
    check(tracker->remove());
    return time;
  });
}

double pleatLatency(unsigned level) {
  return median([&](orc::ThreadSafeModule module) {
    const double start = cpuMicroseconds();
    const auto object = pleat::compile(*module.getModuleUnlocked(), {.optimizationLevel = level});
    require(static_cast<bool>(object), object.error());
    const auto code = pleat::LoadedObject::load(*object);
    require(static_cast<bool>(code), code.error());
    return timeSince(start, code->find<Count>("count"));
  });
}

} // namespace

int main() {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  const std::pair<const char *, double> results[] = {{"ORC -O2", orcLatency(llvm::CodeGenOptLevel::Default)},
                                                     {"ORC -O0", orcLatency(llvm::CodeGenOptLevel::None)},
                                                     {"pleat -O2", pleatLatency(2)},
                                                     {"pleat -O0", pleatLatency(0)}};
  llvm::outs() << "### JIT latency, the median of " << rounds << "\n\n"
               << "| Compiler       | Microseconds |\n"
               << "| -------------- | -----------: |\n";
  for (const auto &[name, time] : results)
    llvm::outs() << llvm::format("| %-14s | %12.0f |\n", name, time);
}
