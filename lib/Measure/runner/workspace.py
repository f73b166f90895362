"""Builds and runs selections in copies of the user's tree, which is only ever read.

Every command runs in WORK/tree, so that the paths a build records stay valid. A finished build
waits in WORK/builds, and is renamed into place for each run.
"""

import hashlib
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from candidates import UNCHANGED, Bundle, Selection, in_order
from commands import MeasureError, execute, last_lines

# These record absolute paths: a copy of them would build the user's tree, not the copy.
CONFIGURED = {"CMakeCache.txt", "CMakeFiles", "meson-private"}
PROJECT_FILES = {"CMakeLists.txt", "meson.build"}
KEPT_BUILDS = 8


def copy_project(root: Path, copy: Path, skipped: list[Path]) -> None:
    def is_build_folder(path: Path) -> bool:
        def holds(names: set[str]) -> bool:
            return any((path / name).exists() for name in names)

        return not path.is_symlink() and holds(CONFIGURED) and not holds(PROJECT_FILES)

    def ignored(folder: str, names: list[str]) -> list[str]:
        return [
            path.name
            for path in (Path(folder, name) for name in names)
            if path.name in {".git", *CONFIGURED}
            or path in skipped
            or not (path.is_symlink() or path.is_file() or path.is_dir())
            or is_build_folder(path)
        ]

    shutil.copytree(root, copy, symlinks=True, ignore=ignored)
    for link in [path for path in copy.rglob("*") if path.is_symlink()]:
        target = Path(os.path.realpath(root / link.relative_to(copy)))
        link.unlink()
        inside = target.is_relative_to(root)
        link.symlink_to(copy / target.relative_to(root) if inside else target)


def clone(source: Path, copy: Path) -> None:
    subprocess.run(["cp", "-a", "--reflink=auto", source, copy], check=True)


def name_of(selection: Selection) -> str:
    numbers = " ".join(str(option.number) for option in in_order(selection))
    return hashlib.sha256(numbers.encode()).hexdigest()[:16]


class Workspace:
    def __init__(self, bundle: Bundle, root: Path, folder: Path, build_command: str) -> None:
        self.bundle, self.root, self.build_command = bundle, root, build_command
        self.tree, self.builds = folder / "tree", folder / "builds"
        # The original, built but never run, so that no run finds another's results.
        self.seed = folder / "seed"
        self.log = folder / "build.log"
        self.builds.mkdir(exist_ok=True)
        self.discard_tree()

    def discard_tree(self) -> None:
        if self.tree.exists():
            shutil.rmtree(self.tree)

    def prepare(self, skipped: list[Path]) -> None:
        """Builds the original, and makes sure that the build command reads the copy."""
        for earlier in [*self.builds.iterdir(), self.seed]:
            shutil.rmtree(earlier, ignore_errors=True)
        copy_project(self.root, self.tree, skipped)
        if failure := execute(self.build_command, self.tree, self.log):
            raise MeasureError(
                f"the build {failure} on the unchanged sources. It runs in a copy of the current "
                f"folder without .git and configured build folders{last_lines(self.log)}"
            )
        clone(self.tree, self.seed)
        self.write(dict.fromkeys(self.bundle.includers, b"#error cuahead tests the build\n"))
        if not execute(self.build_command, self.tree, self.log):
            raise MeasureError(
                "the build succeeds even with errors in the sources, so it does not compile "
                "the copy that it runs in: use relative paths in --build"
            )
        self.discard_tree()

    def write(self, files: dict[str, bytes]) -> None:
        for name, text in files.items():
            (self.tree / name).parent.mkdir(parents=True, exist_ok=True)
            # It may be read-only, or a link to a file outside the copy.
            (self.tree / name).unlink(missing_ok=True)
            (self.tree / name).write_bytes(text)
            # Many makefiles do not know which headers a file includes.
            for includer in self.bundle.includers.get(name, []):
                if (self.tree / includer).exists():
                    os.utime(self.tree / includer)

    def is_built(self, selection: Selection) -> bool:
        return (self.builds / name_of(selection)).exists()

    def build(self, selection: Selection) -> str | None:
        """Says how the build failed, if it did."""
        by_last_use = sorted(self.builds.iterdir(), key=lambda path: path.stat().st_ctime_ns)
        for old in by_last_use[: 1 - KEPT_BUILDS]:
            old.rename(self.tree)
            self.discard_tree()
        clone(self.seed, self.tree)
        if selection != UNCHANGED:
            self.bundle.check_sources(self.root)
            self.write(self.bundle.rewrite(self.root, selection))
            if failure := execute(self.build_command, self.tree, self.log):
                self.discard_tree()
                return failure
        self.tree.rename(self.builds / name_of(selection))
        return None

    @contextmanager
    def opened(self, selection: Selection) -> Iterator[Path]:
        (self.builds / name_of(selection)).rename(self.tree)
        yield self.tree
        self.tree.rename(self.builds / name_of(selection))
