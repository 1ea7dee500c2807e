"""Using the project from a scratch folder outside the checkout, whose name has a space."""

import array
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["SPVFOLD_BUILD_DIR"])
CACHE = dict(re.findall(r"^([\w-]+):\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.M))
CMAKE = CACHE["CMAKE_COMMAND"]
EXAMPLES = ROOT / "examples"

HEADER_WORDS = 5
OP_EXT_INST, OP_STORE, OP_MATRIX_TIMES_MATRIX = 12, 62, 146


def attempt(*command: object, **environment: str) -> subprocess.CompletedProcess[str]:
    """Runs a command with its two outputs merged."""
    return subprocess.run([str(word) for word in command], env=os.environ | environment, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)


def run(*command: object, **environment: str) -> str:
    done = attempt(*command, **environment)
    if done.returncode:
        raise AssertionError(f"{done.args} exited {done.returncode}:\n{done.stdout}")
    return done.stdout


def words(module: Path) -> list[int]:
    return list(array.array("I", module.read_bytes()))


def opcodes(module: Path) -> set[int]:
    code, found, at = words(module), set(), HEADER_WORDS
    while at < len(code):
        found.add(code[at] & 0xFFFF)
        at += code[at] >> 16
    return found


class OutsideTest(unittest.TestCase):
    def setUp(self) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="spvfold test ")).resolve()
        self.addCleanup(shutil.rmtree, self.scratch)
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(self.scratch)
        self.prefix = self.scratch / "prefix"

    def install(self) -> None:
        # Moving it shows that nothing in it names its own place.
        run(CMAKE, "--install", BUILD, "--prefix", self.scratch / "staged")
        (self.scratch / "staged").rename(self.prefix)

    def copy_example(self, name: str) -> Path:
        return Path(shutil.copytree(EXAMPLES / name, self.scratch / name))

    def configure_command(self, source: Path, generator: str = "") -> list[object]:
        inherited = ["CMAKE_C_COMPILER", "CMAKE_CXX_COMPILER", "CMAKE_CXX_COMPILER_LAUNCHER"]
        if not generator:
            generator = CACHE["CMAKE_GENERATOR"]
            inherited.append("CMAKE_MAKE_PROGRAM")
        return [CMAKE, "-S", source, "-B", source / "build", "-G", generator,
                "--no-warn-unused-cli",
                f"-DCMAKE_PREFIX_PATH={self.prefix};{CACHE['CMAKE_PREFIX_PATH']}",
                *(f"-D{name}={CACHE[name]}" for name in inherited if name in CACHE)]

    def build(self, source: Path, *options: str, generator: str = "") -> Path:
        """Configures and builds a project, and returns its build folder."""
        run(*self.configure_command(source, generator), *options)
        run(CMAKE, "--build", source / "build", "--parallel", os.cpu_count() or 1)
        return source / "build"

    def assert_folded(self, module: Path) -> None:
        """For a shader whose functions and matrix products all have constant operands."""
        run(CACHE["SPVFOLD_SPIRV_VAL"], "--target-env", "vulkan1.2", module)
        found = opcodes(module)
        self.assertIn(OP_STORE, found)
        self.assertFalse(found & {OP_EXT_INST, OP_MATRIX_TIMES_MATRIX}, module)
