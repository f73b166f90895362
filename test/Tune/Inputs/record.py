"""Makes the recordings in this folder again. It needs a GPU.

  cd project
  cuahead tune --export=BUNDLE --no-verify -- -O3 -arch=sm_90
  PYTHONPATH=BUNDLE python3 ../record.py BUNDLE

timings.json gets the nanoseconds of each variant of each kernel in project/, in several runs.
launches.txt gets what the timer writes for launches.cu.
"""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from candidates import Bundle, Selection
from kernel_times import build_timer, read_records
from measurer import summarize
from replay import variants_in

HERE = Path(__file__).resolve().parent
RUNS = 6
NVCC = ["nvcc", "-O3", "-arch=sm_90"]
CALL_MAINS = "import ctypes, sys; [ctypes.CDLL(path).main(1, None) for path in sys.argv[1:]]"


def selections(bundle: Bundle) -> list[Selection]:
    options = [option for site in bundle.sites for option in site.options]
    rest = frozenset(option for option in options if not option.strategy)
    strategies = {None, *(option.strategy for option in options)}
    loops = [frozenset(o for o in options if s and o.strategy == s) for s in strategies]
    return [*loops, *(rest | selection for selection in loops)]


def timed(command: list[str | Path], timer: Path) -> Path:
    folder = tempfile.mkdtemp(dir=timer.parent)
    variables = {"CUDA_INJECTION64_PATH": str(timer), "CUAHEAD_TIMES": folder}
    subprocess.run(command, env=os.environ | variables, check=True, stdout=subprocess.DEVNULL)
    return Path(folder)


def record_launches(timer: Path) -> None:
    program = timer.with_name("launches")
    subprocess.run([*NVCC, "-rdc=true", HERE / "launches.cu", "-o", program], check=True)
    files = sorted(file.read_text() for file in timed([program], timer).iterdir())
    (HERE / "launches.txt").write_text("".join(f"#--- {n}\n{text}" for n, text in enumerate(files)))


def record_timings(bundle: Bundle, timer: Path) -> None:
    original = (HERE / "project" / "kernels.cu").read_bytes()

    def build(number: int, selection: Selection) -> dict[str, str]:
        folder = timer.with_name(str(number))
        folder.mkdir()
        files = {"kernels.cu": original} | bundle.rewrite(HERE / "project", selection)
        for name, text in files.items():
            (folder / name).write_bytes(text)
        variants = variants_in(files["kernels.cu"].decode())
        names = [f"-D{kernel}={kernel}_{number}" for kernel in variants]
        command = [*NVCC, *names, "-shared", "-Xcompiler=-fPIC", "kernels.cu", "-o", "kernels.so"]
        subprocess.run(command, cwd=folder, check=True)
        return variants

    chosen = selections(bundle)
    with ThreadPoolExecutor() as pool:
        builds = list(pool.map(build, range(len(chosen)), chosen))
    command: list[str | Path] = [sys.executable, "-c", CALL_MAINS, *timer.parent.glob("*/*.so")]
    runs = [summarize(read_records(timed(command, timer))) for _ in range(RUNS)]
    timings = {
        f"{kernel}: {variant}": [run.kernels[name][0] for run in runs]
        for number, variants in enumerate(builds)
        for kernel, variant in variants.items()
        for name in runs[0].kernels
        if name.startswith(f"{kernel}_{number}(")
    }
    rows = [("gpu", " ".join(*runs[0].gpus.items())), *sorted(timings.items())]
    lines = ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in rows)
    (HERE / "timings.json").write_text(f"{{\n{lines}\n}}\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work:
        library = build_timer(Path(work), "nvcc")
        record_launches(library)
        record_timings(Bundle(Path(sys.argv[1])), library)
