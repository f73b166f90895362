"""Rewrites generated CUDA programs, and builds them for the CPU or for a GPU."""

import argparse
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

INPUTS = Path(__file__).resolve().parent
LAUNCH = re.compile(r"(\w+(?:<[^<>]*>)?)<<<(.*?)>>>\(", re.DOTALL)
# The generated launches are small, and are to be coarsened all the same.
ALWAYS_COARSEN = "-DCUAHEAD_COARSEN_FROM=0"
CASE = re.compile(r"^namespace case(\d+) \{.*?^\} // namespace case\1$", re.MULTILINE | re.DOTALL)


def option_parser(description: str | None, count: int, share: float) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, help="where to work")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=count, help="how many cases")
    parser.add_argument("--min-share", type=float, default=share, help="of the safe cases")
    parser.add_argument("--cuahead", default="cuahead")
    parser.add_argument("--cxx", default="clang++")
    parser.add_argument(
        "--other-build",
        dest="flags",
        action="store_const",
        const=["-DOTHER_BUILD"],
        default=[],
        help="build with a macro that cuahead is not told of",
    )
    return parser


def execute(command: Sequence[str | Path]) -> str:
    """Returns what the command printed, or ends the test if it fails."""
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"failed: {' '.join(map(str, command))}\n{done.stdout[-2000:]}{done.stderr}")
    return done.stdout


def case_namespace(number: int, title: str, code: str) -> str:
    return f"namespace case{number} {{ // {title}\n{code}\n}} // namespace case{number}\n"


def split_cases(source: Path) -> dict[int, str]:
    """The text of each case_namespace in a program, rewritten or not."""
    return {int(found[1]): found[0] for found in CASE.finditer(source.read_text())}


def write(folder: Path, text: str) -> Path:
    """Makes `folder` hold this one program and its headers."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    source = folder / "program.cu"
    source.write_text(text)
    while header := re.search(r'^#include "(.+)"', text, re.MULTILINE):
        text = Path(shutil.copy(INPUTS / header[1], folder)).read_text()
    return source


def rewrite(cuahead: str, source: Path, folder: Path, options: Sequence[str]) -> Path:
    """Runs `cuahead fix` on a copy of the program."""
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(source.parent, folder)
    execute([cuahead, "fix", folder, "--whole-program", "--no-verify", *options])
    return folder / source.name


def build_for_cpu(options: argparse.Namespace, text: str, headers: Path, binary: Path) -> Path:
    """Does not optimise, because that would hide a stray load whose value is unused."""
    source = binary.with_suffix(".cpp")
    source.write_text(LAUNCH.sub(r"stand_in::launch(\2, \1)(", text))
    sanitizers = ["-fsanitize=address,undefined", "-fno-sanitize=function"]
    helpers = ["-DCUAHEAD_SELECT_ON_HOST", "-DCUAHEAD_THREADS_ON_HOST", ALWAYS_COARSEN]
    checks = [*sanitizers, "-fno-sanitize-recover=all", *helpers]
    includes = [f"-I{headers}", f"-I{INPUTS / 'stand-in'}", "-include", "cuda_runtime.h"]
    flags = ["-std=c++20", "-w", "-pthread", *checks, *includes, *options.flags]
    execute([options.cxx, *flags, source, "-o", binary])
    return binary


def build_for_gpu(options: argparse.Namespace, source: Path, binary: Path) -> Path:
    flags = ["-std=c++20", "-arch=native", "-fmad=false", "-w", ALWAYS_COARSEN, *options.flags]
    execute(["nvcc", *flags, source, "-o", binary])
    return binary


def require_share(what: str, done: int, possible: int, minimum: float) -> None:
    """A tool that changes nothing would pass every other check."""
    print(f"{what}: {done} of {possible}")
    if done < minimum * possible:
        sys.exit(f"that is less than {minimum:.0%}")
