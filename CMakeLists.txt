cmake_minimum_required(VERSION 3.25)
project(Pleat VERSION 0.1.0 LANGUAGES C CXX)

option(PLEAT_INSTALL "Make Pleat's manual pages and install rules" ${PROJECT_IS_TOP_LEVEL})
option(PLEAT_TESTS "Build Pleat's tests" ${PROJECT_IS_TOP_LEVEL})
set(PLEAT_SANITIZERS "" CACHE STRING "Build the commands with these sanitizers, as -fsanitize names them")
set(PLEAT_PROFILE "" CACHE STRING "A profile to optimize by, or 'take' for a build that writes one")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# Assertions stay on: a broken invariant must stop the compiler, not give wrong code.
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(Threads REQUIRED)
# LLVM names shared libraries here, which it needs for nothing that Pleat calls.
set_property(TARGET LLVMSupport PROPERTY INTERFACE_LINK_LIBRARIES m z zstd LLVMDemangle)

add_compile_options(-Wall -Wextra $<$<BOOL:${PROJECT_IS_TOP_LEVEL}>:-Werror> -Wno-missing-field-initializers
                    -ffunction-sections)
# Output must not depend on the host, where char may be unsigned, and a product and a sum may be fused.
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_compile_options(-fsigned-char -ffp-contract=off)
endif()
# The same objects go into the commands and into the shared library.
add_compile_options(-fPIC -fvisibility=hidden)
add_link_options(-no-pie -fuse-ld=lld -Wl,--gc-sections -static-libstdc++ -static-libgcc)
# The sanitizers need shared libraries.
if(PLEAT_SANITIZERS)
  add_compile_options(-fsanitize=${PLEAT_SANITIZERS} -fno-sanitize-recover=all -O1 -gline-tables-only)
  add_link_options(-fsanitize=${PLEAT_SANITIZERS})
else()
  set(static_linking -static -Wno-unused-command-line-argument)
endif()
# A function that has changed since the profile was taken is compiled without it.
if(PLEAT_PROFILE STREQUAL "take")
  add_compile_options(-fprofile-generate)
  add_link_options(-fprofile-generate)
elseif(PLEAT_PROFILE)
  add_compile_options(-fprofile-use=${PLEAT_PROFILE} -Wno-backend-plugin)
  # The profile's digest is in every command line, so that a new profile rebuilds everything.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PLEAT_PROFILE})
  file(SHA1 ${PLEAT_PROFILE} profile_digest)
  add_compile_definitions(PLEAT_PROFILE_DIGEST=${profile_digest})
endif()
if(PLEAT_PROFILE) # The two builds are in different folders.
  add_compile_options("SHELL:-mllvm -static-func-full-module-prefix=false")
endif()
include_directories(src)
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS})

# A library of all the sources in the given folders.
function(pleat_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;LINK")
  list(TRANSFORM arg_FOLDERS APPEND "/*.cpp")
  file(GLOB sources CONFIGURE_DEPENDS ${arg_FOLDERS})
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${arg_LINK})
  set_property(GLOBAL APPEND PROPERTY PLEAT_LIBRARIES ${name})
endfunction()

pleat_library(pleat-core FOLDERS src/ir src/target LINK LLVMSupport)
pleat_library(pleat-read FOLDERS src/read src/read/bitcode LINK pleat-core LLVMAsmParser LLVMBitReader LLVMCore)
pleat_library(pleat-import FOLDERS src/import LINK pleat-read)
pleat_library(pleat-text FOLDERS src/text LINK pleat-core)
pleat_library(pleat-settings FOLDERS src/settings LINK pleat-read)
pleat_library(pleat-lower FOLDERS src/lower LINK pleat-settings)
pleat_library(pleat-prepare FOLDERS src/prepare LINK pleat-core)
pleat_library(pleat-optimize FOLDERS src/optimize src/optimize/branches src/optimize/calls src/optimize/debug
              src/optimize/loops src/optimize/memory src/optimize/values src/optimize/vectors LINK pleat-core)
pleat_library(pleat-legalize FOLDERS src/legalize src/legalize/arithmetic src/legalize/calls src/legalize/floats
              src/legalize/memory src/legalize/shuffles src/legalize/vectors LINK pleat-core)
pleat_library(pleat-select FOLDERS src/select LINK pleat-core)
pleat_library(pleat-allocate FOLDERS src/allocate LINK pleat-core)
pleat_library(pleat-finish FOLDERS src/finish LINK pleat-core)
pleat_library(pleat-bank FOLDERS src/bank LINK pleat-finish)
pleat_library(pleat-check FOLDERS src/check LINK pleat-core)
pleat_library(pleat-load FOLDERS src/load LINK pleat-import pleat-lower pleat-bank)
pleat_library(pleat-hooks FOLDERS targets targets/x86-64 LINK pleat-core)
pleat_library(pleat-debug FOLDERS src/debug LINK pleat-core)
pleat_library(pleat-emit FOLDERS src/emit src/emit/assembler src/emit/dwarf LINK pleat-hooks pleat-debug)
pleat_library(pleat-pipeline FOLDERS src/pipeline LINK pleat-optimize pleat-lower pleat-bank pleat-prepare pleat-legalize
              pleat-select pleat-allocate pleat-finish pleat-check pleat-emit pleat-text)
