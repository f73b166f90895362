"""Rewrites a copy of a CUDA file, and checks the outcome against the names in it.

A kernel parameter named no_* must not gain `__restrict__`, and one named yes_* must.
The loops of a kernel named no_* must not be prefetched, and those of yes_* must.
Options after the folder go to `cuahead fix`.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

KERNEL = re.compile(r"__global__ void (\w+)\(([^)]*)\)(.*?)(?=__global__|\Z)", re.S)


def mistakes(source: str) -> list[str]:
    found = []
    for kernel, parameters, body in KERNEL.findall(source):
        outcomes = {kernel: "cuahead::prefetch" in body}
        for parameter in parameters.split(","):
            for name in re.findall(r"\b(?:no|yes)_\w+", parameter):
                outcomes[name] = "__restrict__" in parameter
        for name, changed in outcomes.items():
            if name.startswith("no_" if changed else "yes_"):
                found.append(f"{'WRONG' if changed else 'missed'}: {name} in {kernel}")
    return found


def main() -> None:
    original, folder, *options = sys.argv[1:]
    shutil.rmtree(folder, ignore_errors=True)
    Path(folder).mkdir(parents=True)
    copy = shutil.copy(original, folder)
    subprocess.run(["cuahead", "fix", copy, "--no-verify", *options], check=True)
    rewritten = Path(copy).read_text()
    if rewritten == Path(original).read_text():
        sys.exit("nothing was rewritten")
    sys.exit("\n".join(mistakes(rewritten)) or None)


if __name__ == "__main__":
    main()
