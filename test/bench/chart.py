"""Draws speed-ups as an SVG bar chart, on a logarithmic axis that starts at 1x."""

import math
from collections.abc import Mapping
from html import escape

MEAN = "geometric mean"
COLOURS = ["#9aa0a6", "#56b4e9", "#0b5394"]
WIDTH, LEFT, RIGHT, TOP, BOTTOM = 760, 130, 50, 78, 14
BAR, GAP = 10, 9


def text(x: float, y: float, content: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(content)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def render(title: str, rows: Mapping[str, Mapping[str, float]]) -> str:
    """`rows` holds each workload's speed-ups, by series."""
    series = list(dict.fromkeys(name for row in rows.values() for name in row))
    doublings = [math.log2(value) for row in rows.values() for value in row.values()]
    low, high = min(0, *doublings), max(1, *doublings)
    step = len(series) * BAR + GAP
    height = TOP + len(rows) * step + BOTTOM

    def x_of(speedup: float) -> float:
        return LEFT + (math.log2(speedup) - low) / (high - low) * (WIDTH - LEFT - RIGHT)

    shapes = [box(0, 0, WIDTH, height, "#fff"), text(LEFT, 22, title, 'font-size="15"')]
    for index, name in enumerate(series):
        x = LEFT + index * 130
        shapes += [box(x, 35, BAR, BAR, COLOURS[index]), text(x + BAR + 5, 44, name)]
    for tick in (2**power for power in range(int(high) + 1)):
        shapes.append(box(x_of(tick), TOP - 6, 1, height - TOP - BOTTOM + 6, "#ddd"))
        shapes.append(text(x_of(tick), TOP - 11, f"{tick}x", 'text-anchor="middle"'))
    for position, (workload, row) in enumerate(rows.items()):
        top = TOP + position * step
        style = 'text-anchor="end"' + (' font-weight="bold"' if workload == MEAN else "")
        shapes.append(text(LEFT - 10, top + (step - GAP) / 2 + 4, workload, style))
        for name, speedup in row.items():
            y = top + series.index(name) * BAR
            left, right = sorted([x_of(1), x_of(speedup)])
            shapes.append(box(left, y, max(right - left, 1), BAR - 1, COLOURS[series.index(name)]))
            shapes.append(text(right + 4, y + BAR - 2, f"{speedup:.2f}", 'font-size="9"'))
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" '
        'font-family="sans-serif" font-size="12" fill="#202124" role="img">'
    )
    return "\n".join([opening, f"<title>{escape(title)}</title>", *shapes, "</svg>\n"])
