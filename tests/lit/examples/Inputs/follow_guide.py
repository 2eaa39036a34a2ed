"""Follows a guide in the working directory.

A fenced block that names a file is appended to it. In a console block, each command runs, and must print the lines
that follow it, in order, among others; "..." stands for any text. It must succeed unless they show an error.
"""

import re
import subprocess
import sys
from pathlib import Path


def run(command, expected):
    result = subprocess.run(command, shell=True, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    lines = (" ".join(line.split()) for line in result.stdout.splitlines())
    shows_error = False
    for wanted in expected:
        pattern = ".*".join(map(re.escape, " ".join(wanted.split()).split("...")))
        found = next((line for line in lines if re.fullmatch(pattern, line)), None)
        if found is None:
            sys.exit(f"$ {command}\n{result.stdout}does not print: {wanted}")
        shows_error |= "error:" in found
    if shows_error != (result.returncode != 0):
        sys.exit(f"$ {command}\n{result.stdout}ends with status {result.returncode}")


for kind, name, body in re.findall(r"^```(\w*) ?(\S*)\n(.*?)^```$", Path(sys.argv[1]).read_text(), re.M | re.S):
    if name:
        with open(name, "a") as file:
            file.write(body)
        continue
    assert kind == "console", f"this block is neither a file nor commands:\n{body}"
    for step in re.split(r"^\$ ", body, flags=re.M)[1:]:
        command, *expected = step.splitlines()
        run(command, expected)
        print(command)
