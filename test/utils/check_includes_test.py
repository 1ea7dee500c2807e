"""The include-order check, on trees of one file."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CHECK = Path(__file__).resolve().parents[2] / "utils" / "check_includes.py"


def complaint(layer: str, header: str) -> str | None:
    with tempfile.TemporaryDirectory() as source:
        Path(source, layer).mkdir()
        Path(source, layer, "a.cpp").write_text(f"#include {header}\n")
        done = subprocess.run([sys.executable, CHECK, source], capture_output=True, text=True,
                              check=False)
    return done.stderr if done.returncode else None


class CheckIncludesTest(unittest.TestCase):
    def test_accepts_what_comes_before(self) -> None:
        self.assertIsNone(complaint("rules", '"ir/module.h"'))
        self.assertIsNone(complaint("rules", "<vector>"))
        self.assertIsNone(complaint("interop", '"spirv-tools/optimizer.hpp"'))

    def test_refuses_the_rest(self) -> None:
        for layer, header, reason in [("eval", '"ir/module.h"', "a.cpp:1"),
                                      ("eval", '"../ir/module.h"', "paths start"),
                                      ("cli", "<spirv-tools/libspirv.h>", "only interop"),
                                      ("verify", '"api/input.h"', "comes after"),
                                      ("misc", "<vector>", "not a layer")]:
            self.assertIn(reason, complaint(layer, header) or "")


if __name__ == "__main__":
    unittest.main()
