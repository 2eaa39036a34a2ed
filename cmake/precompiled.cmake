# Precompiled headers of the standard library and of LLVM. Most of a file's compile time would go on them.

set(common_headers
  <algorithm> <array> <bit> <cassert> <cmath> <cstring> <deque> <functional> <map> <memory> <numeric> <optional>
  <ranges> <span> <stdexcept> <string> <vector>
  <llvm/ADT/APFloat.h> <llvm/ADT/DenseMap.h> <llvm/ADT/DenseSet.h> <llvm/ADT/STLExtras.h> <llvm/ADT/SmallVector.h>
  <llvm/ADT/StringExtras.h> <llvm/ADT/StringMap.h> <llvm/Support/MathExtras.h> <llvm/Support/raw_ostream.h>)

target_precompile_headers(pleat-core PRIVATE ${common_headers})
target_precompile_headers(pleat-import PRIVATE ${common_headers} <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h>)
target_precompile_headers(pleat-describe PRIVATE ${common_headers} <llvm/TableGen/Record.h>)
target_precompile_headers(pleat-prove PRIVATE ${common_headers})
target_precompile_headers(pleat-validate REUSE_FROM pleat-prove)
foreach(part text optimize lower bank prepare legalize select allocate finish check hooks debug emit pipeline)
  target_precompile_headers(pleat-${part} REUSE_FROM pleat-core)
endforeach()
foreach(part read settings load)
  target_precompile_headers(pleat-${part} REUSE_FROM pleat-import)
endforeach()
foreach(part simulate testing)
  target_precompile_headers(pleat-${part} REUSE_FROM pleat-describe)
endforeach()
