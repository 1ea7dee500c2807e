"""usage: windows_test.py WINDOWS-PROGRAM NATIVE-PROGRAM. What differs on Windows, under Wine."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

WINDOWS, NATIVE = (Path(path).resolve() for path in sys.argv[1:3])
EXAMPLE = Path(__file__).resolve().parents[2] / "examples/rotate.spvasm"


def nested_switches(depth):
    text = """OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint Fragment %main "main" %in %out
        OpExecutionMode %main OriginUpperLeft
        %void = OpTypeVoid
        %fn = OpTypeFunction %void
        %int = OpTypeInt 32 1
        %pi = OpTypePointer Input %int
        %po = OpTypePointer Output %int
        %in = OpVariable %pi Input
        %out = OpVariable %po Output
        %main = OpFunction %void None %fn
        %entry = OpLabel
        %x = OpLoad %int %in
        """
    text += "".join(f"OpSelectionMerge %m{i} None\nOpSwitch %x %m{i} {i} %c{i}\n%c{i} = OpLabel\n"
                    for i in range(depth)) + "OpStore %out %x\n"
    text += "".join(f"OpBranch %m{i}\n%m{i} = OpLabel\n" for i in reversed(range(depth)))
    return text + "OpReturn\nOpFunctionEnd\n"


class WindowsTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.module = subprocess.run([NATIVE, "--float-mode=exact", EXAMPLE, "-o", "-"],
                                     capture_output=True, check=True).stdout
        self.expected = subprocess.run([NATIVE, "-", "-o", "-"], input=self.module,
                                       capture_output=True, check=True).stdout
        self.write("in.spv", self.module)

    def write(self, name, data):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(data)

    def read(self, name):
        return (self.folder / name).read_bytes()

    def fold(self, *arguments, status=0, stdin=b""):
        done = subprocess.run(["wine", WINDOWS, *arguments], input=stdin, capture_output=True,
                              cwd=self.folder, check=False,
                              env=os.environ | {"WINEDEBUG": "-all", "LC_ALL": "C.UTF-8"})
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def test_unicode_and_backslash_paths(self):
        self.write("été/影 𝄞.spv", self.module)
        self.fold("été\\影 𝄞.spv", "--out-dir", "сборка\\out\\", "--manifest", "сборка\\m.json")
        self.assertEqual(self.read("сборка/out/影 𝄞.spv"), self.expected)
        self.assertEqual(json.loads(self.read("сборка/m.json"))["variants"][0]["output"],
                         "out/影 𝄞.spv")
        self.assertIn("нет.spv: ", self.fold("нет.spv", "-o", "o.spv", status=1).stderr.decode())

    def test_unicode_folders_and_lists(self):
        self.write("été/影/a.spv", self.module)
        self.write("list", "été\\影\\a.spv\r\n".encode("utf-16"))
        self.fold("été", "--out-dir", "ü", "--preshader", "any.h")
        self.assertEqual(sorted(os.listdir(self.folder / "ü/影")), ["a.pre.h", "a.spv"])
        self.fold("@list", "--out-dir", "ö")
        self.assertEqual(self.read("ö/a.spv"), self.expected)
        self.write("list", "été\\a.spv".encode("cp1252"))
        self.assertIn(b"@list is neither UTF-8",
                      self.fold("@list", "--out-dir", "ö", status=2).stderr)

    def test_standard_streams_are_binary(self):
        self.assertIn(b"\n", self.expected)
        self.assertIn(b"\x1a", self.module)
        self.assertEqual(self.fold("-", "-o", "-", stdin=self.module).stdout, self.expected)

    def test_a_file_is_replaced_whole_or_not_at_all(self):
        self.write("bad.spv", self.module[:-3])
        self.fold("bad.spv", "-o", "in.spv", status=1)
        self.assertEqual(self.read("in.spv"), self.module)
        os.link(self.folder / "in.spv", self.folder / "old.spv")
        self.fold("in.spv", "-o", "in.spv")
        self.assertEqual((self.read("in.spv"), self.read("old.spv")), (self.expected, self.module))
        self.assertEqual(sorted(os.listdir(self.folder)), ["bad.spv", "in.spv", "old.spv"])
        self.fold("in.spv", "-o", "NUL")
        self.fold("in.spv", "-o", "none\\out.spv", status=1)

    def test_wildcards_and_folders(self):
        for name in "s/a.spv", "s/b.spv", "s/c.spvasm", "s/d/a.spv":
            self.write(name, self.module)
        self.fold("s\\*.spv", "--out-dir", "flat")
        self.assertEqual(sorted(os.listdir(self.folder / "flat")), ["a.spv", "b.spv"])
        self.fold("s", "--out-dir", "tree")
        self.assertEqual(self.read("tree/d/a.spv"), self.expected)
        self.assertIn(b"*.none", self.fold("*.none", "--out-dir", "flat", status=1).stderr)

    def test_stock_passes_and_the_verifier_on_threads(self):
        self.write("other.spv", self.module)
        done = self.fold("-O", "-j2", "--verify", "in.spv", "other.spv", "--out-dir", "out")
        self.assertIn(b"2 verified", done.stderr)
        self.assertNotIn(b"\r", done.stderr, "a progress line is only for a console")

    def test_text_as_powershell_saves_it(self):
        self.write("in.spvasm", EXAMPLE.read_text().replace("\n", "\r\n").encode("utf-16"))
        self.assertEqual(self.fold("--float-mode=exact", "in.spvasm", "-o", "-").stdout,
                         self.module)

    def test_the_deepest_module_folds_on_any_thread(self):
        for name in "a.spvasm", "b.spvasm":
            self.write(name, nested_switches(1020).encode())
        self.fold("--skip-validation", "-j2", "a.spvasm", "b.spvasm", "--out-dir", "out")
        self.assertEqual(self.read("out/a.spv"), self.read("out/b.spv"))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
