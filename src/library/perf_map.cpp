// Each line is "ADDRESS SIZE NAME", with the numbers in hexadecimal. Other JITs in the process may use the
// file too, so it is only appended to, and in one write for each object.
#include "library/perf_map.h"

#include "library/profile_file.h"

#include <llvm/ADT/StringExtras.h>

#include <unistd.h>

namespace pleat {

void appendToPerfMap(llvm::ArrayRef<ProfiledFunction> functions) {
  std::string lines;
  for (const ProfiledFunction &function : functions)
    lines += llvm::utohexstr(function.address, /*LowerCase=*/true) + " " +
             llvm::utohexstr(function.size, /*LowerCase=*/true) + " " + printableName(function.name) + "\n";
  ProfileFile("/tmp/perf-" + std::to_string(getpid()) + ".map").append(lines);
}

} // namespace pleat
