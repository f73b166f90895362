"""Checks that one hazard, and nothing else, keeps a kernel's input from `__restrict__`.

Each `#--- name` of the file starts a program. It is written twice: with its lines that start
with `!`, where `in` of the kernel `k` must be left alone, and with those that start with `?`,
where it must be proved. A `#refusal` line gives words that the reason must have. Options after
the folder go to `cuahead check`.
"""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

CHECK = "cuahead check --whole-program --rules=restrict --no-verify --explain --format=json"
KERNEL = """static __global__ void k(const float *in, float *out) {
  out[threadIdx.x + 1] = in[threadIdx.x];
}
"""
FRESH = "inline float *fresh() { float *made; cudaMalloc(&made, 4096); return made; }\n"


def program(case: str, mark: str) -> str:
    lines = [
        line[1:] if line.startswith(mark) else line
        for line in case.splitlines(keepends=True)
        if line.startswith(mark) or not line.startswith(("!", "?", "#refusal"))
    ]
    includes = [line for line in lines if line.startswith("#include")]
    rest = "".join(line for line in lines if line not in includes)
    return "".join(includes) + FRESH + ("" if "void k(" in rest else KERNEL) + rest


def main() -> None:
    source, folder, *options = sys.argv[1:]
    _, *parts = re.split(r"^#--- (\S+)\n", Path(source).read_text(), flags=re.M)
    cases = dict(zip(parts[::2], parts[1::2], strict=True))
    shutil.rmtree(folder, ignore_errors=True)
    Path(folder).mkdir(parents=True)
    for name, case in cases.items():
        Path(folder, f"{name}.hazard.cu").write_text(program(case, "!"))
        Path(folder, f"{name}.safe.cu").write_text(program(case, "?"))
    checked = subprocess.run([*CHECK.split(), folder, *options], stdout=subprocess.PIPE)
    report = json.loads(checked.stdout)
    found = {
        Path(each["location"]["file"]).stem: each
        for each in report["findings"]
        if each.get("rule") == "restrict" and each.get("subject") == "parameter in"
    }
    mistakes = [f"{each['file']}: {each['errors'][0]['message']}" for each in report["failures"]]
    for name, case in cases.items():
        hazard, safe = (found.get(f"{name}.{kind}", {}) for kind in ("hazard", "safe"))
        reasons = " ".join(each.get("message", "") for each in [hazard, *hazard.get("notes", [])])
        if not hazard or hazard["outcome"] == "rewrite":
            mistakes.append(f"WRONG: {name}")
        elif any(words not in reasons for words in re.findall(r"^#refusal (.*)", case, re.M)):
            mistakes.append(f"another reason: {name}: {reasons}")
        if safe.get("outcome") != "rewrite":
            mistakes.append(f"missed: {name}: {safe.get('message')}")
    sys.exit("\n".join(mistakes) or None)


if __name__ == "__main__":
    main()
