"""The chart of docs/performance.md."""

from html import escape

SERIES = {"scalar operations": "#1f5fa8", "instructions": "#e08a1e", "bytes": "#8a8f98"}
WIDTH, LEFT, PLOT, TOP, BAR, GAP = 640, 150, 430, 76, 14, 16


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(words)}</text>'


def rectangle(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{height}" fill="{colour}"/>'


def chart(folders: dict[str, list[float]]) -> str:
    """Each folder has one ratio for each of SERIES."""
    unit = PLOT / max(1, *map(max, folders.values()))
    pitch = BAR * len(SERIES) + GAP
    height = TOP + pitch * len(folders)
    parts = [rectangle(0, 0, WIDTH, height, "white"),
             text(12, 22, "Output of spirv-fold relative to spirv-opt -O (shorter is better)",
                  'font-size="15" font-weight="bold"'),
             rectangle(LEFT + unit, TOP - 8, 1, height - TOP, "#555555"),
             text(LEFT + unit, TOP - 13, "-O = 1", 'text-anchor="middle"')]
    for i, (name, colour) in enumerate(SERIES.items()):
        parts += [rectangle(12 + 140 * i, 35, 10, 10, colour), text(27 + 140 * i, 44, name)]
    for row, (name, ratios) in enumerate(folders.items()):
        top = TOP + row * pitch
        parts.append(text(LEFT - 8, top + 1.5 * BAR + 3, name, 'text-anchor="end"'))
        for i, (ratio, colour) in enumerate(zip(ratios, SERIES.values(), strict=True)):
            parts += [rectangle(LEFT, top + i * BAR, ratio * unit, BAR - 2, colour),
                      text(LEFT + PLOT + 12, top + i * BAR + 10, f"{ratio:.2f}")]
    return (f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
            'font-family="sans-serif" font-size="12">\n' + "\n".join(parts) + "\n</svg>\n")
