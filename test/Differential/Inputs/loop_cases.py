"""Loops for the prefetch rule: a shape, some loads, and perhaps a complication.

In the tables, `$i` is the iteration's position, from 0 to n - 1. `$T` is an index type,
`$S` a signed one and `$E` an element type. `$a` and `$b` are buffers, and `$v` a local.
`$k` makes a name unique within the program.
"""

import random
import textwrap
from dataclasses import dataclass
from string import Template

from kernel_case import WRAPPERS, Buffer, KernelCase, either_build

INDEX_TYPES = ["int", "int", "int", "unsigned", "long", "size_t", "short"]
SIGNED_TYPES = ["int", "int", "long long", "short"]
ELEMENT_TYPES = ["float", "float", "int", "double", "short", "unsigned char"]


@dataclass(frozen=True)
class Shape:
    name: str
    opening: str
    position: str = "i"
    closing: str = "}"
    safe: bool = True
    uniform: bool = True
    """All threads make the same trips."""
    declarations: str = ""


AFTER = "}\nsum = mix(sum, int(i));"
SHAPES = [
    Shape("upward", "for ($T i = 0; i < n; ++i) {"),
    Shape("upward, mirrored test", "for ($T i = 0; n > i; i += 1) {"),
    Shape("upward, assigned", "for ($T i = 0; i < size_t(n); i = i + 1) {"),
    Shape("inclusive", "for ($S i = 1; i <= n; i++) {", "(i - 1)"),
    Shape("unequal", "for ($T i = 0; i != n; i++) {"),
    Shape("constant step", "for ($T i = 0; i < n; i += 3) {"),
    Shape("negative start", "for ($S i = -m; i < n - m; ++i) {", "(i + m)"),
    Shape("negative start, unsigned bound", "for (int i = -1; i < unsigned(n); ++i) {"),
    Shape("block stride", "for ($T i = t; i < n; i += blockDim.x) {", uniform=False),
    Shape(
        "grid stride",
        "for ($T i = blockIdx.x * blockDim.x + t; i < n; i += gridDim.x * blockDim.x) {",
        uniform=False,
    ),
    Shape(
        "step in a local", "int step = t + 1;\nfor ($T i = 0; i < n; i += step) {", uniform=False
    ),
    Shape("downward", "for ($S i = n - 1; i >= 0; --i) {"),
    Shape("downward, strict", "for ($T i = n; i > 0; i--) {", "(i - 1)"),
    Shape("downward, unequal", "for ($T i = n; i != 0; --i) {", "(i - 1)"),
    Shape("downward by two", "for ($S i = n - 1; i >= 0; i -= 2) {"),
    Shape("negative step", "for ($S i = n - 1; i > -1; i += -2) {"),
    Shape("countdown", "$T i = n;\nwhile (i-- > 0) {", closing=AFTER),
    Shape("countdown in a for", "for ($T i = n; i-- > 0;) {"),
    Shape("while", "$T i = 0;\nwhile (i < n) {", closing="  i++;\n" + AFTER),
    Shape("index declared earlier", "$T i;\nfor (i = 0; i < n; i += 2) {", closing=AFTER),
    Shape("no initialiser", "$T i = m;\nfor (; i < n; ++i) {", closing=AFTER),
    Shape("pointer range", "for (float *p = walked; p < walked + n; ++p) {", "(p - walked)"),
    Shape("pointer to its end", "for (float *p = walked; p != walked + n; p++) {", "(p - walked)"),
    # With --gpu these two may fault, rewritten or not: nvcc 13.0 misplaces a constant offset.
    Shape(
        "up to INT_MAX", "for (int i = INT_MAX - n; i < INT_MAX; ++i) {", "int(INT_MAX - 1u - i)"
    ),
    Shape(
        "down to INT_MIN", "for (int i = INT_MIN + n; i > INT_MIN; --i) {", "int(i - 1u - INT_MIN)"
    ),
    Shape("wraps upward", "for (unsigned i = -9u; i != n - 9u; ++i) {", "(i + 9u)"),
    Shape(
        "narrow index wraps",
        "for (unsigned char i = 250; i != (n + 250) % 256; ++i) {",
        "((i + 6) % 256)",
    ),
    Shape("ends by wrapping", "for (unsigned i = n - 1; i < unsigned(n); --i) {", safe=False),
    Shape("doubling", "for (int i = 1; i < n; i *= 2) {", safe=False),
    Shape("two counters", "for (int i = 0, j = n; i < j; ++i, --j) {", safe=False),
    Shape("do", "int i = 0;\nif (n > 0) do {", closing="} while (++i < n);", safe=False),
    Shape("bound shrinks", "int end = n;\nfor (int i = 0; i < end; ++i) {\n  --end;", safe=False),
    Shape(
        "bound shrinks through a reference",
        "int end = n;\nint &same = end;\nfor (int i = 0; i < end; ++i) {\n  same -= 1;",
        safe=False,
    ),
    Shape("step grows", "int s = 1;\nfor (int i = 0; i < n; i += s) {\n  s++;", safe=False),
    Shape("index skips", "for (int i = 0; i < n; ++i) {", closing="  i += i & 1;\n}", safe=False),
    Shape(
        "bit-field bound",
        "Bits end{unsigned(n - m), m};\nfor (int i = -end.high; i < end.low; ++i) {",
        "(i + m)",
    ),
    Shape("bit-field step", "Bits by{2, 0};\nfor ($S i = n - 1; i >= 0; i -= by.low) {"),
    Shape("counter hides a name", "int i = n;\nfor ($T i = 0; i < n; ++i) {", closing=AFTER),
    Shape(
        "counter starts from the name it hides", "int j = m;\nfor ($T i = j, j = 0; i < n; ++i) {"
    ),
    Shape(
        "mutable bound",
        "const Budget budget{n};\nfor (int i = 0; i < budget.left; ++i) {\n  budget.spend();",
        safe=False,
        declarations="struct Budget {\n  mutable int left;\n"
        "  __host__ __device__ void spend() const { --left; }\n};\n",
    ),
    Shape(
        "bound shrinks through a capture",
        "int end = n;\nauto cut = [&e = end] { --e; };\nfor (int i = 0; i < end; ++i) {\n  cut();",
        safe=False,
    ),
    Shape(
        "header in a macro",
        "EACH$k(i, n) {",
        safe=False,
        declarations="#define EACH$k(i, n) for (int i = 0; i < n; ++i)\n",
    ),
    Shape(
        "step differs by build",
        "for ($T i = 0; i < n; i += STEP$k) {",
        declarations=either_build("STEP$k", "1", "3"),
    ),
    Shape("step differs by instance", "for ($T i = 0; i < n; i += int(sizeof(Tag))) {"),
    Shape(
        "bound shrinks in another build",
        "int end = n;\nfor (int i = 0; i < end; ++i) {\n  CUT$k(end);",
        safe=False,
        declarations=either_build("CUT$k(x)", "", "--x"),
    ),
]


