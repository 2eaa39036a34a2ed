#!/usr/bin/env -S python3 -m bench.run
"""Builds the last commit with pleat-c++, fetched from a git URL as another project would, and tests the result."""

import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from bench import toolchain
from bench.commands import BUILD, ROOT, run, run_main
from bench.workloads import LUA, SQLITE, ZLIB
from tests.programs import harness, installed
from tests.programs.harness import Steps

FOLDER = BUILD / "self"
OUTER = FOLDER / "build"
SECOND = OUTER / "_deps/pleat-build"
SOURCE = OUTER / "_deps/pleat-src"
HOURS = 3600

PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(User LANGUAGES C CXX)
include(FetchContent)
FetchContent_Declare(Pleat GIT_REPOSITORY ${URL} GIT_TAG ${COMMIT})
FetchContent_MakeAvailable(Pleat)
add_executable(own-query ${pleat_SOURCE_DIR}/examples/query/query.cpp)
target_link_libraries(own-query PRIVATE Pleat::pleat)
"""


def configure(steps: Steps, first: Path, flags: str) -> None:
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / "CMakeLists.txt").write_text(PROJECT)
    commit = run(["git", "-C", ROOT, "rev-parse", "HEAD"]).strip()
    steps.run(["cmake", "-S", FOLDER, "-B", OUTER, "-GNinja", "-DCMAKE_BUILD_TYPE=Release",
               f"-DURL={ROOT.as_uri()}", f"-DCOMMIT={commit}", "-DPLEAT_TESTS=ON", "-DPLEAT_INSTALL=ON",
               f"-DCMAKE_CXX_FLAGS={flags}",
               f"-DCMAKE_C_COMPILER={first / 'pleat-cc'}", f"-DCMAKE_CXX_COMPILER={first / 'pleat-c++'}"])


def same_objects(steps: Steps, first: Path) -> None:
    for workload in (LUA, ZLIB, SQLITE):
        for mode in (harness.OPTIMIZED, harness.UNOPTIMIZED, harness.OWN_OPTIMIZER):
            for stage, output in ((first, "first.o"), (SECOND / "bin", "second.o")):
                steps.run(toolchain.pleat(stage / "pleat", *mode).command_line(workload.module(), FOLDER / output))
            steps.run(["cmp", FOLDER / "first.o", FOLDER / "second.o"])
    for stage, output in ((first, "first.o"), (SECOND / "bin", "second.o")):
        steps.run([stage / "pleat-c++", "-O2", "-std=c++20", f"-I{SOURCE}/src", "-I/usr/lib/llvm-22/include", "-c",
                   SOURCE / "src/pipeline/pipeline.cpp", "-o", FOLDER / output])
    steps.run(["cmp", FOLDER / "first.o", FOLDER / "second.o"])


def installed_tree(steps: Steps) -> None:
    with TemporaryDirectory() as folder:
        installed.try_tree(steps, installed.install(steps, OUTER, Path(folder)), Path(folder))


def main() -> int:
    parser = harness.option_parser(__doc__)
    parser.add_argument("--resume", action="store_true", help="keep the objects of an earlier run")
    harness.add_optimize_option(parser)
    options = parser.parse_args()
    first, jobs = options.pleat.parent, f"-j{options.jobs}"
    if not options.resume:
        shutil.rmtree(FOLDER, ignore_errors=True)
    tests: dict[str, Callable[[Steps], object]] = {
        "configure": lambda steps: configure(steps, first, "--pleat-optimize" if options.optimize else ""),
        "build": lambda steps: steps.run(["sh", "-c", 'ninja --quiet "$@" >&2', "ninja", "-C", OUTER, jobs], 2 * HOURS),
        "same-objects": lambda steps: same_objects(steps, first),
        "user": lambda steps: steps.expect(steps.run([OUTER / "own-query", "id < 10"]), "10 rows\n"),
        "installed": installed_tree,
        "unit": lambda steps: steps.run([SECOND / "bin/unit-tests"], HOURS),
        "library": lambda steps: steps.run([SECOND / "bin/library-tests"]),
        "lit": lambda steps: steps.run(["/usr/lib/llvm-22/bin/lit", jobs, SOURCE / "tests/lit",
                                        f"--param=build={SECOND}"], HOURS),
    }
    score = harness.Score()
    for name, test in tests.items():
        print(name, flush=True)
        score.record(harness.attempt(name, test))
        if score.failed and name in ("configure", "build"):
            break
    return score.finish()


if __name__ == "__main__":
    run_main(main)
