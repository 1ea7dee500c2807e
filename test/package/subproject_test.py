"""The project inside a parent's build, with RTTI and exceptions off."""

import shutil
import unittest
from pathlib import Path

from outside import BUILD, CACHE, CMAKE, EXAMPLES, ROOT, OutsideTest, run

TOOLS_SOURCE = CACHE["SPVFOLD_SPIRV_TOOLS_SOURCE_DIR"]
FLAGS = "-DCMAKE_CXX_FLAGS=-O0 -fno-exceptions -fno-rtti"

FETCHING_PARENT = """
include(FetchContent)
FetchContent_Declare(spvfold GIT_REPOSITORY "${URL}" GIT_TAG release)
FetchContent_MakeAvailable(spvfold)
add_subdirectory(../mini-compiler mini-compiler)
add_subdirectory(../build-step build-step)
if(SPVFOLD_SPIRV_TOOLS_SOURCE_DIR)
  add_executable(host "${spvfold_SOURCE_DIR}/test/package/pass_host.cpp")
  target_link_libraries(host PRIVATE spvfold::pass)
endif()
"""

LIBRARY_PARENT = """
add_subdirectory("${CHECKOUT}" spvfold)
if(NOT TARGET spvfold::spvfold OR TARGET spvfold::spirv-fold)
  message(FATAL_ERROR "expected the library alone")
endif()
"""

COMPILER_PARENT = """
add_subdirectory("${TOOLS}" tools EXCLUDE_FROM_ALL)
add_subdirectory("${CHECKOUT}" spvfold)
"""


class SubprojectTest(OutsideTest):
    def parent(self, body: str) -> Path:
        source = self.scratch / "parent"
        source.mkdir()
        (source / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.21)\nproject(parent C CXX)\n" + body)
        return source

    def make_repository(self) -> str:
        """Commits the working tree's files elsewhere, so that uncommitted work is tested too."""
        repository = self.scratch / "repository"
        for name in "cmake", "docs", "include", "source", "test", "third_party":
            shutil.copytree(ROOT / name, repository / name)
        for name in "CMakeLists.txt", "LICENSE", "README.md":
            shutil.copy(ROOT / name, repository)
        git = ("git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@localhost",
               "-c", "commit.gpgsign=false")
        run(*git, "init")
        run(*git, "add", ".")
        run(*git, "commit", "--message", "Release")
        run(*git, "branch", "release")
        return repository.as_uri()

    def test_fetch_content_then_install(self) -> None:
        self.copy_example("mini-compiler")
        self.copy_example("build-step")
        build = self.build(self.parent(FETCHING_PARENT), f"-DURL={self.make_repository()}", FLAGS,
                           f"-DSPVFOLD_SPIRV_TOOLS_SOURCE_DIR={TOOLS_SOURCE}")
        run(build / "mini-compiler" / "mini-compiler", EXAMPLES / "rotate.vert", "compiled.spv")
        self.assert_folded(Path("compiled.spv"))
        self.assert_folded(build / "build-step" / "viewer-shaders-spv" / "quad.vert.spv")
        if TOOLS_SOURCE:
            run(build / "host", EXAMPLES / "rotate.spvasm", "optimized.spv")
            self.assert_folded(Path("optimized.spv"))

        # The objects are at hand, so linking them again gives the kind of library that the main
        # build lacks. Only the program is asked for, as in utils/run.
        shared = not any(BUILD.rglob("libspvfold.so"))
        for library in list(build.rglob("libspvfold.a")):
            library.unlink()
        run(CMAKE, build, "-DSPVFOLD_INSTALL=ON", f"-DBUILD_SHARED_LIBS={shared}")
        run(CMAKE, "--build", build, "--target", "spirv-fold")
        self.install(build)
        shutil.rmtree("parent")
        shutil.rmtree("repository")
        self.assertEqual(any(self.prefix.rglob("libspvfold.so")), shared)
        self.assert_installation_stands_alone()

    def test_the_library_needs_neither_spirv_tools_nor_cli11(self) -> None:
        run(*self.configure_command(self.parent(LIBRARY_PARENT)), f"-DCHECKOUT={ROOT}",
            "-DCMAKE_DISABLE_FIND_PACKAGE_SPIRV-Tools-opt=ON",
            "-DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON")

    @unittest.skipUnless(TOOLS_SOURCE and CACHE["CMAKE_GENERATOR"] == "Ninja",
                         "needs Ninja and the source of SPIRV-Tools")
    def test_the_pass_compiles_against_the_parents_spirv_tools(self) -> None:
        source = self.parent(COMPILER_PARENT)
        headers = Path(CACHE["SPVFOLD_GRAMMAR_DIR"]).parents[2]
        run(*self.configure_command(source), f"-DCHECKOUT={ROOT}", f"-DTOOLS={TOOLS_SOURCE}",
            f"-DSPIRV-Headers_SOURCE_DIR={headers}", "-DSPIRV_SKIP_EXECUTABLES=ON", FLAGS,
            "-DSPVFOLD_UNITY_BUILD=OFF")
        # Only the object, since the whole of SPIRV-Tools takes many minutes to build.
        run(CMAKE, "--build", source / "build", "--target",
            "spvfold/source/interop/CMakeFiles/spvfold_pass.dir/fold_pass.cpp.o")


if __name__ == "__main__":
    unittest.main()
