"""The installed wheel. utils/wheel --test runs this, with glslangValidator on the PATH."""

import array
import struct
import subprocess
import sys
import tempfile
import threading
import unittest
from pathlib import Path

import spvfold

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def compiled(name):
    with tempfile.TemporaryDirectory() as scratch:
        module = Path(scratch, "out.spv")
        subprocess.run(["glslangValidator", "--quiet", "-V", EXAMPLES / name, "-o", module],
                       check=True)
        return module.read_bytes()


VERTEX, FRAGMENT = compiled("permutations/lit.vert"), compiled("permutations/lit.frag")


class PackageTest(unittest.TestCase):
    def test_it_gives_what_the_command_gives(self):
        done = subprocess.run(["spirv-fold", "--set", "LIGHTS=2", "-", "-o", "-"], input=FRAGMENT,
                              capture_output=True, check=True)
        result = spvfold.fold(FRAGMENT, values={"LIGHTS": 2})
        self.assertEqual(result.spirv, done.stdout)
        self.assertEqual(result.report["after"]["bytes"], len(result.spirv))
        self.assertEqual(subprocess.run(["spirv-fold", "--nonsense"], capture_output=True,
                                        check=False).returncode, 2)

    def test_it_needs_nothing_outside_itself_but_the_system(self):
        loaded = {line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines()}
        ours = {path for path in loaded if "libsleef" in path or "libhwy" in path}
        self.assertTrue(ours)
        self.assertTrue(all(path.startswith(sys.prefix) for path in ours), ours)

    def test_it_takes_any_buffer(self):
        spread = memoryview(bytes(byte for byte in FRAGMENT for _ in range(2)))[::2]
        for data in bytearray(FRAGMENT), array.array("I", FRAGMENT), spread:
            self.assertEqual(spvfold.fold(data).spirv, spvfold.fold(FRAGMENT).spirv)

    def test_values_of_any_shape(self):
        spelled = spvfold.fold(FRAGMENT, values={"scene": {"fog": [1, 0, 0, "inf"]}, "1": True})
        self.assertEqual(spvfold.fold(FRAGMENT, values={
            "fog": array.array("f", [1, 0, 0, float("inf")]), 1: True}).spirv, spelled.spirv)

    def test_every_failure_is_one_error(self):
        for call, message in [
                (lambda: spvfold.fold(b"abc"), "whole number of words"),
                (lambda: spvfold.PreparedModule(FRAGMENT[:40]), "truncated"),
                (lambda: spvfold.fold(FRAGMENT, values={"LIGHT": 1}), "did you mean `LIGHTS`"),
                (lambda: spvfold.fold(FRAGMENT, values={"LIGHTS": object()}), "`LIGHTS`"),
                (lambda: spvfold.fold(FRAGMENT, effort="slow"), "'full' or 'quick'"),
                (lambda: spvfold.link([VERTEX, VERTEX]), "one vertex stage"),
                (lambda: spvfold.Preshader(VERTEX), "preshader")]:
            self.assertRaisesRegex(spvfold.Error, message, call)
        self.assertRaises(TypeError, spvfold.fold, FRAGMENT, value={})

    def test_variants(self):
        uber = spvfold.PreparedModule(FRAGMENT)
        self.assertEqual(uber.constants[1], spvfold.Constant("specialization", "FOG", "1", "bool",
                                                             False))
        variants = uber.variants(vary={"LIGHTS": [1, 2], "FOG": (False, True)}, effort="quick")
        self.assertEqual(variants[2].values, {"LIGHTS": 2, "FOG": False})
        self.assertEqual(variants[2].result.spirv,
                         spvfold.fold(FRAGMENT, values=variants[2].values, effort="quick").spirv)
        self.assertRaisesRegex(spvfold.Error, "variant 1 {.FOG.:7}", uber.variants, [{"FOG": 7}])

    def test_linking_and_comparing(self):
        vertex, fragment = spvfold.link([VERTEX, spvfold.PreparedModule(FRAGMENT)],
                                        values={"FOG": False})
        self.assertIn("link-unread", [rule["name"] for rule in vertex.report["rules"]])
        self.assertTrue(spvfold.compare(FRAGMENT, fragment.spirv, values={"FOG": False}))
        self.assertEqual(spvfold.compare(VERTEX, vertex.spirv).verdict, "different")

    def test_a_preshader(self):
        wave = compiled("preshader/wave.vert")
        result = spvfold.fold(wave, preshader=spvfold.PreshaderOptions(binding=(1, 2), name="w"))
        self.assertIn("#define w_SET 1u", result.preshader_header)
        self.assertTrue(spvfold.compare(wave, result.spirv, preshader=result.preshader))
        doubling = struct.pack("16f", *(2.0 * (i % 5 == 0) for i in range(16)))
        block = spvfold.Preshader(result.preshader.spirv).run(doubling * 3)
        self.assertEqual(max(array.array("f", block)), 8)
        self.assertRaisesRegex(spvfold.Error, "needs 192", result.preshader.run, doubling)

    def test_pipelines_with_a_preshader_in_the_push_constants(self):
        with tempfile.TemporaryDirectory() as scratch:
            for name in "wave.vert", "wave.frag":
                Path(scratch, name).write_bytes(compiled("preshader/" + name))
            file = Path(scratch, "p.json")
            file.write_text('{"schema_version": 1, "pipelines": '
                            '[{"name": "wave", "stages": ["wave.vert", "wave.frag"]}]}')
            options = spvfold.PreshaderOptions(into="push", offset=16, sources=["Scene"])
            wave, = spvfold.fold_pipelines(file, preshader=options)
            Path(scratch, "wave.frag").unlink()
            self.assertRaisesRegex(spvfold.Error, "`wave`: wave.frag", spvfold.fold_pipelines, file)
        self.assertEqual(wave.name, "wave")
        self.assertTrue(wave.stages[0].preshader.in_push_constants)
        self.assertEqual(wave.stages[0].preshader.offset, 16)
        self.assertTrue(wave.stages[0].reads["reads"][0]["push_constants"])

    def test_rules_from_a_file_and_from_text(self):
        rules = spvfold.RuleSet(EXAMPLES / "studio.rules", text="""
            rule halves: FMul(x, 2) => FAdd(x, x)
            rule lanes: VectorTimesScalar(x, 2) => FAdd(x, x)""")
        # The algebra would write the product again, and the rule fire twice.
        report = spvfold.fold(compiled("preshader/wave.vert"), rules=rules,
                              disabled_rules=["algebra-linear-form"]).report
        self.assertIn({"name": "lanes", "count": 1}, report["rules"])
        self.assertRaisesRegex(spvfold.Error, "rules:1:6: rule `a`: it is wrong", spvfold.RuleSet,
                               text="rule a: Not(x) => x")

    def test_other_threads_run_meanwhile(self):
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)  # Now a thread runs only if another lets go.
        order = []

        def work():
            spvfold.compare(FRAGMENT, FRAGMENT, invocations=400_000)
            order.append("compared")

        thread = threading.Thread(target=work)
        thread.start()
        order.append("went on")
        thread.join()
        self.assertEqual(order, ["went on", "compared"])


if __name__ == "__main__":
    unittest.main()
