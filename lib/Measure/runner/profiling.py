"""Runs a program once, and stores where its kernels spend their time.

Run it in the project's folder, or where the program runs. It needs Python 3.10, the CUDA
Toolkit and a GPU, but neither cuahead nor LLVM.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from math import inf
from pathlib import Path

import profile_file
from commands import MeasureError, describe_failure, running
from console import duration, parse_options, render_rows, replace_file, report
from kernel_names import kernel_name, shortest_names
from kernel_times import (
    STOP_FILE,
    Records,
    build_timer,
    lines_by_process,
    negligible,
    read_records,
    timer_variables,
)

REQUEST = "profile.json"
POLL_SECONDS, FLUSH_SECONDS = 0.02, 10
WIDEST_NAME = 60


def seconds(text: str) -> float:
    if not 0 < float(text) < inf:
        raise argparse.ArgumentTypeError("must be more than 0")
    return float(text)


def options_in(folder: Path) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="cuahead profile", description=__doc__)
    add = parser.add_argument
    add("--run", metavar="CMD", required=True, help="runs the program")
    add("--seconds", metavar="N", type=seconds, help="stop it that long after its first launch")
    return parse_options(parser, folder)


def stop_in_time(process: "subprocess.Popen[bytes]", times: Path, limit: float) -> bool:
    """Has the timers write their records when time is up. False if the run ended before."""

    def outlives(deadline: float, reached: Callable[[], bool] = lambda: False) -> bool:
        end = time.monotonic() + deadline
        while process.poll() is None and time.monotonic() < end and not reached():
            time.sleep(POLL_SECONDS)
        return process.poll() is None

    def timers() -> list[list[str]]:
        return [lines for lines in lines_by_process(times) if "started" in lines]

    if not outlives(inf, lambda: bool(timers())) or not outlives(limit):
        return False
    (times / STOP_FILE).touch()
    outlives(FLUSH_SECONDS, lambda: all("end" in lines for lines in timers()))
    return True


def record(folder: Path, nvcc: str, options: argparse.Namespace) -> tuple[Records, bool]:
    """Also says whether the run was stopped."""
    with tempfile.TemporaryDirectory(prefix="work-", dir=folder) as work:
        times = Path(work, "times")
        times.mkdir()
        variables = timer_variables(build_timer(Path(work), nvcc), times)
        with running(options.run, Path.cwd(), variables) as process:
            stopped = bool(options.seconds) and stop_in_time(process, times, options.seconds)
            failure = None if stopped else describe_failure(process.wait())
        records = read_records(times)
    if not records.launches:
        status = f" (the run {failure})" if failure else ""
        advice = "; give it more --seconds" if stopped else ""
        raise MeasureError(f"no kernel was timed: {records.why_empty()}{status}{advice}")
    if failure:
        raise MeasureError(f"the run {failure}, so its profile was not stored")
    if stopped:
        records.unfinished = 0
    return records, stopped


def render_table(kernels: list[profile_file.Kernel]) -> str:
    times = {kernel.instance: kernel.nanoseconds for kernel in kernels}
    total, least = sum(times.values()), negligible(times)
    shown = [kernel for kernel in kernels if kernel.nanoseconds >= least]
    names = shortest_names([kernel.instance for kernel in shown])
    rows = [["kernel", "share", "time", "launches", "per block", "registers", "grid, block"]]
    for kernel in shown:
        name, (usual, *others) = names[kernel.instance], kernel.shapes
        sizes = ("x".join(map(str, each)) for each in (usual.grid, usual.block))
        rows.append(
            [
                name if len(name) <= WIDEST_NAME else f"{name[: WIDEST_NAME - 3]}...",
                f"{kernel.nanoseconds / total:.1%}",
                duration(kernel.nanoseconds),
                str(kernel.launches),
                f"{kernel.nanoseconds_per_block:.1f} ns",
                str(kernel.registers),
                ", ".join(each.removesuffix("x1").removesuffix("x1") for each in sizes)
                + (f" and {len(others)} more" if others else ""),
            ]
        )
    lines = render_rows(rows)
    if rest := [kernel.nanoseconds for kernel in kernels[len(shown) :]]:
        lines.append(f"{len(rest)} more, with {sum(rest) / total:.1%} of the time together")
    return "\n".join(lines)


def main(folder: Path) -> None:
    options = options_in(folder)
    request = json.loads((folder / REQUEST).read_bytes())
    records, stopped = record(folder, request["nvcc"], options)
    kernels = profile_file.kernels_in(records)
    stopped_after = options.seconds if stopped else None
    text = profile_file.render(records, kernels, stopped_after, request["sources"])
    replace_file(Path(profile_file.NAME), text)

    print(render_table(kernels), flush=True)
    for warning in records.warnings():
        report(f"cuahead: warning: {warning}")
    defined = {name for names in request["sources"].values() for name in names}
    if defined.isdisjoint(kernel_name(each.instance).rpartition("::")[2] for each in kernels):
        report(
            "cuahead: warning: none of these kernels was found under this folder; "
            "a profile applies to the source files under its own, and what they include"
        )
    print(f"Wrote {profile_file.NAME}. `cuahead check --format=kernels` says what to do.")
