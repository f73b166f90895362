"""Measures the candidates that `cuahead tune` exported to this folder, and stores the winners.

Run it in the project folder that they were exported from, or in a copy of it. It needs
Python 3.10, the CUDA Toolkit and a GPU, but neither cuahead nor LLVM.
"""

import argparse
import fcntl
import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

if sys.version_info < (3, 10):  # noqa: UP036
    print("cuahead: error: tuning needs Python 3.10 or later", file=sys.stderr)
    sys.exit(2)

import tuning_file
from candidates import UNCHANGED, Bundle
from commands import TuneError
from kernel_times import build_timer
from measurer import Measurer
from result_table import render_table
from search import Search
from workspace import Workspace

HERE = Path(__file__).resolve().parent


def report(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_options(exported: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="cuahead tune", description=__doc__)
    add = parser.add_argument
    add("--build", metavar="CMD", required=True, help="builds the program")
    add("--run", metavar="CMD", required=True, help="runs it")
    add("--check", metavar="CMD", help="follows each run, and fails if its results are wrong")
    add("--same-output", action="store_true", help="each run must print what the original does")
    add("--timeout", metavar="SECONDS", type=positive, help="the limit for one run")
    add("--builds", metavar="N", type=positive, default=13, help="builds to search with")
    add("--repeats", metavar="N", type=positive, default=3, help="runs of each build")
    add("--restart", action="store_true", help="discard an interrupted run's measurements")
    add("--out", metavar="DIR", type=Path, help="also write the files that the winners change")
    return parser.parse_args([*exported, *sys.argv[1:]])


def open_work_folder(bundle: Bundle, options: argparse.Namespace) -> Path:
    """Keeps an earlier run's folder if it measured the same thing."""
    folder = HERE / "work"
    label = folder / "measures"
    commands = [options.build, options.run, options.check, options.same_output, options.timeout]
    identity = json.dumps([bundle.digest, str(folder), *commands])
    if not options.restart and label.exists() and label.read_text() == identity:
        return folder
    if folder.exists():
        label.unlink(missing_ok=True)
        shutil.rmtree(folder)
    folder.mkdir()
    label.write_text(identity)
    return folder


def tune(bundle: Bundle, options: argparse.Namespace) -> None:
    root = Path.cwd()
    results = root / tuning_file.NAME
    bundle.check_sources(root)
    # A damaged file is refused before the measuring, not after.
    tuning_file.read(results)
    folder = open_work_folder(bundle, options)
    timer = build_timer(folder, bundle.nvcc)
    workspace = Workspace(bundle, root, folder, options.build)
    measure = Measurer(workspace, timer, folder, options, report)
    if measure.journal.runs:
        report(f"resuming after {len(measure.journal.runs)} runs")
    else:
        report("building the original")
        workspace.prepare(skipped=[HERE])

    search = Search(bundle.sites, measure, report, options.repeats)
    search.explore(options.builds)
    verdicts = search.confirm()

    tuning_file.store(results, bundle, search.original.gpus, verdicts)
    if options.out:
        winners = UNCHANGED.union(*(verdict.kept for verdict in verdicts))
        for name, text in bundle.rewrite(root, winners).items():
            (options.out / name).parent.mkdir(parents=True, exist_ok=True)
            (options.out / name).write_bytes(text)
    [(architecture, gpu)] = search.original.gpus.items()
    print(render_table(verdicts))
    print(f"Wrote {results.name} for {architecture} ({gpu}). `cuahead fix` applies it.")
    (folder / "measures").unlink()
    shutil.rmtree(folder)


def main() -> int:
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        with (HERE / "lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise TuneError(f"another tuning run is using {HERE}") from None
            bundle = Bundle(HERE)
            tune(bundle, parse_options(bundle.arguments))
    except (TuneError, OSError, subprocess.CalledProcessError) as error:
        report(f"cuahead: error: {error}")
        return 2
    except KeyboardInterrupt:
        report("cuahead: interrupted; the same command resumes")
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
