"""Builds kernel_timer.cpp, and reads what it records."""

import re
import shlex
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from commands import TuneError, execute, last_lines


@dataclass
class Run:
    """One run of the user's program, with all its processes merged."""

    failure: str | None = None
    kernels: dict[str, tuple[int, int]] = field(default_factory=dict)
    """Nanoseconds and launches, by name."""
    gpus: dict[str, str] = field(default_factory=dict)
    """Product names, by architecture."""
    cut_short: int = 0
    """The processes that ended without running their exit handlers."""
    output: str = ""
    """A digest of standard output."""
    seconds: float = 0
    registers: dict[str, int] = field(default_factory=dict)
    """The most that a thread had, by name. A coarse twin's are left out."""
    parameters: dict[str, list[int | None]] = field(default_factory=dict)
    """How many the launched overloads of each name have, where the symbol tells."""


def build_timer(folder: Path, bundled_nvcc: str) -> Path:
    nvcc = shutil.which(bundled_nvcc) or shutil.which("nvcc")
    if not nvcc:
        raise TuneError("nvcc was not found: put the CUDA Toolkit's bin folder on PATH")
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
    command += ["-lcupti", "-o", library.name]
    shutil.copy(source, folder)
    log = folder / "timer.log"
    if execute(shlex.join(command), folder, log):
        raise TuneError(
            f"the kernel timer does not build; it needs CUPTI in {toolkit}{last_lines(log)}"
        )
    return library


def is_twin(demangled: str) -> bool:
    return bool(re.search(r"\(cuahead::(Packs|LoadsFirst|InTurn)<", demangled))


def without_brackets(text: str) -> str:
    # Parentheses go first, as they hide the comparisons among template arguments.
    for innermost in (r"\([^()]*\)", r"<[^<>]*>"):
        removed = 1
        while removed:
            text, removed = re.subn(innermost, "", text)
    return text


def count_parameters(demangled: str) -> int | None:
    """The symbol of an `extern "C"` kernel has none."""
    if not demangled.endswith(")"):
        return None
    start = len(demangled) - 1
    while start > 0 and demangled[start:].count("(") != demangled[start:].count(")"):
        start -= 1
    listed = without_brackets(demangled[start + 1 : -1])
    return listed.count(",") + 1 if listed else 0


def kernel_name(demangled: str) -> str:
    """The qualified name alone, which is the same whatever a rewrite does to the parameters."""
    text = re.sub(r"\(anonymous namespace\)::|\[abi:\w+\]", "", demangled)
    name = without_brackets(text).strip().rpartition(" ")[2]
    # A coarse twin is timed as the kernel that it stands for.
    return name.removesuffix("_coarse") if is_twin(text) else name


def read_times(folder: Path) -> Run:
    run = Run()
    for file in folder.iterdir():
        # A killed process may leave half a line.
        lines = file.read_text("utf-8", "replace").split("\n")[:-1]
        run.cut_short += "end" not in lines
        for line in lines:
            match line.split(" "):
                case ["gpu", architecture, *words]:
                    run.gpus[architecture] = " ".join(words)
                case ["kernel", nanoseconds, launches, *words]:
                    name = kernel_name(" ".join(words))
                    time, count = run.kernels.get(name, (0, 0))
                    run.kernels[name] = time + int(nanoseconds), count + int(launches)
                case ["registers", registers, *words] if not is_twin(symbol := " ".join(words)):
                    name = kernel_name(symbol)
                    run.registers[name] = max(run.registers.get(name, 0), int(registers))
                    counts = run.parameters.setdefault(name, [])
                    if (parameters := count_parameters(symbol)) not in counts:
                        counts.append(parameters)
                case ["error", *words]:
                    raise TuneError(f"CUPTI cannot time the kernels: {' '.join(words)}")
    return run
