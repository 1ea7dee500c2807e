"""--summary: its figures, its advice, and its page in a browser."""

import html
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from urllib.parse import quote

PROGRAM = Path(os.environ["SPVFOLD_PROGRAM"]).absolute()
CHROMIUM = shutil.which("chromium")

HEAD = """#version 450
#extension GL_EXT_control_flow_attributes : enable
layout(constant_id = 0) const bool FOG = false;
layout(binding = 0) uniform Scene { mat4 P, V; vec4 lights[4]; float time; } scene;
layout(binding = 1) uniform sampler2D image;
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 o;
void main() {
"""
HOSTILE = "</script><img id=x src=x>"
BODIES = {
    "chain.frag": "o = scene.P * scene.V * v; // </script><b id=x>\no *= sin(scene.time);",
    "sub/fog.frag": "o = v;\nif (FOG) o = exp(v * v.w) * sin(v) + texture(image, v.xy);",
    "blur.frag": """o = vec4(0);
for (int i = 0; i < 4; ++i) {
  vec4 t = texture(image, v.xy + vec2(cos(float(i)), sin(float(i))) * v.z);
  o += t * t * t.w + sqrt(abs(t * v)) * fract(t.yzwx) * exp(-float(i * i) / 8.0);
}""",
    "float.frag": "o = v;\nfor (float x = 0.0; x < 3.0; x += 1.0) o = sin(o) + x * 2.0;",
}


class SummaryTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name, body in BODIES.items():
            self.compile(name, body)

    def compile(self, name, body, debug=("-g",)):
        source, module = self.folder / Path(name).name, self.folder / "in" / f"{name}.spv"
        module.parent.mkdir(parents=True, exist_ok=True)
        source.write_text(HEAD + body + "\n}\n")
        subprocess.run([os.environ["SPVFOLD_GLSLANG"], "--quiet", "-V", *debug, source.name, "-o",
                        module], cwd=self.folder, check=True)
        source.unlink()

    def shell(self, command, status=0):
        done = subprocess.run(command, shell=True, cwd=self.folder, capture_output=True, text=True,
                              env=os.environ | {"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"},
                              check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def summary(self, command="spirv-fold in", status=0):
        self.shell(command + " --summary s.json", status)
        return json.loads((self.folder / "s.json").read_text())

    def page(self, link=""):
        """The markup that the browser has made, without the scripts."""
        shown = subprocess.run(
            [CHROMIUM, "--headless", "--no-sandbox", "--disable-gpu", "--no-first-run",
             "--disable-background-networking", f"--user-data-dir={self.folder / 'profile'}",
             "--dump-dom", (self.folder / "s.html").as_uri() + link],
            capture_output=True, text=True, check=True).stdout
        return re.sub(r"(?s)<(script|style).*?</\1>", "", shown)

    def test_a_dry_run_writes_only_the_summary(self):
        (self.folder / "in/bad.spv").write_text("junk")
        summary = self.summary("spirv-fold in --preshader p.h --verify --summary-baseline=-O", 1)
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["in", "s.json"])
        bad, *rest = summary["shaders"]
        self.assertIn("SPIR-V", bad["error"])
        self.assertEqual((summary["totals"]["failed"], summary["totals"]["worse"]), (1, 0))
        self.assertEqual({(one["verdict"], one["stage"]) for one in rest}, {("same", "fragment")})
        for side in "before", "after", "baseline":
            self.assertEqual(summary["totals"][side]["machine_estimate"],
                             sum(one[side]["machine_estimate"] for one in rest))
        self.assertEqual(rest[0]["after"]["texture_reads"], 4)
        self.assertEqual(rest[1]["lines"][0]["line"], 9)
        self.assertEqual(rest[1]["lines"][0]["before"], 64 + 16)
        self.assertEqual(sum(line["after"] for line in rest[1]["lines"]), 16)

    def test_a_batch_of_reports_ends_with_the_same_totals(self):
        totals = self.summary()["totals"]
        lines = self.shell("spirv-fold in --report=json").stderr.splitlines()
        self.assertEqual([line[0] for line in lines], list("{{{{sss"))
        self.assertIn("machine estimate {} to {} ".format(
            *(totals[side]["machine_estimate"] for side in ("before", "after"))), lines[-2])

    def test_it_works_with_every_way_of_folding(self):
        before = self.summary("spirv-fold in/chain.frag.spv")["totals"]["before"]
        (self.folder / "p.json").write_text("""{"schema_version": 1, "pipelines": [
            {"name": "a", "stages": ["in/chain.frag.spv"]}]}""")
        for way in ("- < in/chain.frag.spv", "in/chain.frag.spv -o o.spv", "-O in/chain.frag.spv",
                    "--fold --strip-debug in/chain.frag.spv", "--link in/chain.frag.spv",
                    "in/chain.frag.spv --vary 'FOG=[true]'", "--pipelines p.json",
                    "--pipelines p.json --out-dir out --preshader p.h -O"):
            self.assertEqual(self.summary("spirv-fold " + way)["totals"]["before"], before, way)
        self.shell("spirv-fold in --summary s.txt", 2)
        self.shell("spirv-fold --pipelines p.json --summary p.json", 1)

    def test_each_step_saves_what_it_promises(self):
        shutil.copy(self.folder / "in/chain.frag.spv", self.folder / "in/it's $(touch hit).spv")
        summary = self.summary()
        self.assertEqual({step["kind"] for step in summary["steps"]},
                         {"bake", "preshader", "unroll"})
        now = {one["name"]: one["after"]["machine_estimate"] for one in summary["shaders"]}
        for step in sorted(summary["steps"], key=lambda step: step["kind"]):
            if step["kind"] == "unroll":
                self.assertEqual((step["file"], step["line"], step["turns"]), ("blur.frag", 10, 4))
                self.compile("blur.frag", BODIES["blur.frag"].replace("for", "[[unroll]] for"))
            saved = sum(now[one["name"]] - one["after"]["machine_estimate"]
                        for line in step["command"].splitlines()
                        for one in self.summary(line)["shaders"])
            self.assertAlmostEqual(saved, step["saves"], delta=1 + step["saves"] / 10, msg=step)
        self.assertFalse((self.folder / "hit").exists())

    def test_a_large_tree_keeps_to_the_size(self):
        self.compile("long.frag", "o = v;" + "o = sin(o) * v + cos(o.yzwx);" * 300, debug=())
        self.shell("for i in $(seq 60); do echo in/long.frag.spv; done > list")
        self.shell("spirv-fold @list --summary s.html")
        text = (self.folder / "s.html").read_text()
        self.assertLess(len(text), 9_000_000)
        self.assertEqual(text.count('id="details-'), 60)
        self.assertIn(text.count('id="listing-'), range(20, 60))

    @unittest.skipUnless(CHROMIUM, "there is no chromium on the PATH")
    def test_the_page(self):
        self.compile("plain.frag", BODIES["chain.frag"], debug=())
        (self.folder / "in/<").mkdir()
        (self.folder / f"in/{HOSTILE}.spv").write_text("junk")
        totals = self.summary(status=1)["totals"]
        self.shell("spirv-fold in --summary s.html", 1)
        shown = self.page()
        for figure in "machine_estimate", "texture_reads":
            self.assertIn(f"{totals['before'][figure]:,} → {totals['after'][figure]:,}", shown)
        for kind in "better", "worse", "failed":
            self.assertIn(f">{totals[kind]} {kind}<", shown)
        self.assertIn(html.escape(HOSTILE, quote=False), shown)
        self.assertNotIn("<img", shown)
        self.assertIn(">1 of 6 in in/<", self.page("#show=failed"))
        source = self.page("#shader=" + quote("in/chain.frag.spv"))
        self.assertRegex(source, r'id="hot"[^>]*><li[^>]*><button[^>]*>(9|10): o \*?= ')
        self.assertRegex(source, r">80</td>.*>o = scene.P \* scene.V \* v; // &lt;/script&gt;")
        self.assertIn("depends on uniform `time`", source)
        self.assertRegex(self.page("#shader=plain.frag.spv"),
                         "(?s)>Before<.*OpMatrixTimesMatrix.*>After<")


if __name__ == "__main__":
    unittest.main()
