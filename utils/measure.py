#!/usr/bin/env python3
"""Measures spirv-fold against spirv-opt -O and prints the tables of docs/performance.md."""

import argparse
import json
import os
import platform
import re
import resource
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import growth_shaders
import markdown
import radv
import size_chart

ROOT = Path(__file__).resolve().parents[1]
OP_FUNCTION_CALL, OP_LOOP_MERGE = 57, 246
FIGURES = ("scalar_operations", "instructions", "bytes")
GROWTH_SIZES = (200, 2000)
GROWTH_SECONDS = 5
UNVALIDATED = "--skip-validation"
CHIPS = ("navi31", "navi10", "vega10")
STATISTICS = {"Vector arithmetic": "VALU", "Instructions": "Instructions",
              "Cycles": "Inverse Throughput", "Registers": "VGPRs"}

Command = Sequence[str | Path]
Counts = dict[str, int]


class Cost(NamedTuple):
    cpu: float
    wall: float


def run(command: Command, source: str = "") -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
    return done


def cost(command: Command) -> Cost:
    def cpu() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    cpu_before, wall_before = cpu(), time.perf_counter()
    run(command)
    return Cost(cpu() - cpu_before, time.perf_counter() - wall_before)


def medians(commands: Sequence[Command], runs: int) -> list[Cost]:
    """The commands take turns, so that a change in the machine's load meets them all."""
    rounds = [[cost(command) for command in commands] for _ in range(runs)]
    return [Cost(statistics.median(c.cpu for c in costs), statistics.median(c.wall for c in costs))
            for costs in zip(*rounds, strict=True)]


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:,.1f} ms"


def mean_ratio(pairs: Iterable[tuple[int, int]]) -> float:
    """The added 1 keeps a module that folds to nothing from zeroing the mean."""
    return statistics.geometric_mean((ours + 1) / (theirs + 1) for ours, theirs in pairs)


def count_opcodes(module: bytes) -> Counter[int]:
    words, offset = array("I", module), 5
    counts = Counter[int]()
    while offset < len(words):
        counts[words[offset] & 0xFFFF] += 1
        offset += max(1, words[offset] >> 16)
    return counts


def benchmark(command: Command) -> dict[str, float]:
    """CPU seconds for each row of a Google Benchmark program whose unit is the millisecond."""
    rows = json.loads(run([*command, "--benchmark_format=json"]).stdout)["benchmarks"]
    return {row["name"]: row["cpu_time"] / 1e3 for row in rows}


@dataclass
class Bench:
    programs: Path
    opt: str
    folders: list[Path]
    scratch: Path
    runs: int
    chart: Path | None

    @property
    def fold(self) -> Path:
        return self.programs / "spirv-fold"

    def batch(self, modules: Iterable[Path], out: str, *flags: str) -> Command:
        return [self.fold, *flags, "--out-dir", self.scratch / out, *modules]

    @cached_property
    def modules(self) -> dict[Path, Path]:
        """Maps a copy of each usable module to its original. A batch needs distinct names."""
        originals = sorted({path for folder in self.folders for path in folder.rglob("*.spv")})
        (self.scratch / "in").mkdir()
        copies = {self.scratch / "in" / f"{i}.spv": path for i, path in enumerate(originals)}
        for copy, path in copies.items():
            shutil.copyfile(path, copy)
        subprocess.run(self.batch(copies, "usable"), capture_output=True, check=False)
        for copy in list(copies):
            if not (self.scratch / "usable" / copy.name).exists():
                print(f"leaving out {copies.pop(copy)}: spirv-fold refuses it", file=sys.stderr)
                copy.unlink()
        if not copies:
            raise RuntimeError("no usable .spv files under the folders given")
        return copies

    @cached_property
    def optimized(self) -> dict[Path, Path]:
        """Maps each module that spirv-opt -O accepts to its result."""
        out = self.scratch / "optimized"
        out.mkdir()

        def optimize(module: Path) -> bool:
            try:
                run([self.opt, "-O", module, "-o", out / module.name])
            except RuntimeError as error:
                print(f"leaving out {self.modules[module]}: {error}", file=sys.stderr)
                return False
            return True

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            done = zip(self.modules, pool.map(optimize, self.modules), strict=True)
            return {module: out / module.name for module, ok in done if ok}

    def counts(self, modules: Iterable[Path]) -> dict[str, Counts]:
        """By file name. The report's "before" counts any module, whoever wrote it."""
        log = run(self.batch(modules, "out", UNVALIDATED, "--report=json")).stderr
        counts = {}
        for report in (json.loads(line) for line in log.split("\n") if line.startswith("{")):
            path = Path(report["module"])
            opcodes = count_opcodes(path.read_bytes())
            counts[path.name] = {**report["before"], "calls": opcodes[OP_FUNCTION_CALL],
                                 "loops": opcodes[OP_LOOP_MERGE]}
        return counts


