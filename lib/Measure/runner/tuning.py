"""Measures the candidates that `cuahead tune` exported to this folder, and stores the winners.

Run it in the project folder that they were exported from, or in a copy of it. It needs
Python 3.10, the CUDA Toolkit and a GPU, but neither cuahead nor LLVM.
"""

import argparse
import json
import shutil
from pathlib import Path

import tuning_file
from candidates import UNCHANGED, Bundle
from console import parse_options, positive, report
from kernel_times import build_timer
from measurer import Measurer
from result_table import render_table
from search import Search
from workspace import Workspace


def options_in(home: Path) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="cuahead tune", description=__doc__)
    add = parser.add_argument
    add("--build", metavar="CMD", required=True, help="builds the program")
    add("--run", metavar="CMD", required=True, help="runs it")
    add("--check", metavar="CMD", help="follows each run, and fails if its results are wrong")
    add("--same-output", action="store_true", help="each run must print what the original does")
    add("--any-output", action="store_true", help="do not compare what the runs print")
    add("--timeout", metavar="SECONDS", type=positive, help="the limit for one run")
    add("--builds", metavar="N", type=positive, default=13, help="builds to search with")
    add("--repeats", metavar="N", type=positive, default=3, help="runs of each build")
    add("--restart", action="store_true", help="discard an interrupted run's measurements")
    add("--out", metavar="DIR", type=Path, help="also write the files that the winners change")
    return parse_options(parser, home)


def open_work_folder(home: Path, bundle: Bundle, options: argparse.Namespace) -> Path:
    """Keeps an earlier run's folder if it measured the same thing."""
    folder = home / "work"
    label = folder / "measures"
    commands = [options.build, options.run, options.check, options.timeout]
    checks = [options.same_output, options.any_output]
    identity = json.dumps([bundle.digest, str(folder), *commands, *checks])
    if not options.restart and label.exists() and label.read_text() == identity:
        return folder
    if folder.exists():
        label.unlink(missing_ok=True)
        shutil.rmtree(folder)
    folder.mkdir()
    label.write_text(identity)
    return folder


def main(home: Path) -> None:
    root, bundle, options = Path.cwd(), Bundle(home), options_in(home)
    results = root / tuning_file.NAME
    bundle.check_sources(root)
    # A damaged file is refused before the measuring, not after.
    tuning_file.read(results)
    folder = open_work_folder(home, bundle, options)
    timer = build_timer(folder, bundle.nvcc)
    workspace = Workspace(bundle, root, folder, options.build)
    measure = Measurer(workspace, timer, folder, options, report)
    if measure.journal.runs:
        report(f"resuming after {len(measure.journal.runs)} runs")
    else:
        report("building the original")
        workspace.prepare(skipped=[home])

    bundle.attribute(measure(UNCHANGED, "first").kernels)
    if measure.compares_output:
        # What differs between these two is not compared.
        measure(UNCHANGED, "second")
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
    print(measure.describe_checks())
    print(f"Wrote {results.name} for {architecture} ({gpu}). `cuahead fix` applies it.")
    (folder / "measures").unlink()
    shutil.rmtree(folder)
