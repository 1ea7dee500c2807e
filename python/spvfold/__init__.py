"""Does at build time the arithmetic of a SPIR-V module that need not wait for the GPU.

A module is any buffer that holds a SPIR-V binary. It is not validated. Every failure raises Error,
and every call lets other threads run while it works.
"""

from __future__ import annotations

import itertools
import json
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from . import _native
from ._arguments import (
    Options,
    PreshaderOptions,
    RuleSet,
    Values,
    as_bytes,
    as_json,
    check_range,
    native_options,
)
from ._native import Error

if TYPE_CHECKING:
    from typing_extensions import Buffer, Unpack

__all__ = ["Comparison", "Constant", "Error", "Options", "Pipeline", "PreparedModule", "Preshader",
           "PreshaderOptions", "Result", "RuleSet", "Source", "Variant", "compare", "fold",
           "fold_pipelines", "link"]
__version__ = ".".join(map(str, _native.version))


@dataclass(frozen=True)
class Source:
    """A block that a preshader reads. No byte past `size` is read."""

    binding: tuple[int, int] | None  # None for the push constants.
    size: int
    name: str


class Preshader:
    """A saved preshader, `spirv`, which gives `size` bytes.

    They go to `offset` in the uniform block at `binding`, unless they go `in_push_constants`.
    """

    def __init__(self, data: Buffer) -> None:
        self.spirv = as_bytes(data)
        self._native = _native.Preshader(self.spirv)
        group, binding, self.size, self.offset, self.in_push_constants = self._native.block()
        self.binding = group, binding
        self.sources = [Source(None if push else (in_set, at), size, name)
                        for push, in_set, at, size, name in self._native.sources()]

    def run(self, *blocks: Buffer) -> bytes:
        """Takes the bytes of each source, in order, and gives those of the results."""
        given = [as_bytes(block) for block in blocks]
        if len(given) != len(self.sources):
            raise Error(f"the preshader reads {len(self.sources)} blocks, not {len(given)}")
        for number, (block, source) in enumerate(zip(given, self.sources, strict=True)):
            if len(block) < source.size:
                raise Error(f"block {number} has {len(block)} bytes, and needs {source.size}")
        return self._native.run(given)


class Result:
    """The folded module, `spirv`, with its `warnings`, and its `preshader` if one was asked for."""

    def __init__(self, folded: _native._Result, explain: Callable[[], _native._Result]) -> None:
        self.spirv, self.warnings, _, preshader, header, reads = folded
        self.reads: dict[str, Any] | None = json.loads(reads or "null")
        self.preshader = Preshader(preshader) if preshader else None
        self.preshader_header = header or None
        self._explain = explain

    @cached_property
    def report(self) -> dict[str, Any]:
        """What --report=json prints. It takes another folding, so it is made on first use."""
        report: dict[str, Any] = json.loads(self._explain()[2])
        return report


def _fold(work: Callable[[_native.Options], _native._Result], options: Options) -> Result:
    return Result(work(native_options(options)), partial(work, native_options(options, True)))


def fold(data: Buffer, **options: Unpack[Options]) -> Result:
    """Folds a module, as in fold(data, values={"LIGHTS": 2})."""
    return _fold(partial(_native.fold, as_bytes(data)), options)


@dataclass(frozen=True)
class Constant:
    """Something that can be baked. `number` is the name that survives stripping."""

    kind: Literal["specialization", "push-constant", "uniform"]
    name: str
    number: str | None
    type: str
    default: Any


@dataclass(frozen=True)
class Variant:
    """One set of values, and what it gives."""

    values: dict[str | int, Any]
    result: Result


