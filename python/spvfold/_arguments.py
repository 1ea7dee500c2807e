"""Turns what callers pass into what the library takes."""

import json
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from . import _native
from ._native import Error

if TYPE_CHECKING:
    from typing_extensions import Buffer

Values = Mapping[str, Any] | Mapping[int, Any] | Mapping[str | int, Any]


class RuleSet:
    """The rules of these files, in UTF-8, and then those of `text`. Each is checked here, once."""

    def __init__(self, *paths: str | os.PathLike[str], text: str = "") -> None:
        self._native = _native.RuleSet()
        for path in paths:
            try:
                self._native = self._native.then(Path(path).read_bytes(), os.fsencode(path))
            except OSError as error:
                raise Error(f"{os.fspath(path)}: {error.strerror}") from None
        if text:
            self._native = self._native.then(text.encode(), b"")


@dataclass(frozen=True)
class PreshaderOptions:
    """`binding` is a set and a binding; by default each stage has its own, from (0, 240).

    `into` is "push", or the set and binding of a uniform block. `sources` names the blocks that it
    may read. `max_push_size` counts all push constants, and replaces `max_size` there.
    """

    binding: tuple[int, int] | None = None
    max_size: int = 256
    name: str = "preshader"
    into: Literal["push"] | tuple[int, int] | None = None
    offset: int = 0
    max_push_size: int = 128
    sources: Sequence[str] = ()


class Options(TypedDict, total=False):
    """The keywords of everything that folds. Each stands for the flag of the same name."""

    values: Values
    float_mode: Literal["module", "exact"]
    effort: Literal["full", "quick"]
    freeze_spec_constants: bool
    ignore_unknown_names: bool
    remove_unused_resources: bool
    disabled_rules: Sequence[str]
    preshader: bool | PreshaderOptions
    rules: RuleSet


def as_bytes(data: "Buffer") -> bytes:
    """A copy unless it is one already, since other threads run while the library works."""
    return data if isinstance(data, bytes) else memoryview(data).tobytes()


def _plain(value: object) -> object:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def as_json(values: Values) -> list[tuple[str, str]]:
    pairs = []
    for name, value in values.items():
        try:
            pairs.append((str(name), json.dumps(_plain(value))))
        except TypeError as error:
            raise Error(f"the value of `{name}` cannot be baked: {error}") from None
    return pairs


def check_range(name: str, number: int, bits: int) -> int:
    if not 0 <= number < 1 << bits:
        raise Error(f"{name} is out of range: {number}")
    return number


def _is_second(options: Options, name: str, first: str, second: str) -> bool:
    given = options.get(name, first)
    if given not in (first, second):
        raise Error(f"{name} is {first!r} or {second!r}, not {given!r}")
    return given == second


def _names(given: Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _set_preshader(native: _native.Options, given: PreshaderOptions) -> None:
    if given.into is not None and given.binding is not None:
        raise Error("give a preshader `binding` or `into`, not both")
    if isinstance(given.into, str) and given.into != "push":
        raise Error(f"into is 'push' or a set and a binding, not {given.into!r}")
    binding = given.binding if given.into is None or isinstance(given.into, str) else given.into
    for number in binding or ():
        check_range("the preshader's binding", number, 32)
    native.set_preshader(binding, check_range("max_size", given.max_size, 32), given.name,
                         0 if given.into is None else 1 if given.into == "push" else 2,
                         check_range("offset", given.offset, 32),
                         check_range("max_push_size", given.max_push_size, 32),
                         _names(given.sources))


def native_options(options: Options, report: bool = False) -> _native.Options:
    for name in options.keys() - Options.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {name!r}")
    native = _native.Options(
        as_json(options.get("values") or {}), _is_second(options, "float_mode", "module", "exact"),
        _is_second(options, "effort", "full", "quick"), bool(options.get("freeze_spec_constants")),
        bool(options.get("ignore_unknown_names")), bool(options.get("remove_unused_resources")),
        _names(options.get("disabled_rules", ())), report)
    if (rules := options.get("rules")) is not None:
        if not isinstance(rules, RuleSet):
            raise TypeError("rules takes a spvfold.RuleSet")
        native.set_rules(rules._native)
    if given := options.get("preshader"):
        _set_preshader(native, given if isinstance(given, PreshaderOptions) else PreshaderOptions())
    return native
