"""Runs and checks the user's program under the kernel timer, and keeps a journal of the runs."""

import argparse
import hashlib
import json
import shutil
import tempfile
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from candidates import UNCHANGED, Selection
from commands import MeasureError, execute, last_lines
from kernel_times import Records, read_records, timer_variables
from output_check import OutputCheck
from workspace import Workspace, name_of

TIMEOUT_FACTOR, TIMEOUT_MARGIN = 10, 60


@dataclass
class Run:
    """One run of the user's program."""

    failure: str | None = None
    kernels: dict[str, tuple[int, int]] = field(default_factory=dict)
    """Nanoseconds and launches, by instance."""
    registers: dict[str, int] = field(default_factory=dict)
    gpus: dict[str, str] = field(default_factory=dict)
    """Product names, by architecture."""
    output: str = ""
    """A digest of standard output."""
    seconds: float = 0


def summarize(records: Records) -> Run:
    run = Run(gpus=records.gpus)
    for each in records.launches:
        nanoseconds, count = run.kernels.get(each.instance, (0, 0))
        run.kernels[each.instance] = nanoseconds + each.nanoseconds, count + each.count
        run.registers[each.instance] = max(run.registers.get(each.instance, 0), each.registers)
    return run


class Journal:
    """The runs made so far, one to a line, so that a kill loses only the run in progress."""

    def __init__(self, path: Path) -> None:
        self.path = path
        path.touch()
        whole_lines, newline, _ = path.read_bytes().rpartition(b"\n")
        with path.open("r+b") as file:
            file.truncate(len(whole_lines + newline))
        self.runs = {key: Run(**run) for key, run in map(json.loads, whole_lines.splitlines())}

    def add(self, key: str, run: Run) -> None:
        self.runs[key] = run
        with self.path.open("a") as file:
            file.write(json.dumps([key, asdict(run)]) + "\n")


class Measurer:
    def __init__(
        self,
        workspace: Workspace,
        timer: Path,
        folder: Path,
        options: argparse.Namespace,
        report: Callable[[str], None],
    ) -> None:
        self.workspace, self.timer, self.folder = workspace, timer, folder
        self.options, self.report = options, report
        self.output, self.log = folder / "run.out", folder / "run.log"
        self.journal = Journal(folder / "journal")
        self.first: Run | None = None
        self.warned: set[str] = set()
        self.printed = OutputCheck(folder / "outputs")
        self.compares_output = not (options.check or options.same_output or options.any_output)

    def __call__(self, selection: Selection, label: str) -> Run:
        key = f"{name_of(selection)} {label}"
        if key not in self.journal.runs:
            run = self.build_and_run(selection, label)
            if self.compares_output and selection and not run.failure:
                run.failure = self.compare_output(self.output.read_bytes())
            self.journal.add(key, run)
        self.first = self.first or self.journal.runs[key]
        return self.journal.runs[key]

    def compare_output(self, output: bytes) -> str | None:
        if not self.printed.difference(output):
            return None
        # A line with the date, say, may have changed for the original too.
        self.build_and_run(UNCHANGED, "comparing outputs")
        return self.printed.difference(output)

    def describe_checks(self) -> str:
        checks = [
            self.options.check and "each run passed --check",
            self.options.same_output and "each run printed exactly what the original does",
            self.compares_output and self.printed.describe(),
        ]
        if any(checks):
            return f"Results: {', and '.join(each for each in checks if each)}."
        cause = "" if self.options.any_output else ", as the original prints nothing repeatable"
        return f"Results were not checked{cause}. Test the rewrites, or tune with --check."

    def build_and_run(self, selection: Selection, label: str) -> Run:
        needs_build = not self.workspace.is_built(selection)
        what = "candidates" if selection else "original"
        self.report(f"  {label}: {what}{', building' if needs_build and selection else ''}")
        if needs_build and (failure := self.workspace.build(selection)):
            return Run(f"the build {failure}")
        with self.workspace.opened(selection) as tree:
            run, records = self.time(tree)
            if not run.failure and self.options.check:
                variables = {"CUAHEAD_OUTPUT": str(self.output)}
                failure = execute(self.options.check, tree, self.log, None, None, variables)
                run.failure = failure and f"the check {failure}"
        differs = self.first and self.first.output != run.output
        if self.options.same_output and differs and not run.failure:
            run.failure = "the run printed something else"
        if self.first and run.kernels and run.gpus != self.first.gpus:
            raise MeasureError(
                f"the runs began on {', '.join(self.first.gpus.values())} and are now on "
                f"{', '.join(run.gpus.values())}: go back to it, or pass --restart"
            )
        if not selection:
            self.check_original(run, records)
            self.printed.learn(self.output.read_bytes())
        if not run.failure:
            for warning in sorted(set(records.warnings()) - self.warned):
                self.warned.add(warning)
                self.report(f"warning: {warning}")
        return run

    def timeout(self) -> float | None:
        if self.options.timeout or not self.first:
            return self.options.timeout or None
        return round(self.first.seconds * TIMEOUT_FACTOR + TIMEOUT_MARGIN)

    def time(self, tree: Path) -> tuple[Run, Records]:
        times = Path(tempfile.mkdtemp(prefix="times-", dir=self.folder))
        variables = timer_variables(self.timer, times)
        start = time.monotonic()
        failure = execute(self.options.run, tree, self.log, self.output, self.timeout(), variables)
        records = read_records(times)
        run = summarize(records)
        run.seconds = time.monotonic() - start
        run.failure = failure and f"the run {failure}"
        run.output = hashlib.sha256(self.output.read_bytes()).hexdigest()
        shutil.rmtree(times, ignore_errors=True)
        return run, records

    def check_original(self, run: Run, records: Records) -> None:
        printed = last_lines(self.output, self.log)
        if not run.kernels:
            status = f" ({run.failure})" if run.failure else ""
            raise MeasureError(f"no kernel was timed: {records.why_empty()}{status}{printed}")
        if run.failure:
            raise MeasureError(f"with the sources unchanged, {run.failure}{printed}")
        if len(run.gpus) != 1:
            raise MeasureError(
                f"the run uses GPUs of {len(run.gpus)} architectures: "
                "choose one with CUDA_VISIBLE_DEVICES"
            )
