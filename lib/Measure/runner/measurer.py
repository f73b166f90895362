"""Runs and checks the user's program under the kernel timer, and keeps a journal of the runs."""

import argparse
import hashlib
import json
import shutil
import tempfile
import time
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from candidates import Selection
from commands import TuneError, execute, last_lines
from kernel_times import Run, read_times
from workspace import Workspace, name_of

TIMEOUT_FACTOR, TIMEOUT_MARGIN = 10, 60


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

    def __call__(self, selection: Selection, label: str) -> Run:
        key = f"{name_of(selection)} {label}"
        if key not in self.journal.runs:
            run = self.build_and_run(selection, label)
            if not selection:
                self.check_original(run)
            self.journal.add(key, run)
        self.first = self.first or self.journal.runs[key]
        return self.journal.runs[key]

    def build_and_run(self, selection: Selection, label: str) -> Run:
        needs_build = not self.workspace.is_built(selection)
        what = "candidates" if selection else "original"
        self.report(f"  {label}: {what}{', building' if needs_build and selection else ''}")
        if needs_build and (failure := self.workspace.build(selection)):
            return Run(f"the build {failure}")
        with self.workspace.opened(selection) as tree:
            run = self.time(tree)
            if not run.failure and self.options.check:
                variables = {"CUAHEAD_OUTPUT": str(self.output)}
                failure = execute(self.options.check, tree, self.log, None, None, variables)
                run.failure = failure and f"the check {failure}"
        differs = self.first and self.first.output != run.output
        if self.options.same_output and differs and not run.failure:
            run.failure = "the run printed something else"
        if self.first and run.kernels and run.gpus != self.first.gpus:
            raise TuneError(
                f"the runs began on {', '.join(self.first.gpus.values())} and are now on "
                f"{', '.join(run.gpus.values())}: go back to it, or pass --restart"
            )
        return run

    def timeout(self) -> float | None:
        if self.options.timeout or not self.first:
            return self.options.timeout or None
        return round(self.first.seconds * TIMEOUT_FACTOR + TIMEOUT_MARGIN)

    def time(self, tree: Path) -> Run:
        times = Path(tempfile.mkdtemp(prefix="times-", dir=self.folder))
        variables = {"CUDA_INJECTION64_PATH": str(self.timer), "CUAHEAD_TIMES": str(times)}
        start = time.monotonic()
        failure = execute(self.options.run, tree, self.log, self.output, self.timeout(), variables)
        run = read_times(times)
        run.seconds = time.monotonic() - start
        run.failure = failure and f"the run {failure}"
        run.output = hashlib.sha256(self.output.read_bytes()).hexdigest()
        shutil.rmtree(times, ignore_errors=True)
        return run

    def check_original(self, run: Run) -> None:
        printed = last_lines(self.output, self.log)
        if not run.kernels:
            cause = (
                "its processes ended without running their exit handlers"
                if run.cut_short
                else "there is no usable GPU, or the run launches no kernel"
            )
            status = f" ({run.failure})" if run.failure else ""
            raise TuneError(f"no kernel was timed: {cause}{status}{printed}")
        if run.failure:
            raise TuneError(f"with the sources unchanged, {run.failure}{printed}")
        if len(run.gpus) != 1:
            raise TuneError(
                f"the run uses GPUs of {len(run.gpus)} architectures: "
                "choose one with CUDA_VISIBLE_DEVICES"
            )
        if run.cut_short and not self.first:
            self.report(
                f"warning: {run.cut_short} of the run's processes ended without running their "
                "exit handlers, so some launches were not timed"
            )