@dataclass(frozen=True)
class Part:
    """Some statements of the body."""

    name: str
    code: str
    a: str = ""
    """The length of $a, if it is used."""
    b: str = ""
    """The length of $b, which holds integers."""
    type: str = "$E"
    before: str = ""
    after: str = ""
    declarations: str = ""
    alias: bool = False
    """$a is passed again as $b."""
    safe: bool = True


def use(value: str) -> str:
    return f"sum = mix(sum, {value});"


LOADS = [
    Part("unit stride", use("$a[$i]"), "n"),
    Part("dereference", use("*($a + $i)"), "n"),
    Part("unaligned", use("$a[$i + 3]"), "n + 3"),
    Part("row", use("$a[t * n + $i]"), "4 * n"),
    Part("row pointer", use("$v[$i]"), "4 * n", before="$E *$v = $a + t * n;"),
    Part("column", use("$a[$i * 4 + t]"), "4 * n"),
    Part("reversed", use("$a[n - 1 - $i]"), "n"),
    Part("neighbours", use("$a[$i] + 2 * $a[$i + 1] + $a[$i]"), "n + 1"),
    Part("float sum", "$v += $a[$i] / 3.f;", "n", before="float $v = 0;", after=use("$v")),
    Part("index in a local", "int $v = $i * 4 + t;\n" + use("$a[$v]"), "4 * n"),
    Part("value in a local", "auto $v = $a[$i];\n$v += 1;\n" + use("$v"), "n"),
    Part("half", use("__half2float($a[$i])"), "n", type="half"),
    Part("vector", "float4 $v = $a[$i];\n" + use("$v.x + $v.z"), "n", type="float4"),
    Part("struct fields", use("$a[$i].weight * $a[$i].kind"), "n", type="Item"),
    Part("struct reference", "const Item &$v = $a[$i];\n" + use("$v.link"), "n", type="Item"),
    Part("array member", use("$a[$i].cells[t]"), "n", type="Row"),
    Part("gather", use("$a[$b[$i] % n]"), "n", "n"),
    Part("gather through a local", "int $v = $b[$i];\n" + use("$a[$v]"), "128", "n"),
    Part("walk", use("*$v++"), "n", before="$E *$v = $a;", after=use("$v - $a")),
    Part("walk in two statements", use("*$v") + "\n$v += 2;", "2 * n", before="$E *$v = $a;"),
]

