"""Fails unless cuahead's device pass has the compiler's macros that nvcc's has.

usage: same_macros.py NVCC FLAG...
"""

import re
import subprocess
import sys
from pathlib import Path

# The C++ library is read as Clang reads it, so its own macros may differ.
OF_COMPILERS = re.compile(
    r"__(CUDA_ARCH|CUDACC|CUDA_API_VER|NVCC|GNUC|GNUG|GXX|cpp_(?!lib)|cplusplus|OPTIMIZE|AVX|PIC|x86)\w*"
)
OF_CLANG = "__clang__ __clang_major__ __llvm__ __CUDA__ __NVPTX__ __has_warning CUDA_VERSION"
MAYBE = "__CUDA_ARCH_SPECIFIC__ __CUDA_ARCH_FAMILY_SPECIFIC__ __OPTIMIZE__ __CUDACC_RDC__"


def main() -> int:
    nvcc, *flags = sys.argv[1:]
    listed = subprocess.check_output(
        [nvcc, "-E", "-Xcompiler=-dM", "-x", "cu", "/dev/null", *flags], text=True
    )
    defined = dict(re.findall(r"^#define (\w+) ?(.*)$", listed, re.M))
    tests = [f"defined({name})" for name in (OF_CLANG + " " + MAYBE).split() if name not in defined]
    for name, value in defined.items():
        if OF_COMPILERS.fullmatch(name):
            tests.append(f"!defined({name})")
            if re.fullmatch(r"\d+L?", value):
                tests.append(f"{name} != {value}")
    assert len(tests) > 100
    lines = "".join(f"#if {test}\n#error {test}\n#endif\n" for test in tests)
    Path("same.cu").write_text(f"#include <vector>\n#ifdef __CUDA_ARCH__\n{lines}#endif\n")
    return subprocess.call(["cuahead", "check", "same.cu", "--no-verify", "--", *flags])


if __name__ == "__main__":
    sys.exit(main())
