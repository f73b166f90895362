"""Compares what a candidate prints with what the original prints in every run."""

import re
from collections import Counter
from pathlib import Path

NUMBER = r"\d[\d.,]*(?:e[-+]?\d+)?"
UNIT = r"[mun\xb5]?s|[mu]?secs?|(?:milli|micro|nano)?seconds?|[a-z]+/s(?:ec)?|[kmgt]?flops?"
LABEL = r"time|elapsed|took|duration|bandwidth|throughput|speed ?up"
# A coarse clock gives the original the same figure twice, and a faster build another.
TIMING = re.compile(
    rf"{NUMBER}(?= ?[(\[]?(?:{UNIT})\b)|(\b(?:{LABEL})\b[^\d:=]{{0,24}}[:=] ?){NUMBER}",
    re.IGNORECASE,
)
WIDEST_QUOTE = 100


def lines_of(output: bytes) -> list[str]:
    lines = output.decode(errors="backslashreplace").splitlines()
    return [TIMING.sub(r"\1#", " ".join(line.split())) for line in lines if line.strip()]


class OutputCheck:
    """Keeps the original's outputs in a folder, so that a resumed run has them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.steady: Counter[str] | None = None
        self.lengths: set[int] = set()
        folder.mkdir(exist_ok=True)
        for file in folder.iterdir():
            self.narrow(lines_of(file.read_bytes()))

    def narrow(self, lines: list[str]) -> bool:
        before = self.steady, set(self.lengths)
        self.steady = Counter(lines) if self.steady is None else self.steady & Counter(lines)
        self.lengths.add(len(lines))
        return before != (self.steady, self.lengths)

    def learn(self, output: bytes) -> None:
        if self.narrow(lines_of(output)):
            (self.folder / str(len([*self.folder.iterdir()]))).write_bytes(output)

    def difference(self, output: bytes) -> str | None:
        if not self.steady:
            return None
        lines = lines_of(output)
        if missing := self.steady - Counter(lines):
            return f"the run did not print '{next(iter(missing))[:WIDEST_QUOTE]}'"
        if len(self.lengths) == 1 and len(lines) not in self.lengths:
            return f"the run printed {len(lines)} lines, and the original {min(self.lengths)}"
        return None

    def describe(self) -> str | None:
        """What was compared, if anything."""
        if not self.steady:
            return None
        same, printed = self.steady.total(), max(self.lengths)
        if same == printed:
            return "each run printed what the original does, timings aside"
        return (
            f"each run printed the {same} of {printed} lines that the original repeats; "
            "the others were not checked"
        )