COLUMN, NEXT = "$i * 4 + t", "($i + 1) * 4 + t"
AT_NEXT = f"$a[{NEXT}] = sum % 100"

# What tempts a rule to change the meaning of the text, rather than the order of accesses.
LANGUAGE = [
    Part("bit-field", use("$a[$i].low - 50") + "\n" + use("$a[$i].high"), "n", type="Bits"),
    Part("bit-field in the index", use("$a[($v.low - 9) / 4 + 2 + $i]"), "n", before="Bits $v{};"),
    Part(
        "hidden index",
        "{\n  int t = $i % 2;\n  " + use(f"$a[{COLUMN}]") + "\n}\n" + use(f"$a[{COLUMN}]"),
        "4 * n",
    ),
    Part(
        "hidden size",
        "if ($i > 2) {\n  const int $v = $i / 2;\n  "
        + use("$a[$i - $v]")
        + "\n}\n"
        + use("$a[$i + $v]"),
        "n + m",
        before="int $v = m;",
    ),
    Part(
        "hidden pointer",
        use("$a[$i]") + "\n{\n  $E *$a = $v;\n  " + use("$a[$i]") + "\n}",
        "n + 1",
        before="$E *$v = $a + 1;",
    ),
    Part(
        "hidden constant",
        use("$a[$i + $v]") + "\nenum { $v = 2 };\n" + use("$a[$i + $v]"),
        "n + 2",
        before="const int $v = 1;",
        safe=False,
    ),
    Part(
        "hidden type",
        "using $v = bool;\n" + use("$a[$i + $v(t)]"),
        "n + 1",
        before="using $v = long;",
        safe=False,
    ),
    Part("load in a lambda", "auto $v = [&] { return $a[$i]; };\n" + use("$v()"), "n"),
    Part(
        "lambda that returns",
        "[&] {\n  if ($i >= m)\n    return;\n  " + use("$a[$i]") + "\n}();",
        "m",
    ),
    Part(
        "index changed through a capture",
        use("$a[$i * 4 + $v]") + "\nturn$k();",
        "4 * n",
        before="int $v = 0;\nauto turn$k = [&r = $v] { r = (r + 1) % 4; };",
    ),
    Part(
        "lambda with state",
        use("$a[$v()]"),
        "n",
        before="auto $v = [next = 0]() mutable { return next++; };",
    ),
    Part(
        "overloads",
        use("kind$k($a[$i])"),
        "n",
        declarations="".join(
            f"__host__ __device__ int kind$k({parameter} x) {{ return x + {number}; }}\n"
            for number, parameter in enumerate(["$E &", "const $E &", "$E &&"])
        ),
    ),
    Part(
        "reads past its reference",
        use("after$k($a[$i])"),
        "n + 1",
        declarations="template <class T>\n"
        "__host__ __device__ T after$k(const T &x) { return (&x)[1]; }\n",
    ),
    Part(
        "member that counts",
        use("$a[$v.take()]"),
        "n",
        before="const Cursor$k $v{};",
        declarations="struct Cursor$k {\n  mutable int at;\n"
        "  __host__ __device__ int take() const { return at++; }\n};\n",
    ),
    Part(
        "destructor in the body",
        "Count$k $v{sum};\nif ($i % 3 == 0)\n  continue;\n" + use("$a[$i]"),
        "n",
        declarations="struct Count$k {\n  unsigned &sum;\n"
        "  __host__ __device__ ~Count$k() { sum *= 3; }\n};\n",
    ),
    Part(
        "function's name in a macro",
        "sum += NAME$k[0];",
        declarations="#define NAME$k __func__\n",
        safe=False,
    ),
    Part("load in a macro", use("AT$k($a, $i)"), "n", declarations="#define AT$k(p, i) p[i]\n"),
    Part(
        "quoted load",
        "sum += QUOTED$k($a[$i]);",
        "n",
        declarations="#define QUOTED$k(x) (int(x) + sizeof #x)\n",
    ),
    Part(
        "continue in an expression",
        "int $v = ({\n  if ($i >= m)\n    continue;\n  2;\n}), w$k = $a[$i];\n" + use("$v * w$k"),
        "m",
    ),
    Part(
        "index differs by build",
        use("$a[$i + SHIFT$k] - 2 * $a[$i + 0]"),
        "n + 2",
        declarations=either_build("SHIFT$k", "0", "2"),
    ),
    Part(
        "stride differs by build",
        use("$a[$i * STRIDE$k]"),
        "2 * n",
        declarations=either_build("STRIDE$k", "1", "2"),
    ),
    Part(
        "index varies in another build",
        use("$a[$i + MORE$k]"),
        "n + 2",
        declarations=either_build("MORE$k", "0", "sum % 3"),
    ),
    Part("index differs by instance", use("$a[$i + sizeof(Tag)] - 2 * $a[$i + 1]"), "n + 8"),
    Part("stride differs by instance", use("$a[$i * sizeof(Tag)]"), "8 * n"),
    Part("guard differs by instance", "if (sizeof(Tag) == 1)\n  " + use("$a[$i]"), "n"),
    Part(
        "returns in another build",
        "CHECK$k($i < m);\n" + use("$a[$i]"),
        "n",
        declarations=either_build("CHECK$k(c)", "", "if (!(c)) $leave"),
        safe=False,
    ),
    Part(
        "skips in another build",
        "SKIP$k($i & 1);\n" + use("$a[$i]"),
        "n",
        declarations=either_build("SKIP$k(c)", "", "if (c) continue"),
        safe=False,
    ),
    Part(
        "stores in another build",
        use(f"$a[{COLUMN}]") + "\nSTORE$k;",
        "4 * n + 4",
        declarations=either_build("STORE$k", "", AT_NEXT),
        safe=False,
    ),
    Part(
        "stores under a macro's value",
        use(f"$a[{COLUMN}]") + f"\nif (STORES$k)\n  {AT_NEXT};",
        "4 * n + 4",
        declarations=either_build("STORES$k", "0", "1"),
        safe=False,
    ),
    Part(
        "stores in another instance",
        use(f"$a[{COLUMN}]") + f"\nif (sizeof(Tag) > 1)\n  {AT_NEXT};",
        "4 * n + 4",
        safe=False,
    ),
    Part(
        "stores in a discarded branch",
        use(f"$a[{COLUMN}]") + f"\nif constexpr (sizeof(Tag) > 1)\n  {AT_NEXT};",
        "4 * n + 4",
        safe=False,
    ),
    Part(
        "callee stores in another instance",
        use(f"$a[{COLUMN}]") + f"\nmark$k<MARKS$k>(&$a[{NEXT}]);",
        "4 * n + 4",
        declarations=either_build("MARKS$k", "false", "true")
        + "template <bool Marks> __host__ __device__ void mark$k($E *p) {\n"
        "  if (Marks)\n    *p = 1;\n}\n",
        safe=False,
    ),
]

