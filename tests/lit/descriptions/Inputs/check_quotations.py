"""Checks that the TableGen in the docs is quoted from the descriptions, and prints how many lines it checked.

In a tablegen block, a comment "// From FILE" names the source of the lines that follow it. Each of them must occur in
that file, apart from white space and comments.
"""

import re
import sys
from pathlib import Path


def plain(text: str) -> str:
    return " ".join(re.sub(r"//.*", "", text).split())


def main() -> None:
    root = Path(sys.argv[1])
    checked, stale = 0, []
    for page in sorted((root / "docs").rglob("*.md")):
        for name, quotation in re.findall(r"^// From (\S+)\n(.*?)(?=^// From |^```)", page.read_text(), re.M | re.S):
            source = plain((root / name).read_text())
            lines = quotation.splitlines()
            checked += len(lines)
            stale += [f"{page.relative_to(root)}: {name} has no {line.strip()}" for line in lines
                      if plain(line) not in source]
    if stale:
        sys.exit("\n".join(stale))
    print(checked, "quoted lines")


main()
