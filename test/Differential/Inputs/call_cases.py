"""Kernels whose small arrays go through calls, wrappers and tables, with near misses.

The names that start with `$` are those of local_cases.py.
"""

import random

from kernel_case import KernelCase, either_build
from local_cases import ARRAY, USE_ARRAY, Pattern, each, local_case


def helper(head: str, body: str) -> str:
    return f"static __host__ __device__ {head} {{\n  {body}\n}}\n"


FILL = helper("void fill$k($E *to, int count)", "for (int k = 0; k < count; ++k) to[k] += k;")
CHANGE = helper("void change$k($E *to, int j, int i)", "to[j] $op;")
PICK = helper("$E pick$k(const $E from[], int j)", "return from[j];")
LONGER = "$E b[$N + 3] = {};\n"
USE_LONGER = "\nfor (int k = 0; k < $N + 3; ++k)\n  sum = mix(sum, b[k]);"
WRAPPER = (
    "struct Cells {\n  $E cells[$N];\n"
    "  __host__ __device__ $E &operator[](int j) { return cells[j]; }\n"
    "  __host__ __device__ $E operator[](int j) const { return cells[j]; }\n};\n"
)
USE_WRAPPER = "\nfor (int k = 0; k < $N; ++k)\n  sum = mix(sum, w[k]);"
TABLE = "int table[100];\nfor (int k = 0; k < 100; ++k)\n  table[k] = k * k % $N;\n"
LOOK_UP = each("sum = mix(sum, table[in[i] % 100]);")
CELL = "static __device__ double cell$k(Row row, int j) { return row.cells[j]; }\n"
OWN_ROW = "Row row = {};\nfor (int k = 0; k < 8; ++k)\n  row.cells[k] = in[k];\n"

PATTERNS = [
    Pattern("filled by a helper", ARRAY + "fill$k(a, $count);" + USE_ARRAY, True, FILL),
    Pattern("changed by a helper", ARRAY + each("change$k(a, $j, i);") + USE_ARRAY, True, CHANGE),
    Pattern("read by a helper", ARRAY + each("sum = mix(sum, pick$k(a, $j));"), True, PICK),
    Pattern(
        "two lengths",
        ARRAY + LONGER + "fill$k(a, $count);\nfill$k(b, $count + 3);" + USE_ARRAY + USE_LONGER,
        True,
        FILL,
    ),
    Pattern(
        "handed on",
        ARRAY + each("both$k(a, $j, i);") + USE_ARRAY,
        True,
        CHANGE + helper("void both$k($E *to, int j, int i)", "change$k(to, j, i); to[0] += 1;"),
    ),
    Pattern(
        "one array twice",
        ARRAY + each("copy$k(a, a, $j, i % $N);") + USE_ARRAY,
        True,
        helper("void copy$k($E *to, const $E *from, int j, int k)", "to[j] = 1; to[k] = from[j];"),
    ),
    Pattern(
        "a lambda's parameter",
        ARRAY
        + "auto put = []($E *to, int j, int i) { to[j] $op; };\n"
        + each("put(a, $j, i);")
        + USE_ARRAY,
    ),
    Pattern(
        "a part of an array too",
        ARRAY + LONGER + "fill$k(a, $count);\nfill$k(b + 2, $count + 1);" + USE_ARRAY + USE_LONGER,
        False,
        FILL,
    ),
    Pattern(
        "a helper that walks through rows",
        "$E g[2][$N] = {};\nfill$k(g[0], n % (2 * $N));\nsum = mix(sum, g[0][1] + g[1][0]);",
        False,
        FILL,
    ),
    Pattern(
        "global memory too",
        "int a[$N] = {};\nstep$k(a, $count);\nif (t == 0)\n  step$k(in, n);\nsum += a[1];",
        False,
        helper("void step$k(int *to, int count)", "for (int k = 0; k < count; ++k) to[k] += 0;"),
    ),
    Pattern(
        "a longer array in another build",
        ARRAY
        + LONGER
        + "fill$k(a, $count);\n#ifdef OTHER_BUILD\nfill$k(b, $count + 3);\n#endif"
        + USE_ARRAY
        + USE_LONGER,
        False,
        FILL,
    ),
    Pattern(
        "a length that differs by build",
        "$E a[LENGTH$k] = {};\nfill$k(a, n % (LENGTH$k + 1));\nsum = mix(sum, a[LENGTH$k - 1]);",
        True,
        either_build("LENGTH$k", "$N", "12") + FILL,
    ),
    Pattern(
        "a helper that asks for its pointer's size",
        ARRAY + each("sum += sized$k(a, $j);"),
        False,
        helper("int sized$k(const $E *from, int j)", "return int(from[j]) + sizeof(from);"),
    ),
    Pattern(
        "long array, summed in groups",
        "$E a[19] = {};\nint count = n % 20;\nfill$k(a, count);\n"
        "for (int k = 0; k < count; k += 1 + $N % 2)\n  sum += a[k] * in[k];\n"
        "for (int k = 1; k <= in[t] % 19; ++k)\n  sum += a[k] * in[k];",
        True,
        FILL,
    ),
    Pattern("wrapper", "Cells w{};\n" + each("w[$j] $op;") + USE_WRAPPER, True, WRAPPER),
    Pattern(
        "wrapper that is returned",
        each("const Cells w = made$k($j);", "sum = mix(sum, w[i % $N]);"),
        True,
        WRAPPER + helper("Cells made$k(int j)", "Cells w{}; w[j] = 5; return w;"),
    ),
    Pattern(
        "wrapper that turns its subscript round",
        "Cells w{};\n" + each("w[$j] $op;") + USE_WRAPPER,
        False,
        WRAPPER.replace("cells[j]", "cells[$N - 1 - j]", 1),
    ),
    Pattern(
        "wrapper with a narrow subscript",
        "Cells w{};\n" + each("w[256 + $j] $op;") + USE_WRAPPER,
        False,
        WRAPPER.replace("int j", "unsigned char j"),
    ),
    Pattern("struct by value", OWN_ROW + each("sum = mix(sum, cell$k(row, i & 7));"), True, CELL),
    Pattern(
        "struct by value, changed during the call",
        OWN_ROW + each("sum = mix(sum, late$k(row, row, i & 7));"),
        False,
        "static __device__ double late$k(Row row, Row &same, int j) {\n"
        "  same.cells[0] += 1;\n  return row.cells[j];\n}\n",
    ),
    Pattern("filled table", TABLE + LOOK_UP),
    Pattern(
        "table filled by a helper",
        "int table[100];\nsquares$k(table);\n" + LOOK_UP,
        True,
        helper("void squares$k(int *to)", "int k; for (k = 0; k < 100; ++k) to[k] = k * k;"),
    ),
    Pattern("filled table that varies", TABLE + "table[$N] = t;\n" + LOOK_UP, False),
    Pattern("filled table, written later", TABLE + each("sum += table[in[i] % 100]++;"), False),
    Pattern(
        "filled table whose counter lives on",
        "int table[100], last = 0;\nfor (; last < 100; ++last)\n  table[last] = last;\n"
        + LOOK_UP
        + "\nsum += last;",
        False,
    ),
    Pattern(
        "filled table that varies in another build",
        TABLE + "table[1] = ENTRY$k;\n" + LOOK_UP,
        False,
        either_build("ENTRY$k", "4", "t"),
    ),
]


def generate(rng: random.Random, count: int) -> list[KernelCase]:
    return [local_case(rng, k, PATTERNS[k % len(PATTERNS)]) for k in range(count)]
