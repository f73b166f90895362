"""Fails unless a JSON report's registers and frames are those of the whole file's compile.

usage: same_figures.py REPORT before|after NVCC_ARGUMENT...
"""

import json
import re
import subprocess
import sys
from pathlib import Path


def main() -> None:
    report, when, *arguments = sys.argv[1:]
    command = ["nvcc", "-cubin", "-Xptxas=-v", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    whole = re.findall(r"entry function.*?(\d+) bytes stack.*?Used (\d+) registers", log, re.S)
    reported = [kernel[when] for kernel in json.loads(Path(report).read_text())["kernels"]]
    assert sorted((each["stackBytes"], each["registers"]) for each in reported) == sorted(
        (int(stack), int(registers)) for stack, registers in whole
    ), (reported, whole)


if __name__ == "__main__":
    main()
