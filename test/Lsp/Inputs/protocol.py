"""Sends what a faulty or impatient editor might, and prints each answer.

usage: protocol.py SOURCE
"""

import sys
from pathlib import Path

from editor import Editor, Json, position


def report(label: str, response: Json) -> None:
    error = response.get("error")
    print(f"{label}:", f"{error['code']} {error['message']}" if error else "answered")


def send_malformed(editor: Editor, source: Path) -> None:
    for label, body in {
        "not JSON": b"{]",
        "empty": b"",
        "not an object": b"[1]",
        "deep": b"[" * 1_000_000,
        "not text": b"\xff\xfe\x00",
    }.items():
        editor.send_body(body)
        report(label, editor.response(None))
    editor.send_bytes(b"Content-Length: 99999999999999\r\n\r\n")
    report("huge", editor.response(None))
    editor.send_bytes(b"Content-Length: many\r\n\r\n{}")
    editor.send_bytes(b'Content-Length: 3\r\n\r\n{"method": "longer than it says"}')
    report("wrong length", editor.response(None))
    editor.send({"id": 1000})
    report("no method", editor.response(1000))
    report("unknown", editor.response(editor.ask("textDocument/rename", {})))

    for method in ("didOpen", "didChange", "didClose"):
        for parameters in (None, 7, {"textDocument": {"uri": "untitled:1", "text": ""}}):
            editor.notify(f"textDocument/{method}", parameters)
    editor.notify("$/cancelRequest", {"id": 12345})
    editor.notify("$/cancelRequest")
    here = editor.at(source, "")
    variants: dict[str, Json] = {
        "no position": {"position": "here"},
        "not open": {"textDocument": {"uri": source.with_name("other.cu").as_uri()}},
        "far away": {"position": {"line": 10**6, "character": 10**6}},
        "negative": {"position": {"line": -1, "character": -1}},
    }
    for label, changed in variants.items():
        report(label, editor.response(editor.ask("textDocument/hover", here | changed)))


def interrupt(editor: Editor, source: Path) -> None:
    text = editor.buffers[source].text
    editor.change(source, text + "\n")
    request = editor.ask("textDocument/codeAction", editor.at(source, "float *in"))
    editor.notify("$/cancelRequest", {"id": request})
    report("cancelled", editor.response(request))
    request = editor.ask("textDocument/codeAction", editor.at(source, "float *in"))
    editor.change(source, text)
    report("overtaken", editor.response(request))


def type_slowly(editor: Editor, source: Path) -> None:
    text = editor.buffers[source].text
    for length in range(0, len(text), 37):
        editor.change(source, text[:length])
        editor.diagnostics(source)
    # The rest arrives as a change to a range.
    buffer = editor.buffers[source]
    end = position(buffer.text, len(buffer.text))
    change = {"range": {"start": end, "end": end}, "text": text[len(buffer.text) :]}
    buffer.text, buffer.version = text, buffer.version + 1
    document = {"uri": source.as_uri(), "version": buffer.version}
    editor.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})
    print("typed:", editor.actions(source, "float *in")[0]["title"])


def main() -> None:
    source = Path(sys.argv[1]).absolute()
    editor = Editor()
    report("too early", editor.response(editor.ask("textDocument/hover", {})))
    editor.start(source.parent)
    report("twice", editor.response(editor.ask("initialize", {})))
    editor.open(source)
    send_malformed(editor, source)
    interrupt(editor, source)
    type_slowly(editor, source)
    print("status after shutdown:", editor.stop())

    editor = Editor()
    editor.start(source.parent)
    editor.process.communicate(b"Content-Length: 100\r\n\r\n{")
    print("status when the editor vanishes:", editor.process.returncode)


if __name__ == "__main__":
    main()