class PreparedModule:
    """A module that is folded once, from which any number of threads may make variants."""

    def __init__(self, data: Buffer) -> None:
        self._native = _native.PreparedModule(as_bytes(data))

    @cached_property
    def constants(self) -> list[Constant]:
        """What can be baked."""
        kinds: tuple[Literal["specialization", "push-constant", "uniform"], ...] = (
            "specialization", "push-constant", "uniform")
        return [Constant(kinds[kind], name, number or None, type_name, json.loads(value or "null"))
                for kind, name, number, type_name, value in self._native.constants()]

    def fold(self, **options: Unpack[Options]) -> Result:
        """What spvfold.fold gives for the same module and options."""
        return _fold(self._native.fold, options)

    def variants(self, listed: Iterable[Values] = ({},), *,
                 vary: Mapping[str, Iterable[Any]] | None = None,
                 **options: Unpack[Options]) -> list[Variant]:
        """Folds each of `listed` with every combination of `vary`, on all cores.

        The last axis changes fastest. The option `values` applies to all. Variants with the same
        code share one Result, whose report is that of the first.
        """
        given = list(listed)
        axes = {name: list(values) for name, values in (vary or {}).items()}
        if not given or not all(axes.values()):
            return []
        folded, indices = _native.variants([self._native], [as_json(own) for own in given],
                                           as_json(axes), native_options(options))
        results: dict[int, Result] = {}
        made = []
        for (own, *chosen), ((index,), _, _) in zip(itertools.product(given, *axes.values()),
                                                    indices, strict=True):
            values: dict[Any, Any] = dict(own.items()) | dict(zip(axes, chosen, strict=True))
            if index not in results:
                whole = options.copy()
                whole["values"] = dict((options.get("values") or {}).items()) | values
                results[index] = Result(folded[index],
                                        partial(self._native.fold, native_options(whole, True)))
            made.append(Variant(values, results[index]))
        return made


def link(stages: Iterable[Buffer | PreparedModule], **options: Unpack[Options]) -> list[Result]:
    """Folds the stages of one pipeline together. The results are in the order given."""
    prepared = [(stage if isinstance(stage, PreparedModule) else PreparedModule(stage))._native
                for stage in stages]
    explained = cache(partial(_native.link, prepared, native_options(options, True)))

    def explain(index: int) -> _native._Result:
        return explained()[index]

    return [Result(folded, partial(explain, index))
            for index, folded in enumerate(_native.link(prepared, native_options(options)))]


@dataclass(frozen=True)
class Pipeline:
    """One variant of a pipeline, with a result for each of its stages."""

    name: str
    values: dict[str, Any]
    stages: list[Result]


def fold_pipelines(path: str | os.PathLike[str], **options: Unpack[Options]) -> list[Pipeline]:
    """Folds each variant of each pipeline of a file, on all cores. Equal results are one object."""
    @cache
    def load(file: str) -> bytes | None:
        try:
            return (Path(path).parent / file).read_bytes()
        except OSError:
            return None

    try:
        run = partial(_native.pipelines, Path(path).read_bytes(), os.fsencode(path), load)
    except OSError as error:
        raise Error(f"{os.fspath(path)}: {error.strerror}") from None
    folded, variants = run(native_options(options))
    explained = cache(partial(run, native_options(options, True)))

    def explain(index: int) -> _native._Result:
        return explained()[0][index]

    results = [Result(one, partial(explain, index)) for index, one in enumerate(folded)]
    return [Pipeline(name, json.loads(values), [results[index] for index in indices])
            for indices, values, name in variants]


@dataclass(frozen=True)
class Comparison:
    """True only if the modules were verified to be the same. `text` is for a person."""

    verdict: Literal["same", "different", "not verified"]
    text: str

    def __bool__(self) -> bool:
        return self.verdict == "same"


def compare(first: Buffer, second: Buffer, *, tolerance: float = 1e-4,
            absolute_tolerance: float | None = None, seed: int = 1, invocations: int = 1024,
            step_budget: int = 1_000_000, values: Values | None = None,
            preshader: Preshader | None = None) -> Comparison:
    """Runs two modules on the same random inputs. The keywords stand for the flags of --compare."""
    verdicts: tuple[Literal["same", "different", "not verified"], ...] = (
        "same", "different", "not verified")
    verdict, text = _native.compare(
        as_bytes(first), as_bytes(second), tolerance,
        tolerance / 10 if absolute_tolerance is None else absolute_tolerance,
        check_range("seed", seed, 64), check_range("invocations", invocations, 32),
        check_range("step_budget", step_budget, 64), as_json(values or {}),
        preshader.spirv if preshader else b"")
    return Comparison(verdicts[verdict], text)
