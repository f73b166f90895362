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
OWN_BODIES = [
    "y[at] += get(X);",
    "Y = put(get(X) - get(x[at + i + 1]));",
    "y[at] += get(X) - outputs.read(at) / 2;",
    "Y = put(get(X) - get(outputs.read(at + i / 2)));",
]
GETTER = """struct Reader {
    const Out *values;
    __device__ Out read(size_t k) const { return values[k]; }
  };
  const Reader outputs{y};
  """
# These rely on which thread did which element.
AFTERS = ["", "if (threadIdx.x < n) sum += int(get(y[at + threadIdx.x]));"]


@dataclass
class RowCase:
    title: str
    code: str
    team: int
    expect_rewrite: bool = True


def row_case(source: str, target: str, row: str, statements: str, team: int) -> RowCase:
    code = f"""using In = {source};
using Out = {target};
__device__ Out put(float value) {{ return narrowed<Out>(value); }}
__global__ void kernel(const In *x, const In *w, Out *y, unsigned *sums, int n, int pitch) {{
  unsigned sum = 0;
  const auto at = {row};
  {statements}
  sums[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}}"""
    return RowCase(f"{source} to {target}", code, team)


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
        if "outputs" in body:
            loop = GETTER + loop
        after = rng.choice(AFTERS) if walk.team == 4 else ""
        cases.append(row_case(source, target, walk.row, f"{loop}\n  {after}", walk.team))
    return cases


def generate_pitched(rng: random.Random, count: int) -> list[RowCase]:
    """Pointers that step by bytes, before, between or after their uses."""
    cases = []
    for _ in range(count):
        element, stride = rng.choice(TYPES), rng.choice([1, 2, 3])
        steps = [
            "from = (const In *)((const char *)from + bytes);",
            rng.choice(["to = (Out *)((unsigned char *)to + bytes);", f"to += {stride};"]),
            rng.choice(["*to = put(get(*from) + 1);", "*to = put(get(*from) - get(*to));"]),
            rng.choice(["", "sum = sum * 31 + int(get(*to));"]),
        ]
        rng.shuffle(steps)
        loop = f"""const In *from = x + at;
  Out *to = y + at;
  const int bytes = {stride} * sizeof(In);
  for (int i = 1; i < n / {stride}; ++i) {{ {" ".join(steps)} }}"""
        cases.append(row_case(element, element, OWN_ROW, loop, 1))
    return cases


def generate_tiles(rng: random.Random, count: int) -> list[RowCase]:
    """Loops with barriers, whose threads store where others may load."""
    cases = []
    for _ in range(count):
        element = rng.choice(TYPES)
        header = rng.choice(["int i = 0; i < n - 3; i += 4", "int i = n - 4; i >= 0; i -= 4"])
        before = rng.choice(["", "if (n >= 4) y[at + 3 - threadIdx.x] = put(threadIdx.x);"])
        loop = f"""__shared__ float tile[4];
  {before}
  for ({header}) {{
    __syncthreads();
    tile[threadIdx.x] = get(x[at + i + threadIdx.x]){rng.choice(["", " + get(w[i])"])};
    __syncthreads();
    y[at + i + {rng.choice(["threadIdx.x", "3 - threadIdx.x"])}] = put(tile[threadIdx.x ^ 1] + 1);
  }}"""
        cases.append(row_case(element, element, "blockIdx.x * pitch", loop, 4))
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
