# What `make test` runs. Each entry is a CTest test; docs/testing.md lists the labels.

# CTest keeps all the cores busy. A test that runs its cases in parallel gets half of them, so that
# a long test still ends early on a large machine, and no core waits for it on a small one.
include(ProcessorCount)
ProcessorCount(cores)
math(EXPR half "${cores} / 2")
if(half LESS 1)
  set(half 1)
endif()

# pleat_test(NAME COMMAND word... LABELS label... [CORES n] [COST n] [LOCK name])
# Tests of a greater COST start first. Tests that write to the same folder name the same LOCK.
function(pleat_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "CORES;COST;LOCK" "COMMAND;LABELS")
  add_test(NAME ${name} COMMAND ${arg_COMMAND} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_property(TEST ${name} PROPERTY ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache)
  set_property(TEST ${name} PROPERTY LABELS ${arg_LABELS})
  set_property(TEST ${name} PROPERTY PROCESSORS ${arg_CORES})
  set_property(TEST ${name} PROPERTY COST ${arg_COST})
  set_property(TEST ${name} PROPERTY RESOURCE_LOCK ${arg_LOCK})
endfunction()

# pleat_script(NAME "SCRIPT option..." ...) is pleat_test for a script of tests/programs. It gets half of the
# cores, unless CORES says otherwise.
function(pleat_script name command)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "CORES" "")
  if(NOT arg_CORES)
    set(arg_CORES ${half})
  endif()
  separate_arguments(command UNIX_COMMAND ${command})
  list(POP_FRONT command script)
  pleat_test(${name} CORES ${arg_CORES} ${arg_UNPARSED_ARGUMENTS}
    COMMAND ${PROJECT_SOURCE_DIR}/tests/programs/${script} ${command} --pleat=$<TARGET_FILE:pleat> --jobs=${arg_CORES})
endfunction()

pleat_test(unit COMMAND unit-tests --gtest_brief=1 LABELS unit quick COST 300)
pleat_test(library COMMAND library-tests --gtest_brief=1 LABELS unit quick)

