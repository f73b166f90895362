#!/usr/bin/env python3
"""Measures what cuahead costs beside the plain build, on one core and with an empty cache."""

import argparse
import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FLAGS = ["-O3", "-arch=sm_90"]

# Each builds the example into the folder that it is given.
EXTENSION_BUILDS = {
    "load": """
import sys
from torch.utils.cpp_extension import load
load("smooth", [sys.argv[1]], build_directory=sys.argv[2])
""",
    "setuptools": """
import sys, setuptools
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
setuptools.setup(ext_modules=[CUDAExtension("smooth", [sys.argv[1]])],
                 cmdclass={"build_ext": BuildExtension},
                 script_args=["build_ext", "-b", sys.argv[2], "-t", sys.argv[2]])
""",
}


class FailedError(Exception):
    pass


def seconds(command: list[str], folder: Path, good: tuple[int, ...] = (0,), **added: str) -> float:
    start = time.monotonic()
    done = subprocess.run(
        command, cwd=folder, env=os.environ | added, capture_output=True, errors="replace"
    )
    if done.returncode not in good:
        raise FailedError(f"{shlex.join(command[:2])} failed in {folder}:\n{done.stderr[-2000:]}")
    return time.monotonic() - start


def cold(command: list[str], folder: Path) -> float:
    with tempfile.TemporaryDirectory() as cache:
        return seconds(command, folder, (0, 1), XDG_CACHE_HOME=cache)


def plain_build(folder: Path) -> float:
    return sum(
        seconds(
            entry.get("arguments") or shlex.split(entry["command"]), folder / entry["directory"]
        )
        for entry in json.loads((folder / "compile_commands.json").read_text())
    )


def programs(options: argparse.Namespace) -> None:
    """`fix` against the commands in each FOLDER's compile_commands.json."""

    def one(folder: Path) -> tuple[float, float, str] | None:
        own = Path(cache) / folder.name if options.separate_caches else cache
        try:
            plain = plain_build(folder)
            fix = seconds(
                [options.cuahead, "fix", "--diff", "-j1"], folder, XDG_CACHE_HOME=str(own)
            )
            print(f"{folder.name}: {plain:.1f} s, {fix:.1f} s", file=sys.stderr)
            return plain, fix, folder.name
        except FailedError as error:
            print(*str(error).splitlines()[:2], file=sys.stderr)
            return None

    with tempfile.TemporaryDirectory() as cache, ThreadPoolExecutor(options.jobs) as pool:
        rows = [row for row in pool.map(one, map(Path.resolve, options.folders)) if row]
    rows.sort(key=lambda row: row[1] / row[0])
    print("| Program | Build | fix | Ratio |\n|---|--:|--:|--:|")
    for plain, fix, name in rows:
        print(f"| {name} | {plain:.1f} s | {fix:.1f} s | {fix / plain:.2f} |")
    plain, fix = sum(row[0] for row in rows), sum(row[1] for row in rows)
    print(f"| All {len(rows)} | {plain:.0f} s | {fix:.0f} s | {fix / plain:.2f} |")
    print(f"\nThe median ratio is {statistics.median(row[1] / row[0] for row in rows):.2f}.")


def extension(options: argparse.Namespace) -> None:
    """The example's PyTorch extension, with and without `cuahead launch`."""
    source = ROOT / "docs" / "examples" / "torch_extension" / "smooth.cu"
    launcher = shlex.join([options.cuahead, "launch", "--strict", "-j1", "nvcc"])

    def one(way: str) -> str:
        with tempfile.TemporaryDirectory() as scratch:

            def build(nvcc: str) -> float:
                folder = Path(scratch) / "build"
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                command = [sys.executable, "-c", EXTENSION_BUILDS[way], str(source), str(folder)]
                return seconds(command, folder, PYTORCH_NVCC=nvcc, XDG_CACHE_HOME=scratch)

            plain, first, again = build("nvcc"), build(launcher), build(launcher)
        return f"| {way} | {plain:.1f} s | {first / plain:.2f} | {again / plain:.2f} |"

    print("| Built by | Plain | Cold / plain | Cached / plain |\n|---|--:|--:|--:|")
    with ThreadPoolExecutor(options.jobs) as pool:
        print(*pool.map(one, EXTENSION_BUILDS), sep="\n")


def database(options: argparse.Namespace) -> None:
    """`check` on one file of a library, alone and among the others."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, entries = Path(scratch), []
        for number in range(166):
            file = f"part{number}.cu"
            (folder / file).write_text(
                "#include <vector>\n"
                "static __global__ void clear(float *out) { out[threadIdx.x] = 0; }\n"
                f"void run{number}(float *out) {{ clear<<<1, 32>>>(out); }}\n"
            )
            entries.append({"directory": scratch, "file": file, "arguments": ["nvcc", "-c", file]})
        times = []
        for listed in (entries[:1], entries):
            (folder / "compile_commands.json").write_text(json.dumps(listed))
            times.append(cold([options.cuahead, "check", "-j1", "part0.cu"], folder))
    print(
        f"Alone {times[0]:.2f} s; among {len(entries)} files {times[1] / times[0]:.2f} times that."
    )


def loads(options: argparse.Namespace) -> None:
    """`check --no-verify` on one loop of more and more loads."""
    print("| Loads | check | nvcc -c |\n|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for count in (1, 343, 686, 1372, 2744):
            body = "".join(f"float x{j} = in[i + {j} * n]; sum += x{j};\n" for j in range(count))
            (folder / "loads.cu").write_text(
                "__global__ void add(const float *in, float *out, int n) {\nfloat sum = 0;\n"
                f"for (int i = 0; i < n; ++i) {{\n{body}}}\nout[0] = sum;\n}}\n"
            )
            check = cold([options.cuahead, "check", "--no-verify", "--", *FLAGS], folder)
            plain = seconds(["nvcc", "-c", "loads.cu", *FLAGS], folder)
            print(f"| {count} | {check:.2f} s | {plain:.2f} s |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cuahead", default=str(ROOT / "build" / "bin" / "cuahead"))
    parser.add_argument("-j", "--jobs", type=int, default=1, help="measurements at a time")
    commands = parser.add_subparsers(required=True)
    for measure in (programs, extension, database, loads):
        own = commands.add_parser(measure.__name__, help=measure.__doc__)
        own.set_defaults(measure=measure)
        if measure is programs:
            own.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
            own.add_argument("--separate-caches", action="store_true", help="one for each FOLDER")
    options = parser.parse_args()
    try:
        options.measure(options)
    except FailedError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