COMPLICATIONS = [
    *LANGUAGE,
    Part("store", f"$b[{COLUMN}] = sum >> 1;", b="4 * n"),
    Part("update in place", f"$a[{COLUMN}] += 1;", "4 * n"),
    Part("continue", "if ($i % 3 == 1)\n  continue;\nsum += 5;"),
    Part("atomic", "atomicAdd(&$b[$i % 2], int(sum % 8));", b="2"),
    Part(
        "barrier",
        "__shared__ unsigned $v[4];\n$v[t] = sum;\n__syncthreads();\n"
        "sum += $v[t ^ 1];\n__syncthreads();",
    ),
    Part("static local", "static int $v[4];\nsum += ++$v[t] % 1000;"),
    Part(
        "inner loop",
        "for (int q = 0; q < 4; ++q) {\n  if (q == t)\n    continue;\n"
        "  if (q > 2)\n    break;\n  sum += q;\n}",
    ),
    Part("switch", "switch (sum % 3) {\ncase 0:\n  sum += 7;\n  break;\ncase 1:\n  continue;\n}"),
    Part("names in use", "int ahead = 2, a0_i = 3, a1_i = 4;\nsum += ahead * a0_i + a1_i;"),
    Part("guarded by if", "if ($i < m)\n  " + use("$a[$i]"), "m"),
    Part("guarded by else", "if ($i >= m)\n  sum++;\nelse\n  " + use("$a[$i]"), "m"),
    Part("guarded by ?:", use("$i < m ? $a[$i] : 0"), "m"),
    Part("guarded by &&", "sum += $i < m && $a[$i] > 40;", "m"),
    Part("guarded by continue", "if ($i >= m)\n  continue;\n" + use("$a[$i]"), "m"),
    Part(
        "guarded by a counter", "if ($v++ < m)\n  " + use("$a[$v - 1]"), "m", before="int $v = 0;"
    ),
    Part("guarded by a load", "if ($b[$i] < 9)\n  " + use("$a[$b[$i]]"), "9", "n"),
    Part("guarded division", "if (t != 0)\n  " + use("$a[$i / t]"), "n"),
    Part(
        "guarded by null", "if ($v)\n  " + use("$v[$i]"), "n", before="$E *$v = t ? $a : nullptr;"
    ),
    Part("guarded by a loop", "for (int q = $i; q < m; q += n)\n  " + use("$a[$i]"), "m"),
    Part("conditional walk", "if ($i & 1)\n  " + use("*$v++"), "m", before="$E *$v = $a;"),
    Part("local changes", "int $v = $i + n;\n$v -= n;\n" + use("$a[$v]"), "n"),
    Part("address from the sum", use("$a[(sum + $i) % n]"), "n"),
    Part("address taken", "$E *$v = &$a[$i];\n" + use("*$v + ($v - $a)"), "n"),
    Part("pointer chase", "$v = $b[$v];\n" + use("$v"), b="128", before="int $v = t;"),
    Part("break", "if ($i >= m)\n  break;\n" + use("$a[$i]"), "m", safe=False),
    Part(
        "late break",
        use("$a[$v]") + "\nif ($v++ == m)\n  break;",
        "m + 1",
        before="int $v = 0;",
        safe=False,
    ),
    Part("goto", "if ($i >= m)\n  goto $v;\n" + use("$a[$i]"), "m", after="$v:;", safe=False),
    Part("return", "if ($i >= m)\n  $leave;\n" + use("$a[$i]"), "m", safe=False),
    Part("store ahead", f"$a[{NEXT}] = ($a[{COLUMN}] + 3) / 2;", "4 * n + 4", safe=False),
    Part("store behind", f"$a[{COLUMN}] = ($a[{NEXT}] + 3) / 2;", "4 * n + 4", safe=False),
    Part(
        "store through a parameter",
        f"$b[{NEXT}] = $a[{COLUMN}] / 2;",
        "4 * n + 4",
        alias=True,
        safe=False,
    ),
    Part(
        "store through a local",
        f"$v[{COLUMN}] = $a[{COLUMN}] / 2;",
        "4 * n + 4",
        before="$E *$v = $a + 4;",
        safe=False,
    ),
    Part(
        "store in a callee",
        f"put(&$a[{NEXT}], $a[{COLUMN}]);",
        "4 * n + 4",
        declarations="__device__ void put(const $E *to, $E x) { *const_cast<$E *>(to) = x / 2; }\n",
        safe=False,
    ),
    Part(
        "store to the gather's indices",
        f"{use(f'$a[$b[{COLUMN}]]')}\n$b[{NEXT}] = sum % 128;",
        "128",
        "4 * n + 4",
        safe=False,
    ),
    Part(
        "exchange through memory",
        f"$a[{NEXT}] = sum % 100;\n__syncthreads();\n"
        f"{use('$a[$i * 4 + (t ^ 1)]')}\n__syncthreads();",
        "4 * n + 4",
        safe=False,
    ),
    Part(
        "store to a local array",
        "$v[($i + 1) % 8] = sum;\nsum += $v[$i % 8];",
        before="unsigned $v[8] = {};",
    ),
]


