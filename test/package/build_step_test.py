"""spvfold_add_shaders, from the installed package."""

import re
import shutil
import unittest
from pathlib import Path

from outside import CACHE, CMAKE, EXAMPLES, OutsideTest, attempt, run, words

PREAMBLE = """cmake_minimum_required(VERSION 3.21)
project(user C)
find_package(spvfold CONFIG REQUIRED)
"""


def edit(path: Path, old: str, new: str) -> None:
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


class BuildStepTest(OutsideTest):
    def setUp(self) -> None:
        super().setUp()
        self.install()

    def project(self, body: str) -> Path:
        source = self.scratch / "user"
        source.mkdir(exist_ok=True)
        (source / "CMakeLists.txt").write_text(PREAMBLE + body)
        return source

    def check_example(self, generator: str) -> None:
        source = self.copy_example("build-step")
        build = self.build(source, generator=generator)
        vertex = build / "viewer-shaders-spv" / "quad.vert.spv"
        fragment = vertex.with_name("tonemap.frag.spv")
        self.assert_folded(vertex)
        self.assert_folded(fragment)
        self.assertIn(f"tonemap.frag: SPIR-V 1.3, {fragment.stat().st_size} bytes",
                      run(build / "viewer"))
        self.assertNotRegex(run(CMAKE, "--build", build), "Compiling|Folding|Embedding")

        for name, old, new in ("color.glsl", "1.25", "1.5"), ("release.json", "1.5", "2"):
            before = words(fragment)
            edit(source / "shaders" / name, old, new)
            self.assertNotIn("Compiling quad", run(CMAKE, "--build", build))
            self.assertNotEqual(words(fragment), before, name)
            embedded = re.findall(r"0x\w+", Path(f"{fragment}.h").read_text())
            self.assertEqual([int(word, 16) for word in embedded], words(fragment))

    def test_example(self) -> None:
        self.check_example("")

    @unittest.skipUnless(shutil.which("make"), "make is not installed")
    def test_example_with_make(self) -> None:
        self.check_example("Unix Makefiles")

    def test_modules_options_and_an_existing_target(self) -> None:
        source = self.project("""
            add_executable(app app.c)
            spvfold_add_shaders(app SOURCES "my module.spv" OPTIONS --strip-debug EMBED)
            spvfold_add_shaders(app SOURCES "my shader.vert" GLSLANG_OPTIONS -Dposition=renamed)""")
        shutil.copy(EXAMPLES / "rotate.vert", source / "my shader.vert")
        run(CACHE["SPVFOLD_GLSLANG"], "-V", EXAMPLES / "rotate.vert",
            "-o", source / "my module.spv")
        (source / "app.c").write_text(
            '#include "my module.spv.h"\nint main(void) { return my_module_spv[0] != 0x07230203; }')
        build = self.build(source)
        run(build / "app")
        module = build / "app-spv" / "my module.spv"
        shader = module.with_name("my shader.vert.spv")
        self.assert_folded(module)
        self.assert_folded(shader)
        self.assertNotIn(b"position", module.read_bytes())
        self.assertIn(b"renamed", shader.read_bytes())

    def test_a_linked_and_embedded_permutation_set(self) -> None:
        source = self.copy_example("permutations")
        build = self.build(source)
        sizes = re.findall(r"LIGHTS=(\d) FOG=(\d): (\d+) \+ (\d+)", run(build / "permutations"))
        self.assertEqual([size[:2] for size in sizes], [(n, fog) for n in "124" for fog in "01"])
        self.assertEqual(len({size[3] for size in sizes}), 6)
        self.assertEqual(len({size[2] for size in sizes}), 2)
        self.assertLess(int(sizes[0][2]), int(sizes[1][2]))
        self.assertNotRegex(run(CMAKE, "--build", build), "Compiling|Folding")

    def test_names_preshaders_and_a_variants_file(self) -> None:
        source = self.project("""
            spvfold_add_shaders(shaders SOURCES wave.frag wave.vert NAMES a b PRESHADER VERIFY)
            spvfold_add_shaders(shaders SOURCES wave.frag NAMES c VARIANTS times.json
                                RULES my.rules)
            spvfold_add_shaders(shaders SOURCES wave.vert wave.frag PIPELINES all.json
                                PRESHADER_INTO push PRESHADER_FROM Scene)""")
        (source / "all.json").write_text("""{"schema_version": 1, "pipelines": [
            {"name": "wave", "stages": ["wave.vert.spv", "wave.frag.spv"]}]}""")
        for name in "wave.frag", "wave.vert":
            shutil.copy(EXAMPLES / "preshader" / name, source)
        (source / "times.json").write_text('[{"time": 1}, {"time": 2}]')
        (source / "my.rules").write_text("rule a: Not(Not(x)) => x")
        folder = self.build(source) / "shaders-spv"
        edit(source / "my.rules", "rule a", "rule b")
        self.assertEqual(run(CMAKE, "--build", folder.parent).count("Folding"), 1)
        self.assertIn("void a_pre_run(", (folder / "a.pre.h").read_text())
        self.assertIn("void b_pre_run(", (folder / "b.pre.h").read_text())
        self.assertEqual(len(list(folder.glob("c.*.spv"))), 2)
        self.assertIn('"pipeline":"wave"', (folder / "all.manifest.json").read_text())
        self.assertIn("_IN_PUSH_CONSTANTS 1", next(folder.glob("wave.vert.*.h")).read_text())
        self.assertIn('"values":{"time":2}', (folder / "c.manifest.json").read_text())

    def check_variants_come_and_go(self, generator: str) -> None:
        source = self.project("""
            spvfold_add_shaders(shaders SOURCES 天空.frag 地面.frag VARY time=[1,2] PRESHADER)""")
        for name in "天空.frag", "地面.frag":
            shutil.copy(EXAMPLES / "preshader" / "wave.frag", source / name)
        build = self.build(source, generator=generator)
        made = sorted((build / "shaders-spv").glob("*.frag.*[0-9a-f].[hs]*"))
        self.assertGreaterEqual(len(made), 8)
        for path in made[0], made[-1]:
            self.assertNotIn("Folding", run(CMAKE, "--build", build))
            path.unlink()
            run(CMAKE, "--build", build)
            self.assertTrue(path.exists(), path)
        run(CMAKE, "--build", build, "--target", "clean")
        self.assertEqual([path for path in made if path.exists()], [])
        run(CMAKE, "--build", build)
        self.assertTrue(all(path.exists() for path in made))

    def test_variants_come_and_go(self) -> None:
        self.check_variants_come_and_go("")

    @unittest.skipUnless(shutil.which("make"), "make is not installed")
    def test_variants_come_and_go_with_make(self) -> None:
        self.check_variants_come_and_go("Unix Makefiles")

    def test_a_new_target_is_built_by_name(self) -> None:
        source = self.project("spvfold_add_shaders(shaders SOURCES rotate.vert)")
        shutil.copy(EXAMPLES / "rotate.vert", source)
        run(*self.configure_command(source))
        run(CMAKE, "--build", source / "build", "--target", "shaders")
        self.assert_folded(source / "build" / "shaders-spv" / "rotate.vert.spv")

    def test_a_cross_build_runs_the_program_that_it_is_given(self) -> None:
        source = self.project("spvfold_add_shaders(shaders SOURCES rotate.vert)")
        shutil.copy(EXAMPLES / "rotate.vert", source)
        program = source / "host-fold"
        program.write_text("#!/bin/sh\necho the host program ran; exit 1\n")
        program.chmod(0o755)
        run(*self.configure_command(source), f"-DSPVFOLD_HOST_PROGRAM={program}")
        self.assertIn("the host program ran", attempt(CMAKE, "--build", source / "build").stdout)

    def test_a_broken_shader_fails_the_build(self) -> None:
        source = self.project("spvfold_add_shaders(shaders SOURCES bad.frag)")
        (source / "bad.frag").write_text("#version 450\nvoid main() { nonsense; }\n")
        run(*self.configure_command(source))
        done = attempt(CMAKE, "--build", source / "build")
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("bad.frag:2", done.stdout)

    def test_mistakes_fail_the_configuration(self) -> None:
        for arguments, message in [("SOURCES a/x.frag b/x.frag", "both named x_frag_spv"),
                                   ("x.frag", "unknown arguments"),
                                   ("SOURCES x.frag NAMES a b", "one name for each source"),
                                   ("EMBED", "SOURCES is missing")]:
            source = self.project(f"spvfold_add_shaders(shaders {arguments})")
            done = attempt(*self.configure_command(source))
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(message, " ".join(done.stdout.split()))


if __name__ == "__main__":
    unittest.main()
