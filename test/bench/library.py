#!/usr/bin/env python3
"""Times `cuahead fix` on a library whose launches it cannot see, against forms by hand.

It needs cuahead, nvcc and a GPU. The exit status is 1 if a form computes something else.
"""

import argparse
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from run import HERE, StepError, execute

LIBRARY = HERE / "library"
Timings = dict[tuple[str, ...], tuple[float, str]]


def timings(binary: Path) -> Timings:
    """Milliseconds and a digest, by kernel and shape."""
    lines = (line.split() for line in execute([binary]).splitlines())
    return {tuple(shape): (float(time), digest) for *shape, time, digest in lines}


def measure(options: argparse.Namespace, folder: Path) -> dict[str, Timings]:
    flags = ["-O3", "-std=c++17", f"-arch={options.arch}"]
    for name in ("rows.cu", "rows.h"):
        shutil.copy(LIBRARY / name, folder)
    execute([options.cuahead, "fix", folder / "rows.cu", "--", *flags])
    forms: dict[str, list[str | Path]] = {
        "plain": [LIBRARY / "rows.cu"],
        "fix": [folder / "rows.cu"],
        "batches": [LIBRARY / "hand.cu"],
        "packs": [LIBRARY / "hand.cu", "-DPACKS"],
    }

    def build(form: str) -> None:
        execute(["nvcc", *flags, LIBRARY / "launch.cu", *forms[form], "-o", folder / form])

    with ThreadPoolExecutor() as pool:
        list(pool.map(build, forms))
    if options.sanitize:
        execute(["compute-sanitizer", "--error-exitcode=1", folder / "fix"])
    return {form: timings(folder / form) for form in forms}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cuahead", type=Path, default=HERE.parents[1] / "build/bin/cuahead")
    parser.add_argument("--arch", default="sm_90")
    parser.add_argument("--sanitize", action="store_true", help="run compute-sanitizer too")
    options = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory() as folder:
            results = measure(options, Path(folder))
    except StepError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    plain = results.pop("plain")
    print(f"| Kernel | Rows | Length | Threads | plain | {' | '.join(results)} |")
    print("|---" + "|--:" * (4 + len(results)) + "|")
    same = True
    for shape, (time, digest) in plain.items():
        own = [each[shape] for each in results.values()]
        same &= all(other == digest for _, other in own)
        cells = [f"{time / its:.2f}" if other == digest else "wrong" for its, other in own]
        print(f"| {' | '.join(shape)} | {time:.3f} ms | {' | '.join(cells)} |")
    return 0 if same else 1


if __name__ == "__main__":
    sys.exit(main())
