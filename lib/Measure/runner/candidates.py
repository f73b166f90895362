"""The rewrites to choose from, as Measure/Bundle.cpp writes them, and the sources they give."""

import base64
import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from commands import MeasureError
from kernel_names import count_parameters, kernel_name

Entry = dict[str, Any]
"""Names one proposal in the tuning file: its function, rule, subject and fingerprint."""


class Kernel(NamedTuple):
    """One definition in the source."""

    name: str
    signature: str
    parameters: int | None
    """None if its instances differ in that."""


def definitions_of(instance: str, kernels: list[Kernel]) -> list[Kernel]:
    """Those that a launched instance may be of, as Rules/Observed.cpp finds them."""
    name = kernel_name(instance)
    namesakes = [kernel for kernel in kernels if kernel.name == name]
    spelled = instance.replace(" ", "")
    exact = [k for k in namesakes if (k.name + k.signature).replace(" ", "") == spelled]
    count = count_parameters(instance)
    return exact or [k for k in namesakes if count is None or k.parameters in (None, count)]


class Strategy(NamedTuple):
    """For a coarsened kernel, `into` is the form and `distance` the factor."""

    into: str
    distance: int
    wide: bool = False

    @property
    def coarsens(self) -> bool:
        return self.into in ("packs", "loads-first", "in-turn")

    def fields(self) -> dict[str, Any]:
        """As the tuning file has it."""
        return {"form": self.into, "factor": self.distance} if self.coarsens else self._asdict()


class Edit(NamedTuple):
    file: str
    begin: int
    end: int
    pieces: tuple[tuple[bytes, int, int], ...]
    """Literal text, each followed by a range of the original, inside which other edits apply."""

    def rank(self) -> tuple[int, bool, int, bool]:
        """An edit sorts before those that it copies, and an insertion before its neighbour."""
        copies_all = any(begin <= self.begin and self.end <= end for _, begin, end in self.pieces)
        return self.begin, self.begin != self.end, -self.end, not copies_all


@dataclass(eq=False)
class Site:
    """What one decision is about: a loop, a variable, or a whole kernel."""

    rule: str
    label: str
    kernels: list[str]
    """The instances that run it. A kernel that is not launched stands for itself."""
    entries: list[Entry]
    definitions: list[Kernel] = field(default_factory=list)
    options: list["Option"] = field(default_factory=list)

    @property
    def has_strategies(self) -> bool:
        return self.options[0].strategy is not None

    @property
    def is_budget(self) -> bool:
        return self.options[0].budget is not None


@dataclass(eq=False)
class Option:
    """One way to rewrite a site."""

    number: int
    site: Site
    strategy: Strategy | None
    default: bool
    """What `fix` does untuned."""
    edits: list[Edit]
    helpers: list[str]
    """The helper headers that the edits include."""
    conflicts: set[int]
    budget: int | None = None
    """The registers that it lets a thread have."""

    def __hash__(self) -> int:
        return self.number

    def __str__(self) -> str:
        if self.budget:
            return f"up to {self.budget} registers"
        if not self.strategy:
            return self.site.label
        into, distance, wide = self.strategy
        if self.strategy.coarsens:
            return f"{self.site.label} coarsened by {distance} ({into})"
        if into == "batch":
            return f"{self.site.label} in batches of {distance}"
        return f"{self.site.label} {distance} ahead into {into}{' (wide)' if wide else ''}"


Selection = frozenset[Option]
"""At most one option for each site. The other sites are left alone."""
UNCHANGED: Selection = frozenset()


def in_order(selection: Iterable[Option]) -> list[Option]:
    return sorted(selection, key=lambda option: option.number)


def describe(selection: Iterable[Option]) -> str:
    return ", ".join(map(str, in_order(selection)))


def read_edit(edit: dict[str, Any]) -> Edit:
    pieces = tuple((base64.b64decode(text), begin, end) for text, begin, end in edit["pieces"])
    return Edit(edit["file"], edit["begin"], edit["end"], pieces)


def splice(text: bytes, edits: list[Edit], begin: int, end: int) -> bytes:
    """`text[begin:end]`, with those of `edits` that lie inside it. Outer edits come first."""
    parts = []
    for index, edit in enumerate(edits):
        if begin <= edit.begin and edit.end <= end:
            parts.append(text[begin : edit.begin])
            for literal, start, stop in edit.pieces:
                parts += [literal, splice(text, edits[index + 1 :], start, stop)]
            begin = edit.end
    return b"".join([*parts, text[begin:end]])


class Bundle:
    def __init__(self, folder: Path) -> None:
        text = (folder / "candidates.json").read_bytes()
        data = json.loads(text)
        self.digest = hashlib.sha256(text).hexdigest()
        self.nvcc: str = data["nvcc"]
        self.built_for: list[str] = data["built_for"]
        self.sources: dict[str, str] = data["sources"]
        self.includers: dict[str, list[str]] = data["includers"]
        self.editable: list[str] = data["editable"]
        self.proposals: list[Entry] = data["proposals"]
        self.helper_text = base64.b64decode(data["helper_text"])
        self.kernels = [Kernel(**kernel) for kernel in data["kernels"]]
        self.sites: list[Site] = []
        for item in data["sites"]:
            definitions = [self.kernels[index] for index in item["kernels"]]
            site = Site(item["rule"], item["label"], [], item["entries"], definitions)
            site.options = [
                Option(
                    option["number"],
                    site,
                    Strategy(**option["strategy"]) if "strategy" in option else None,
                    option["default"],
                    [read_edit(edit) for edit in option["edits"]],
                    option["helpers"],
                    set(option["conflicts"]),
                    option.get("budget"),
                )
                for option in item["options"]
            ]
            self.sites.append(site)

    def attribute(self, instances: Iterable[str]) -> None:
        """Tells each site which of the launched instances run it."""
        launched: dict[Kernel, list[str]] = {}
        for instance in sorted(instances):
            for kernel in definitions_of(instance, self.kernels):
                launched.setdefault(kernel, []).append(instance)
        for site in self.sites:
            spare = ([kernel.name + kernel.signature] for kernel in site.definitions)
            site.kernels = sorted(set().union(*map(launched.get, site.definitions, spare)))

    def check_sources(self, root: Path) -> None:
        """The proofs hold only for the text that they were made from."""
        for name, digest in self.sources.items():
            if not (root / name).is_file():
                raise MeasureError(
                    f"{name} is missing: run this in the folder it was exported from"
                )
            if hashlib.sha256((root / name).read_bytes()).hexdigest() != digest:
                raise MeasureError(f"{name} has changed since it was analysed: start again")

    def rewrite(self, root: Path, selection: Selection) -> dict[str, bytes]:
        """The files under `root` that the selection changes or adds."""
        edits = sorted(
            {edit for option in selection for edit in option.edits},
            key=lambda edit: (edit.rank(), edit),
        )
        files = {name: self.helper_text for option in selection for name in option.helpers}
        for name in {edit.file for edit in edits}:
            text = (root / name).read_bytes()
            files[name] = splice(text, [e for e in edits if e.file == name], 0, len(text))
        return files
