find_package(GTest REQUIRED)
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit-tests ${unit_sources})
target_compile_definitions(unit-tests PRIVATE PLEAT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_precompile_headers(unit-tests PRIVATE ${common_headers} <gtest/gtest.h>)
get_property(libraries GLOBAL PROPERTY PLEAT_LIBRARIES)
target_link_libraries(unit-tests PRIVATE ${libraries} GTest::gtest_main)
# LLVM's lists of processors and features are the oracle for Pleat's.
target_link_libraries(unit-tests PRIVATE LLVMX86Desc LLVMMipsDesc LLVMBPFDesc)

add_executable(library-tests library/library_test.cpp)
target_compile_definitions(library-tests PRIVATE PLEAT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(library-tests PRIVATE Pleat::llvm GTest::gmock_main)
pleat_link_as_guest(library-tests)

add_executable(jit-host library/jit_host.cpp)
target_link_libraries(jit-host PRIVATE Pleat::llvm)
pleat_link_as_guest(jit-host)

add_subdirectory(../examples/query query)
pleat_link_as_guest(query)
set_target_properties(query PROPERTIES CXX_STANDARD 17) # All that the public headers may need.

add_executable(jit-latency EXCLUDE_FROM_ALL ../bench/jit_latency.cpp)
target_link_libraries(jit-latency PRIVATE Pleat::llvm)
pleat_link_as_guest(jit-latency)

add_executable(llvm-folds oracles/llvm_folds.cpp)
# The tables are in one member of the code generator's archive, which needs none of the others.
target_link_libraries(llvm-folds PRIVATE $<TARGET_FILE:LLVMX86CodeGen> LLVMX86Desc LLVMX86Info)

include(suite.cmake)