def folded(bench: Bench, name: str, *flags: str) -> list[Path]:
    run(bench.batch(bench.optimized, name, *flags))
    return [bench.scratch / name / module.name for module in bench.optimized]


def compiled(bench: Bench, chip: str, modules: Sequence[Path]) -> dict[str, radv.Statistics]:
    return radv.compile_modules(bench.programs / "machine_code",
                                radv.environment(ROOT / ".deps/radv", chip), modules)


def code_ratios(ours: dict[str, radv.Statistics], theirs: dict[str, radv.Statistics]) -> list[str]:
    names = ours.keys() & theirs.keys()
    if not names:
        raise RuntimeError("the driver takes none of the modules")
    return [str(len(names)), *(f"{mean_ratio((ours[n][key], theirs[n][key]) for n in names):.3f}"
                               for key in STATISTICS.values())]


def code(bench: Bench) -> str:
    sides = {"Folded": folded(bench, "plain"),
             "With a preshader": folded(bench, "split", "--preshader", "any.h")}
    rows = []
    for chip in CHIPS:
        theirs = compiled(bench, chip, list(bench.optimized.values()))
        rows += [[chip, name, *code_ratios(compiled(bench, chip, modules), theirs)]
                 for name, modules in sides.items()]
    return markdown.table(["Chip", "Against `spirv-opt -O`", "Modules", *STATISTICS], rows)


def model(bench: Bench) -> str:
    modules = folded(bench, "plain")
    counts = bench.counts(modules)
    rows = []
    for chip in CHIPS:
        ratios = [(counts[name]["machine_estimate"] + 1) / (driver["VALU"] + 1)
                  for name, driver in compiled(bench, chip, modules).items()
                  if not counts[name]["loops"]]
        tenths = statistics.quantiles(ratios, n=10)
        rows.append([chip, len(ratios), *(f"{tenths[i]:.2f}" for i in (0, 4, 8))])
    return markdown.table(["Chip", "Modules", "Lowest tenth", "Median", "Highest tenth"], rows)


def link(bench: Bench) -> str:
    """Pairs each NAME.vert.spv with the NAME.frag.spv beside it, where the two fit."""
    copies = {path: copy for copy, path in bench.modules.items() if copy in bench.optimized}
    names = []
    for path, vertex in copies.items():
        fragment = copies.get(path.with_name(path.name.replace(".vert.", ".frag.")), vertex)
        if fragment != vertex and not subprocess.run(bench.batch(
                [vertex, fragment], "linked", "--link"),
                capture_output=True, check=False).returncode:
            names += [vertex.name, fragment.name]
    if not names:
        return "No pair of stages.\n"
    alone, linked = (compiled(bench, CHIPS[0], [bench.scratch / folder / name for name in names])
                     for folder in ("usable", "linked"))
    rows = [[stage, *code_ratios({n: linked[n] for n in names[i::2] if n in linked}, alone)]
            for i, stage in enumerate(("Vertex", "Fragment"))]
    return markdown.table(["Linked, against folded alone", "Modules", *STATISTICS], rows)


def machine(bench: Bench) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    answers = [run([program, "--version"]) for program in (str(bench.fold), bench.opt)]
    versions = [" ".join((answer.stdout + answer.stderr).split()) for answer in answers]
    return (f"- Hardware: {model[1] if model else platform.machine()}, "
            f"{len(os.sched_getaffinity(0))} logical cores, {platform.system()}.\n"
            f"- `spirv-fold`: {versions[0]}\n- `spirv-opt`: {versions[1]}\n")


def speed(bench: Bench) -> str:
    modules = bench.optimized
    library = benchmark([bench.programs / "fold_benchmark", bench.scratch / "in",
                         "--benchmark_filter=ReadFoldWrite|SpirvOptPerformance"])
    # The program always folds after -O, so that part is timed alone and taken off.
    both = cost(bench.batch(modules, "out", "-j1", "-O"))
    validated, unvalidated, afterwards = medians(
        [bench.batch(modules, "out", "-j1"), bench.batch(modules, "out", "-j1", UNVALIDATED),
         bench.batch(modules.values(), "out", "-j1", UNVALIDATED)], bench.runs)
    rows = [("Library, without validation", library["ReadFoldWrite"],
             library["SpirvOptPerformance"]),
            ("One batch process, with validation", validated.cpu, both.cpu - afterwards.cpu)]
    return markdown.table(
        [f"CPU time, {len(modules)} modules", "spirv-fold", "spirv-opt -O", "Ratio"],
        ([name, milliseconds(ours), milliseconds(theirs), f"{theirs / ours:.1f}x"]
         for name, ours, theirs in rows)
    ) + f"\nValidation takes {1 - unvalidated.cpu / validated.cpu:.0%} of that spirv-fold batch.\n"


