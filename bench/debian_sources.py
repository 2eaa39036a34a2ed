"""Fetches Debian source packages into build/sources, without root, leaving apt's state alone."""

import shutil
import tempfile
from pathlib import Path

from bench.commands import BUILD, CommandFailed, locked, run, writing

SOURCES = BUILD / "sources"
APT_STATE = SOURCES / "apt"


def fetch(package: str) -> Path:
    """Returns the package's unpacked and patched tree, downloading it the first time."""
    tree = SOURCES / package
    with locked(SOURCES / f"{package}.lock"):
        if tree.exists():
            return tree
        options = _private_apt_options()
        with tempfile.TemporaryDirectory(dir=SOURCES) as scratch:
            run(["apt-get", *options, "source", "--download-only", package], cwd=Path(scratch))
            description = next(Path(scratch).glob("*.dsc"))
            run(["dpkg-source", "--extract", description, "tree"], cwd=Path(scratch))
            Path(scratch, "tree").rename(tree)
    return tree


def fetch_part(package: str, *folders: str) -> Path:
    """Like `fetch`, for a package too large to unpack whole: only these folders of it, without Debian's patches."""
    tree = SOURCES / package
    with locked(SOURCES / f"{package}.lock"):
        if all((tree / folder).exists() for folder in folders):
            return tree
        shutil.rmtree(tree, ignore_errors=True)
        options = _private_apt_options()
        with writing(tree) as partial:
            partial.mkdir()
            run(["apt-get", *options, "source", "--download-only", package], cwd=partial.parent)
            run(["tar", "--extract", "--file", next(partial.parent.glob("*.orig.tar.*z")), "--directory", partial,
                 "--strip-components=1", "--wildcards", *(f"*/{folder}" for folder in folders)])
    return tree


def _private_apt_options() -> list[str]:
    """Few machines enable deb-src, so this keeps a source list and an index of its own."""
    options = [
        f"-oDir::Etc::sourcelist={APT_STATE / 'sources.list'}",
        f"-oDir::Etc::sourceparts={APT_STATE / 'parts'}",
        f"-oDir::State::lists={APT_STATE / 'lists'}",
        f"-oDir::Cache={APT_STATE / 'cache'}",
    ]
    with locked(SOURCES / "apt.lock"):
        if any(APT_STATE.glob("lists/*Sources*")):
            return options
        shutil.rmtree(APT_STATE, ignore_errors=True)
        for folder in ("parts", "lists/partial", "cache/archives/partial"):
            (APT_STATE / folder).mkdir(parents=True)
        (APT_STATE / "sources.list").write_text(f"deb-src {_main_archive()} main\n")
        run(["apt-get", *options, "update", "--error-on=any"])
    return options


def _main_archive() -> str:
    """The address and suite of the first Debian archive that this machine installs from."""
    listing = run(["apt-get", "indextargets", "--format", "$(REPO_URI) $(RELEASE)",
                   "Created-By: Packages", "Label: Debian", "Component: main"])
    if not listing.strip():
        raise CommandFailed("apt knows no Debian archive; run `apt-get update` first")
    return listing.splitlines()[0]
