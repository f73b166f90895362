"""Host code that carries four buffers to a kernel by many routes, and may mix them up.

Each table entry is a declaration for namespace scope and the code that uses it. `$k`
makes a name unique within a case. Nothing here knows which pointers end up equal.
"""

import random
import textwrap
from dataclasses import dataclass
from string import Template

from programs import case_namespace

THREADS = 4
"""A kernel touches this many floats from each of its pointers."""

# The body of `kernel(a, b, c)`, and the parameters that it writes.
KERNELS = [
    ("", "c[t] = a[t] + b[t];", "c"),
    ("", "c[t] = a[t] + b[t];", "c"),
    ("", "c[t] += a[t] * b[t];", "c"),
    ("", "b[t] = a[t];\n  c[t] = a[t] + 1;", "bc"),
    ("", "float *to = a + t;\n  *to++ = b[t] - c[t];", "a"),
    ("", "(t & 1 ? b : c)[t] = a[t];", "bc"),
    ("", "auto put = [=](float x) { c[t] = x; };\n  put(a[t] + b[t]);", "c"),
    ("", "atomicAdd((unsigned *)c + t, unsigned(a[t] < b[t]));", "c"),
    (
        "__device__ void put(const float *to, float x) { *const_cast<float *>(to) = x; }",
        "put(b + t, a[t] + c[t]);",
        "b",
    ),
    ("", "auto put = [&](float *a) { a[t] = b[t]; };\n  if (a[t] != 1)\n    put(c);", "c"),
    ("", "*(float *)(uintptr_t(c) + 4 * t) = a[t] + b[t];", "c"),
    (
        "struct View {\n  float *data;\n"
        "  __device__ float &operator[](int i) const { return data[i]; }\n};",
        "const View from{a}, to{b};\n  to[t] = from[t] + c[t];",
        "b",
    ),
]

# Where the four pointers live: a declaration, a local one, and how to name pointer $n.
PLACES = [
    ("", "float *p0, *p1, *p2, *p3;", "p$n"),
    ("", "float *p0, *p1, *p2, *p3;", "p$n"),
    ("static float *g0, *g1, *g2, *g3;", "", "g$n"),
    ("", "static float *s0, *s1, *s2, *s3;", "s$n"),
    ("", "float *table[4];", "table[$n]"),
    ("struct State { float *p0, *p1, *p2, *p3; };", "State state;", "state.p$n"),
    ("struct State { float *p0, *p1, *p2, *p3; };", "State *state = new State;", "state->p$n"),
    ("struct Slot { float *data; };", "Slot s0, s1, s2, s3;", "s$n.data"),
    (
        "class Slot {\n  float *data;\n\npublic:\n  float *&get() { return data; }\n};",
        "Slot s0, s1, s2, s3;",
        "s$n.get()",
    ),
    ("", "std::vector<float *> list(4);", "list[$n]"),
    (
        "struct Cell { float *data = nullptr; ~Cell() { data = nullptr; } };\n"
        "struct Part { virtual ~Part() = default; Cell c0, c1; };\n"
        "struct Tag { long tag; Cell c2; };\nstruct Whole : Part, Tag { Cell c3; };",
        "std::vector<std::unique_ptr<Part>> parts;\nparts.emplace_back(new Whole);",
        "static_cast<Whole &>(*parts[0]).c$n.data",
    ),
]

# Each gives `$to` a buffer. The last few hand out the same memory more than once.
ALLOCATORS = [
    ("", "cudaMalloc(&$to, 256);"),
    ("", "cudaMalloc((void **)&$to, 256);"),
    ("", "CHECK(cudaMallocManaged(&$to, 256));"),
    ("", "cudaMallocAsync(&$to, 256, 0);"),
    ("", "size_t pitch$k;\ncudaMallocPitch(&$to, &pitch$k, 64, 4);"),
    ("float *make() { float *p; CHECK(cudaMalloc(&p, 256)); return p; }", "$to = make();"),
    ("template <class T> void make(T *&p) { cudaMalloc(&p, 64 * sizeof(T)); }", "make($to);"),
    (
        "struct Buffer {\n  float *data;\n  Buffer() { cudaMalloc(&data, 256); }\n"
        "  ~Buffer() { cudaFree(data); }\n};",
        "Buffer buffer$k;\n$to = buffer$k.data;",
    ),
    (
        "struct Free { void operator()(float *p) const { cudaFree(p); } };\n"
        "float *make() { float *p; cudaMalloc(&p, 256); return p; }",
        "std::unique_ptr<float, Free> owner$k(make());\n$to = owner$k.get();",
    ),
    (
        "float *cached() { static float *p; if (!p) cudaMalloc(&p, 256); return p; }",
        "$to = cached();",
    ),
    (
        "float *spare;\nint calls;\n"
        "float *pooled() { if (calls++ % 3 != 2) cudaMalloc(&spare, 256); return spare; }",
        "$to = pooled();",
    ),
]