def threads(bench: Bench) -> str:
    rows = []
    for name, flags in (("With validation", []), ("Without", [UNVALIDATED])):
        one, two = medians([bench.batch(bench.modules, "out", jobs, *flags)
                            for jobs in ("-j1", "-j2")], bench.runs)
        rows.append([name, f"{one.wall / two.wall:.2f}x"])
    return markdown.table(["The same batch", "Wall time with `-j 1`, over `-j 2`"], rows)


def startup(bench: Bench) -> str:
    module = bench.scratch / "small.spv"
    run(["glslangValidator", "-V", ROOT / "examples/rotate.vert", "-o", module])
    commands: list[Command] = [[bench.fold], [bench.fold, UNVALIDATED],
                               [bench.opt, "-O"], [bench.opt, "-O", UNVALIDATED]]
    costs = medians([[*command, module, "-o", bench.scratch / "result.spv"]
                     for command in commands], 10 * bench.runs)
    times = [milliseconds(each.wall) for each in costs]
    return markdown.table(["Wall time of a process", "With validation", "Without"],
                          [["spirv-fold", *times[:2]], ["spirv-opt -O", *times[2:]]])


def sizes(bench: Bench) -> str:
    theirs = bench.counts(bench.optimized.values())
    ours = bench.counts(bench.scratch / "usable" / name for name in theirs)
    folders: dict[str, list[str]] = {}
    for module in bench.optimized:
        folders.setdefault(bench.modules[module].resolve().parent.name, []).append(module.name)
    folders["All"] = list(theirs)
    ratios = {folder: [mean_ratio((ours[name][key], theirs[name][key]) for name in names)
                       for key in FIGURES] for folder, names in folders.items()}
    if bench.chart:
        bench.chart.write_text(size_chart.chart(ratios), "utf-8")

    def totals(names: list[str], key: str) -> str:
        return " / ".join(str(sum(side[name][key] for name in names)) for side in (ours, theirs))

    return markdown.table(
        ["Folder", "Modules", "Scalar operations", "Instructions", "Bytes", "Calls", "Loops"],
        ([folder, len(names), *(f"{ratio:.3f}" for ratio in ratios[folder]),
          totals(names, "calls"), totals(names, "loops")] for folder, names in folders.items()))


def limited_cost(command: Command) -> str:
    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (GROWTH_SECONDS, GROWTH_SECONDS + 1))

    with subprocess.Popen(command, preexec_fn=limit) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        return f"over {GROWTH_SECONDS} s" if process.returncode == -signal.SIGXCPU else "failed"
    return f"{milliseconds(usage.ru_utime + usage.ru_stime)}, {usage.ru_maxrss // 1024} MB"


def growth(bench: Bench) -> str:
    module, out = bench.scratch / "grown.spv", bench.scratch / "result.spv"
    tools: list[Command] = [[bench.fold], [bench.opt, "-O"]]
    rows = []
    for name, generate in growth_shaders.SHAPES.items():
        for size in GROWTH_SIZES:
            run(["glslangValidator", "-V", "--stdin", "-S", "frag", "-o", module], generate(size))
            rows.append([name, size, *(limited_cost([*tool, UNVALIDATED, module, "-o", out])
                                       for tool in tools)])
    return markdown.table(["Shape", "Size", "spirv-fold", "spirv-opt -O"], rows)


SECTIONS: dict[str, Callable[[Bench], str]] = {
    measure.__name__: measure
    for measure in (machine, code, model, link, speed, threads, startup, sizes, growth)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER",
                        help="searched for .spv files at any depth")
    parser.add_argument("--only", action="append", choices=SECTIONS, help="repeatable")
    parser.add_argument("--programs", type=Path, default=ROOT / "build/bin",
                        help="holds spirv-fold, fold_benchmark and machine_code")
    parser.add_argument("--spirv-opt", default="spirv-opt", help="best of the linked release")
    parser.add_argument("--runs", type=int, default=3, choices=range(1, 100), metavar="N")
    parser.add_argument("--write", action="store_true",
                        help="also update docs/performance.md and its chart")
    args = parser.parse_args()
    for folder in args.folders:
        if not folder.is_dir():
            parser.error(f"{folder} is not a folder")
    page = ROOT / "docs/performance.md"
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.programs.resolve(), args.spirv_opt, args.folders, Path(scratch),
                      args.runs, page.with_suffix(".svg") if args.write else None)
        for name in args.only or SECTIONS:
            text = SECTIONS[name](bench)
            print(markdown.marked(name, text), flush=True)
            if args.write:
                page.write_text(markdown.with_section(page.read_text("utf-8"), name, text), "utf-8")


if __name__ == "__main__":
    try:
        main()
    except (OSError, RuntimeError, ValueError) as error:
        sys.exit(f"utils/measure: {error}")
