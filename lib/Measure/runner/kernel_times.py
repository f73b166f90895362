"""Builds kernel_timer.cpp, and reads what it records."""

import re
import shlex
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from math import prod
from pathlib import Path

from commands import MeasureError, execute, last_lines
from kernel_names import instance_name, is_twin

STOP_FILE = "stop"


@dataclass
class Launches:
    """Those of one instance of a kernel that had one grid and one block."""

    instance: str
    nanoseconds: int
    count: int
    grid: tuple[int, ...]
    block: tuple[int, ...]
    registers: int
    """0 for a coarse twin."""
    shared: int
    arguments: dict[int, int]
    """The integers that all of them passed, by position."""

    @property
    def blocks(self) -> int:
        return prod(self.grid)

    def absorb(self, other: "Launches") -> None:
        self.nanoseconds += other.nanoseconds
        self.count += other.count
        self.registers = max(self.registers, other.registers)
        self.shared = max(self.shared, other.shared)
        self.arguments = dict(self.arguments.items() & other.arguments.items())


@dataclass
class Records:
    """What the timer wrote in one run, with all its processes merged."""

    launches: list[Launches] = field(default_factory=list)
    gpus: dict[str, str] = field(default_factory=dict)
    """Product names, by architecture."""
    multiprocessors: dict[str, int] = field(default_factory=dict)
    cut_short: int = 0
    """The processes that ended without running their exit handlers."""
    dropped: int = 0
    unfinished: int = 0

    def why_empty(self) -> str:
        if self.unfinished:
            return "every kernel was still running at the end"
        if self.cut_short:
            return "its processes ended without running their exit handlers"
        return "there is no usable GPU, or the run launches no kernel"

    def warnings(self) -> Iterator[str]:
        if self.cut_short:
            yield (
                f"{self.cut_short} of the run's processes ended without running their "
                "exit handlers, so their last launches may not have been timed"
            )
        if self.dropped:
            yield f"CUPTI dropped {self.dropped} records, so some launches were not timed"
        if self.unfinished:
            yield f"{self.unfinished} launches had not finished at the end, and were not timed"


def negligible(nanoseconds: Mapping[str, int]) -> int:
    """Less time than this is not worth an edit. Rules/Observed.cpp has the same limit."""
    return min(sum(nanoseconds.values()) // 100, max(nanoseconds.values()) // 10)


def build_timer(folder: Path, bundled_nvcc: str) -> Path:
    nvcc = shutil.which(bundled_nvcc) or shutil.which("nvcc")
    if not nvcc:
        raise MeasureError("nvcc was not found: put the CUDA Toolkit's bin folder on PATH")
    toolkit = Path(nvcc).resolve().parents[1]
    source, library = Path(__file__).with_name("kernel_timer.cpp"), folder / "kernel_timer.so"
    command = [
        nvcc,
        "-std=c++17",
        "-shared",
        "-cudart=none",
        "-Xcompiler=-fPIC",
        "kernel_timer.cpp",
    ]
    # NVIDIA's installers and its packages keep CUPTI in different places.
    for prefix in [toolkit / "extras" / "CUPTI", toolkit, *toolkit.glob("targets/*")]:
        command.append(f"-I{prefix}/include")
        for libraries in prefix.glob("lib*/libcupti.so"):
            command += [f"-L{libraries.parent}", f"-Xlinker=-rpath={libraries.parent}"]
    command += ["-lcupti", "-ldl", "-lpthread", "-o", library.name]
    shutil.copy(source, folder)
    log = folder / "timer.log"
    if execute(shlex.join(command), folder, log):
        raise MeasureError(
            f"the kernel timer does not build; it needs CUPTI in {toolkit}{last_lines(log)}"
        )
    return library


def timer_variables(timer: Path, times: Path) -> dict[str, str]:
    return {"CUDA_INJECTION64_PATH": str(timer), "CUAHEAD_TIMES": str(times)}


def lines_by_process(folder: Path) -> Iterator[list[str]]:
    for file in folder.iterdir():
        if file.name != STOP_FILE:
            # A killed process may leave half a line.
            yield file.read_text("utf-8", "replace").split("\n")[:-1]


def split_fields(text: str) -> tuple[dict[str, list[int]], str]:
    """The numbers of each leading `name=1,2`, and the rest."""
    fields = {}
    while found := re.match(r"(\w+)=(\S*) ", text):
        fields[found[1]] = [int(number) for number in re.findall(r"-?\d+", found[2])]
        text = text[found.end() :]
    return fields, text


def read_launches(text: str) -> Launches:
    nanoseconds, count, rest = text.split(" ", 2)
    fields, symbol = split_fields(rest)
    pairs = fields.get("arguments", [])
    return Launches(
        instance_name(symbol),
        int(nanoseconds),
        int(count),
        tuple(fields.get("grid", [1, 1, 1])),
        tuple(fields.get("block", [1, 1, 1])),
        0 if is_twin(symbol) else fields.get("registers", [0])[0],
        fields.get("shared", [0])[0],
        {} if is_twin(symbol) else dict(zip(pairs[::2], pairs[1::2], strict=True)),
    )


def read_records(folder: Path) -> Records:
    records = Records()
    shapes: dict[tuple[object, ...], Launches] = {}
    for lines in lines_by_process(folder):
        records.cut_short += bool(lines) and "end" not in lines
        for line in lines:
            match line.split(" ", 1):
                case ["gpu", text]:
                    architecture, _, rest = text.partition(" ")
                    fields, records.gpus[architecture] = split_fields(rest)
                    records.multiprocessors[architecture] = fields.get("multiprocessors", [0])[0]
                case ["kernel", text]:
                    new = read_launches(text)
                    known = shapes.setdefault((new.instance, new.grid, new.block), new)
                    if known is not new:
                        known.absorb(new)
                case ["dropped", count]:
                    records.dropped += int(count)
                case ["unfinished", count]:
                    records.unfinished += int(count)
                case ["error", text]:
                    raise MeasureError(f"CUPTI cannot time the kernels: {text}")
    records.launches = list(shapes.values())
    return records
