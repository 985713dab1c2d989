#!/usr/bin/env python3
"""Does what a document says, in the current folder.

Usage: follow.py README.md SECTION, or follow.py PAGE.1 SECTION. A block of code that comes after
a file's name and a colon is saved as that file. In a block of commands, a line that starts with `$`
is run, and the lines after it must be all that it prints, unless there are none.
"""

import re
import subprocess
import sys
from pathlib import Path


def blocks(document: Path, section: str) -> list[tuple[str, str]]:
    """Each block of the section, with the text that leads up to it."""
    text = document.read_text()
    if document.suffix == ".md":
        heading, fence = f"\n## {section}\n", r"(.*?)\n```\w*\n(.*?)```"
    else:
        heading, fence = f"\n.SH {section}\n", r"(.*?)\n\.EX\n(.*?)\.EE"
        text = text.replace(r"\-", "-").replace(r"\(aq", "'").replace(r"\e", "\\")
    body = text.split(heading)[1].split(heading.split()[0].join("\n "))[0]
    return re.findall(fence, body, re.DOTALL)


def run(command: str, expected: str) -> None:
    print("$", command, flush=True)
    done = subprocess.run(["bash", "-c", command], text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT)
    print(done.stdout, end="")
    if done.returncode or (expected and done.stdout != expected):
        sys.exit(f"status {done.returncode}; the document shows:\n{expected}")


def main() -> None:
    commands = 0
    for lead, block in blocks(Path(sys.argv[1]), sys.argv[2]):
        if block.startswith("$ "):
            for command, expected in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", block, re.MULTILINE):
                run(command, expected)
                commands += 1
        elif name := re.search(r"(\w+\.\w+)[` ]:\s*(\.PP)?$", lead):
            Path(name[1]).write_text(block)
        else:
            sys.exit(f"neither commands nor a named file:\n{block}")
    if not commands:
        sys.exit("the section has no commands")


if __name__ == "__main__":
    main()
