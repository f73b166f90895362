"""Launches generated kernels on two slices of one buffer, and fails if overlapping ones are proved.

Each formula means the same in C and in Python, so the truth comes from counting elements here.
"""

import argparse
import random
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

THREADS = 16
SIZES = [(n, m) for n in range(7) for m in range(4)]
INDICES = ["i", "i", "i", "i + 1", "n + i", "2 * n + i", "n - 1 - i", "2 * i", "i + m", "i * m"]
OFFSETS = ["0", "n", "n", "n + 1", "n - 1", "2 * n", "3 * n", "m", "n + m", "n * m"]
# The text before the access, and the condition that it sets.
GUARDS = [
    ("if (i < n)", "i < n"),
    ("if (i <= n)", "i <= n"),
    ("if (i < m)", "i < m"),
    ("if (i < n - 1)", "i < n - 1"),
    ("if (i < 2 * n)", "i < 2 * n"),
    ("if (i >= n) return;", "i < n"),
    ("if (i > n) return;", "i <= n"),
    ("if (i < n && i < m)", "i < n and i < m"),
    ("if (i < n || i < m)", "i < n or i < m"),
    ("if (i >= n && i >= m) return;", "i < n or i < m"),
    ("for (; i < n; i += blockDim.x)", "i < n"),
    ("if (i < n) i += m; else return;", None),
]


@dataclass
class Case:
    guard: tuple[str, str | None]
    indices: list[str]
    offsets: list[str]

    def overlaps(self) -> bool:
        for n, m in SIZES:
            if self.guard[1]:
                active = [
                    i for i in range(THREADS) if eval(self.guard[1], {"i": i, "n": n, "m": m})
                ]
            else:
                active = [i + m for i in range(n)]
            read, written = (
                {eval(f"{offset} + ({index})", {"i": i, "n": n, "m": m}) for i in active}
                for index, offset in zip(self.indices, self.offsets, strict=True)
            )
            if read & written:
                return True
        return False

    def text(self, number: int) -> str:
        return f"""
static __global__ void k{number}(int n, int m, const float *in, float *out) {{
  int i = threadIdx.x;
  {self.guard[0]}
    out[{self.indices[1]}] = in[{self.indices[0]}];
}}
static void run{number}(int n, int m, float *all) {{
  k{number}<<<1, {THREADS}>>>(n, m, all + ({self.offsets[0]}), all + ({self.offsets[1]}));
}}
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=600)
    options = parser.parse_args()
    dice = random.Random(options.seed)
    cases = [
        Case(dice.choice(GUARDS), dice.choices(INDICES, k=2), dice.choices(OFFSETS, k=2))
        for _ in range(options.count)
    ]
    shutil.rmtree(options.folder, ignore_errors=True)
    options.folder.mkdir(parents=True)
    source = options.folder / "slices.cu"
    source.write_text(
        "".join(case.text(number) for number, case in enumerate(cases))
        + "int main(int, char **words) {\n  float *all;\n  cudaMalloc(&all, 4096);\n"
        + "  int n = atoi(words[1]), m = atoi(words[2]);\n"
        + "".join(f"  run{number}(n, m, all + 64);\n" for number in range(len(cases)))
        + "}\n"
    )
    subprocess.run(["cuahead", "fix", source, "--rules=restrict", "--no-verify"], check=True)
    proved = [int(n) for n in re.findall(r"void k(\d+)\([^)]*__restrict__", source.read_text())]
    wrong = [cases[number].text(number) for number in proved if cases[number].overlaps()]
    print(f"{len(proved)} of {len(cases)} proved")
    sys.exit("".join(wrong) or (None if proved else "nothing was proved"))


if __name__ == "__main__":
    main()
