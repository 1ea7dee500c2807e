"""Scripts and values files written for the latest release still work."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

PROGRAM = os.path.abspath(os.environ["SPVFOLD_PROGRAM"])
RULES = Path(__file__).with_name("rules.txt").read_text().split()

MODULE = """; Version: 1.3
OpCapability Shader
OpCapability Int64
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %out %seed_out
OpExecutionMode %main OriginUpperLeft
OpName %GAIN "GAIN"
OpName %SEED "SEED"
OpName %FLAG "FLAG"
OpName %pc "pc"
OpMemberName %Push 0 "tint"
OpDecorate %GAIN SpecId 0
OpDecorate %SEED SpecId 1
OpDecorate %FLAG SpecId 2
OpDecorate %Push Block
OpMemberDecorate %Push 0 Offset 0
OpDecorate %out Location 0
OpDecorate %seed_out Location 1
%void = OpTypeVoid
%fn = OpTypeFunction %void
%bool = OpTypeBool
%float = OpTypeFloat 32
%ulong = OpTypeInt 64 0
%uint = OpTypeInt 32 0
%vec2 = OpTypeVector %float 2
%Push = OpTypeStruct %vec2
%push_pointer = OpTypePointer PushConstant %Push
%lane_pointer = OpTypePointer PushConstant %float
%float_pointer = OpTypePointer Output %float
%ulong_pointer = OpTypePointer Output %ulong
%0u = OpConstant %uint 0
%1u = OpConstant %uint 1
%four = OpConstant %float 4
%GAIN = OpSpecConstant %float 1
%SEED = OpSpecConstant %ulong 1
%FLAG = OpSpecConstantFalse %bool
%pc = OpVariable %push_pointer PushConstant
%out = OpVariable %float_pointer Output
%seed_out = OpVariable %ulong_pointer Output
%main = OpFunction %void None %fn
%entry = OpLabel
%at = OpAccessChain %lane_pointer %pc %0u %1u
%tint = OpLoad %float %at
%two = OpExtInst %float %glsl Sqrt %four
%scaled = OpFMul %float %tint %GAIN
%chosen = OpSelect %float %FLAG %scaled %two
OpStore %out %chosen
OpStore %seed_out %SEED
OpReturn
OpFunctionEnd
"""

FOLDING_FLAGS = """
-j2 -S --float-mode=module --float-mode=exact --disable-rule=inline --cpu-path=auto
--cpu-path=reference --set=GAIN=2 --values=empty.json --freeze-spec-const --report --report=text
--report=json --target-env=spv1.5 --skip-validation --validate-after-all --fold -O -Os
--legalize-hlsl --strip-debug -Oconfig=empty.cfg --max-id-bound=5000000 --before-hlsl-legalization
--relax-block-layout --relax-logical-pointer --relax-struct-store --scalar-block-layout
--skip-block-layout --uniform-buffer-standard-layout --workgroup-scalar-block-layout
--preserve-bindings --preserve-interface --preserve-spec-constants --print-all --time-report
--effort=quick --effort=full --ignore-unknown-names --remove-unused-resources --verify=if-possible
""".split()
VERIFIER_FLAGS = """
--tolerance=0.01 --absolute-tolerance=0.01 --invocations=8 --seed=2 --float-range=0:1
--int-range=0:9 --step-budget=1000
""".split()


class ProgramTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.write("in.spvasm", MODULE)

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text, "utf-8")

    def exits(self, status: int, *arguments: str) -> subprocess.CompletedProcess[str]:
        done = subprocess.run([PROGRAM, *arguments], cwd=self.folder, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, f"{arguments}: {done.stderr}")
        return done

    def fold(self, *flags: str) -> subprocess.CompletedProcess[str]:
        return self.exits(0, "in.spvasm", "-o", "out.spv", *flags)

    def test_flags(self) -> None:
        self.write("empty.json", "{}")
        self.write("empty.cfg", "")
        for flag in FOLDING_FLAGS:
            self.fold(flag)
        self.fold("--verify", *VERIFIER_FLAGS)
        self.exits(0, "--compare", "in.spvasm", "out.spv", *VERIFIER_FLAGS)
        self.exits(0, "--out-dir", "many", "in.spvasm")
        self.assertTrue((self.folder / "many" / "in.spv").exists())
        self.assertRegex(self.exits(0, "--list-constants", "in.spvasm").stdout,
                         r"^NAME +NUMBER +KIND +TYPE +DEFAULT\nGAIN +0 +specialization +float +1.0")
        self.assertRegex(self.exits(0, "--list-rules").stdout,
                         r"(?m)^algebra-merge-constants +\S.* \[needs AllowReassoc\]$")
        self.assertRegex(self.exits(0, "--version").stdout, r"^spirv-fold \d")
        self.assertEqual(self.exits(0, "-h").stdout, self.exits(0, "--help").stdout)

    def test_exit_statuses(self) -> None:
        self.write("other.spvasm", MODULE.replace("%float 4", "%float 9"))
        self.write("endless.spvasm", MODULE.replace("OpReturn", """OpBranch %head
            %head = OpLabel OpLoopMerge %end %head None OpBranch %head %end = OpLabel OpReturn"""))
        self.exits(1, "missing.spv", "-o", "out.spv")
        self.exits(1, "in.spvasm", "-o", "out.spv", "--set", "UNKNOWN=1")
        self.exits(1, "--compare", "in.spvasm", "other.spvasm")
        self.exits(2, "in.spvasm", "-o", "out.spv", "--no-such-flag")
        self.exits(2, "in.spvasm", "-o", "out.spv", "--disable-rule=no-such-rule")
        self.exits(3, "--compare", "endless.spvasm", "endless.spvasm", "--step-budget=100")

    @unittest.skipUnless(os.environ["SPVFOLD_IS_CURRENT"] == "1",
                         "older SPIR-V headers lack the opcodes of some rules")
    def test_rule_names(self) -> None:
        self.fold(*(f"--disable-rule={name}" for name in RULES))

    def test_json_report(self) -> None:
        (line,) = self.fold("--report=json").stderr.splitlines()
        report = json.loads(line)
        figures: dict[str, type] = {"instructions": int, "scalar_operations": int, "bytes": int}
        objects: list[tuple[dict[str, object], dict[str, type]]] = [
            (report, {"schema_version": int, "module": str, "before": dict, "after": dict,
                      "rules": list, "remarks": list}),
            (report["before"], figures),
            (report["after"], figures),
            (report["rules"][0], {"name": str, "count": int}),
            (report["remarks"][0], {"file": type(None), "line": type(None), "reason": str,
                                    "message": str, "names": list, "rules": list,
                                    "instructions": list, "count": int}),
        ]
        for found, released in objects:
            self.assertEqual([(key, type(found[key])) for key in found if key in released],
                             list(released.items()))
        self.assertEqual((report["schema_version"], report["module"]), (1, "in.spvasm"))
        self.assertIn({"name": "glsl-sqrt", "count": 1}, report["rules"])
        self.assertEqual(report["remarks"][0]["reason"], "depends")

    def test_variants_file_manifest_and_preshader_header(self) -> None:
        self.write("v.json", '[{"GAIN": 1.5}, {"GAIN": 2}]')
        self.exits(0, "in.spvasm", "--variants", "v.json", "--vary", "FLAG=[true]", "--link",
                   "--out-dir", "out", "--manifest", "out/m.json", "--embed", "t.h",
                   "--preshader", "p.h", "--preshader-binding", "1.2", "--preshader-size", "64")
        manifest = json.loads((self.folder / "out" / "m.json").read_text())
        self.assertEqual(manifest["schema_version"], 1)
        entry = manifest["variants"][0]
        self.assertEqual((entry["input"], entry["values"]),
                         ("in.spvasm", {"GAIN": 1.5, "FLAG": True}))
        self.assertTrue((self.folder / "out" / entry["output"]).exists())
        header = (self.folder / "out" / entry["preshaders"][0]).read_text()
        for name in "SET 1u", "BINDING 2u", "SIZE", "SOURCE_COUNT", "READS_PUSH_CONSTANTS", "run(":
            self.assertIn("_" + name, header)
        self.assertIn("const spvfold_embedded* in_spv_find(", (self.folder / "t.h").read_text())

    def test_list_of_constants(self) -> None:
        listed = json.loads(self.exits(0, "--list-constants=json", "in.spvasm").stdout)
        self.assertEqual(listed["schema_version"], 1)
        self.assertLessEqual({"name": "GAIN", "number": "0", "kind": "specialization",
                              "type": "float", "default": 1}.items(),
                             listed["constants"][0].items())

    def test_values_file(self) -> None:
        for values in ('"GAIN": 1.5, "SEED": 18446744073709551615, "FLAG": true, "pc.tint": [0, 5]',
                       '"0": 3, "1": "0xffffffffffffffff", "2": 1, "pc": {"tint": ["inf", 2.5]}'):
            self.write("v.json", f"\ufeff// A comment.\r\n{{/* Another. */ {values}}}")
            text = self.exits(0, "in.spvasm", "--values", "v.json", "-S", "-o", "-").stdout
            self.assertIn("OpConstant %float 7.5\n", text)
            self.assertIn("OpConstant %ulong 18446744073709551615\n", text)


if __name__ == "__main__":
    unittest.main()