# Each may make `$to` point into the buffer of `$from`.
MOVES = [
    ("", "$to = $from;"),
    ("", "$to = $from + 1;"),
    ("", "$to = &$from[argc];"),
    ("", "$to = (float *)((char *)$from + 8);"),
    ("", "$to = (float *)(uintptr_t($from) + 4);"),
    ("", "$to = $to + ($from - $to);"),
    ("", "$to = argc > 2 ? $from : $to;"),
    ("", "std::swap($to, $from);"),
    ("", "std::swap($to, $from);"),
    ("", "float *old$k = $to;\n$to = $from;\n$from = old$k;"),
    ("", "float *old$k = $from;\ncudaMalloc(&$from, 256);\n$to = old$k;"),
    ("", "$to = $from;\ncudaMalloc(&$to, 256);"),
    ("", "$to = $from;\nif (argc > 1)\n  cudaMalloc(&$to, 256);"),
    ("", "float *&ref$k = $to;\nref$k = $from;"),
    ("", "float **slot$k = argc > 1 ? &$to : &$from;\n*slot$k = $from;"),
    ("", "std::memcpy(&$to, &$from, sizeof(float *));"),
    ("", "cudaMemcpy(&$to, &$from, sizeof(float *), cudaMemcpyDefault);"),
    ("", "std::copy_n(&$from, 1, &$to);"),
    ("", "std::tie($to, std::ignore) = std::make_pair($from, 0);"),
    ("", "auto [first$k, second$k] = std::make_pair($from, 0);\n$to = first$k;"),
    ("", "float *both$k[] = {$to, $from};\n$to = both$k[argc & 1];"),
    ("", "std::vector<float *> queue$k;\nqueue$k.push_back($from);\n$to = queue$k.back();"),
    ("", "union { float *f; void *v; } pun$k;\npun$k.v = $from;\n$to = pun$k.f;"),
    ("", "auto set$k = [&] { $to = $from; };\nset$k();"),
    ("", "float *copy$k = $from;\nauto get$k = [copy$k] { return copy$k; };\n$to = get$k();"),
    ("", "std::function<void()> later$k = [&] { $to = $from; };\nlater$k();"),
    ("", "try {\n  throw $from;\n} catch (float *caught) {\n  $to = caught;\n}"),
    (
        "void risky$k(int argc) { if (argc > 1) throw 0; }",
        "float *old$k = $to;\ntry {\n  $to = $from;\n  risky$k(argc);\n  $to = old$k;\n"
        "} catch (int) {\n}",
    ),
    ("void set$k(float *&to, float *from) { to = from; }", "set$k($to, $from);"),
    ("void set$k(void *to, void *from) { *(void **)to = from; }", "set$k(&$to, $from);"),
    ("template <class T> T same$k(T x) { return x; }", "$to = same$k($from);"),
    (
        "float *deep$k(float *p, int n) { return n ? deep$k(p, n - 1) : p; }",
        "$to = deep$k($from, 3);",
    ),
    ("float *kept$k;\nvoid keep$k(float *p) { kept$k = p; }", "keep$k($from);\n$to = kept$k;"),
    (
        "float *last$k(int n, ...) {\n  va_list list;\n  va_start(list, n);\n"
        "  float *p = va_arg(list, float *);\n  va_end(list);\n  return p;\n}",
        "$to = last$k(1, $from);",
    ),
    (
        "void set$k(float **to, float *from) { *to = from; }",
        "void (*call$k)(float **, float *) = set$k;\ncall$k(&$to, $from);",
    ),
    (
        "struct View$k { float *data; };",
        "View$k view$k{$from}, copy$k = view$k;\n$to = copy$k.data;",
    ),
    (
        "struct Guard$k { float *&to, *from; ~Guard$k() { to = from; } };",
        "{ Guard$k guard{$to, $from}; }",
    ),
    (
        "struct Base$k { virtual float *pick(float *x, float *) { return x; } };\n"
        "struct Other$k : Base$k { float *pick(float *, float *y) override { return y; } };",
        "Other$k other$k;\nBase$k &base$k = other$k;\n$to = base$k.pick($to, $from);",
    ),
    ("", "$to = $from;\n(void)cudaMalloc(&$to, size_t(1) << 50);"),
    ("", "[&to = $to, from = $from] { to = from; }();"),
    (
        "",
        "float *&same$k = $to, *other$k = $from;\n{ float *other$k = same$k; }\nsame$k = other$k;",
    ),
    ("", "struct { uintptr_t bits : 56; } tag$k{uintptr_t($from)};\n$to = (float *)tag$k.bits;"),
    ("", "double number$k = uintptr_t($from);\n$to = (float *)uintptr_t(number$k);"),
    ("", 'float *moved$k = $from;\nasm("" : "+r"(moved$k));\n$to = moved$k;'),
    (
        "",
        "float *rows$k[2][1] = {{$to}, {$from}}, *flat$k[2];\n"
        "std::memcpy(flat$k, rows$k[0], sizeof rows$k);\n$to = flat$k[1];",
    ),
    (
        "struct Pair$k { float *first, *second; };",
        "Pair$k pair$k{$to, $from};\nauto member$k = &Pair$k::second;\n$to = pair$k.*member$k;",
    ),
    (
        "void set$k(float **to, float *from) { *to = from; }\n"
        "void (*const table$k[])(float **, float *) = {set$k};",
        "table$k[0](&$to, $from);",
    ),
    ("", "float *old$k = $from;\nstd::swap($to, $from);\n$from = old$k;"),
    (
        "struct Pair$k { float *first, *second; };",
        "Pair$k pair$k{$to, $from};\n$to = reinterpret_cast<float **>(&pair$k)[1];",
    ),
    (
        "struct Pair$k { float *first, *second; };\nstruct Twin$k { float *left, *right; };",
        "Pair$k pair$k{$to, $from};\nTwin$k twin$k;\nstd::memcpy(&twin$k, &pair$k, 16);\n"
        "$to = twin$k.right;",
    ),
    (
        "struct Link$k { float *data; int hook; };",
        "Link$k link$k{$from};\nint *hook$k = &link$k.hook;\n"
        "$to = ((Link$k *)((char *)hook$k - offsetof(Link$k, hook)))->data;",
    ),
    (
        "void set$k(float *&to, float *from) { to = from; }",
        "#ifdef OTHER_BUILD\nset$k($to, $from);\n#endif",
    ),
    ("", "SET_IN_OTHER_BUILD($to, $from);"),
    ("", "if (IS_OTHER_BUILD)\n  $to = $from;"),
    ("", "#ifdef OTHER_BUILD\n$to = $from;\n#endif"),
    (
        "template <bool Second> float *pick$k(float *x, float *y) { return Second ? y : x; }",
        "$to = pick$k<IS_OTHER_BUILD>($to, $from);",
    ),
]

