"""A generated kernel with its buffers, and the program that runs many of them.

A kernel's code may use `n` (the problem size), `m` (n / 2), `t` (the thread, 0 to 3)
and `sum` (a checksum, which is stored at the end). The type `Tag` has one byte, or eight
in the build that cuahead does not see.
"""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field

from programs import case_namespace

# Up to more than two batches of 16 iterations, with a step of 4.
SIZES = [*range(20), 24, 31, 32, 33, 36, 49, 64, 67, 131, 141]
WRAPPERS = [
    "kernel",
    "kernel",
    "kernel template",
    "function",
    "function template",
    "host device",
    "lambda",
    "generic lambda",
    "method",
    "method of a template",
]


@dataclass(frozen=True)
class Buffer:
    name: str
    type: str
    length: str
    """Exactly what the kernel may touch, in terms of n and m."""
    alias: str = ""
    """The name of a second parameter that gets the same buffer."""


@dataclass
class KernelCase:
    title: str
    code: str
    buffers: list[Buffer]
    expect_rewrite: bool
    declarations: str = ""
    by_value: list[tuple[str, str]] = field(default_factory=list)
    """The types and names of further parameters."""
    wrapper: str = "kernel"


def either_build(macro: str, seen: str, other: str) -> str:
    """Defines a macro in one way for cuahead, and in another for `-DOTHER_BUILD`."""
    return f"#ifdef OTHER_BUILD\n#define {macro} {other}\n#else\n#define {macro} {seen}\n#endif\n"


def device_code(case: KernelCase, parameters: Sequence[tuple[str, str]]) -> tuple[str, str]:
    """The kernel with what it calls, and the name that launches it."""
    declared = ", ".join(f"{kind}{name}" for kind, name in parameters)
    passed = ", ".join(name for _, name in parameters)
    code = "  unsigned sum = t;\n" + textwrap.indent(case.code, "  ")
    template = "template <class Tag>\n" if "template" in case.wrapper else ""
    tag = ("<Tag>" if "Tag" in code else "<char>") if template else ""
    opening = f"__global__ void kernel({declared}, unsigned *sums) {{\n  int t = threadIdx.x;\n"
    if case.wrapper.startswith("kernel"):
        return f"{template}{opening}{code}\n  sums[t] = sum;\n}}", f"kernel{tag}"
    if "lambda" in case.wrapper or "method" in case.wrapper:
        # A call might change a member or a capture, which would rule most edits out.
        code = re.sub(r"= mix\(sum, (.*)\);", r"= sum * 31 + unsigned(long((\1) * 16.0));", code)
    body = f"{{\n{code}\n  return sum;\n}}"
    if "lambda" in case.wrapper:
        # Its first parameter hides another of the kernel's than the first.
        kind, name = [each for each in parameters if each[0].endswith("*") or each[1] == "n"][:2][
            -1
        ]
        own = f"auto {name}" if "generic" in case.wrapper else f"{kind}{name}"
        return f"{opening}auto work = [&]({own}) {body};\n  sums[t] = work({name});\n}}", "kernel"
    if "method" in case.wrapper:
        members = "".join(f"{kind}{name};\n" for kind, name in parameters)
        job = f"{template}struct Job {{\n{members}__device__ unsigned work(int t) {body}\n}};"
        return f"{job}\n{opening}  sums[t] = Job{tag}{{{passed}}}.work(t);\n}}", "kernel"
    space = "__host__ __device__" if case.wrapper == "host device" else "__device__"
    function = f"{template}{space} unsigned work({declared}, int t) {body}"
    return f"{function}\n{opening}  sums[t] = work{tag}({passed}, t);\n}}", "kernel"


def render(number: int, case: KernelCase) -> str:
    parameters, arguments, before, after = [], [], [], []
    for seed, buffer in enumerate([*case.buffers, Buffer("sums", "unsigned", "4")]):
        name, kind = buffer.name, buffer.type
        before.append(f"{kind} *{name} = upload<{kind}>({buffer.length}, {seed} + n);")
        after.append(f"report({name}, {buffer.length});")
    for buffer in case.buffers:
        for name in filter(None, [buffer.name, buffer.alias]):
            parameters.append((f"{buffer.type} *", name))
            arguments.append(buffer.name)
    for kind, name in case.by_value:
        before += [f"{kind} {name};", "unsigned state = n;", f"randomize({name}, state);"]
    for kind, name in [*case.by_value, ("int", "n"), ("int", "m")]:
        parameters.append((f"{kind} ", name))
        arguments.append(name)
    device, kernel = device_code(case, parameters)
    launch = f"{kernel}<<<1, 4>>>({', '.join(arguments)}, sums);"
    host = "\n  ".join(["UNCHECKED void run(int n, int m) {", *before, launch, *after]) + "\n}"
    return case_namespace(number, case.title, f"{case.declarations}{device}\n{host}")


def program(cases: Sequence[KernelCase]) -> str:
    """Prints a line per case and size: their numbers, then digests of the buffers."""
    runs = "".join(f"    start({k}, n);\n    case{k}::run(n, n / 2);\n" for k in range(len(cases)))
    return f"""#include "buffers.cuh"

{chr(10).join(render(number, case) for number, case in enumerate(cases))}
static void start(int number, int n) {{
  std::printf("\\n%d %d", number, n);
  std::fflush(stdout);
}}

int main() {{
  const int sizes[] = {{{", ".join(map(str, SIZES))}}};
  for (int n : sizes) {{
{runs}  }}
}}
"""
