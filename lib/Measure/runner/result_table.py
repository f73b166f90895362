"""The table that ends a tuning run."""

from statistics import geometric_mean, median

from candidates import describe
from console import duration, render_rows
from kernel_names import shortest_names
from search import Verdict

HEADINGS = ["kernel", "before", "after", "ratio", "spread", "choice"]


def why_left_alone(verdict: Verdict, names: dict[str, str]) -> str:
    group = verdict.group
    if not verdict.matters:
        return "its share of the time is negligible"
    if verdict.total and not verdict.total.is_gain:
        return f"the best candidate measured {verdict.total.ratio:.2f}x"
    for name, times in verdict.kernels.items():
        if verdict.total and times.is_loss:
            return f"the best candidate measured {times.ratio:.2f}x in {names[name]}"
    if not group.ranking():
        return [*group.failures.values()][-1] if group.failures else "no register budget gained"
    best = group.ranking()[0]
    if group.scores[best] < 1 and best in group.losers:
        return f"the best candidate made {names[group.losers[best]]} slower"
    return f"the best candidate measured {1 / group.scores[best]:.2f}x"


def render_table(verdicts: list[Verdict]) -> str:
    shown = [verdict for verdict in verdicts if verdict.kernels or verdict.group.sites]
    names = shortest_names([name for verdict in shown for name in verdict.group.kernels])
    rows, ratios = [], []
    for verdict in shown:
        for name in verdict.group.kernels:
            times = verdict.kernels.get(name)
            if not times:
                if verdict.group.sites:
                    rows.append([names[name], "", "", "", "", "not launched"])
                continue
            before = median(times.before)
            after = median(times.after) if verdict.kept else before
            ratios.append(before / after)
            own = [option for option in verdict.kept if name in option.site.kernels]
            choice = describe(own) or "left alone"
            if not verdict.kept:
                choice += f": {why_left_alone(verdict, names)}"
            figures = [duration(before), duration(after), f"{ratios[-1]:.2f}x"]
            rows.append([names[name], *figures, f"{times.spread:.1%}", choice])
    lines = render_rows([HEADINGS, *sorted(rows)])
    return "\n".join([*lines, f"geometric mean: {geometric_mean(ratios):.2f}x"])