file(GLOB lit_folders CONFIGURE_DEPENDS lit/*)
foreach(folder IN LISTS lit_folders)
  cmake_path(GET folder FILENAME area)
  if(IS_DIRECTORY ${folder} AND NOT area MATCHES "^(Inputs|__pycache__)$")
    # Several runs of lit at once would all write the one file of test times.
    pleat_test(lit-${area} LABELS lit quick CORES ${half} COST 150
      COMMAND ${LLVM_TOOLS_BINARY_DIR}/lit --succinct --verbose --skip-test-time-recording --workers=${half} ${folder}
              --param build=${PROJECT_BINARY_DIR} --param llvm=${LLVM_TOOLS_BINARY_DIR})
  endif()
endforeach()

pleat_test(forms-x86-64 COMMAND pleat-target test x86-64 LABELS instructions COST 700)
pleat_test(forms-x86-64-simulated COMMAND pleat-target test x86-64 --simulate LABELS instructions COST 700)
pleat_test(forms-mips64 COMMAND pleat-target test mips64 LABELS instructions mips COST 300)
pleat_test(forms-riscv COMMAND pleat-target test riscv LABELS instructions riscv COST 100)
pleat_test(forms-riscv32 COMMAND pleat-target test riscv32 LABELS instructions riscv COST 100)
pleat_script(proofs proofs.py LABELS instructions CORES 1 COST 700)
pleat_script(llvm-folds llvm_folds.py LABELS instructions CORES 1)
pleat_script(x86-intrinsics x86_intrinsics.py LABELS instructions CORES 1 COST 400)
pleat_script(msa msa.py LABELS instructions mips CORES 1)
pleat_script(shuffles shuffles.py LABELS instructions CORES 1 COST 600)
pleat_script(descriptions descriptions.py LABELS instructions COST 800 LOCK strict-floats)

# This starts first, because it builds the workloads' modules, for which several other tests would wait.
pleat_script(workloads workloads.py LABELS programs COST 1000)
pleat_script(workloads-mips64 "workloads.py --target mips64 --only zlib" LABELS programs mips COST 200)
pleat_script(workloads-riscv "workloads.py --target riscv --only zlib" LABELS programs riscv COST 200)
pleat_script(scalar-code scalar_code.py LABELS programs CORES 1 COST 200)
pleat_script(chained-passes chained_passes.py LABELS programs COST 200)
pleat_script(torture "torture.py --every 16" LABELS programs COST 600)
# Threads contend only when they have cores of their own.
pleat_script(threads threads.py LABELS programs CORES 2)
pleat_script(threads-mips64 "threads.py --target mips64" LABELS programs mips CORES 2)
pleat_script(threads-riscv "threads.py --target riscv" LABELS programs riscv CORES 2)
pleat_test(connex-kernels COMMAND ${PROJECT_SOURCE_DIR}/bench/connex.py --pleat=$<TARGET_FILE:pleat>
           LABELS programs connex)
pleat_test(installed COMMAND ${PROJECT_SOURCE_DIR}/tests/programs/installed.py LABELS programs COST 400)

pleat_script(csmith "csmith.py --count 40" LABELS random COST 900 LOCK csmith)
pleat_script(random-ir "random_ir.py --count 256" LABELS random COST 600)
pleat_script(rewrites rewrites.py LABELS random COST 600)
pleat_script(exceptions "exceptions.py --count 200" LABELS random COST 400)
pleat_script(exceptions-riscv "exceptions.py --count 100 --target riscv" LABELS random riscv COST 200)
pleat_script(vector-idioms "vector_idioms.py --count 900" LABELS random COST 400)
pleat_script(signatures "signatures.py --count 3" LABELS random COST 300)
pleat_script(ir-signatures ir_signatures.py LABELS random COST 400)
pleat_script(ir-signatures-riscv "ir_signatures.py --riscv --count 80" LABELS random riscv COST 200)
foreach(target riscv riscv32)
  pleat_script(signatures-${target} "signatures.py --target ${target} --count 1" LABELS random riscv CORES 1)
  pleat_script(csmith-${target} "csmith.py --target ${target} --count 3" LABELS random riscv LOCK csmith)
  pleat_script(stress-${target} "stress.py --target ${target} --count 24" LABELS inputs riscv)
endforeach()
pleat_script(masked masked.py LABELS random COST 300)
pleat_script(masks masks.py LABELS random COST 400 LOCK masks)
pleat_script(masks-simulated "masks.py --simulate --level avx2 --level v4-512" LABELS random LOCK masks)
pleat_script(strict-floats strict_floats.py LABELS random CORES 1 COST 600 LOCK strict-floats)
pleat_script(strict-floats-mips64 "strict_floats.py --target mips64" LABELS random mips CORES 1 COST 600)
pleat_script(strict-floats-riscv "strict_floats.py --target riscv --count 50" LABELS random riscv CORES 1 COST 600)
pleat_script(connex "connex.py --count 30" LABELS random connex COST 300)
pleat_script(connex-32-lanes "connex.py --count 30 --lanes 32" LABELS random connex)

pleat_script(llvm-inputs "llvm_inputs.py --every 12" LABELS inputs COST 800)
pleat_script(llvm-inputs-mips64 "llvm_inputs.py --every 6 --target mips64" LABELS inputs mips COST 200)
pleat_script(llvm-objects "llvm_objects.py --every 24" LABELS inputs COST 350)
pleat_script(llvm-objects-riscv "llvm_objects.py --every 48 --runs 1 --target riscv" LABELS inputs riscv COST 150)
pleat_script(llvm-settings llvm_settings.py LABELS inputs COST 300)
pleat_script(bitcode bitcode.py LABELS inputs COST 850)
pleat_script(stress "stress.py --count 100" LABELS inputs COST 300)
pleat_script(mutations "mutations.py --count 40" LABELS inputs COST 300)
