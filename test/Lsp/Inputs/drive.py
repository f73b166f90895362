"""Acts out the `DO:` lines of a test in an editor, and prints what the editor would show.

usage: drive.py TEST FOLDER [SERVER_ARGUMENTS...]

Each line names a method of Session, with its arguments quoted as in a shell.
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path

from editor import CAPABILITIES, Editor, Json, offset


class Session:
    def __init__(self, root: Path, arguments: list[str]) -> None:
        self.root = root
        self.editor = Editor(arguments)

    def start(self, *traits: str) -> None:
        self.editor.start(
            None if "rootless" in traits else self.root, {} if "plain" in traits else CAPABILITIES
        )

    def open(self, file: str) -> None:
        self.editor.open(self.root / file)

    def close(self, file: str) -> None:
        path = self.root / file
        del self.editor.buffers[path]
        self.editor.notify("textDocument/didClose", {"textDocument": {"uri": path.as_uri()}})
        self.editor.receive_until(lambda: "version" not in self.editor.published[path])
        print(len(self.editor.published[path]["diagnostics"]), "left")

    def replace(self, file: str, old: str, new: str) -> None:
        text = self.editor.buffers[self.root / file].text
        assert old in text
        self.editor.change(self.root / file, text.replace(old, new.replace("\\n", "\n"), 1))

    def paste(self, file: str, source: str) -> None:
        self.editor.change(self.root / file, (self.root / source).read_text())

    def save(self) -> None:
        for path, buffer in self.editor.buffers.items():
            buffer.write(path)
            self.editor.notify("textDocument/didSave", {"textDocument": {"uri": path.as_uri()}})

    def shell(self, command: str) -> None:
        """The server is not told of what this changes."""
        subprocess.run(command, shell=True, check=True, cwd=self.root)

    def hints(self, file: str) -> None:
        path = self.root / file
        text = self.editor.buffers[path].text
        found = self.editor.diagnostics(path)
        for hint in found:
            start, end = hint["range"]["start"], hint["range"]["end"]
            severity = ["error", "warning", "information", "hint"][hint["severity"] - 1]
            marked = text[offset(text, start) : offset(text, end)]
            print(f"{start['line'] + 1}: {severity} {hint['code']} `{marked}`: {hint['message']}")
        print(len(found), "in all")

    def settle(self, file: str) -> None:
        """Waits for the index, and then for nvcc."""
        self.editor.diagnostics(self.root / file)
        self.editor.actions(self.root / file, only="source.fixAll")

    def hover(self, file: str, words: str) -> None:
        shown = self.editor.call("textDocument/hover", self.editor.at(self.root / file, words))
        print(shown["contents"]["value"] if shown else "nothing")

    def actions(self, file: str, words: str) -> None:
        found = self.editor.actions(self.root / file, words)
        for action in found:
            print(action["title"] if "edit" in action else action["disabled"]["reason"])
        print(len(found), "in all")

    def apply(self, file: str, words: str, title: str) -> None:
        found = self.editor.actions(self.root / file, words)
        self.editor.apply(next(x for x in found if re.search(title, x["title"]))["edit"])

    def fix_all(self, file: str) -> None:
        (action,) = self.editor.actions(self.root / file, only="source.fixAll")
        self.editor.apply(action["edit"])

    def show(self, file: str) -> None:
        print(self.editor.buffers[self.root / file].text)

    def messages(self) -> None:
        for message in self.editor.notifications:
            shown: Json = message["params"].get("value", message["params"])
            print(*(shown[key] for key in ("kind", "title", "message") if key in shown))
        self.editor.notifications.clear()


def main() -> int:
    test, folder, *arguments = sys.argv[1:]
    session = Session(Path(folder).absolute(), arguments)
    for line in re.findall(r"^DO: (.*)", Path(test).read_text(), re.M):
        print(">", line, flush=True)
        method, *words = shlex.split(line)
        getattr(session, method)(*words)
    return session.editor.stop()


if __name__ == "__main__":
    sys.exit(main())
