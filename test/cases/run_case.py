#!/usr/bin/env python3
"""Builds a small shader, folds it, and checks what its header says must hold.

docs/development.md lists the keys of a header.
"""

import argparse
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

SKIPPED = 77  # The exit status that CTest is told to show as a skip.
KEYS = ("what", "env", "compile", "flags", "exit", "valid", "has", "lacks", "error-has",
        "error-lacks", "most", "cross", "cross-has", "cross-lacks", "link", "header-has",
        "header-lacks")
HEADER_LINE = re.compile(r"(?://|;) ([a-z-]+): (.*)")
FUNCTION = re.compile(r"= OpFunction .*?^OpFunctionEnd$", re.DOTALL | re.MULTILINE)
DEBUG = re.compile(r"^Op(No)?Line\b|= OpExtInst \S+ \S+ Debug")


class Failure(Exception):
    """The case does not hold."""


class Skip(Exception):
    """The installed tools cannot tell."""


def call(*command: str | Path, cwd: Path | None = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", cwd=cwd)


def output_of(*command: str | Path, otherwise: type[Exception] = Failure) -> str:
    done = call(*command)
    if done.returncode != 0:
        raise otherwise(f"{Path(command[0]).name}: {(done.stderr or done.stdout).strip()}")
    return done.stdout


class Case:
    def __init__(self, path: Path, tools: argparse.Namespace) -> None:
        self.path = path
        self.tools = tools
        self.header: dict[str, list[str]] = {key: [] for key in KEYS}
        for line in path.read_text(encoding="utf-8").splitlines():
            if entry := HEADER_LINE.match(line):
                if entry[1] not in KEYS:
                    raise Failure(f"unknown key {entry[1]}")
                self.header[entry[1]].append(entry[2].strip())
        if not self.header["what"]:
            raise Failure("the header does not say what is right")
        self.target = ["--target-env", *(self.arguments("env") or ["vulkan1.2"])]
        self.validates = self.arguments("valid") != ["unchecked"]

    def arguments(self, key: str) -> list[str]:
        return [word for line in self.header[key] for word in shlex.split(line)]

    def match(self, text: str, prefix: str = "") -> None:
        for key, wanted in ((prefix + "has", True), (prefix + "lacks", False)):
            for pattern in self.header[key]:
                if bool(re.search(pattern, text, re.DOTALL)) != wanted:
                    raise Failure(f"`{key}: {pattern}` does not hold of\n{text}")

    def build(self, source: Path, module: Path) -> Path:
        compiler = ([self.tools.spirv_as] if source.suffix == ".spvasm" else
                    [self.tools.glslang, "-V", *self.arguments("compile")])
        output_of(*compiler, *self.target, source, "-o", module, otherwise=Skip)
        if self.validates:
            relaxed = ["--before-hlsl-legalization"] if self.path.suffix == ".hlsl" else []
            output_of(self.tools.spirv_val, *self.target, *relaxed, module, otherwise=Skip)
        # Some releases of spirv-dis print nothing for a float that a decoration holds.
        if re.search(r"FPMaxErrorDecorationINTEL\s*$", call(self.tools.spirv_dis, module).stdout,
                     re.MULTILINE):
            raise Skip("spirv-dis drops an operand")
        return module

    def check_results(self, results: list[Path]) -> None:
        for result in results if self.validates else []:
            output_of(self.tools.spirv_val, *self.target, result)
        text = "".join(output_of(self.tools.spirv_dis, "--no-header", "--no-indent", result)
                       for result in results)
        self.match(text)
        lines = "\n".join(FUNCTION.findall(text)).splitlines()
        size = sum(not DEBUG.search(line) for line in lines)
        if any(size > int(most) for most in self.header["most"]):
            raise Failure(f"{size} instructions are too many:\n{text}")

    def cross_compile(self, module: Path, flags: list[str], otherwise: type[Exception]) -> str:
        text = output_of(self.tools.spirv_cross, *flags, module, otherwise=otherwise)
        # SPIRV-Cross also exits 0 for GLSL that does not compile.
        if text.startswith("#version") and self.path.suffix not in (".spvasm", ".hlsl"):
            source = module.with_suffix(self.path.suffix)
            source.write_text(text, encoding="utf-8")
            vulkan = ["-V", *self.target, "-o", f"{source}.spv"] if "-V" in flags else []
            output_of(self.tools.glslang, *vulkan, source, otherwise=otherwise)
        return text

    def check_cross(self, module: Path, result: Path) -> None:
        for flags in map(shlex.split, self.header["cross"]):
            if not self.tools.spirv_cross:
                raise Skip("spirv-cross is not installed; the rest of the case holds")
            self.cross_compile(module, flags, Skip)
            self.match(self.cross_compile(result, flags, Failure), "cross-")

    def check(self, scratch: Path) -> None:
        sources = [*map(self.path.with_name, self.header["link"]), self.path]
        modules = [self.build(source, scratch / f"in{i}.spv") for i, source in enumerate(sources)]
        results = [scratch / "out" / module.name for module in modules]
        module, result = modules[-1], results[-1]
        result.parent.mkdir()
        flags = [flag.replace("{here}", str(self.path.resolve().parent))
                 for flag in self.arguments("flags")]
        files: list[str | Path] = (["--link", *modules, "--out-dir", result.parent]
                                   if self.header["link"] else [module, "-o", result])
        done = call(self.tools.spirv_fold, *flags, *files, cwd=scratch)
        if done.returncode not in map(int, self.arguments("exit") or ["0"]):
            raise Failure(f"exit status {done.returncode}: {done.stderr}")
        if done.returncode == 0:
            self.check_results(results)
            if self.header["header-has"] or self.header["header-lacks"]:
                self.match((scratch / "pre.h").read_text(encoding="utf-8"), "header-")
            self.check_cross(module, result)
        elif result.exists():
            raise Failure("the run failed, but wrote its output")
        else:
            self.match(done.stderr, "error-")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for tool in ("spirv-fold", "spirv-as", "spirv-dis", "spirv-val", "glslang"):
        parser.add_argument(f"--{tool}", required=True)
    parser.add_argument("--spirv-cross")
    parser.add_argument("case", type=Path)
    options = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            Case(options.case, options).check(Path(scratch))
    except Skip as reason:
        print(f"skipped: {reason}")
        return SKIPPED
    except Failure as reason:
        print(f"{options.case}: {reason}")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
