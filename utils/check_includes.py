#!/usr/bin/env python3
"""Checks that each folder of source/ includes only the folders before it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = ("support", "grammar", "eval", "ir", "binary", "analysis", "rules", "simplify",
          "algebra", "passes", "bake", "rulefile", "preshader", "report", "verify", "driver", "api",
          "interop", "summary", "cli")
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')
SPIRV_TOOLS_FOLDERS = ("spirv-tools", "source")


def fault(layer: str, header: str) -> str | None:
    """Why `layer` may not include `header`."""
    folder = header.split("/")[0]
    if ".." in header.split("/"):
        return "paths start at source/"
    if folder in SPIRV_TOOLS_FOLDERS and layer != "interop":
        return "only interop includes SPIRV-Tools"
    if folder not in LAYERS:
        return None
    if LAYERS.index(folder) > LAYERS.index(layer):
        return f"{folder} comes after {layer}"
    return None


def faults(source: Path) -> Iterator[str]:
    for path in sorted(source.glob("*/**/*")):
        if path.suffix not in (".h", ".cpp", ".inc"):
            continue
        layer = path.relative_to(source).parts[0]
        if layer not in LAYERS:
            yield f"{path}: {layer} is not a layer"
            continue
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            if (include := INCLUDE.match(line)) and (reason := fault(layer, include[1])):
                yield f"{path}:{number}: includes {include[1]}, but {reason}"


def main() -> None:
    source = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[1] / "source"
    sys.exit("\n".join(faults(source)) or None)


if __name__ == "__main__":
    main()
