"""lit configuration. `./dev test` runs it.

Parameters: `--param build=DIR` (build/ by default) and `--param llvm=PREFIX`
(by default the LLVM that the build folder was configured with).
"""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import lit.formats

tests = Path(__file__).resolve().parent
source = tests.parent
build = Path(lit_config.params.get("build", source / "build")).resolve()


def find_llvm() -> Path:
    if "llvm" in lit_config.params:
        return Path(lit_config.params["llvm"])
    cache = build / "CMakeCache.txt"
    if cache.exists():
        found = re.search(r"^LLVM_DIR:\w+=(.+)/lib/cmake/llvm$", cache.read_text(), re.M)
        if found:
            return Path(found[1])
    return Path("/usr/lib/llvm-22")


llvm = find_llvm()

config.name = "cuahead"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".cu", ".test"]
config.excludes = ["Inputs", "bench"]
config.test_source_root = str(tests)
config.test_exec_root = str(build / "test")

# conda-forge keeps FileCheck and its kin under libexec.
folders = [build / "bin", llvm / "bin", llvm / "libexec" / "llvm"]
path = os.pathsep.join([*map(str, folders), os.environ["PATH"], "/usr/local/cuda/bin"])
for tool in ("FileCheck", "not", "split-file", "count", "nvcc"):
    if not shutil.which(tool, path=path):
        lit_config.fatal(f"{tool} was not found: run ./dev setup")

config.environment["PATH"] = path
config.environment["XDG_CACHE_HOME"] = str(build / "test" / "cache")
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
# What a test prints must not depend on how long it takes.
config.environment["CUAHEAD_PROGRESS"] = "86400"

cuda = Path(shutil.which("nvcc", path=path)).resolve().parents[1]
if (cuda / "lib64" / "libnvrtc.so").exists():
    config.available_features.add("nvrtc")
if shutil.which("chromium", path=path):
    config.available_features.add("chromium")

config.substitutions.append(
    ("%pretend", "%python -S " + shlex.quote(str(tests / "Profile" / "Inputs" / "pretend.py")))
)
# Enters a fresh copy of a small program, with its profile.
config.substitutions.insert(
    0,
    (
        "%profiled",
        "rm -rf %t %t.*; cp -r %source/test/Profile/Inputs/solver %t; cd %t; "
        'cuahead profile --run "%pretend solver.times" > %t.table',
    ),
)
# Gives each "the cause is here" the reason that it locates.
config.substitutions.append(
    ("%causes", "awk '/ left alone: /{why=$0} /the cause is here/{$0=$0 \" \" why} 1'")
)
config.substitutions += [
    (name, shlex.quote(str(value)))
    for name, value in {
        "%python": sys.executable,
        "%cxx": llvm / "bin" / "clang++",
        "%cuda": cuda,
        "%runtime": source / "lib" / "Runtime",
        "%source": source,
        "%build": build,
    }.items()
]
