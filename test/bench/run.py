#!/usr/bin/env python3
"""Rewrites the benchmark workloads with cuahead and times them on a GPU.

  run.py                     both steps, on a machine with cuahead and a GPU
  run.py rewrite --to DIR    needs cuahead and nvcc, but no GPU
  run.py measure DIR         needs nvcc and a GPU, but no cuahead
  run.py chart DIR           draws the results that `measure` left in DIR

The exit status is 1 if a variant fails or computes something else.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

import chart

HERE = Path(__file__).resolve().parent
BASELINE, TUNED = "plain", "tune"

GROUPS = {
    "Loops": [
        "column_dot",
        "row_dot",
        "naive_gemm",
        "reduce_full",
        "reduce_1blk",
        "triad_full",
        "triad_1blk",
        "tiled_square",
        "tiled_skinny",
        "bag_2048",
        "bag_256",
        "spmv",
        "recurrence",
        "heavy_full",
        "heavy_2blk",
        "march",
        "histogram",
        "row_softmax",
        "tridiagonal",
    ],
    "Local memory": [
        "runtime_bound",
        "indexed_write",
        "indexed_read",
        "pointer_walk",
        "indexed_parameter",
    ],
    "Best left alone": ["short_trips", "compute_bound", "many_registers"],
}
WORKLOADS = [name for names in GROUPS.values() for name in names]


@dataclass(frozen=True)
class Variant:
    """One way to build a workload."""

    folder: str = "workloads"
    """Where its programs are. It skips the workloads that are not there."""
    cuahead: Sequence[str] = ()
    """The subcommand and options that rewrite it, if any."""
    nvcc: Sequence[str] = ()
    together: bool = False
    """The whole folder is rewritten at once, so a shared kernel has all its launches."""


VARIANTS = {
    BASELINE: Variant(),
    "restrict": Variant(nvcc=["-restrict"]),
    "fix": Variant(cuahead=["fix"]),
    "folder": Variant(together=True),
    TUNED: Variant(),
    "asm": Variant(cuahead=["fix", "--prefetch-into=l2"]),
    "hand": Variant(folder="hand"),
}
CHARTED = {"restrict": "nvcc -restrict", "fix": "cuahead fix", TUNED: "cuahead tune"}

# The workloads are tuned as one project. Starting CUDA takes longer than any of them does, so
# they are built as libraries and run in one process.
TUNING_MAKEFILE = """\
all: $(patsubst %.cu,%.so,$(wildcard */*.cu))
%.so: %.cu
\tnvcc {flags} -shared -Xcompiler=-fPIC $< -o $@
"""
TUNING_BUILD = "make -j$(nproc)"
TUNING_RUN = "python3 -c 'import ctypes, sys; [ctypes.CDLL(p).main() for p in sys.argv[1:]]' */*.so"


@dataclass
class Program:
    """A variant of a workload, as the first step hands it to the second."""

    workload: str
    variant: str
    flags: list[str]

    def folder(self, root: Path) -> Path:
        return root / self.variant / self.workload


@dataclass
class Result:
    workload: str
    variant: str
    milliseconds: float | None = None
    digest: str | None = None
    speedup: float | None = None
    output: str = "failed"
    """Against the baseline: equal, equal with -fmad=false, different or failed."""


class StepError(Exception):
    """A command failed; the message holds the command and its output."""


def execute(command: Sequence[str | Path], folder: Path | None = None) -> str:
    """Runs a command and returns everything it printed."""
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
    except OSError as error:
        raise StepError(f"{command[0]}: {error.strerror}") from error
    if done.returncode != 0:
        raise StepError(f"{' '.join(map(str, command))}\n{done.stdout}")
    return done.stdout


def copy_with_headers(source: Path, folder: Path) -> None:
    """Copies a program and the headers it includes, keeping files already there."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / source.name).exists():
        shutil.copy(source, folder)
    for header in re.findall(r'^#include "(.+)"', source.read_text(), re.MULTILINE):
        copy_with_headers(HERE / "workloads" / header, folder)


def export_tuning(programs: Sequence[Program], root: Path, cuahead: Path) -> None:
    """Writes ROOT/tuning/project, and its candidates to ROOT/tuning/bundle."""
    shutil.rmtree(root / "tuning", ignore_errors=True)
    project, flags = root / "tuning" / "project", programs[0].flags
    for program in programs:
        source = HERE / "workloads" / f"{program.workload}.cu"
        copy_with_headers(source, project / program.workload)
        # Some workloads share a kernel, and the tuner tells kernels apart by name.
        [kernel] = re.findall(r"(\w+)<<<", source.read_text())
        for file in (project / program.workload).iterdir():
            file.write_text(re.sub(rf"\b{kernel}(?=\(|<<<)", program.workload, file.read_text()))
    (project / "Makefile").write_text(TUNING_MAKEFILE.format(flags=" ".join(flags)))
    options = ["--export=../bundle", "--build", TUNING_BUILD, "--run", TUNING_RUN]
    execute([cuahead.resolve(), "tune", *options, "--whole-program", "--", *flags], project)


def tune(root: Path) -> None:
    """Runs the exported search, and writes the tuned programs to ROOT/tune."""
    project, tuned = root / "tuning" / "project", root / TUNED
    shutil.rmtree(tuned, ignore_errors=True)
    shutil.copytree(project, tuned)
    command: list[str | Path] = [sys.executable, "../bundle", "--out", tuned]
    # Its progress and its table are shown as they come.
    if subprocess.run(command, cwd=project, stdout=sys.stderr, check=False).returncode != 0:
        raise StepError("tuning failed")


def rewrite(root: Path, options: argparse.Namespace) -> None:
    """Writes each program to ROOT/VARIANT/WORKLOAD, and lists them in programs.json."""

    def source_of(workload: str, variant: str) -> Path:
        return HERE / VARIANTS[variant].folder / f"{workload}.cu"

    def prepare(program: Program) -> None:
        source, folder = source_of(program.workload, program.variant), program.folder(root)
        shutil.rmtree(folder, ignore_errors=True)
        folder.parent.mkdir(parents=True, exist_ok=True)
        if arguments := VARIANTS[program.variant].cuahead:
            with tempfile.TemporaryDirectory() as original:
                copy_with_headers(source, Path(original))
                command = [options.cuahead, *arguments, original, "--out", folder]
                log = execute([*command, "--", *program.flags])
            folder.with_suffix(".log").write_text(log)
        if VARIANTS[program.variant].together:
            shutil.copytree(whole, folder)
        copy_with_headers(source, folder)

    programs = [
        Program(workload, variant, ["-O3", f"-arch={options.arch}", *VARIANTS[variant].nvcc])
        for workload in options.workloads
        for variant in dict.fromkeys([BASELINE, *options.variants])
        if source_of(workload, variant).exists()
    ]
    whole = root / "whole"
    if together := [p for p in programs if VARIANTS[p.variant].together]:
        shutil.rmtree(whole, ignore_errors=True)
        shutil.copytree(HERE / "workloads", whole)
        log = execute([options.cuahead, "fix", whole, "--", *together[0].flags])
        whole.with_suffix(".log").write_text(log)
    with ThreadPoolExecutor(options.jobs) as pool:
        list(pool.map(prepare, (p for p in programs if p.variant != TUNED)))
    if tuned := [program for program in programs if program.variant == TUNED]:
        export_tuning(tuned, root, options.cuahead)
    (root / "programs.json").write_text(json.dumps([asdict(p) for p in programs], indent=1))


def build(program: Program, root: Path, binaries: Path, *flags: str) -> Path:
    binary = binaries / "".join([program.variant, "-", program.workload, *flags])
    if not binary.exists():
        source = program.folder(root) / f"{program.workload}.cu"
        execute(["nvcc", *program.flags, *flags, source, "-o", binary])
    return binary


def time_and_digest(binary: Path) -> tuple[float, str]:
    milliseconds, digest = execute([binary]).split()
    return float(milliseconds), digest


def measure(root: Path, jobs: int, binaries: Path) -> list[Result]:
    programs = [Program(**entry) for entry in json.loads((root / "programs.json").read_text())]
    if any(program.variant == TUNED for program in programs):
        tune(root)
    # Nothing is timed until the compilers are done.
    with ThreadPoolExecutor(jobs) as pool:
        builds = [pool.submit(build, program, root, binaries) for program in programs]

    def unfused_digest(program: Program) -> str:
        return time_and_digest(build(program, root, binaries, "-fmad=false"))[1]

    results = []
    baselines: dict[str, tuple[Program, float, str]] = {}
    for program, built in zip(programs, builds, strict=True):
        result = Result(program.workload, program.variant)
        results.append(result)
        try:
            result.milliseconds, result.digest = time_and_digest(built.result())
            if program.variant == BASELINE:
                baselines[program.workload] = program, result.milliseconds, result.digest
            if program.workload not in baselines:
                continue
            baseline, milliseconds, digest = baselines[program.workload]
            result.speedup = milliseconds / result.milliseconds
            if result.digest == digest:
                result.output = "equal"
            elif unfused_digest(program) == unfused_digest(baseline):
                result.output = "equal with -fmad=false"
            else:
                result.output = "different"
        except StepError as error:
            print(f"error: {error}", file=sys.stderr)
    return results


def cell(result: Result | None) -> str:
    if result is None:
        return ""
    if result.speedup is None:
        return "failed"
    if result.variant == BASELINE:
        return f"{result.milliseconds:.3f} ms"
    note = "" if result.output == "equal" else f" (output {result.output})"
    return f"{result.speedup:.2f}{note}"


def geometric_means(results: Sequence[Result]) -> dict[str, dict[str, float]]:
    """The mean speed-up by group and variant. A variant with a failure has none."""
    means: dict[str, dict[str, float]] = {}
    for group, workloads in GROUPS.items():
        for variant in dict.fromkeys(r.variant for r in results if r.variant != BASELINE):
            own = [r.speedup for r in results if r.variant == variant and r.workload in workloads]
            if own and None not in own:
                mean = statistics.geometric_mean(filter(None, own))
                means.setdefault(group, {})[variant] = mean
    return means


def markdown(results: Sequence[Result]) -> str:
    found = {(result.workload, result.variant): result for result in results}
    means = geometric_means(results)
    tables = []
    for group, names in GROUPS.items():
        workloads = [name for name in names if (name, BASELINE) in found]
        variants = list(dict.fromkeys(r.variant for r in results if r.workload in names))
        if not workloads:
            continue
        mean = {variant: f"**{value:.2f}**" for variant, value in means.get(group, {}).items()}
        rows = [
            [group, *variants],
            ["---", *["--:"] * len(variants)],
            *([name, *(cell(found.get((name, v))) for v in variants)] for name in workloads),
            ["**geometric mean**", *(mean.get(variant, "") for variant in variants)],
        ]
        tables.append("\n".join(f"| {' | '.join(row)} |" for row in rows))
    return "\n\n".join(tables)


def report(root: Path, options: argparse.Namespace) -> int:
    gpu = execute(["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]).splitlines()[0]
    nvcc = next(line for line in execute(["nvcc", "--version"]).splitlines() if "release" in line)
    with tempfile.TemporaryDirectory() as binaries:
        results = measure(root, options.jobs, Path(binaries))
    print(f"Speed-up over plain nvcc. {gpu}; {nvcc}.\n\n{markdown(results)}")
    record = {
        "gpu": gpu,
        "nvcc": nvcc,
        "geometric_means": geometric_means(results),
        "results": [asdict(result) for result in results],
    }
    (options.json or root / "results.json").write_text(json.dumps(record, indent=1))
    return 0 if all(result.output.startswith("equal") for result in results) else 1


def draw(root: Path, options: argparse.Namespace) -> None:
    record = json.loads((options.json or root / "results.json").read_text())
    found = {(r["workload"], r["variant"]): r["speedup"] for r in record["results"]}
    found |= {(chart.MEAN, v): mean for v, mean in record["geometric_means"]["Loops"].items()}
    rows = {
        name: {label: found[name, v] for v, label in CHARTED.items() if found.get((name, v))}
        for name in [*GROUPS["Loops"], chart.MEAN]
    }
    title = f"Speed-up over plain nvcc, {record['gpu']}"
    options.chart.write_text(chart.render(title, {name: row for name, row in rows.items() if row}))


def parse_options() -> argparse.Namespace:
    build_folder = HERE.parents[1] / "build"
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("step", nargs="?", choices=["rewrite", "measure", "chart"])
    parser.add_argument("folder", nargs="?", type=Path, help="what `rewrite` wrote")
    parser.add_argument("--to", type=Path, default=build_folder / "bench")
    parser.add_argument("--cuahead", type=Path, default=build_folder / "bin" / "cuahead")
    parser.add_argument("--arch", default="sm_90")
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument(
        "--workloads", nargs="+", choices=WORKLOADS, default=WORKLOADS, metavar="NAME"
    )
    parser.add_argument("--json", type=Path, help="where the results go (DIR/results.json)")
    parser.add_argument("--chart", type=Path, default=HERE.parents[1] / "docs" / "speedups.svg")
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count())
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    root = (options.folder or options.to).resolve()
    try:
        if options.step == "chart":
            draw(root, options)
            return 0
        if options.step != "measure":
            rewrite(root, options)
        return 0 if options.step == "rewrite" else report(root, options)
    except (StepError, FileNotFoundError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
