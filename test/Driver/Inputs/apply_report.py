"""Applies the fixes of a JSON or SARIF report, as another tool would."""

import base64
import json
import sys
from pathlib import Path
from typing import Any
from urllib.parse import unquote


def splice(path: Path, begin: int, end: int, new: bytes) -> None:
    old = path.read_bytes()
    path.write_bytes(old[:begin] + new + old[end:])


def apply_json(report: dict[str, Any]) -> None:
    for change in reversed(report["fix"]["replacements"]):
        new = change["text"].encode() if "text" in change else base64.b64decode(change["base64"])
        splice(Path(change["file"]), change["offset"], change["offset"] + change["length"], new)


def offset(path: Path, line: int, column: int) -> int:
    lines = path.read_bytes().splitlines(keepends=True)
    return sum(map(len, lines[: line - 1])) + len(lines[line - 1].decode()[: column - 1].encode())


def apply_sarif(run: dict[str, Any]) -> None:
    (result,) = run["results"]
    for change in result["fixes"][0]["artifactChanges"]:
        path = Path(unquote(change["artifactLocation"]["uri"]))
        for replacement in reversed(change["replacements"]):
            region, content = replacement["deletedRegion"], replacement["insertedContent"]
            if "binary" in content:
                begin, new = region["byteOffset"], base64.b64decode(content["binary"])
                end = begin + region["byteLength"]
            else:
                begin = offset(path, region["startLine"], region["startColumn"])
                end = offset(path, region["endLine"], region["endColumn"])
                new = content["text"].encode()
            splice(path, begin, end, new)
    for artifact in run["artifacts"]:
        Path(unquote(artifact["location"]["uri"])).write_text(artifact["contents"]["text"])


if __name__ == "__main__":
    loaded = json.load(sys.stdin)
    if "runs" in loaded:
        apply_sarif(loaded["runs"][0])
    else:
        apply_json(loaded)
