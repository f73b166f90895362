"""A small editor that talks to `cuahead lsp`, for tests and benchmarks."""

import json
import re
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

Json = dict[str, Any]

CAPABILITIES: Json = {
    "window": {"workDoneProgress": True},
    "textDocument": {
        "hover": {"contentFormat": ["markdown", "plaintext"]},
        "codeAction": {"disabledSupport": True},
    },
    "workspace": {"workspaceEdit": {"documentChanges": True, "resourceOperations": ["create"]}},
}


def position(text: str, offset: int) -> Json:
    lines = re.split(r"\r\n|\r|\n", text[:offset])
    return {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le")) // 2}


def offset(text: str, place: Json) -> int:
    start = [0, *(found.end() for found in re.finditer(r"\r\n|\r|\n", text))][place["line"]]
    units = text[start:].encode("utf-16-le")[: 2 * place["character"]]
    return start + len(units.decode("utf-16-le"))


def path_of(uri: str) -> Path:
    return Path(unquote(uri.removeprefix("file://")))


@dataclass
class Buffer:
    """A file's text without its byte order mark, as an editor holds it."""

    text: str
    encoding: str = "utf-8"
    version: int = 0

    @staticmethod
    def read(path: Path) -> "Buffer":
        data = path.read_bytes() if path.exists() else b""
        encoding = "utf-8-sig" if data.startswith(b"\xef\xbb\xbf") else "utf-8"
        try:
            return Buffer(data.decode(encoding), encoding)
        except UnicodeDecodeError:
            return Buffer(data.decode("latin-1"), "latin-1")

    def write(self, path: Path) -> None:
        path.write_bytes(self.text.encode(self.encoding))


class Editor:
    def __init__(self, arguments: Sequence[str] = (), program: str = "cuahead") -> None:
        self.process = subprocess.Popen(
            [program, "lsp", *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.buffers: dict[Path, Buffer] = {}
        self.published: dict[Path, Json] = {}
        self.notifications: list[Json] = []
        self.responses: dict[int | None, Json] = {}
        self.requests = 0

    def send_bytes(self, data: bytes) -> None:
        assert self.process.stdin
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send_body(self, body: bytes) -> None:
        self.send_bytes(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def send(self, message: Json) -> None:
        self.send_body(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def notify(self, method: str, parameters: Any = None) -> None:
        self.send({"method": method, "params": parameters})

    def ask(self, method: str, parameters: Any = None) -> int:
        self.requests += 1
        self.send({"id": self.requests, "method": method, "params": parameters})
        return self.requests

    def receive_until(self, done: Callable[[], bool]) -> None:
        assert self.process.stdout
        while not done():
            header = self.process.stdout.readline()
            if not header:
                raise EOFError(f"the server stopped with status {self.process.wait()}")
            self.process.stdout.readline()
            message = json.loads(self.process.stdout.read(int(header.split(b":")[1])))
            if "method" not in message:
                self.responses[message["id"]] = message
            elif "id" in message:
                self.send({"id": message["id"], "result": None})
            elif message["method"] == "textDocument/publishDiagnostics":
                self.published[path_of(message["params"]["uri"])] = message["params"]
            else:
                self.notifications.append(message)

    def response(self, request: int | None) -> Json:
        self.receive_until(lambda: request in self.responses)
        return self.responses.pop(request)

    def call(self, method: str, parameters: Any = None) -> Any:
        return self.response(self.ask(method, parameters))["result"]

    def start(self, root: Path | None, capabilities: Json = CAPABILITIES) -> None:
        self.call("initialize", {"rootUri": root and root.as_uri(), "capabilities": capabilities})
        self.notify("initialized", {})

    def stop(self) -> int:
        self.call("shutdown")
        self.notify("exit")
        self.process.communicate()
        return self.process.returncode

    def open(self, path: Path) -> None:
        self.buffers[path] = Buffer.read(path)
        document = {"uri": path.as_uri(), "version": 0, "text": self.buffers[path].text}
        self.notify("textDocument/didOpen", {"textDocument": document})

    def change(self, path: Path, text: str) -> None:
        buffer = self.buffers[path]
        buffer.text = text
        buffer.version += 1
        document = {"uri": path.as_uri(), "version": buffer.version}
        self.notify(
            "textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]}
        )

    def diagnostics(self, path: Path) -> list[Json]:
        """Waits for those of the text as it is now."""
        version = self.buffers[path].version
        self.receive_until(lambda: self.published.get(path, {}).get("version") == version)
        return list(self.published[path]["diagnostics"])

    def at(self, path: Path, words: str) -> Json:
        """Parameters of a request at the first occurrence of `words`."""
        text = self.buffers[path].text
        place = position(text, text.index(words))
        return {
            "textDocument": {"uri": path.as_uri()},
            "position": place,
            "range": {"start": place, "end": place},
        }

    def actions(self, path: Path, words: str = "", only: str = "quickfix") -> list[Json]:
        context = {"diagnostics": [], "only": [only]}
        found = self.call("textDocument/codeAction", {**self.at(path, words), "context": context})
        return found or []

    def apply(self, edit: Json) -> None:
        """Changes open files in their buffers, and others on disk."""
        steps = edit.get("documentChanges") or [
            {"textDocument": {"uri": uri}, "edits": edits} for uri, edits in edit["changes"].items()
        ]
        for step in steps:
            if step.get("kind") == "create":
                path_of(step["uri"]).touch(exist_ok=False)
                continue
            path = path_of(step["textDocument"]["uri"])
            buffer = self.buffers.get(path) or Buffer.read(path)
            assert step["textDocument"].get("version") in (None, buffer.version)
            text = buffer.text
            for change in reversed(step["edits"]):
                begin, end = (offset(buffer.text, change["range"][x]) for x in ("start", "end"))
                text = text[:begin] + change["newText"] + text[end:]
            if path in self.buffers:
                self.change(path, text)
            else:
                Buffer(text, buffer.encoding).write(path)
