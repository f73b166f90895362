#!/usr/bin/env python3
"""Times `cuahead fix` on a library of kernels, against forms by hand.

It needs cuahead, nvcc and a GPU. The exit status is 1 if a form computes something else.
"""

import argparse
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from run import HERE, StepError, execute

Timings = dict[tuple[str, ...], tuple[float, str]]


@dataclass
class Library:
    folder: Path
    shape: list[str]
    """What tells one launch of a kernel from another."""
    by_hand: dict[str, list[str]]
    """The flags that make hand.cu each form."""


LIBRARIES = {
    "rows": Library(
        HERE / "library", ["Rows", "Length", "Threads"], {"batches": [], "packs": ["-DPACKS"]}
    ),
    "elements": Library(
        HERE / "elements",
        ["Elements", "Offset"],
        {"4 first": [], "8 first": ["-DBATCH=8"], "packs": ["-DPACKS"]},
    ),
}


def timings(binary: Path) -> Timings:
    """Milliseconds and a digest, by kernel and shape."""
    lines = (line.split() for line in execute([binary]).splitlines())
    return {tuple(shape): (float(time), digest) for *shape, time, digest in lines}


def measure(options: argparse.Namespace, folder: Path) -> dict[str, Timings]:
    flags = ["-O3", "-std=c++17", f"-arch={options.arch}"]
    library = LIBRARIES[options.kernels]
    source = library.folder / f"{options.kernels}.cu"
    for file in (source, source.with_suffix(".h")):
        shutil.copy(file, folder)
    execute([options.cuahead, "fix", folder / source.name, "--", *flags])
    forms: dict[str, list[str | Path]] = {"plain": [source], "fix": [folder / source.name]}
    for form, macros in library.by_hand.items():
        forms[form] = [library.folder / "hand.cu", *macros]

    def build(form: str) -> None:
        execute(["nvcc", *flags, library.folder / "launch.cu", *forms[form], "-o", folder / form])

    with ThreadPoolExecutor() as pool:
        list(pool.map(build, forms))
    if options.sanitize:
        execute(["compute-sanitizer", "--error-exitcode=1", folder / "fix"])
    return {form: timings(folder / form) for form in forms}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cuahead", type=Path, default=HERE.parents[1] / "build/bin/cuahead")
    parser.add_argument("--kernels", choices=LIBRARIES, default="rows")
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
    columns = [*LIBRARIES[options.kernels].shape, "plain", *results]
    print(f"| Kernel | {' | '.join(columns)} |")
    print("|---" + "|--:" * len(columns) + "|")
    same = True
    for shape, (time, digest) in plain.items():
        own = [each[shape] for each in results.values()]
        same &= all(other == digest for _, other in own)
        cells = [f"{time / its:.2f}" if other == digest else "wrong" for its, other in own]
        print(f"| {' | '.join(shape)} | {time:.4f} ms | {' | '.join(cells)} |")
    return 0 if same else 1


if __name__ == "__main__":
    sys.exit(main())
