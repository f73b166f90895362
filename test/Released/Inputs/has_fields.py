"""Fails unless the second JSON file has every field of the first, with the same type."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path


def fields(value: object, path: str = "") -> Iterator[str]:
    yield f"{path}: {type(value).__name__}"
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from fields(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from fields(inner, f"{path}[]")


if __name__ == "__main__":
    old, new = (set(fields(json.loads(Path(name).read_text()))) for name in sys.argv[1:])
    sys.exit("\n".join(f"lost {field}" for field in sorted(old - new)) or None)
