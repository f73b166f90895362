"""Checks cuahead's restrict proof against what generated programs really do.

Each program runs on the CPU, where its kernels print the addresses that they get.
"""

import itertools
import os
import random
import re
import sys
from pathlib import Path

import aliasing_cases
import programs

SIGNATURE = re.compile(r"__global__ void kernel\((.*?)\) \{", re.DOTALL)
TOUCHED_BYTES = aliasing_cases.THREADS * 4

Parameter = tuple[int, str]
"""A case's number, and a, b or c."""


def traced(source: Path) -> str:
    def add_trace(case: re.Match[str]) -> str:
        return SIGNATURE.sub(rf"\g<0> stand_in::trace({case[1]}, a, b, c);", case[0])

    return programs.CASE.sub(add_trace, source.read_text())


def overlapping(binary: Path, cases: list[aliasing_cases.AliasingCase]) -> set[Parameter]:
    """The parameters that shared bytes with another, where one of the two is written."""
    found = set()
    for argc in (1, 2, 3):
        for line in programs.execute([binary, *["argument"] * (argc - 1)]).splitlines():
            number, *addresses = (int(word, 0) for word in line.split())
            given = zip("abc", addresses, strict=True)
            for (p, here), (q, there) in itertools.permutations(given, 2):
                if abs(here - there) < TOUCHED_BYTES and q in cases[number].written:
                    found |= {(number, p), (number, q)}
    return found


def restricted(source: Path) -> set[Parameter]:
    return {
        (number, name)
        for number, text in programs.split_cases(source).items()
        for signature in SIGNATURE.findall(text)
        for name in re.findall(r"__restrict__\s+(\w+)", signature)
    }


def main() -> None:
    parser = programs.option_parser(__doc__, count=300, share=0.3)
    parser.add_argument("--large", action="store_true", help="prove by summaries alone")
    options = parser.parse_args()
    rng = random.Random(options.seed)
    cases = [aliasing_cases.aliasing_case(rng) for _ in range(options.count)]
    text = aliasing_cases.program(cases, options.large)
    original = programs.write(options.folder / "original", text)

    # The programs lose track of buffers on purpose.
    os.environ["ASAN_OPTIONS"] = "detect_leaks=0"
    binary = options.folder / "original.bin"
    programs.build_for_cpu(options, traced(original), original.parent, binary)
    unsafe = overlapping(binary, cases)
    programs.require_share("parameters that overlap", len(unsafe), 3 * len(cases), 0.1)

    folder = options.folder / "rewritten"
    rewritten = programs.rewrite(options.cuahead, original, folder, ["--rules=restrict"])
    proved = restricted(rewritten)
    texts = programs.split_cases(rewritten)
    for number, name in sorted(proved & unsafe):
        print(f"{texts[number]}\nwrong: `{name}` overlaps at a launch\n")
    if proved & unsafe:
        sys.exit(f"{len(proved & unsafe)} parameters were wrongly made __restrict__")
    # A `const` that was added must not break a caller.
    programs.build_for_cpu(options, rewritten.read_text(), folder, folder.with_suffix(".bin"))
    safe = 3 * len(cases) - len(unsafe)
    programs.require_share("safe parameters proved", len(proved), safe, options.min_share)


if __name__ == "__main__":
    main()
