#!/usr/bin/env python3
"""Shows how `cuahead check --no-verify` grows with an application that simulation.py writes.

Further options for cuahead follow `--`.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

from simulation import generate
from tool_speed import ROOT, Usage, run


def proved_parameters(report: Path) -> int:
    return sum(
        finding.get("rule") == "restrict"
        and finding["outcome"] == "rewrite"
        and finding["proof"] == "proved"
        and finding["subject"].startswith("parameter in_")
        for finding in json.loads(report.read_text())["findings"]
    )


def measure(size: float, folder: Path, command: list[str]) -> None:
    sources, report = folder / "src", folder / "report.json"
    made = generate(sources, size)

    def check() -> Usage:
        used = run([*command, str(sources)], report)
        if used.status not in (0, 1):
            sys.exit(f"cuahead ended with status {used.status} at size {size:g}")
        return used

    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        cold = check()
        with (sources / "main.cu").open("a") as main_file:
            main_file.write("// edited\n")
        edited = check()
        warm = check()
    proved = proved_parameters(report)
    print(
        f"| {size:g} | {made.units} | {made.kernels} | {cold.cpu:.1f} | {edited.cpu:.1f} "
        f"| {warm.cpu:.2f} | {max(cold.megabytes, edited.megabytes):.0f} "
        f"| {proved} of {made.read_only_parameters} ({proved / made.read_only_parameters:.0%}) |",
        flush=True,
    )


def main() -> None:
    words = sys.argv[1:]
    split = words.index("--") if "--" in words else len(words)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=float, default=[1, 3, 10], metavar="SIZE")
    parser.add_argument("--cuahead", default=str(ROOT / "build" / "bin" / "cuahead"))
    parser.add_argument("-j", "--jobs", type=int, default=1)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave sources and reports there")
    options = parser.parse_args(words[:split])
    command = [options.cuahead, "check", "--no-verify", "--whole-program", "--explain"]
    command += ["--format=json", f"-j{options.jobs}", *words[split + 1 :]]

    print(
        "CPU seconds: with an empty cache, after an edit to one file, and with nothing changed.\n"
    )
    print("| Size | Files | Kernels | Cold | Edited | Warm | Peak MB | Read-only proved |")
    print("|--:|--:|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        for size in options.sizes:
            measure(size, (options.keep or Path(scratch)).resolve() / f"{size:g}", command)


if __name__ == "__main__":
    main()
