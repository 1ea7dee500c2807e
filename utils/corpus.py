#!/usr/bin/env python3
"""Builds a corpus of SPIR-V modules from public packages, one folder for each.

Needs npm, apt-get, dpkg-deb, tar, glslangValidator and spirv-val.
"""

import argparse
import json
import re
import shutil
import struct
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path

MAGIC = struct.pack("<I", 0x07230203)
OP_FUNCTION, OP_FUNCTION_END, OP_NO_LINE, OP_LINE = 54, 56, 317, 8
PIGLIT_MODULES = 150

TRANSITION = """#version 450
layout(location = 0) in vec2 host_uv;
layout(location = 0) out vec4 host_color;
layout(binding = 0) uniform Host { float progress; float ratio; };
layout(binding = 1) uniform sampler2D host_from;
layout(binding = 2) uniform sampler2D host_to;
#define texture2D texture
vec4 getFromColor(vec2 uv) { return texture(host_from, uv); }
vec4 getToColor(vec2 uv) { return texture(host_to, uv); }
%s
void main() { host_color = transition(host_uv); }
"""


def transition_shader(glsl: str, defaults: dict[str, object]) -> str:
    """A fragment shader around a transition, its parameters as initialised globals."""
    bindings = iter(range(3, 64))

    def declare(uniform: re.Match[str]) -> str:
        kind = uniform[1]
        names = re.findall(r"\w+", re.sub(r"/\*.*?\*/", "", uniform[2]))
        if kind == "sampler2D":
            return " ".join(f"layout(binding = {next(bindings)}) uniform {kind} {name};"
                            for name in names)
        if not defaults.keys() >= set(names):
            # The package's index misses a default that is written as /* = ... */.
            return f"{kind} {uniform[2].replace('/*', '').replace('*/', '')};"
        return " ".join(f"{kind} {name} = {kind}({json.dumps(defaults[name]).strip('[]')});"
                        for name in names)

    return TRANSITION % re.sub(r"^[ \t]*uniform\s+(\w+)\s+([^;]+);", declare, glsl,
                               flags=re.MULTILINE)


def piglit_shader(test: str) -> str:
    """A test's compute shader, with the uniforms of its first run as locals."""
    shader, commands = test.split("[compute shader]\n")[1].split("[test]\n")
    first_run = commands.split("\ncompute ")[0]
    values = {name: ", ".join(numbers.split()) for name, numbers in
              re.findall(r"^uniform \w+ (\w+) (.*)$", first_run, re.MULTILINE)}
    uniform = re.compile(r"^uniform (\w+) (\w+);\n", re.MULTILINE)
    local = "".join(f"  {kind} {name} = {kind}({values[name]});\n"
                    for kind, name in uniform.findall(shader))
    shader = uniform.sub("", shader).replace("void main()\n{\n", "void main()\n{\n" + local)
    return "#version 450\n" + shader.replace("writeonly", "layout(binding = 0, rgba8) writeonly")


def embedded_modules(data: bytes) -> Iterator[bytes]:
    """A module records no length: it ends with the last of its run of functions."""
    for magic in re.finditer(re.escape(MAGIC), data):
        offset, end = magic.start() + 20, 0
        while offset + 4 <= len(data):
            opcode, words = struct.unpack_from("<HH", data, offset)
            if words == 0 or (offset == end and opcode not in (OP_FUNCTION, OP_LINE, OP_NO_LINE)):
                break
            offset += 4 * words
            if opcode == OP_FUNCTION_END:
                end = offset
        if end:
            yield data[magic.start():end]


def evenly(paths: list[Path], count: int) -> list[Path]:
    count = min(count, len(paths))
    return [paths[i * len(paths) // count] for i in range(count)]


def attempt(module: Path, command: list[str | Path], source: str = "") -> None:
    """Keeps the module only if the command, which makes or checks it, succeeds."""
    done = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
    if done.returncode:
        module.unlink(missing_ok=True)
        print(f"leaving out {module}: {done.stdout}{done.stderr}".strip(), file=sys.stderr)


def compile_shader(source: str, stage: str, module: Path) -> None:
    attempt(module, ["glslangValidator", "-V", "--stdin", "-S", stage, "-o", module], source)


def unpack_debian(package: str, pattern: str, scratch: Path) -> None:
    subprocess.run(["apt-get", "download", "-qq", package], cwd=scratch, check=True)
    deb = next(scratch.glob("*.deb"))
    print(f"unpacking {deb.name}", file=sys.stderr)
    # piglit holds 2 GB, so only what matches reaches the disk.
    with subprocess.Popen(["dpkg-deb", "--fsys-tarfile", deb], stdout=subprocess.PIPE) as archive:
        subprocess.run(["tar", "-x", "--wildcards", pattern], stdin=archive.stdout, cwd=scratch,
                       check=True)


def build_transitions(scratch: Path, out: Path) -> None:
    subprocess.run(["npm", "pack", "--loglevel=error", "--ignore-scripts", "gl-transitions@1.71.0"],
                   cwd=scratch, check=True, stdout=subprocess.DEVNULL)
    with tarfile.open(next(scratch.glob("*.tgz"))) as archive:
        index = archive.extractfile("package/gl-transitions.json")
        assert index is not None
        transitions = json.load(index)
    for transition in transitions:
        compile_shader(transition_shader(transition["glsl"], transition["defaultParams"]), "frag",
                       out / f"{Path(transition['name']).name}.spv")


def build_vkbasalt(scratch: Path, out: Path) -> None:
    unpack_debian("vkbasalt", "*/libvkbasalt.so", scratch)
    library = next(scratch.rglob("libvkbasalt.so")).read_bytes()
    for number, data in enumerate(dict.fromkeys(embedded_modules(library))):
        module = out / f"{number:02}.spv"
        module.write_bytes(data)
        attempt(module, ["spirv-val", module])


def build_piglit(scratch: Path, out: Path) -> None:
    unpack_debian("piglit", "*/glsl-4.30/execution/built-in-functions/cs-*", scratch)
    # The rest test operators, or repeat a test with an if.
    tests = sorted(path for path in scratch.rglob("cs-*.shader_test")
                   if not path.name.startswith("cs-op-") and "using-if" not in path.name)
    for test in evenly(tests, PIGLIT_MODULES):
        compile_shader(piglit_shader(test.read_text("utf-8")), "comp", out / f"{test.stem}.spv")


BUILDERS = {"gl-transitions": build_transitions, "vkbasalt": build_vkbasalt, "piglit": build_piglit}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", action="append", choices=BUILDERS, help="repeatable")
    args = parser.parse_args()
    for name in args.only or BUILDERS:
        with tempfile.TemporaryDirectory() as scratch:
            out = Path(scratch, name)
            out.mkdir()
            BUILDERS[name](Path(scratch), out)
            count = len(list(out.glob("*.spv")))
            if count == 0:
                sys.exit(f"utils/corpus: {name} gave no modules")
            shutil.copytree(out, args.folder / name, dirs_exist_ok=True)
            print(f"{args.folder / name}: {count} modules")


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"utils/corpus: {error}")
