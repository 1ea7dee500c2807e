#!/usr/bin/env python3
"""usage: tidy_units.py BUILD [EXCLUDED...]

Prints the files that clang-tidy must read to see every source once, largest first and separated by
NULs: the build's unity files, and the sources that none of them includes.

clang-tidy looks for unused using-declarations only in a file that it is given, so this does that
for the included ones.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)
USING = re.compile(r"^\s*using [\w:]*::(\w+);", re.MULTILINE)


def unused_declarations(source: Path) -> list[str]:
    text = source.read_text(encoding="utf-8")
    return [f"{source}: the using-declaration of {name} is unused" for name in USING.findall(text)
            if len(re.findall(rf"\b{name}\b", text)) == 1]


def main() -> None:
    listed = subprocess.check_output(
        ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "*.c", "*.cpp"],
        text=True)
    sources = {Path(name).resolve() for name in listed.split("\0")[:-1] if name not in sys.argv[2:]}
    commands = json.loads((Path(sys.argv[1]) / "compile_commands.json").read_text(encoding="utf-8"))
    units: dict[Path, set[Path]] = {}
    for unit in sorted({Path(command["file"]) for command in commands}):
        if unit.parent.name == "Unity":
            members = {Path(name) for name in INCLUDE.findall(unit.read_text(encoding="utf-8"))}
            if members & sources:
                units[unit] = members & sources
                sources -= members
    faults = [fault for members in units.values() for member in sorted(members)
              for fault in unused_declarations(member)]
    units |= {source: {source} for source in sources}
    for unit in sorted(units, key=lambda unit: -sum(file.stat().st_size for file in units[unit])):
        print(unit, end="\0")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