pleat_library(pleat-prove FOLDERS src/prove LINK pleat-core Threads::Threads)
pleat_library(pleat-describe FOLDERS src/describe src/describe/goals LINK pleat-emit pleat-prove LLVMTableGen)
pleat_library(pleat-validate FOLDERS src/validate LINK pleat-prove pleat-prepare pleat-legalize)
pleat_library(pleat-simulate FOLDERS src/simulate LINK pleat-describe pleat-pipeline)
pleat_library(pleat-testing FOLDERS src/testing LINK pleat-describe pleat-emit LLVMTargetParser)

# The profile has none of their work, which does not make it cold.
if(PLEAT_PROFILE)
  set(unprofiled -fno-profile-generate -fno-profile-use)
  foreach(part prove describe validate simulate testing)
    target_compile_options(pleat-${part} PRIVATE ${unprofiled})
  endforeach()
  set_source_files_properties(src/ir/evaluate.cpp PROPERTIES COMPILE_OPTIONS "${unprofiled}")
endif()

# Debian has Z3 only as a shared library, which the static pleat command cannot link.
add_executable(pleat-solver tools/pleat-solver.cpp)
set_target_properties(pleat-solver PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
target_link_libraries(pleat-solver PRIVATE z3)
add_dependencies(pleat-prove pleat-solver)

add_executable(pleat-tables tools/pleat-tables.cpp)
target_link_libraries(pleat-tables PRIVATE pleat-describe)

# The library pleat-targets: the tables of targets/NAME/NAME.td for each name, behind builtInTargets().
function(pleat_built_in_targets)
  foreach(name IN LISTS ARGN)
    set(description ${PROJECT_SOURCE_DIR}/targets/${name}/${name}.td)
    set(tables ${PROJECT_BINARY_DIR}/${name}.tables)
    add_custom_command(OUTPUT ${tables} DEPENDS pleat-tables pleat-solver ${description} DEPFILE ${tables}.d VERBATIM
      COMMAND pleat-tables ${description} -I ${PROJECT_SOURCE_DIR}/targets -o ${tables} --depfile ${tables}.d)
    list(APPEND all_tables ${tables})
    string(MAKE_C_IDENTIFIER "pleatTables_${name}" symbol)
    string(APPEND PLEAT_BUILT_IN_LIST " TARGET(${symbol}, \"${tables}\")")
  endforeach()
  configure_file(targets/built_in.cpp.in built_in.cpp @ONLY)
  # A unity file would not inherit the dependency, and so would keep old tables.
  set_source_files_properties(${PROJECT_BINARY_DIR}/built_in.cpp PROPERTIES OBJECT_DEPENDS "${all_tables}"
                              SKIP_UNITY_BUILD_INCLUSION ON)
  add_library(pleat-targets STATIC ${PROJECT_BINARY_DIR}/built_in.cpp)
  target_link_libraries(pleat-targets PUBLIC pleat-hooks)
  set_property(GLOBAL APPEND PROPERTY PLEAT_LIBRARIES pleat-targets)
endfunction()
pleat_built_in_targets(x86-64 aarch64 mips64 riscv riscv32 bpf connex)

add_library(pleat-command STATIC tools/command_line.cpp tools/target_choice.cpp)
target_compile_definitions(pleat-command PUBLIC PLEAT_VERSION="${PROJECT_VERSION}")
target_link_libraries(pleat-command PUBLIC pleat-load pleat-pipeline pleat-describe pleat-targets Threads::Threads)

add_executable(pleat tools/pleat.cpp tools/output_file.cpp tools/heap.cpp)
# Loading shared libraries would take three quarters of the start-up time.
target_link_options(pleat PRIVATE ${static_linking})
target_link_libraries(pleat PRIVATE pleat-command)
add_executable(pleat-sim tools/pleat-sim.cpp)
target_link_libraries(pleat-sim PRIVATE pleat-simulate pleat-command)

add_executable(pleat-target tools/pleat-target.cpp tools/target_gaps.cpp tools/target_proofs.cpp tools/heap.cpp)
target_compile_definitions(pleat-target PRIVATE PLEAT_VERSION="${PROJECT_VERSION}")
target_link_libraries(pleat-target PRIVATE pleat-testing pleat-validate pleat-describe pleat-pipeline)

# The commands find the built-in descriptions relative to themselves, here as when they are installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/pleat)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/targets ${PROJECT_BINARY_DIR}/share/pleat/targets SYMBOLIC)

include(cmake/library.cmake)
include(cmake/precompiled.cmake)

if(PLEAT_INSTALL)
  include(cmake/install.cmake)
endif()
if(PLEAT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
