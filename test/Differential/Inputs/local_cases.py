"""Kernels for the local-memory and post-increment rules, with near misses of each.

In the table, `$E` is an element type and `$N` an array's length; `$j` is a run-time
subscript below `$N`, and `$count` a run-time count up to it. `$V` is a vector of `$L`.
`$k` makes a macro's name unique within the program.
"""

import random
import re
from dataclasses import dataclass
from string import Template

from kernel_case import WRAPPERS, Buffer, KernelCase, either_build

VECTORS = {"float4": "float", "int4": "int", "ushort4": "unsigned short", "uchar4": "unsigned char"}
BUFFERS = [
    Buffer("in", "int", "n + 32"),
    Buffer("vectors", "float4", "2 * n + 1"),
    Buffer("pairs", "double2", "16"),
    Buffer("items", "Item", "n"),
    Buffer("rows", "Row", "4", alias="same_rows"),
    Buffer("out", "float4", "4 * n"),
]

ARRAY = "$E a[$N];\nfor (int k = 0; k < $N; ++k)\n  a[k] = in[k + t];\n"
VECTOR = "$V v = {($L)in[0], ($L)in[1], ($L)in[2], ($L)in[t]};\n"
UNION = (
    "union {\n  unsigned word;\n  unsigned char bytes[4];\n} u;\nu.word = in[t] * 0x01020305u;\n"
)
PAIRS = "double2 a[4];\nfor (int k = 0; k < 4; ++k)\n  a[k] = pairs[k * 4 + t];\ndouble2 *p = a;\n"
WALK = "float4 *p = vectors, f = vectors[0];\n"
USE_ARRAY = "\nfor (int k = 0; k < $N; ++k)\n  sum = mix(sum, a[k]);"
USE_VECTOR = "\nsum = mix(mix(mix(mix(sum, v.x), v.y), v.z), v.w);"
USE_WALK = "\nsum = mix(mix(sum, f.x), p - vectors);"


def each(*statements: str) -> str:
    return "for (int i = 0; i < n; ++i) {\n" + "".join(f"  {s}\n" for s in statements) + "}"


@dataclass(frozen=True)
class Pattern:
    name: str
    code: str
    typical: bool = True
    """The rules are meant to rewrite it. The others tempt them to a mistake."""
    declarations: str = ""


