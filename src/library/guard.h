// Keeps Pleat's failures from ending the program that uses the library.
#pragma once

#include "pleat/pleat.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>

namespace pleat {

/// Turns an exception or a failed assertion into a value. After an assertion the work's memory is leaked.
std::optional<Failure> runGuarded(llvm::function_ref<void()> work);

template <class Work>
auto guarded(Work work) -> Result<decltype(work())> {
  std::optional<decltype(work())> value;
  if (std::optional<Failure> failure = runGuarded([&] { value.emplace(work()); }))
    return std::move(*failure);
  return std::move(*value);
}

} // namespace pleat
