"""Using the project from a scratch folder outside the checkout, whose name has a space."""

import array
import os
import re
import shlex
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
LIBDIR = CACHE["CMAKE_INSTALL_LIBDIR"]
SYSTEM_LIBRARY = re.compile(r"lib(c|dl|m|pthread|rt|gcc_s|stdc\+\+)\.so")

USER_PROJECT = """cmake_minimum_required(VERSION 3.21)
project(user %s)
find_package(spvfold CONFIG REQUIRED)
"""
C_USER = """#include <spvfold/spvfold_c.h>
int main(void) {
  spvfold_rule rule;
  return !spvfold_rules_get(spvfold_list_rules(), 0, &rule);
}
"""
CPP_USER = """#include <spvfold/spvfold.h>
int main() { return spvfold::Fold({}).diagnostics.empty(); }
"""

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

    def install(self, build: Path = BUILD) -> None:
        # Moving it shows that nothing in it names its own place.
        run(CMAKE, "--install", build, "--prefix", self.scratch / "staged")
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

    def assert_loads_only_from(self, prefix: Path, program: Path, **environment: str) -> None:
        """This machine has the build's dependencies, so ask the loader that none is used."""
        for name, place in re.findall(r"(\S+) => (.*) \(0x", run("ldd", program, **environment)):
            if not Path(place).resolve().is_relative_to(prefix):
                self.assertRegex(name, SYSTEM_LIBRARY)
                self.assertRegex(place, "^(/usr)?/lib")

    def assert_installation_stands_alone(self) -> None:
        """Uses it in every way, from projects that are told of nothing else."""
        (package,) = self.prefix.rglob("spvfold.pc")
        places = [ROOT, BUILD, self.scratch, *filter(None, CACHE["CMAKE_PREFIX_PATH"].split(";"))]
        for path in package, *self.prefix.rglob("*.cmake"):
            for place in places:
                self.assertNotIn(f"{place}/", path.read_text(), path)
        self.assert_loads_only_from(self.prefix, self.prefix / "bin" / "spirv-fold")

        def build(language: str, body: str) -> Path:
            source = self.scratch / language
            source.mkdir()
            (source / "CMakeLists.txt").write_text(USER_PROJECT % language + body)
            return self.build(source, f"-DCMAKE_PREFIX_PATH={self.prefix}",
                              "-DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF")

        shutil.copy(EXAMPLES / "rotate.spvasm", self.scratch)
        shaders = build("NONE", "spvfold_add_shaders(shaders SOURCES ../rotate.spvasm)")
        self.assert_folded(shaders / "shaders-spv" / "rotate.spv")
        self.assertNotRegex((shaders / "CMakeCache.txt").read_text(), r"(?im)^\w*(hwy|sleef)\w*:")

        flags = run("pkg-config", "--cflags", "--libs", "spvfold",
                    PKG_CONFIG_PATH=str(package.parent))
        # pkg-config leaves it to the user to find a shared spvfold at run time.
        search = {"LD_LIBRARY_PATH": str(package.parents[1])}
        for language, file, text, standard in (("C", "user.c", C_USER, "c99"),
                                               ("CXX", "user.cpp", CPP_USER, "c++20")):
            Path(file).write_text(text)
            program = build(language, f"add_executable(user ../{file})\n"
                            "target_link_libraries(user PRIVATE spvfold::spvfold)") / "user"
            run(program)
            self.assert_loads_only_from(self.prefix, program)
            run(CACHE[f"CMAKE_{language}_COMPILER"], f"-std={standard}", file, "-o", program,
                *shlex.split(flags))
            run(program, **search)
            self.assert_loads_only_from(self.prefix, program, **search)

    def assert_folded(self, module: Path) -> None:
        """For a shader whose functions and matrix products all have constant operands."""
        run(CACHE["SPVFOLD_SPIRV_VAL"], "--target-env", "vulkan1.2", module)
        found = opcodes(module)
        self.assertIn(OP_STORE, found)
        self.assertFalse(found & {OP_EXT_INST, OP_MATRIX_TIMES_MATRIX}, module)
