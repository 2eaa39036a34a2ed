#!/usr/bin/env -S python3 -m bench.run
"""Tries Pleat outside the checkout: installed and moved, unpacked from its package, and under ccache and distcc."""

import argparse
import os
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.commands import BUILD, CommandFailed, run_main
from bench.machines import AARCH64
from tests.programs import harness
from tests.programs.harness import Steps

PROGRAM = """
int printf(const char *, ...);
int main(int count, char **words) {
  long sum = 0;
  for (long i = 0; i < 1000 * count; ++i) sum += i * i % 7;
  printf("%ld\\n", sum);
}
"""
ANSWER = f"{sum(i * i % 7 for i in range(1000))}\n"
LLVM_USER = """
cmake_minimum_required(VERSION 3.25)
project(User LANGUAGES C CXX)
find_package(Pleat 0.1 REQUIRED)
add_subdirectory(${EXAMPLES}/query query)
add_executable(program ../program.c)
get_target_property(llvm_headers Pleat::llvm INTERFACE_INCLUDE_DIRECTORIES)
if(NOT EXISTS ${llvm_headers}/llvm/IR/Module.h)
  message(FATAL_ERROR "Pleat::llvm has no headers")
endif()
"""


def expect_in(part: str, text: str) -> None:
    if part not in text:
        raise CommandFailed(f"expected '{part}' in:\n{text[:1000]}")


def write_program(folder: Path) -> Path:
    (folder / "program.c").write_text(PROGRAM)
    return folder / "program.c"


def try_tree(steps: Steps, prefix: Path, folder: Path) -> None:
    """Compiles and runs a program, and loads an example that includes a built-in description."""
    steps.run([prefix / "bin/pleat-cc", "-O2", write_program(folder), "-o", folder / "program"])
    steps.expect(steps.run([folder / "program"]), ANSWER)
    expect_in("Pleat", steps.run(["readelf", "-p", ".comment", folder / "program"]))
    example = prefix / "share/pleat/examples/indexed-msa"
    expect_in("lvi.", steps.run([prefix / "bin/pleat", "--target-file", example / "indexed-msa.td", "-mattr=+msa",
                                 example / "permute.ll", "-o", "-"]))
    expect_in("forms: 1 ran", steps.run([prefix / "bin/pleat-target", "test", "riscv", "--only=^ADD$"]))
    steps.run([prefix / "bin/pleat-cc", *AARCH64.link_driver[1:], "-O2", write_program(folder), "-o", folder / "program"])
    steps.expect(steps.run(AARCH64.run_command(folder / "program")), ANSWER)
    for command in (prefix / "bin").iterdir():
        expect_in(".SH NAME", (prefix / f"share/man/man1/{command.name}.1").read_text())
    if links := [path for path in prefix.rglob("*") if not path.resolve().is_relative_to(prefix.resolve())]:
        raise CommandFailed(f"{links[0]} leads out of the tree")


def install(steps: Steps, build: Path, folder: Path) -> Path:
    steps.run(["cmake", "--install", build, "--prefix", folder / "first"])
    return (folder / "first").rename(folder / "moved")


def moved(steps: Steps, folder: Path) -> None:
    prefix = install(steps, BUILD, folder)
    try_tree(steps, prefix, folder)
    user = folder / "user"
    user.mkdir()
    (user / "CMakeLists.txt").write_text(LLVM_USER)
    steps.run(["cmake", "-S", user, "-B", user / "build", "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}",
               f"-DEXAMPLES={prefix}/share/pleat/examples", f"-DCMAKE_C_COMPILER={prefix}/bin/pleat-cc",
               f"-DCMAKE_CXX_COMPILER={prefix}/bin/pleat-c++"])
    steps.run(["ninja", "-C", user / "build"])
    steps.expect(steps.run([user / "build/program"]), ANSWER)
    steps.expect(steps.run([user / "build/query/query", "id < 10"]), "10 rows\n")


def packaged(steps: Steps, folder: Path) -> None:
    steps.run(["cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder])
    package = next(folder.glob("*.deb"))
    needs = steps.run(["dpkg-deb", "--field", package, "Depends"])
    for name in ("clang-22", "libllvm22", "libstdc++6"):
        expect_in(name, needs)
    steps.run(["dpkg-deb", "--extract", package, folder / "root"])
    try_tree(steps, folder / "root/usr", folder)


def expect_same_object(steps: Steps, launcher: list[str], compiler: Path, folder: Path, *flags: str) -> None:
    command = [compiler, "-O2", *flags, "-c", "program.c", "-o"]
    steps.run(["env", "-C", folder, *command, "direct.o"])
    steps.run(["env", "-C", folder, *launcher, *command, "launched.o"])
    steps.run(["cmp", folder / "direct.o", folder / "launched.o"])
    (folder / "launched.o").unlink()


def cached(steps: Steps, folder: Path) -> None:
    write_program(folder)
    ccache = [f"CCACHE_CONFIGPATH={os.devnull}", f"CCACHE_DIR={folder}/cache", "ccache"]
    for hits in (0, 1):
        expect_same_object(steps, ccache, BUILD / "bin/pleat-cc", folder, "-g")
        figures = dict(line.split() for line in steps.run(["env", *ccache, "--print-stats"]).splitlines())
        steps.expect(str(int(figures["direct_cache_hit"]) + int(figures["preprocessed_cache_hit"])), str(hits))


@contextmanager
def worker(compiler: Path, folder: Path) -> Iterator[int]:
    """A distccd on a free loopback port, which runs this compiler only."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder / "allowed").write_text(f"{compiler}\n")
    log = folder / "worker.log"
    with log.open("w") as output, subprocess.Popen(
            ["distccd", "--daemon", "--no-detach", "--no-fork", "--listen=127.0.0.1", "--allow=127.0.0.1",
             f"--port={port}", "--log-stderr", "--verbose"],
            stderr=output, env=os.environ | {"DISTCC_CMDLIST": str(folder / "allowed")}) as daemon:
        try:
            deadline = time.monotonic() + 60
            while "listening on" not in log.read_text():
                if daemon.poll() is not None or time.monotonic() > deadline:
                    raise CommandFailed(f"distccd did not start:\n{log.read_text()}")
                time.sleep(0.05)
            yield port
        finally:
            daemon.kill()


def distributed(steps: Steps, folder: Path) -> None:
    # Under root the worker runs as another user, who may be unable to read the checkout.
    folder.chmod(0o755)
    compiler = install(steps, BUILD, folder) / "bin/pleat-cc"
    write_program(folder)
    with worker(compiler, folder) as port:
        expect_same_object(steps, [f"DISTCC_HOSTS=127.0.0.1:{port}", "DISTCC_FALLBACK=0",
                                   f"DISTCC_DIR={folder}", "distcc"], compiler, folder)
    expect_in("program.c", (folder / "worker.log").read_text())


def main() -> int:
    argparse.ArgumentParser(description=__doc__).parse_args()
    score = harness.Score()
    for test in (moved, packaged, cached, distributed):
        with TemporaryDirectory() as folder:
            score.record(harness.attempt(test.__name__, lambda steps: test(steps, Path(folder))))
    return score.finish()


if __name__ == "__main__":
    run_main(main)
