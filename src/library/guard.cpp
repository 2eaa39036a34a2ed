#include "library/guard.h"

#include <csetjmp>
#include <exception>

namespace pleat {
namespace {

struct Recovery {
  std::jmp_buf place;
  std::string message;
};
thread_local Recovery *innermost = nullptr;

/// Uses longjmp, because the code that asserts was compiled to expect no exception from an assertion.
void recover(const char *fault, const char *file, unsigned line) {
  if (!innermost)
    return;
  innermost->message = std::string("internal error at ") + (file ? file : "") + ":" + std::to_string(line) +
                       ": " + (fault ? fault : "unreachable code");
  std::longjmp(innermost->place, 1);
}

/// A function of its own, so that longjmp can clobber no local variable.
[[gnu::noinline]] bool completes(llvm::function_ref<void()> work, Recovery &recovery) {
  if (setjmp(recovery.place) != 0)
    return false;
  try {
    work();
    return true;
  } catch (const std::bad_alloc &) {
    recovery.message = "out of memory";
  } catch (const std::exception &error) {
    recovery.message = error.what();
  }
  return false;
}

} // namespace

std::optional<Failure> runGuarded(llvm::function_ref<void()> work) {
  Recovery recovery;
  Recovery *outer = std::exchange(innermost, &recovery);
  const bool isComplete = completes(work, recovery);
  innermost = outer;
  return isComplete ? std::nullopt : std::optional(Failure{std::move(recovery.message)});
}

// The linker's --wrap sends the library's own assertions here, and nobody else's.
[[noreturn]] void realAssertion(const char *, const char *, unsigned,
                                const char *) asm("__real___assert_fail");
[[noreturn]] void failedAssertion(const char *, const char *, unsigned,
                                  const char *) asm("__wrap___assert_fail");
[[noreturn]] void reachedUnreachable(const char *, const char *,
                                     unsigned) asm("__wrap__ZN4llvm25llvm_unreachable_internalEPKcS1_j");

void failedAssertion(const char *condition, const char *file, unsigned line, const char *function) {
  recover(condition, file, line);
  realAssertion(condition, file, line, function);
}

void reachedUnreachable(const char *message, const char *file, unsigned line) {
  failedAssertion(message, file, line, "");
}

} // namespace pleat
