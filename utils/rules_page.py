#!/usr/bin/env python3
"""Regenerates the lists of rules in docs/rules.md.

Give it the program of the current configuration: older SPIR-V headers lack some opcodes.
"""

import argparse
import difflib
import json
import re
import subprocess
import sys
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import markdown

ROOT = Path(__file__).resolve().parents[1]
EVALUATED = "Evaluated on constants."
SETS = {"Core": "", "GLSL.std.450": "glsl-", "OpenCL.std": "cl-"}


class Rule(NamedTuple):
    name: str
    instructions: str
    needs: str
    summary: str


def parse_rules(listing: str) -> list[Rule]:
    return [Rule(**json.loads(line)) for line in listing.splitlines()]


def rewrites(rules: Iterable[Rule]) -> str:
    return markdown.table(
        ["Rule", "What it does", "Needs", "Opcodes"],
        # A bare * could start emphasis.
        ([f"`{rule.name}`", re.sub(r"[*~<]", r"\\\g<0>", rule.summary), rule.needs,
          rule.instructions or "many"] for rule in rules))


def evaluations(names: set[str]) -> str:
    paragraphs = []
    for title, prefix in SETS.items():
        members = sorted(name for name in names
                         if max(filter(name.startswith, SETS.values()), key=len) == prefix)
        text = f"**{title}** ({len(members)}): " + " ".join(f"`{name}`" for name in members)
        paragraphs.append(textwrap.fill(text, 100, break_on_hyphens=False) + "\n")
    return "\n".join(paragraphs)


def updated(page: str, rules: list[Rule]) -> str:
    names = {rule.name for rule in rules if rule.summary == EVALUATED}
    page = markdown.with_section(page, "evaluations", evaluations(names))
    others = (rule for rule in rules if rule.summary != EVALUATED)
    return markdown.with_section(page, "rewrites", rewrites(others))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="?", default=ROOT / "build/bin/spirv-fold")
    parser.add_argument("--check", action="store_true", help="write nothing; fail if it is stale")
    args = parser.parse_args()
    listing = subprocess.check_output([args.program, "--list-rules=json"], text=True)
    path = ROOT / "docs/rules.md"
    old = path.read_text("utf-8")
    new = updated(old, parse_rules(listing))
    if not args.check:
        path.write_text(new, "utf-8")
    elif new != old:
        print(*difflib.unified_diff(old.splitlines(), new.splitlines(), n=0, lineterm=""), sep="\n")
        print(f"docs/rules.md is stale. Regenerate it with: utils/rules_page.py {args.program}")
        return 1
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"utils/rules_page.py: {error}")
