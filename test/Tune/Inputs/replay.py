"""Stands in for the build and the run of project/, with timings recorded from a real GPU.

  replay.py build     notes which variant of each kernel the source now holds
  replay.py run       writes that variant's timings as the kernel timer would
  replay.py check     looks at the run's result

`--fault KIND:KERNEL:TEXT` makes the variants of KERNEL whose name holds TEXT misbehave.
"""

import argparse
import json
import os
import re
import signal
import sys
import tempfile
import time
from pathlib import Path

LAUNCHES = 3


def variant_of(kernel: str) -> str:
    words = ["restrict"] if "__restrict__" in kernel else []
    if found := re.search(r"prefetch<(\d+)>", kernel):
        words += ["wide" if "contiguous(" in kernel else "registers", found[1]]
    elif found := re.search(r"ahead\((\d+)\)", kernel):
        words += ["l2", found[1]]
    return " ".join(words) or "plain"


def variants_in(source: str) -> dict[str, str]:
    kernels = re.findall(r"__global__ void (\w+)(.*?)^}", source, re.S | re.M)
    return {name: variant_of(text) for name, text in kernels}


def note(log: Path, step: str) -> int:
    """Returns how often this step has now been taken."""
    with log.open("a") as file:
        print(step, file=file)
    return log.read_text().split().count(step)


def write_times(variants: dict[str, str], run_number: int) -> None:
    recorded = json.loads(Path(__file__).with_name("timings.json").read_text())
    with tempfile.NamedTemporaryFile("w", dir=os.environ["CUAHEAD_TIMES"], delete=False) as file:
        print("gpu", os.environ.get("GPU", recorded["gpu"]), file=file)
        for kernel, variant in variants.items():
            if f"{kernel}: plain" in recorded:
                times = recorded[f"{kernel}: {variant}"]
                first = "float const*" if "restrict" in variant else "float*"
                others = "float*, float*" if kernel.endswith("_dot") else "float*"
                symbol = f"{kernel}({first}, {others}, int)"
                print("kernel", times[run_number % len(times)], LAUNCHES, symbol, file=file)
        print("end", file=file)


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("step", choices=["build", "run", "check"])
    parser.add_argument("--fault", action="append", default=[])
    options = parser.parse_args()
    count = note(Path(os.environ["REPLAY_LOG"]), options.step)

    built = Path("built.json")
    if options.step == "build":
        source = Path("kernels.cu").read_text("latin-1")
        if "#error" in source or ("cuahead::" in source and not Path("cuahead.cuh").exists()):
            return 1
        built.write_text(json.dumps(variants_in(source)))
    variants = json.loads(built.read_text())
    faults = {
        kind
        for kind, kernel, text in (fault.split(":") for fault in options.fault)
        if text in variants[kernel]
    }
    if options.step == "run":
        # The test ends the tuner, whose process id is in a file, in the middle of this run.
        if f"{count}" == os.environ.get("STOP_AT"):
            tuner = int(Path(os.environ["STOP_PID"]).read_text())
            Path(os.environ["STOP_PID"]).write_text(str(os.getpid()))
            os.kill(tuner, signal.Signals[os.environ["STOP_WITH"]])
            faults.add("hang")
        if "hang" in faults:
            time.sleep(60)
        if "crash" in faults:
            os.kill(os.getpid(), signal.SIGKILL)
        print("wrong" if "wrong" in faults else "right")
        write_times(variants, count)
    return "fail" in faults


if __name__ == "__main__":
    sys.exit(main())
