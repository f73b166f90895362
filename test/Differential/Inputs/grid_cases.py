"""Short kernels, each with the form and the factor to coarsen it in.

Thread `i` owns element `i` of `x`, `y` and `z`, which may be one array. It may read all of `w`.
"""

import json
import random
from collections.abc import Sequence
from dataclasses import dataclass

from programs import case_namespace

TYPES = ["unsigned char", "short", "half", "int", "float", "double"]
LINES = [f"{{{blocks}}}, {{{threads}}}" for blocks, threads in [(1, 4), (16, 8), (37, 3), (67, 5)]]
TILES = ["{3, 9}, {2, 3}", "{9, 4}, {4, 1}", "{5, 5, 2}, {2, 2, 2}"]
PLAIN_INDICES = [
    "int i = blockIdx.x * blockDim.x + threadIdx.x;",
    "const unsigned i = threadIdx.x + blockDim.x * blockIdx.x;",
    "size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;",
    "auto i = blockIdx.x * blockDim.x + threadIdx.x;",
]
BACKWARD_INDEX = "int i = (gridDim.x - 1 - blockIdx.x) * blockDim.x + threadIdx.x;"
TILE_INDEX = """int column = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y, layer = blockIdx.z * blockDim.z + threadIdx.z;
  int i = (layer * gridDim.y * blockDim.y + row) * gridDim.x * blockDim.x + column;"""
OWN_VALUES = ["get(x[i])", "get(x[i])", "get(w[i])", "get(y[i])", "bias", "int(i % 7)", "get(w[0])"]
OTHER_VALUES = [
    "get(w[n - 1 - i])",
    "(i > 0 ? get(w[i - 1]) : 0)",
    "get(i + 1 < n ? w[i + 1] : w[0])",
    "get(w[int(get(x[i])) % n])",
    "get(z[i])",
]


@dataclass
class GridCase:
    title: str
    code: str
    shapes: list[str]
    guarded: bool
    form: str
    factor: int
    expect_rewrite: bool = True


def statements(rng: random.Random, packable: bool, updates: bool) -> list[str]:
    """A run of loads, stores and changes to a parameter, in any order."""
    known = [*OWN_VALUES, *([] if packable else OTHER_VALUES)]

    def value() -> str:
        return " + ".join(rng.sample(known, rng.randint(1, 3)))

    def store() -> str:
        target = rng.choice(["y[i]", "y[i]", "z[i]"])
        plain = f"{target} = narrowed<Out>({value()});"
        forms = [plain, plain, f"if ({value()} > 60) {plain} else {target} = narrowed<Out>(1);"]
        forms += [f"{target} += narrowed<Out>({value()});"] * updates
        if not packable:
            forms += [f"if (int({value()}) % 2) {plain}", "if (i % 5 == 1) return;"]
        return rng.choice(forms)

    made = []
    for number in range(rng.randint(0, 3)):
        match rng.randrange(4):
            case 0:
                made.append(f"In held{number} = {rng.choice('xw')}[i];")
                known.append(f"get(held{number})")
            case 1:
                made.append(f"float sum{number} = {value()};")
                known.append(f"sum{number}")
            case 2:
                made.append(f"bias += {rng.choice(['1', 'int(i % 3)'])};")
            case _:
                made.append(store())
    return [*made, f"y[i] = narrowed<Out>(get(x[i]) + {value()});"]


def with_loop(rng: random.Random, work: str) -> str:
    """Only blocks in turn suit a loop whose trips are not known."""
    leave = rng.choice(["", "if (k == i % 4) break;", "if (i % 3 == 2 && k) return;", "continue;"])
    return rng.choice(
        [
            f"for (int k = 0; k < n % 5 + 1; ++k) {{\n    {work}\n    {leave}\n  }}",
            f"for (int k = i; k < n; k += gridDim.x * blockDim.x) bias += get(w[k]);\n  {work}",
            f"while (bias < n % 9) bias += 1 + int(get(w[i])) % 2 * 2 + 2;\n  {work}",
        ]
    )


def through_tile(rng: random.Random) -> str:
    """Each thread takes its neighbour's element, with no barrier after the last read."""
    return f"""__shared__ float tile[8];
  const int count = blockDim.x * blockDim.y * blockDim.z;
  const int own = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  {rng.choice(["", "if (blockIdx.x % 3 == 1) return;"])}
  tile[own] = i < n ? get(x[i]) : bias++;
  __syncthreads();
  if (i >= n) return;
  y[i] = narrowed<Out>(tile[(own + 1) % count] + bias);"""


def generate(rng: random.Random, count: int) -> list[GridCase]:
    cases = []
    for _ in range(count):
        form = rng.choice(["packs", "loads-first", "in-turn"])
        packable = form == "packs"
        factor = rng.choice([2, 4, 8, 16] if packable else [2, 3, 4, 8])
        index = rng.choice(
            [*PLAIN_INDICES, *([] if packable else [BACKWARD_INDEX, TILE_INDEX] * 2)]
        )
        shapes = TILES if index == TILE_INDEX else LINES
        element = rng.choice(TYPES)
        result = rng.choice([element, element, rng.choice(TYPES)])
        steps = statements(rng, packable, updates=result != "half")
        work = "\n    ".join(steps)
        if form == "in-turn" and rng.random() < 0.5:
            steps.append(work := with_loop(rng, work))
        guarded = True
        if form == "in-turn" and rng.random() < 0.3:
            # The stand-in starts a thread of the host for each one that waits.
            body, shapes = through_tile(rng), shapes[-2:-1]
        elif rng.random() < 0.2:
            body, guarded = work, False
        else:
            inside = work if len(steps) == 1 else f"{{\n    {work}\n  }}"
            body = rng.choice([f"if (i < n) {inside}", f"if (n <= i) return;\n  {work}"])
        template, arguments = rng.choice([("", ""), ("template <class In>\n", "<In>")])
        code = f"""using In = {element};
using Out = {result};
{template}__global__ void kernel(const In *x, const In *w, Out *y, Out *z, int n, int bias) {{
  {index}
  {body}
}}
void launch(dim3 grid, dim3 block, In *x, In *w, Out *y, Out *z, int n) {{
  kernel{arguments}<<<counted(grid), counted(block)>>>(x, w, y, z, counted(n), 2);
}}"""
        cases.append(GridCase(f"{form} by {factor}", code, shapes, guarded, form, factor))
    return cases


def choices(cases: Sequence[GridCase]) -> str:
    """A tuning file that asks for each case's form."""
    common = {"file": "program.cu", "rule": "coarsen", "subject": "kernel", "apply": True}
    entries = [
        common | {"function": f"case{k}::kernel", "form": case.form, "factor": case.factor}
        for k, case in enumerate(cases)
    ]
    return json.dumps({"version": 1, "architectures": {"sm_90": {"choices": entries}}})


def program(cases: Sequence[GridCase]) -> str:
    """Prints a line per case and size: their numbers, then digests of the buffers."""
    kernels = "\n".join(case_namespace(k, case.title, case.code) for k, case in enumerate(cases))
    runs = "".join(
        f"  sweep_grid({k}, case{k}::launch, {shape}, {str(case.guarded).lower()});\n"
        for k, case in enumerate(cases)
        for shape in case.shapes
    )
    return f'#include "grids.cuh"\n\n{kernels}\nint main() {{\n{runs}}}\n'
