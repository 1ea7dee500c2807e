"""Tables, and the generated sections of the pages under docs/."""

import re
from collections.abc import Iterable, Sequence


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines: list[Sequence[object]] = [header, ["---"] * len(header), *rows]
    cells = ([str(cell).replace("|", "\\|") for cell in line] for line in lines)
    return "".join("| " + " | ".join(line) + " |\n" for line in cells)


def marked(name: str, text: str) -> str:
    return f"<!-- begin {name} -->\n{text}<!-- end {name} -->\n"


def _find(page: str, name: str) -> re.Match[str]:
    found = re.search(marked(re.escape(name), "(.*?)"), page, re.DOTALL)
    if not found:
        raise ValueError(f"the page lacks <!-- begin {name} --> or <!-- end {name} -->")
    return found


def section(page: str, name: str) -> str:
    return _find(page, name)[1]


def with_section(page: str, name: str, text: str) -> str:
    found = _find(page, name)
    return page[:found.start(1)] + text + page[found.end(1):]
