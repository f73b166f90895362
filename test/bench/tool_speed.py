#!/usr/bin/env python3
"""Times `cuahead check --no-verify` beside `nvcc -c`, on the same files and cores.

Without PATH it generates sources, also with ten times the files and ten times the kernels.
With PATH it takes the .cu files there that nvcc compiles. nvcc's flags follow `--`.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

KERNEL = """
__global__ void smooth_{name}(float *in, float *out, int rows, int columns) {{
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = {number};
  for (int row = 0; row < rows; row++) {{
    sum = 0.5f * sum + in[row * columns + column];
    out[row * columns + column] = sum;
  }}
}}

void run_{name}(int rows, int columns) {{
  float *in, *out;
  cudaMalloc(&in, sizeof(float) * rows * columns);
  cudaMalloc(&out, sizeof(float) * rows * columns);
  smooth_{name}<<<columns / 64, 64>>>(in, out, rows, columns);
  std::printf("%d\\n", cudaDeviceSynchronize());
  cudaFree(in);
  cudaFree(out);
}}
"""


@dataclass
class Usage:
    status: int
    wall: float
    cpu: float
    megabytes: float


def run(command: list[str], output: Path = Path(os.devnull)) -> Usage:
    start = time.monotonic()
    with output.open("wb") as printed:
        process = subprocess.Popen(command, stdout=printed, stderr=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return Usage(
        process.returncode,
        time.monotonic() - start,
        used.ru_utime + used.ru_stime,
        used.ru_maxrss / 1024,
    )


def generate(folder: Path, files: int, kernels: int) -> list[Path]:
    folder.mkdir()
    for file in range(files):
        text = "".join(KERNEL.format(name=f"{file}_{n}", number=n) for n in range(kernels))
        (folder / f"part{file}.cu").write_text("#include <cstdio>\n" + text)
    return sorted(folder.iterdir())


@dataclass
class Comparison:
    cuahead: str
    jobs: int
    flags: list[str]
    scratch: Path

    def compile(self, sources: list[Path]) -> list[Usage]:
        def one(number: int) -> Usage:
            output = str(self.scratch / f"{number}.o")
            return run(["nvcc", "-c", str(sources[number]), "-o", output, *self.flags])

        with ThreadPoolExecutor(self.jobs) as pool:
            return list(pool.map(one, range(len(sources))))

    def check(self, sources: list[Path]) -> Usage:
        paths = map(str, sources)
        used = run(
            [self.cuahead, "check", "--no-verify", f"-j{self.jobs}", *paths, "--", *self.flags]
        )
        if used.status not in (0, 1):
            print(f"cuahead ended with status {used.status}", file=sys.stderr)
        return used

    def report(self, label: str, sources: list[Path]) -> None:
        start = time.monotonic()
        compiles = self.compile(sources)
        wall = time.monotonic() - start
        if any(used.status for used in compiles):
            good = [path for path, used in zip(sources, compiles, strict=True) if not used.status]
            if not good:
                sys.exit(f"nvcc compiles nothing of {label}")
            return self.report(label, good)
        cpu = sum(used.cpu for used in compiles)

        cache = self.scratch / "cache"
        shutil.rmtree(cache, ignore_errors=True)
        os.environ["XDG_CACHE_HOME"] = str(cache)
        cold = self.check(sources)
        warm = sorted((self.check(sources) for _ in range(5)), key=lambda used: used.wall)[2]
        cells = [
            f"{used.wall:.2f} ({used.cpu:.2f}) | {used.wall / wall:.3f} ({used.cpu / cpu:.3f})"
            for used in (cold, warm)
        ]
        print(
            f"| {label} | {len(sources)} | {wall:.1f} ({cpu:.1f}) | {' | '.join(cells)} "
            f"| {cold.megabytes:.0f} |",
            flush=True,
        )
        return None


def main() -> None:
    words = sys.argv[1:]
    split = words.index("--") if "--" in words else len(words)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH")
    parser.add_argument("--cuahead", default=str(ROOT / "build" / "bin" / "cuahead"))
    parser.add_argument("-j", "--jobs", type=int, default=1)
    parser.add_argument("--files", type=int, default=10)
    parser.add_argument("--kernels", type=int, default=50)
    options = parser.parse_args(words[:split])

    print("Seconds on the clock, with CPU seconds in brackets. Cold starts with an empty cache.\n")
    print("| Sources | Files | nvcc -c | Cold | Cold / nvcc | Warm | Warm / nvcc | Peak MB |")
    print("|---|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        flags = words[split + 1 :] or ["-O3", "-arch=sm_90"]
        comparison = Comparison(options.cuahead, options.jobs, flags, scratch)
        for path in options.paths:
            comparison.report(path.name, sorted(path.rglob("*.cu")) if path.is_dir() else [path])
        if not options.paths:
            for files, kernels in (
                (options.files, 2),
                (10 * options.files, 2),
                (1, options.kernels),
                (1, 10 * options.kernels),
            ):
                sources = generate(scratch / f"{files}x{kernels}", files, kernels)
                comparison.report(f"{kernels} kernels a file", sources)


if __name__ == "__main__":
    main()
