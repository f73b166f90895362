"""The table that ends a tuning run."""

from statistics import geometric_mean, median

from candidates import describe
from search import Verdict

HEADINGS = ["kernel", "before", "after", "ratio", "spread", "choice"]


def duration(nanoseconds: float) -> str:
    return f"{nanoseconds / 1e6:.3f} ms"


def why_left_alone(verdict: Verdict) -> str:
    if verdict.total and not verdict.total.is_gain:
        return f"left alone: the best candidate measured {verdict.total.ratio:.2f}x"
    if not verdict.group.failures:
        return "left alone: no register budget gained"
    return f"left alone: {[*verdict.group.failures.values()][-1]}"


def render_table(verdicts: list[Verdict]) -> str:
    rows, ratios = [], []
    for verdict in verdicts:
        for name in verdict.group.kernels:
            times = verdict.kernels.get(name)
            if not times:
                if verdict.group.sites:
                    rows.append([name, "", "", "", "", "not launched"])
                continue
            before = median(times.before)
            after = median(times.after) if verdict.kept else before
            ratios.append(before / after)
            own = [option for option in verdict.kept if name in option.site.kernels]
            choice = (describe(own) or "left alone") if verdict.kept else why_left_alone(verdict)
            figures = [duration(before), duration(after), f"{ratios[-1]:.2f}x"]
            rows.append([name, *figures, f"{times.spread:.1%}", choice])
    rows = [HEADINGS, *sorted(rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:-1], widths[1:]), row[-1]])
        for row in rows
    ]
    return "\n".join([*lines, f"geometric mean: {geometric_mean(ratios):.2f}x"])