def compatible(shape: Shape, part: Part) -> bool:
    if "__syncthreads" in part.code:
        return shape.uniform
    # `continue` would skip a `while` loop's increment.
    return not ("continue" in part.code + part.declarations and shape.name == "while")


def loop_case(
    rng: random.Random, number: int, shape: Shape, complications: list[Part]
) -> KernelCase:
    parts = rng.choices(LOADS, k=rng.choice([1, 1, 2, 3]))
    for complication in complications:
        parts.insert(rng.randint(0, len(parts)), complication)
    wrapper = rng.choice(WRAPPERS)
    header = {"T": rng.choice(INDEX_TYPES), "S": rng.choice(SIGNED_TYPES), "k": f"_{number}"}
    before, body, after, buffers = [], [], [], []
    declarations = [Template(shape.declarations).substitute(header)]
    if "walked" in shape.opening:
        buffers.append(Buffer("walked", "float", "n"))
        body.append(use("*p"))
    for k, part in enumerate(parts):
        names = {
            "a": f"a{k}",
            "b": f"b{k}",
            "v": f"v{k}",
            "k": f"_{number}_{k}",
            "i": shape.position,
            "E": rng.choice(ELEMENT_TYPES),
            "leave": "return" if wrapper.startswith("kernel") else "return sum",
        }
        before.append(Template(part.before).substitute(names))
        body.append(Template(part.code).substitute(names))
        after.append(Template(part.after).substitute(names))
        declarations.append(Template(part.declarations).substitute(names))
        if part.a:
            element = Template(part.type).substitute(names)
            buffers.append(Buffer(f"a{k}", element, part.a, f"b{k}" if part.alias else ""))
        if part.b:
            buffers.append(Buffer(f"b{k}", "int", part.b))
    opening = Template(shape.opening).substitute(header)
    statements = textwrap.indent("\n".join(body), "  ")
    loop = f"{opening}\n{statements}\n{shape.closing}"
    code = "\n".join(filter(None, [*before, loop, *after]))
    device_only = ("__s", "atomic", "Dim", "static", "put(")
    if wrapper == "host device" and any(word in code for word in device_only):
        wrapper = "function"
    title = "; ".join([shape.name, *(part.name for part in parts)])
    safe = shape.safe and all(part.safe for part in parts)
    return KernelCase(title, code, buffers, safe, "".join(declarations), wrapper=wrapper)


def generate(rng: random.Random, count: int) -> list[KernelCase]:
    """Takes every shape and every complication in turn before it repeats one."""
    turns: list[Shape | Part] = [*SHAPES, *COMPLICATIONS]
    rng.shuffle(turns)
    cases = []
    for number in range(count):
        turn = turns[number % len(turns)]
        if isinstance(turn, Shape):
            shape, complications = turn, []
        else:
            shape = rng.choice([each for each in SHAPES if each.safe and compatible(each, turn)])
            complications = [turn]
        if rng.random() < 0.3:
            # Threads that skip a barrier have no defined result, and names may not repeat.
            taken = "".join(part.code for part in complications)
            harmless = [
                part
                for part in COMPLICATIONS
                if part.safe
                and compatible(shape, part)
                and part not in complications
                and not ("__syncthreads" in taken + part.code and "switch" in taken + part.code)
            ]
            complications.append(rng.choice(harmless))
        cases.append(loop_case(rng, number, shape, complications))
    return cases