LAUNCH = f"kernel<<<1, {THREADS}>>>"
THREE = "float *a, float *b, float *c"
LAUNCHERS = [
    ("", f"{LAUNCH}($a, $b, $c);"),
    ("", f"{LAUNCH}($a, $b, $c);"),
    ("", f"{LAUNCH}($a, $b, $c);"),
    (f"void go$k({THREE}) {{ {LAUNCH}(a, b, c); }}", "go$k($a, $b, $c);"),
    (f"template <class... T> void go$k(T... p) {{ {LAUNCH}(p...); }}", "go$k($a, $b, $c);"),
    (
        f"template <class K> void go$k(K k, {THREE}) {{ k<<<1, {THREADS}>>>(a, b, c); }}",
        "go$k(kernel, $a, $b, $c);",
    ),
    ("", f"auto go$k = [&] {{ {LAUNCH}($a, $b, $c); }};\ngo$k();"),
    (
        "",
        f"std::function<void(float *)> go$k = [&](float *c) {{ {LAUNCH}($a, $b, c); }};\ngo$k($c);",
    ),
    (
        f"struct Job$k {{ float *a, *b, *c; void go() {{ {LAUNCH}(a, b, c); }} }};",
        "Job$k job$k{$a, $b, $c};\njob$k.go();",
    ),
    (
        f"struct Job$k {{ float *a, *b, *c; ~Job$k() {{ {LAUNCH}(a, b, c); }} }};",
        "{ Job$k job{$a, $b, $c}; }",
    ),
    (
        f"struct Task$k {{ virtual void go({THREE}) = 0; }};\n"
        f"struct Job$k : Task$k {{ void go({THREE}) override {{ {LAUNCH}(a, b, c); }} }};",
        "Job$k job$k;\nTask$k &task$k = job$k;\ntask$k.go($a, $b, $c);",
    ),
    (
        "",
        "void *arguments$k[] = {&$a, &$b, &$c};\n"
        f"cudaLaunchKernel((void *)kernel, 1, {THREADS}, arguments$k, 0, 0);",
    ),
]

