"""Generates kernels, rewrites them, and checks that both versions compute the same bits.

They run on the CPU under AddressSanitizer and UBSan, or with --gpu on a GPU. Options
after `--` go to `cuahead fix`.
"""

import argparse
import json
import random
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import call_cases
import grid_cases
import kernel_case
import local_cases
import loop_cases
import neighbour_cases
import programs
import row_cases

GENERATORS = {
    "loops": loop_cases.generate,
    "locals": local_cases.generate,
    "calls": call_cases.generate,
}
ROW_GENERATORS = {
    "rows": row_cases.generate,
    "pitched": row_cases.generate_pitched,
    "tiles": row_cases.generate_tiles,
    "neighbours": neighbour_cases.generate,
}


def run(source: Path, options: argparse.Namespace) -> subprocess.CompletedProcess[str]:
    binary = source.parent.with_suffix(".bin")
    if options.gpu:
        programs.build_for_gpu(options, source, binary)
    else:
        programs.build_for_cpu(options, source.read_text(), source.parent, binary)
    return subprocess.run([binary], capture_output=True, text=True, check=False)


def fail(problem: str, line: str, *sources: Path) -> None:
    """Ends the test, showing the case that printed `line`."""
    number, size = map(int, line.split()[:2])
    versions = "\n\n".join(programs.split_cases(source)[number] for source in sources)
    sys.exit(f"{versions}\n\ncase {number}, n = {size}: {problem}")


def output_of(source: Path, options: argparse.Namespace) -> list[str]:
    done = run(source, options)
    lines = done.stdout.strip().splitlines()
    if not lines:
        sys.exit(f"{source} did not start:\n{done.stderr}")
    if done.returncode != 0:
        fail(f"{source} failed:\n{done.stderr}", lines[-1], source)
    return lines


def budgets(rng: random.Random, count: int) -> str:
    """A tuning file that gives each case's kernel a register budget."""
    common = {"file": "program.cu", "rule": "register-budget", "subject": "registers"}
    choices = [
        common | {"function": f"case{k}::kernel", "apply": True, "registers": rng.randint(24, 255)}
        for k in range(count)
    ]
    return json.dumps({"version": 1, "architectures": {"sm_90": {"choices": choices}}})


def main() -> None:
    parser = programs.option_parser(__doc__, count=100, share=0.6)
    parser.add_argument("--kind", choices=[*GENERATORS, *ROW_GENERATORS, "grids"], default="loops")
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--budgets", action="store_true")
    parser.add_argument("fix_options", nargs="*")
    options = parser.parse_intermixed_args()

    rng = random.Random(options.seed)
    cases: Sequence[kernel_case.KernelCase | row_cases.RowCase | grid_cases.GridCase]
    grids = []
    if options.kind == "grids":
        cases = grids = grid_cases.generate(rng, options.count)
        text = grid_cases.program(grids)
    elif options.kind in ROW_GENERATORS:
        cases = rows = ROW_GENERATORS[options.kind](rng, options.count)
        text = row_cases.program(rows)
    else:
        cases = kernels = GENERATORS[options.kind](rng, options.count)
        text = kernel_case.program(kernels)
    original = programs.write(options.folder / "original", text)
    if grids:
        original.with_name(".cuahead-tuning.json").write_text(grid_cases.choices(grids))
    if options.budgets:
        original.with_name(".cuahead-tuning.json").write_text(budgets(rng, len(cases)))
    rewritten = programs.rewrite(
        options.cuahead, original, options.folder / "rewritten", options.fix_options
    )
    outputs = output_of(original, options), output_of(rewritten, options)
    for expected, actual in zip(*outputs, strict=True):
        if expected != actual:
            fail("the results differ", expected, original, rewritten)

    before, after = programs.split_cases(original), programs.split_cases(rewritten)

    def changed(number: int) -> bool:
        if options.kind == "loops":
            return any(mark in after[number] for mark in ("cuahead::prefetch", "_batch["))
        return after[number] != before[number]

    wanted = [number for number in range(len(cases)) if cases[number].expect_rewrite]
    for number in wanted:
        if not changed(number):
            print(f"left alone: case {number}: {cases[number].title}")
    programs.require_share("rewritten", sum(map(changed, wanted)), len(wanted), options.min_share)


if __name__ == "__main__":
    main()
