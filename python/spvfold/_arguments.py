"""Turns what callers pass into what the library takes."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from . import _native
from ._native import Error

if TYPE_CHECKING:
    from typing_extensions import Buffer

Values = Mapping[str, Any] | Mapping[int, Any] | Mapping[str | int, Any]


@dataclass(frozen=True)
class PreshaderOptions:
    """`binding` is a set and a binding; by default each stage has its own, from (0, 240)."""

    binding: tuple[int, int] | None = None
    max_size: int = 256
    name: str = "preshader"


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


def native_options(options: Options, report: bool = False) -> _native.Options:
    for name in options.keys() - Options.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {name!r}")
    rules = options.get("disabled_rules", ())
    native = _native.Options(
        as_json(options.get("values") or {}), _is_second(options, "float_mode", "module", "exact"),
        _is_second(options, "effort", "full", "quick"), bool(options.get("freeze_spec_constants")),
        bool(options.get("ignore_unknown_names")), bool(options.get("remove_unused_resources")),
        [rules] if isinstance(rules, str) else list(rules), report)
    if given := options.get("preshader"):
        preshader = given if isinstance(given, PreshaderOptions) else PreshaderOptions()
        for number in preshader.binding or ():
            check_range("the preshader's binding", number, 32)
        native.set_preshader(preshader.binding, check_range("max_size", preshader.max_size, 32),
                             preshader.name)
    return native