CONTROL = [
    "$code",
    "$code",
    "$code",
    "if (argc == 2) {\n$code\n}",
    "for (int round = 0; round < argc; ++round) {\n$code\n}",
    "switch (argc) {\ncase 1:\n  break;\ndefault: {\n$code\n}\n}",
    "if (argc == 3)\n  goto skip$k;\n{\n$code\n}\nskip$k:;",
]

PRELUDE = """#include <algorithm>
#include <cstdarg>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

#define CHECK(call) do { if ((call) != cudaSuccess) std::exit(1); } while (0)
#ifdef OTHER_BUILD
#define IS_OTHER_BUILD true
#define SET_IN_OTHER_BUILD(x, y) x = y
#else
#define IS_OTHER_BUILD false
#define SET_IN_OTHER_BUILD(x, y)
#endif
"""

BALLAST = """__global__ void idle() {}
void ballast0() { idle<<<1, 1>>>(); }
""" + "".join(f"void ballast{k + 1}() {{ ballast{k}(); ballast{k}(); }}\n" for k in range(20))
"""Too much to run from `main` with every call inlined, so that summaries must do."""


@dataclass
class AliasingCase:
    code: str
    written: str
    """Those of the parameters a, b and c that the kernel writes."""


def aliasing_case(rng: random.Random) -> AliasingCase:
    helper, body, written = rng.choice(KERNELS)
    kernel = f"__global__ void kernel({THREE}) {{\n  int t = threadIdx.x;\n  {body}\n}}"
    shared, local, place = rng.choice(PLACES)
    pointers = [Template(place).substitute(n=n) for n in range(4)]
    allocator, allocate = rng.choice(ALLOCATORS)
    declarations = [helper, kernel, shared, allocator]
    setup = [Template(allocate).substitute(to=to, k=k) for k, to in enumerate(pointers)]

    def step(k: int, entry: tuple[str, str], names: dict[str, str], control: str) -> str:
        declaration, code = (Template(text).substitute(names, k=k) for text in entry)
        declarations.append(declaration)
        if control != "$code":
            code = textwrap.indent(code, "  ")
        return Template(control).substitute(code=code, k=k)

    # Few steps, so that one wrong inference is not hidden behind an honest "unknown".
    steps = []
    for k in range(10, 10 + rng.choice([0, 1, 1, 1, 2])):
        names = dict(zip(["to", "from"], rng.sample(pointers, 2), strict=True))
        steps.append(step(k, rng.choice(MOVES), names, rng.choice(CONTROL)))
    for k in range(20, 20 + rng.choice([1, 1, 1, 2])):
        chosen = pointers[:3] if rng.random() < 0.85 else rng.choices(pointers, k=3)
        names = dict(zip("abc", chosen, strict=True))
        steps.append(step(k, rng.choice(LAUNCHERS), names, "$code"))
    if rng.random() < 0.3:
        # A move after the launch reaches it on the next pass.
        rng.shuffle(steps)
        repeated = textwrap.indent("\n".join(steps), "  ")
        steps = [f"for (int pass = 0; pass < 3; ++pass) {{\n{repeated}\n}}"]
    host = textwrap.indent("\n".join(filter(None, [local, *setup, *steps])), "  ")
    code = "\n".join(filter(None, [*declarations, f"void run(int argc) {{\n{host}\n}}"]))
    return AliasingCase(code, written)


def program(cases: list[AliasingCase], large: bool) -> str:
    """A program whose control flow depends only on whether argc is 1, 2 or 3."""
    namespaces = [case_namespace(k, f"writes {c.written}", c.code) for k, c in enumerate(cases)]
    calls = "".join(f"  case{k}::run(argc);\n" for k in range(len(cases)))
    if large:
        calls += "  if (argc > 3)\n    ballast20();\n"
    main = f"int main(int argc, char **) {{\n{calls}}}\n"
    return "\n".join([PRELUDE, BALLAST if large else "", *namespaces, main])
