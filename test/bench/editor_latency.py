#!/usr/bin/env python3
"""Measures how soon `cuahead lsp` has hints after an edit, and its memory over many edits."""

import argparse
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "test" / "Lsp" / "Inputs"))

from editor import Editor  # noqa: E402

SMALL = (ROOT / "docs" / "examples" / "moving_average.cu").read_text()
THRUST = f"""\
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
{SMALL}
float sorted_sum(thrust::device_vector<float> &values) {{
  thrust::sort(values.begin(), values.end());
  return thrust::reduce(values.begin(), values.end());
}}
"""


def cpu_seconds(process: int) -> float:
    """The server's own, without nvcc's."""
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def resident_megabytes(process: int) -> float:
    pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGESIZE") / 1e6


def measure(label: str, text: str, edits: int, program: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = f"{folder}/.cache"
        source = Path(folder) / "average.cu"
        source.write_text(text)
        editor = Editor(["--", "-O3", "-arch=sm_90"], program)
        server = editor.process.pid

        def hints_after_edit(number: int) -> float:
            # Each version is new, and moves everything that follows.
            edited = text.replace("float total = 0", f"float total = {number}{' ' * (number % 50)}")
            start = time.monotonic()
            editor.change(source, edited)
            assert any(hint["code"] == "restrict" for hint in editor.diagnostics(source))
            return time.monotonic() - start

        start = time.monotonic()
        editor.start(Path(folder))
        editor.open(source)
        editor.diagnostics(source)
        opening = time.monotonic() - start
        first = hints_after_edit(1)

        cpu = cpu_seconds(server)
        waits, memory = [], []
        for number in range(edits):
            waits.append(hints_after_edit(number + 2))
            memory.append(resident_megabytes(server))
        cpu = (cpu_seconds(server) - cpu) / edits
        editor.stop()

    tenth = edits // 10
    sizes = [statistics.median(memory[at : at + tenth]) for at in (0, edits // 2, edits - tenth)]
    seconds = [opening, first, statistics.median(waits), statistics.quantiles(waits, n=20)[-1], cpu]
    cells = [f"{1000 * value:.0f}" for value in seconds]
    print(f"| {label} | {edits} |", " | ".join(cells), "| {:.0f}, {:.0f}, {:.0f} |".format(*sizes))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cuahead", default=str(ROOT / "build" / "bin" / "cuahead"))
    parser.add_argument("--edits", type=int, default=1000, help="to the small file; 10 or more")
    parser.add_argument("--thrust-edits", type=int, default=20, help="10 or more")
    options = parser.parse_args()
    print(
        "| File | Edits | Opening, ms | First edit, ms | Median, ms | 95th percentile, ms "
        "| CPU per edit, ms | MB: start, middle, end |\n|---|---|---|---|---|---|---|---|"
    )
    measure("Small", SMALL, options.edits, options.cuahead)
    measure("With Thrust", THRUST, options.thrust_edits, options.cuahead)


if __name__ == "__main__":
    main()