CELL = "__device__ double cell(const Row &row, int j) { return row.cells[j]; }\n"
BUMP = "__device__ void bump(const Row &row, int j) { const_cast<Row &>(row).cells[j] += 1; }\n"
PATTERNS = [
    Pattern("indexed read", ARRAY + each("sum = mix(sum, a[$j]);")),
    Pattern("indexed read by pointer", ARRAY + each("sum = mix(sum, *(a + $j));")),
    Pattern("nested subscripts", ARRAY + each("sum = mix(sum, a[int(a[$j]) % $N]);")),
    Pattern("indexed write", ARRAY + each("a[$j] $op;") + USE_ARRAY),
    Pattern("indexed increment", ARRAY + each("a[$j]++;", "--a[(i + t) % $N];") + USE_ARRAY),
    Pattern("element to element", ARRAY + each("a[$j] = a[i % $N] / 2 + 1;") + USE_ARRAY),
    Pattern("index with a side effect", ARRAY + each("a[sum++ % $N] $op;") + USE_ARRAY),
    Pattern("assignment as a value", ARRAY + each("sum = mix(sum, a[$j] = i);") + USE_ARRAY, False),
    Pattern("increment as a value", ARRAY + each("sum = mix(sum, a[$j]++);") + USE_ARRAY, False),
    Pattern("reference to an element", ARRAY + each("$E &r = a[$j];", "r = i;") + USE_ARRAY, False),
    Pattern("address of an element", ARRAY + each("sum += &a[$j] - a;"), False),
    Pattern("size of an element", ARRAY + each("sum += sizeof(a[$j]) + sizeof a;"), False),
    Pattern(
        "array of structs",
        "Item a[$N] = {};\n" + each("a[$j] = items[i];", "sum = mix(sum, a[i % $N].weight);"),
    ),
    Pattern(
        "member of an element",
        "Item a[$N] = {};\n" + each("a[$j].link += i;", "sum = mix(sum, a[i % $N].link);"),
        False,
    ),
    Pattern(
        "two dimensions",
        "int a[2][$N] = {};\n" + each("a[i & 1][$j] += i;", "sum = mix(sum, a[1][$j]);"),
        False,
    ),
    Pattern("lane read", VECTOR + each("sum = mix(sum, $lane);")),
    Pattern("lane write", VECTOR + each("$lane $op;") + USE_VECTOR),
    Pattern("lanes from the second", VECTOR + each("(&v.y)[in[i] % 3] += 1;") + USE_VECTOR, False),
    Pattern("bytes of a vector", VECTOR + each("sum += ((unsigned char *)&v)[i % sizeof v];")),
    Pattern("union byte read", UNION + each("sum = mix(sum, u.bytes[in[i] & 3]);")),
    Pattern("union byte write", UNION + each("u.bytes[in[i] & 3] ^= i;", "sum += u.word;")),
    Pattern(
        "run-time bound",
        "$E a[$N];\nint count = $count;\nfor (int k = 0; k < count; ++k)\n  a[k] = in[k];\n"
        "for (int k = 0; k < count; k++) {\n  sum = mix(sum, a[k]);\n}",
    ),
    Pattern(
        "run-time bound, index used later",
        ARRAY + "int k;\nfor (k = 0; k < $count; ++k)\n  sum = mix(sum, a[k]);\nsum += k;",
    ),
    Pattern(
        "run-time bound with continue",
        ARRAY + "for (int k = 0; k < $count; ++k) {\n  if (a[k] > 60)\n    continue;\n  sum++;\n}",
    ),
    Pattern(
        "run-time bound, downward",
        ARRAY + "for (int k = $count; k > 0; --k)\n  a[k - 1] += k;" + USE_ARRAY,
    ),
    Pattern(
        "longer than the array",
        ARRAY + each("if (i < $N)", "  a[i] += 1;", "sum += i;") + USE_ARRAY,
        False,
    ),
    Pattern(
        "longer, by continue",
        ARRAY + each("sum += i;", "if (i >= $N)", "  continue;", "a[i] += 1;") + USE_ARRAY,
        False,
    ),
    Pattern(
        "bound with a side effect",
        ARRAY
        + "int calls = 0;\nfor (int k = 0; k < (++calls, $count); ++k)\n"
        + "  sum += a[k];\nsum += calls;",
        False,
    ),
    Pattern(
        "walk over a local array",
        PAIRS
        + "for (int k = 0; k < n % 5; ++k) {\n  double2 f = *p++;\n  sum = mix(sum, f.x * f.y);\n}",
    ),
    Pattern(
        "conditional local walk",
        PAIRS + each("if (i % 40 == 1)", "  sum = mix(sum, (*p++).y);", "sum++;"),
        False,
    ),
    Pattern(
        "constant table",
        "const signed char table[8] = {3, -1, 4, 1, -5, 9, 2, 6};\n"
        + each("sum += table[in[i] & 7];"),
    ),
    Pattern(
        "table that varies",
        "const int table[4] = {3, t, n, 1};\n" + each("sum += table[in[i] & 3];"),
        False,
    ),
    Pattern(
        "table that is written",
        "int table[4] = {3, 1, 4, 1};\n" + each("sum += table[in[i] & 3]++;"),
        False,
    ),
    Pattern("struct copy", "Row row = rows[t];\n" + each("sum = mix(sum, row.cells[in[i] & 7]);")),
    Pattern(
        "struct copy, source written",
        "Row row = rows[t];\n"
        + each("same_rows[t].cells[i & 7] += 1;", "sum = mix(sum, row.cells[in[i] & 7]);"),
        False,
    ),
    Pattern(
        "struct copy, written",
        "Row row = rows[t];\n"
        + each("row.cells[i & 7] += 1;", "sum = mix(sum, row.cells[in[i] & 7]);"),
        False,
    ),
    Pattern("indexed parameter", each("sum = mix(sum, given.cells[in[i] & 7]);")),
    Pattern("parameter by reference", each("sum = mix(sum, cell(given, in[i] & 7));"), True, CELL),
    Pattern(
        "parameter written",
        each("bump(given, i & 7);", "sum = mix(sum, given.cells[in[i] & 7]);"),
        False,
        BUMP,
    ),
    Pattern("post-increment", WALK + each("f = *p++;", "sum = mix(sum, f.y);") + USE_WALK),
    Pattern(
        "post-increment in a declaration",
        WALK + each("float4 g = *p++;", "sum = mix(sum, g.z);") + USE_WALK,
    ),
    Pattern(
        "post-increment twice",
        WALK + each("float4 g = *p++, h = *p++;", "sum = mix(sum, g.x - h.y);") + USE_WALK,
    ),
    Pattern(
        "post-increment without braces",
        WALK + "for (int i = 0; i < n; ++i)\n  f = *p++;" + USE_WALK,
    ),
    Pattern(
        "post-increment under an if",
        WALK + each("if (in[i] & 1)", "  f = *p++;", "else", "  sum++;") + USE_WALK,
    ),
    Pattern(
        "post-increment on both sides",
        WALK + "float4 *q = out + t * n;\n" + each("*q++ = *p++;") + USE_WALK,
    ),
    Pattern(
        "post-decrement", WALK + "p += n;\n" + each("f = *p--;", "sum = mix(sum, f.y);") + USE_WALK
    ),
    Pattern(
        "post-increment of a struct",
        "Item *p = items;\n" + each("Item item = *p++;", "sum += item.link;"),
    ),
    Pattern("post-increment in ?:", WALK + each("f = in[i] & 1 ? *p++ : f;") + USE_WALK, False),
    Pattern(
        "post-increment after &&",
        WALK + each("sum += in[i] & 1 && (f = *p++).x > 9;") + USE_WALK,
        False,
    ),
    Pattern(
        "post-increment in a test",
        WALK + "while ((f = *p++).x < 45 && p < vectors + n)\n  sum++;" + USE_WALK,
        False,
    ),
    Pattern(
        "post-increment, then the pointer",
        WALK + each("float4 g = *p++, h = *p;", "sum = mix(sum, g.x - h.y);"),
        False,
    ),
    Pattern(
        "post-increment seen by a lambda",
        WALK
        + "auto at = [&] { return p - vectors; };\n"
        + each("float4 g = *p++, h = vectors[at()];", "sum = mix(sum, g.x - h.y);"),
        False,
    ),
    Pattern(
        "post-increment in a macro",
        WALK + each("if (in[i] & 1)", "  TAKE$k(f, p);") + USE_WALK,
        False,
        "#define TAKE$k(to, from) to = *from++\n",
    ),
    Pattern(
        "post-increment of a name that is then hidden",
        WALK + each("float4 g = *p++, *p = &g;", "sum = mix(sum, p->y);") + USE_WALK,
        False,
    ),
    Pattern(
        "updated by a bit-field",
        ARRAY + "Bits by{3, 0};\n" + each("a[$j] = -i;", "a[$j] /= by.low;") + USE_ARRAY,
        False,
    ),
    Pattern(
        "bit-field as the index",
        ARRAY + each("Bits at{unsigned($j), 0};", "sum = mix(sum, a[(at.low - 9) % 2 + 1]);"),
    ),
    Pattern(
        "bit-fields of an element",
        "Bits a[$N] = {};\n" + each("a[$j].low += i;", "sum = mix(sum, a[i % $N].low - 9);"),
        False,
    ),
    Pattern(
        "hidden array",
        ARRAY + "$E *p = a;\n" + each("int a[$N] = {i};", "p[$j] += a[i % $N] % 3;") + USE_ARRAY,
        False,
    ),
    Pattern(
        "array captured by copy",
        ARRAY
        + "auto old = [=](int j) { return a[j]; };\n"
        + each("a[$j] $op;", "sum = mix(sum, old(i % $N));"),
        False,
    ),
    Pattern(
        "array captured by reference",
        ARRAY + "auto put = [&](int j, int i) { a[j] $op; };\n" + each("put($j, i);") + USE_ARRAY,
        False,
    ),
    Pattern(
        "counter wrapped through a capture",
        ARRAY
        + "int at = 0;\nauto wrap = [&r = at] { r %= $N; };\n"
        + each("a[at++] += 1;", "wrap();")
        + USE_ARRAY,
        False,
    ),
    Pattern(
        "counter wrapped in another build",
        ARRAY
        + "int at = 0;\nfor (int i = 0; i < TRIPS$k; ++i) {\n  a[at++] += 1;\n  WRAP$k(at);\n}"
        + USE_ARRAY,
        False,
        either_build("TRIPS$k", "$count", "n") + either_build("WRAP$k(x)", "", "x %= $N"),
    ),
    Pattern(
        "length differs by build",
        "int a[LENGTH$k];\nint count = n % (LENGTH$k + 1);\n"
        "for (int k = 0; k < count; ++k)\n  a[k] = in[k];\n"
        "for (int k = 0; k < count; ++k)\n  sum = mix(sum, a[k]);",
        True,
        either_build("LENGTH$k", "$N", "12"),
    ),
    Pattern(
        "length differs by instance",
        "int a[3 + sizeof(Tag)];\nint count = n % (4 + sizeof(Tag));\n"
        "for (int k = 0; k < count; ++k)\n  a[k] = in[k];\n"
        "for (int k = 0; k < count; ++k)\n  sum = mix(sum, a[k]);",
    ),
    Pattern(
        "table that varies in another build",
        "const int table[4] = {3, 1, ENTRY$k, 1};\n" + each("sum += table[in[i] & 3];"),
        False,
        either_build("ENTRY$k", "4", "t"),
    ),
    Pattern(
        "struct copy, written in another instance",
        "Row row = rows[t];\n"
        + each(
            "if constexpr (sizeof(Tag) > 1)",
            "  row.cells[i & 7] += 1;",
            "sum = mix(sum, row.cells[in[i] & 7]);",
        ),
        False,
    ),
    Pattern(
        "cursor and an unsigned bound",
        ARRAY
        + "unsigned low = 1 + t % 2;\n"
        + "for ($E *p = a + n % $N; p >= a + low - 1 + 1; --p)\n  sum = mix(sum, *p);",
        False,
    ),
    Pattern(
        "reads past its reference",
        ARRAY + each("sum = mix(sum, after(a[in[i] % ($N - 1)]));"),
        False,
        "template <class T> __host__ __device__ T after(const T &x) { return (&x)[1]; }\n",
    ),
    Pattern(
        "overloads",
        ARRAY + each("sum = mix(sum, kind(a[$j]));"),
        False,
        "__host__ __device__ int kind(const $E &x) { return x; }\n"
        "__host__ __device__ int kind($E &&x) { return x + 1; }\n",
    ),
    Pattern(
        "element in a macro",
        ARRAY + each("sum += QUOTED$k(a[$j]);"),
        False,
        "#define QUOTED$k(x) (int(x) + sizeof #x)\n",
    ),
    Pattern(
        "array member",
        "Stack stack{};\n" + each("stack.put($j, i);", "sum += stack.cells[i % $N];"),
        False,
        "struct Stack {\n  int cells[$N];\n"
        "  __host__ __device__ void put(int j, int x) { cells[j] += x; }\n};\n",
    ),
]


