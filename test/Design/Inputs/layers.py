"""Prints each #include that goes against the dependencies in lib/CMakeLists.txt."""

import re
import sys
from pathlib import Path

LIBRARY = re.compile(r"^cuahead_library\((\w+)( AST)?(?: USES ([\w ]+))?\)", re.MULTILINE)


def main() -> None:
    root = Path(sys.argv[1])
    visible: dict[str, set[str]] = {}
    for folder, sees_ast, uses in LIBRARY.findall((root / "CMakeLists.txt").read_text()):
        visible[folder] = {folder}.union(*(visible[each] for each in uses.split()))
        for source in sorted((root / folder).rglob("*")):
            text = source.read_text() if source.suffix in (".h", ".cpp") else ""
            for header in re.findall(r'^#include "(\w+/.*)"', text, re.MULTILINE):
                first = header.split("/")[0]
                if first == "clang":
                    allowed = sees_ast or not header.startswith("clang/AST/")
                else:
                    allowed = first == "llvm" or first in visible[folder]
                if not allowed:
                    print(f"{source.relative_to(root)} includes {header}")
    print(f"{len(visible)} folders")


if __name__ == "__main__":
    main()
