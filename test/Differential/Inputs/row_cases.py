"""Row kernels of a library, and a program that runs them at every alignment and overlap."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from programs import case_namespace

# Around one and two packs of each width, for one thread and for four.
SIZES = [*range(20), 23, 31, 32, 33, 35, 47, 48, 49, 63, 64, 65, 67, 127, 128, 131]
TYPES = ["unsigned char", "short", "half", "float", "int", "double"]


@dataclass(frozen=True)
class Walk:
    """How threads divide the elements."""

    header: str
    row: str
    team: int
    """How many threads share a row."""


OWN_ROW = "(blockIdx.x * blockDim.x + threadIdx.x) * pitch"
WALKS = [
    Walk("I i = threadIdx.x; i < n; i += blockDim.x", "blockIdx.x * pitch", 4),
    Walk("I i = threadIdx.x; i < n; i += blockDim.x", "size_t(blockIdx.x) * pitch", 4),
    Walk("I i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x", "0", 8),
    Walk("I i = 0; i < n; ++i", OWN_ROW, 1),
    Walk("long long i = n - 1; i >= 0; --i", OWN_ROW, 1),
]
# `X` and `Y` are the elements of the input and the output. `get` and `put` convert them.
BODIES = [
    "Y = put(get(X) + 1);",
    "Y = put(get(X) - get(Y));",
    "Y = put(get(X) + get(w[i]));",
    "if (get(X) > 40) Y = put(1); else Y = put(get(X) + i % 7);",
    "if (get(X) > 40) Y = put(get(X) - 9);",
    "if (get(X) > 40) continue; Y = put(get(X) + 2);",
    "Y = put(get(w[i])); Y = put(get(X) - get(Y));",
    "sum = sum * 31 + int(get(X));",
    "sum = sum * 31 + int(get(X)); Y = put(sum % 64);",
    "Y = put(get(w[i])); sum = sum * 31 + int(get(X));",
    "float old = get(X); for (int k = 0; k < 2; ++k) Y = put(get(X) / 2); Y = put(get(Y) - old);",
]
OWN_BODIES = ["y[at] += get(X);", "Y = put(get(X) - get(x[at + i + 1]));"]
# These rely on which thread did which element.
AFTERS = ["", "", "if (threadIdx.x < n) sum += int(get(y[at + threadIdx.x]));"]


@dataclass
class RowCase:
    title: str
    code: str
    team: int
    expect_rewrite: bool = True


def generate(rng: random.Random, count: int) -> list[RowCase]:
    cases = []
    for _ in range(count):
        walk, source = rng.choice(WALKS), rng.choice(TYPES)
        target = rng.choice([source, source, rng.choice(TYPES)])
        body = rng.choice(BODIES + (OWN_BODIES if walk.team == 1 else []))
        if "+=" in body:
            source = target = "float"
        header = walk.header.replace("I ", rng.choice(["int ", "unsigned ", "size_t "]))
        loop = f"for ({header}) {{ {body} }}".replace("X", "x[at + i]").replace("Y", "y[at + i]")
        after = rng.choice(AFTERS) if walk.team == 4 else ""
        code = f"""using In = {source};
using Out = {target};
__device__ Out put(float value) {{ return narrowed<Out>(value); }}
__global__ void kernel(const In *x, const In *w, Out *y, unsigned *sums, int n, int pitch) {{
  unsigned sum = 0;
  const auto at = {walk.row};
  {loop}
  {after}
  sums[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}}"""
        cases.append(RowCase(f"{source} to {target}", code, walk.team))
    return cases


def program(cases: Sequence[RowCase]) -> str:
    """Prints a line per case and size: their numbers, then digests of the buffers."""
    kernels = "\n".join(case_namespace(k, case.title, case.code) for k, case in enumerate(cases))
    runs = "".join(
        f"    sweep({k}, case{k}::kernel, n, {case.team});\n" for k, case in enumerate(cases)
    )
    return f"""#include "rows.cuh"

{kernels}
template <class In, class Out>
void launch(Kernel<In, Out> kernel, In *x, In *w, Out *y, unsigned *sums, int n, int pitch) {{
  kernel<<<2, 4>>>(x, w, y, sums, n, pitch);
}}

int main() {{
  for (int n : {{{", ".join(map(str, SIZES))}}}) {{
{runs}  }}
}}
"""
