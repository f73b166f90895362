"""What profiling and tuning share in talking to the user."""

import argparse
import json
import os
import sys
from pathlib import Path


def report(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_options(parser: argparse.ArgumentParser, folder: Path) -> argparse.Namespace:
    """Those on the command line override those that were exported to the folder."""
    exported = (folder / "arguments").read_bytes().split(b"\0")
    return parser.parse_args([*(os.fsdecode(each) for each in exported if each), *sys.argv[1:]])


def duration(nanoseconds: float) -> str:
    return f"{nanoseconds / 1e6:.3f} ms"


def render_rows(rows: list[list[str]]) -> list[str]:
    """A table whose first and last columns are text, and the others figures."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:-1], widths[1:]), row[-1]])
        for row in rows
    ]


def json_line(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def replace_file(path: Path, text: str) -> None:
    target = path.resolve()
    unfinished = target.with_name(f"{target.name}.new")
    unfinished.write_text(text, "utf-8")
    unfinished.replace(target)
