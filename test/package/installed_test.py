"""The installed program, the archive, and the libraries through find_package and pkg-config."""

import shlex
import shutil
import unittest
from pathlib import Path

from outside import BUILD, CACHE, CMAKE, EXAMPLES, LIBDIR, OutsideTest, opcodes, run

OP_SPEC_CONSTANT, OP_BRANCH_CONDITIONAL = 50, 250

PASS_PROJECT = """cmake_minimum_required(VERSION 3.21)
project(host CXX)
find_package(spvfold CONFIG REQUIRED COMPONENTS pass)
add_executable(host pass_host.cpp)
target_link_libraries(host PRIVATE spvfold::pass)
"""


class InstalledTest(OutsideTest):
    def check_program(self, prefix: Path) -> None:
        program = prefix / "bin" / "spirv-fold"
        run(program, EXAMPLES / "rotate.spvasm", "-o", "out.spv")
        self.assert_folded(Path("out.spv"))
        self.assert_loads_only_from(prefix, program)

    def test_it_needs_nothing_of_the_checkout(self) -> None:
        self.install()
        self.assert_installation_stands_alone()

    def test_archive(self) -> None:
        run(CACHE["CMAKE_CPACK_COMMAND"], "--config", BUILD / "CPackConfig.cmake", "-B", "packed")
        (archive,) = Path("packed").glob("spirv-fold-*.tar.gz")
        run(CMAKE, "-E", "tar", "xf", archive)
        shutil.rmtree("packed")
        (unpacked,) = self.scratch.glob("spirv-fold-*")
        self.check_program(unpacked)
        for name in "libhwy", "sleef", "libabseil", "nlohmann_json", "spirv-tools", "cli11":
            self.assertTrue(list(unpacked.glob(f"share/doc/*/licences/{name}/*")), name)
        for binary in unpacked / "bin/spirv-fold", *unpacked.rglob("*.so*"):
            self.assertNotIn(b"\0.symtab\0", binary.read_bytes(), f"{binary} is not stripped")

    def test_find_package_from_cpp(self) -> None:
        self.install()
        build = self.build(self.copy_example("mini-compiler"))
        run(build / "mini-compiler", EXAMPLES / "rotate.vert", "out.spv")
        self.assert_folded(Path("out.spv"))

    def check_ubershader(self, program: Path, **environment: str) -> None:
        run(program, self.scratch, **environment)
        variants = list(self.scratch.glob("uber-*.spv"))
        self.assertEqual(len({variant.read_bytes() for variant in variants}), 6)
        for variant in variants:
            run(CACHE["SPVFOLD_SPIRV_VAL"], "--target-env", "vulkan1.2", variant)
            self.assertNotIn(OP_SPEC_CONSTANT, opcodes(variant))
        self.assertNotIn(OP_BRANCH_CONDITIONAL, opcodes(self.scratch / "uber-1-0.spv"))

    def test_find_package_from_c(self) -> None:
        self.install()
        self.check_ubershader(self.build(self.copy_example("ubershader")) / "ubershader")

    def test_pkg_config(self) -> None:
        self.install()
        flags = run("pkg-config", "--cflags", "--libs", "spvfold",
                    PKG_CONFIG_PATH=str(self.prefix / LIBDIR / "pkgconfig"))
        embedded = BUILD / "test" / "package" / "ubershader" / "ubershader-spv"
        run(CACHE["CMAKE_C_COMPILER"], "-std=c99", "-pedantic-errors", f"-I{embedded}",
            EXAMPLES / "ubershader" / "main.c", "-o", "program", *shlex.split(flags))
        self.check_ubershader(self.scratch / "program", LD_LIBRARY_PATH=str(self.prefix / LIBDIR))

    @unittest.skipUnless(CACHE["SPVFOLD_SPIRV_TOOLS_SOURCE_DIR"], "the pass is not built")
    def test_find_package_of_the_pass(self) -> None:
        self.install()
        source = self.scratch / "host"
        source.mkdir()
        shutil.copy(Path(__file__).with_name("pass_host.cpp"), source)
        (source / "CMakeLists.txt").write_text(PASS_PROJECT)
        run(self.build(source) / "host", EXAMPLES / "rotate.spvasm", "out.spv")
        self.assert_folded(Path("out.spv"))

    def test_the_library_needs_no_spirv_tools(self) -> None:
        self.install()
        (library,) = (path for path in (self.prefix / LIBDIR).glob("libspvfold.*")
                      if not path.is_symlink())
        self.assertNotRegex(run("nm", "--demangle", library), r"spvtools::| spv[A-Z]")
        if library.suffix != ".a":
            exported = run("nm", "--demangle", "--dynamic", "--defined-only", library)
            self.assertIn("spvfold::Fold(", exported)
            for line in exported.splitlines():
                self.assertRegex(line, r" \w (spvfold_\w+$|spvfold::[A-Z])")


if __name__ == "__main__":
    unittest.main()
