"""Runs external commands so that a failure names the exact command line and its cause."""

import fcntl
import shlex
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NoReturn

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"

Command = Sequence[str | Path]

_ERROR_LINES_SHOWN = 20


class CommandFailed(Exception):
    """A command could not start, ended badly, or gave a wrong result."""


class TimedOut(CommandFailed):
    """A command was killed for running too long."""


def quote(command: Command) -> str:
    """The command as a line to paste into a shell."""
    return shlex.join(map(str, command))


def run(command: Command, cwd: Path | None = None, timeout: float | None = None) -> str:
    """Returns the command's standard output, or raises CommandFailed."""
    try:
        result = subprocess.run(command, cwd=cwd, timeout=timeout, stdin=subprocess.DEVNULL,
                                capture_output=True, text=True, errors="backslashreplace")
    except subprocess.TimeoutExpired:
        raise TimedOut(f"{quote(command)}\nstill running after {timeout} s") from None
    except OSError as error:
        raise CommandFailed(f"{quote(command)}\ncannot start: {error.strerror}") from None
    status = result.returncode
    if status != 0:
        ending = f"exit status {status}" if status > 0 else f"killed: {signal.strsignal(-status)}"
        errors = result.stderr.splitlines()[:_ERROR_LINES_SHOWN]
        raise CommandFailed("\n".join([quote(command), *errors, ending]))
    return result.stdout


def run_main(main: Callable[[], int | None]) -> NoReturn:
    """Exits with the script's status, or with the message of a command that failed."""
    try:
        sys.exit(main())
    except CommandFailed as failure:
        sys.exit(f"error: {failure}")


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    """Yields a scratch path that replaces `path` on success, so no cache holds half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent) as scratch:
        partial = Path(scratch, path.name)
        yield partial
        partial.replace(path)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keeps other processes that use the same cache waiting."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
