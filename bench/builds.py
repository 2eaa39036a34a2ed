#!/usr/bin/env -S python3 -m bench.run
"""Builds real projects with their own build systems under CC=pleat-cc, runs their own tests, and shows the
CPU time of each build beside clang's."""

import argparse
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from bench import debian_sources, toolchain
from bench.commands import BUILD, ROOT, CommandFailed, run, run_main
from bench.measure import children_cpu_seconds

OUTPUT = BUILD / "own-builds"


@dataclass(frozen=True)
class Project:
    """The three steps are shell commands, run in a copy of the package with CC and CXX set."""

    name: str
    package: str
    configure: str
    build: str
    test: str


PROJECTS = (
    Project("zlib", "zlib", "./configure", "make", "make test"),
    # Debian's makefile builds Lua as C and as C++. The package has no test suite, so our scripts run too.
    Project("lua", "lua5.4", """echo '#define DEB_HOST_MULTIARCH "none"' > src/lua5.4-deb-multiarch.h""",
            'make -C src linux V=5.4 CC="$CC" CXX="$CXX" LIBTOOL=libtool',
            'make test V=5.4 LIBTOOL=libtool && src/lua5.4 "$ROOT/bench/lua/main.lua" 1'),
    Project("zstd", "libzstd", "true", "make -C programs zstd", "make check"),
    # Its tests need an ordinary user, and the table of pages, which Debian's shell takes from the library.
    # Two files that test the host's page size and the permissions of /root fail with clang too.
    Project("sqlite", "sqlite3", "sh configure --disable-readline CPPFLAGS=-DSQLITE_ENABLE_DBPAGE_VTAB && make clean && make sqlite3.c shell.c",
            "make sqlite3", "QUICKTEST_OMIT=^io.test,^oserror.test unshare --map-user=1000 --map-group=1000 make quicktest"),
)


def shell(command: str, tree: Path, compilers: tuple[str, str]) -> float:
    """Returns the CPU time. The output goes to a log beside the tree."""
    log = tree.with_suffix(".log")
    before = children_cpu_seconds()
    environment = os.environ | {"CC": compilers[0], "CXX": compilers[1], "ROOT": str(ROOT)}
    with log.open("a") as output:
        if subprocess.run(command, shell=True, cwd=tree, env=environment, stdin=subprocess.DEVNULL,
                          stdout=output, stderr=output).returncode != 0:
            raise CommandFailed(f"`{command}` failed in {tree}; see {log}")
    return children_cpu_seconds() - before


def build(project: Project, tree: Path, compilers: tuple[str, str]) -> float:
    shutil.rmtree(tree, ignore_errors=True)
    tree.with_suffix(".log").unlink(missing_ok=True)
    shutil.copytree(debian_sources.fetch(project.package), tree, symlinks=True)
    shell(project.configure, tree, compilers)
    return shell(project.build, tree, compilers)


def require_pleat_made(tree: Path) -> None:
    """Only an object that was assembled from source has no comment."""
    for path in tree.rglob("*.o"):
        comment = run(["readelf", "-p", ".comment", path])
        if comment.strip() and "Pleat" not in comment:
            raise CommandFailed(f"{path} was made by another compiler")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    toolchain.add_pleat_option(parser)
    parser.add_argument("--only", action="append", choices=[project.name for project in PROJECTS],
                        help="take this project alone (may be repeated)")
    parser.add_argument("--no-test", action="store_true", help="build only")
    parser.add_argument("--optimize", action="store_true", help="give the drivers --pleat-optimize")
    options = parser.parse_args()
    flag = " --pleat-optimize" if options.optimize else ""
    drivers = (f"{options.pleat.with_name('pleat-cc')}{flag}", f"{options.pleat.with_name('pleat-c++')}{flag}")
    print(f"{'build, CPU s':14}{'clang-22':>10}{'pleat-cc':>10}{'ratio':>8}  own tests", flush=True)
    for project in PROJECTS:
        if options.only and project.name not in options.only:
            continue
        tree = OUTPUT / f"{project.name}-pleat"
        ours = build(project, tree, drivers)
        theirs = build(project, OUTPUT / f"{project.name}-clang", ("clang-22", "clang++-22"))
        require_pleat_made(tree)
        print(f"  {project.name:12}{theirs:10.1f}{ours:10.1f}{ours / theirs:8.2f}  ", end="", flush=True)
        if not options.no_test:
            shell(project.test, tree, drivers)
        print("skipped" if options.no_test else "pass", flush=True)


if __name__ == "__main__":
    run_main(main)
