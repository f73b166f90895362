"""Stands in for a program under the kernel timer: each argument is a line for the timer's file.

`--for-ever` goes on until the timer is told to stop, and `--killed` leaves out the last line.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

folder = Path(os.environ["CUAHEAD_TIMES"])
assert Path(os.environ["CUDA_INJECTION64_PATH"]).is_file()
with tempfile.NamedTemporaryFile("w", 1, dir=folder, delete=False) as times:
    print("started\ngpu sm_90 multiprocessors=132 Pretended GPU", file=times)
    while "--for-ever" in sys.argv and not (folder / "stop").exists():
        time.sleep(0.01)
    for argument in sys.argv[1:]:
        if argument.endswith(".times"):
            times.write(Path(argument).read_text())
        elif not argument.startswith("--"):
            print(argument, file=times)
    if "--killed" not in sys.argv:
        print("end", file=times)
if "--for-ever" in sys.argv:
    time.sleep(600)
