"""Compares what a candidate prints with what the original prints in every run."""

import re
from collections import Counter
from pathlib import Path

NUMBER = r"\d[\d.,]*(?:e[-+]?\d+)?"
TIME = r"[mun\xb5]?s|[mu]?secs?|(?:milli|micro|nano)?seconds?"
RATE = r"(?:[kmgt]i?b|[a-z]{4,})/s(?:ec)?|[kmgt]?flops?"
LABEL = r"[a-z_]*time|elapsed|took|duration|bandwidth|throughput|speed ?up|[kmgt]flops"
# A coarse clock gives the original the same figure twice, and a faster build another.
BY_UNIT = re.compile(rf"{NUMBER}(?= ?[(\[]?(?:{TIME}|{RATE})\b(?! ?[=:/]))", re.IGNORECASE)
BY_LABEL = re.compile(
    rf"(\b(?:{LABEL})(?: in \w+| ?[(\[][\w/]+[)\]])? ?[:= ] ?){NUMBER}", re.IGNORECASE
)
OF_A_RESULT = re.compile(r"err|diff|mismatch|residual|checksum", re.IGNORECASE)
MASK = "\N{NUMERO SIGN}"
WIDEST_QUOTE = 100


def without_timings(line: str) -> str:
    line = BY_UNIT.sub(MASK, " ".join(line.split()))
    return line if OF_A_RESULT.search(line) else BY_LABEL.sub(rf"\1{MASK}", line)


def lines_of(output: bytes) -> list[str]:
    lines = output.decode(errors="backslashreplace").splitlines()
    return [without_timings(line) for line in lines if line.strip()]


def holds_in_order(lines: list[str], wanted: list[str]) -> bool:
    rest = iter(lines)
    return all(line in rest for line in wanted)


class OutputCheck:
    """Keeps the original's outputs in a folder, so that a resumed run has them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.steady: list[str] = []
        """The lines that every run of the original printed."""
        self.ordered = True
        self.lengths: set[int] = set()
        folder.mkdir(exist_ok=True)
        for file in sorted(folder.iterdir(), key=lambda file: int(file.name)):
            self.narrow(lines_of(file.read_bytes()))

    def narrow(self, lines: list[str]) -> bool:
        before = self.steady, self.ordered, set(self.lengths)
        left, common = Counter(lines), []
        for line in self.steady if self.lengths else lines:
            left[line] -= 1
            if left[line] >= 0:
                common.append(line)
        self.steady = common
        self.ordered &= holds_in_order(lines, common)
        self.lengths.add(len(lines))
        return before != (self.steady, self.ordered, self.lengths)

    def learn(self, output: bytes) -> None:
        if self.narrow(lines_of(output)):
            (self.folder / str(len([*self.folder.iterdir()]))).write_bytes(output)

    def difference(self, output: bytes) -> str | None:
        if not self.steady:
            return None
        lines = lines_of(output)
        if missing := Counter(self.steady) - Counter(lines):
            line = next(iter(missing)).replace(MASK, "...")
            return f"the run did not print '{line[:WIDEST_QUOTE]}'"
        if len(self.lengths) == 1 and len(lines) not in self.lengths:
            return f"the run printed {len(lines)} lines, and the original {min(self.lengths)}"
        if self.ordered and not holds_in_order(lines, self.steady):
            return "the run printed its lines in another order"
        return None

    def describe(self) -> str | None:
        """What was compared, if anything but timings."""
        if all(MASK in line and not re.search(r"\d", line) for line in self.steady):
            return None
        same, printed = len(self.steady), max(self.lengths)
        order = "" if self.ordered else ", in any order"
        if same == printed:
            return f"each run printed what the original does{order}, timings aside"
        return (
            f"each run printed the {same} of {printed} lines that the original repeats{order}; "
            "the others were not checked"
        )
