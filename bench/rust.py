"""Builds a Rust program into one LLVM module. With link-time optimization it holds the standard library too."""

from pathlib import Path
from tempfile import TemporaryDirectory

from bench.commands import run, writing
from bench.machines import AARCH64, X86_64, Machine

_MANIFEST = """\
[package]
name = "workload"
edition = "2021"

[[bin]]
name = "workload"
path = "{source}"

[profile.release]
opt-level = 2
lto = "fat"
codegen-units = 1
"""
# Debian ships the crates that the standard library needs.
_DEBIAN_CRATES = ("--offline", '--config=source.crates-io.replace-with="debian"',
                  '--config=source.debian.directory="/usr/lib/rustlib/src/rust/library/vendor"')
# On AArch64 the standard library calls this to tell its own helpers for atomics that the processor has LSE. They are
# not in the module, and libgcc's, which take their place, find that out for themselves.
_ENABLE_LSE = "define void @__rust_enable_lse() {\n  ret void\n}\n"


def _has_library_for(target: str) -> bool:
    return Path(run(["rustc", "--print=target-libdir", f"--target={target}"]).strip()).exists()


def _build_with_library(source: Path, target: str, flags: list[str]) -> None:
    """Builds the standard library too, from Debian's sources of it, which only Debian's own rustc can compile."""
    with TemporaryDirectory() as folder:
        Path(folder, "Cargo.toml").write_text(_MANIFEST.format(source=source))
        run(["env", "RUSTC_BOOTSTRAP=1", "RUSTC=/usr/bin/rustc", "/usr/bin/cargo", "rustc", "--quiet", "--release",
             "-Zbuild-std", *_DEBIAN_CRATES,
             f"--target={target}", "--", *flags], cwd=Path(folder))


def build(source: Path, module: Path, flags: tuple[str, ...], machine: Machine) -> None:
    with writing(module) as partial:
        # Unless it also links, rustc skips that optimization.
        options = [*flags, f"--emit=llvm-bc={partial},link={partial}.program"]
        if machine is not X86_64:
            driver, *driver_flags = machine.link_driver
            options += [f"-Clinker={driver}", *(f"-Clink-arg={flag}" for flag in driver_flags)]
        if machine is X86_64 or _has_library_for(machine.rust_target):
            target = [] if machine is X86_64 else [f"--target={machine.rust_target}"]
            run(["rustc", "--edition=2021", "-Copt-level=2", "-Clto=fat", "-Ccodegen-units=1", *target, *options,
                 source])
        else:
            _build_with_library(source, machine.rust_target, options)
        if machine is AARCH64:
            with TemporaryDirectory() as folder:
                Path(folder, "lse.ll").write_text(_ENABLE_LSE)
                run(["llvm-link-22", "--only-needed", partial, Path(folder, "lse.ll"), "-o", partial])
        # The library comes with debug information, whether it was asked for or not.
        run(["opt-22", *([] if "-g" in flags else ["--strip-debug"]), partial, "-o", partial])