def local_case(rng: random.Random, number: int, pattern: Pattern) -> KernelCase:
    length = rng.choice([2, 3, 4, 4, 6, 8])
    vector, lane = rng.choice(list(VECTORS.items()))
    lanes = ["(&v.x)[$k]", f"(({lane} *)&v)[$k]", f"reinterpret_cast<{lane} *>(&v)[$k]"]
    names = {
        "E": rng.choice(["float", "double", "int", "long", "short", "unsigned char"]),
        "N": length,
        "j": rng.choice(["in[i] % N", "(i + t) % N", "size_t(in[i]) % N"]).replace(
            "N", str(length)
        ),
        "count": f"n % {length + 1}",
        "op": rng.choice(["= i", "+= i % 3", "-= 1", "*= -1", "/= 2", "= 2.5"]),
        "V": vector,
        "L": lane,
        "lane": rng.choice(lanes).replace("$k", "in[i] & 3"),
        "k": f"_{number}",
    }
    code = Template(pattern.code).substitute(names)
    declarations = Template(pattern.declarations).substitute(names)
    words = set(re.findall(r"\w+", code))
    buffers = [buffer for buffer in BUFFERS if words & {buffer.name, buffer.alias}]
    by_value = [("Row", "given")] if "given" in code else []
    wrapper = "kernel" if by_value else rng.choice(WRAPPERS)
    return KernelCase(pattern.name, code, buffers, pattern.typical, declarations, by_value, wrapper)


def generate(rng: random.Random, count: int) -> list[KernelCase]:
    return [local_case(rng, k, PATTERNS[k % len(PATTERNS)]) for k in range(count)]
