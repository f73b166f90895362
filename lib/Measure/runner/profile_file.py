"""Writes the file that Measure/ProfileFile.cpp reads. docs/profiling.md gives the format."""

from dataclasses import dataclass, replace
from typing import Any

from console import json_line
from kernel_names import count_parameters, kernel_name
from kernel_times import Launches, Records

NAME = ".cuahead-profile.json"
VERSION = 1
MOST_SHAPES = 16


@dataclass
class Kernel:
    """One instance, with its launches from the longest to the shortest."""

    instance: str
    shapes: list[Launches]

    @property
    def nanoseconds(self) -> int:
        return sum(shape.nanoseconds for shape in self.shapes)

    @property
    def launches(self) -> int:
        return sum(shape.count for shape in self.shapes)

    @property
    def registers(self) -> int:
        return max(shape.registers for shape in self.shapes)

    @property
    def nanoseconds_per_block(self) -> float:
        return self.nanoseconds / sum(shape.count * shape.blocks for shape in self.shapes)

    def few_shapes(self) -> list[Launches]:
        """Where there are many, one stands for all whose grids are within a factor of two."""
        if len(self.shapes) <= MOST_SHAPES:
            return self.shapes
        alike: dict[tuple[object, ...], Launches] = {}
        for shape in self.shapes:
            key = shape.block, shape.blocks.bit_length()
            if key in alike:
                alike[key].absorb(shape)
            else:
                alike[key] = replace(shape)
        return sorted(alike.values(), key=lambda shape: -shape.nanoseconds)


def kernels_in(records: Records) -> list[Kernel]:
    """The hottest first."""
    kernels: dict[str, Kernel] = {}
    for shape in sorted(records.launches, key=lambda s: (-s.nanoseconds, s.grid, s.block)):
        kernels.setdefault(shape.instance, Kernel(shape.instance, [])).shapes.append(shape)
    return sorted(kernels.values(), key=lambda kernel: (-kernel.nanoseconds, kernel.instance))


def render_shape(shape: Launches) -> str:
    return json_line(
        {
            "grid": shape.grid,
            "block": shape.block,
            "shared_bytes": shape.shared,
            "launches": shape.count,
            "nanoseconds": shape.nanoseconds,
            "arguments": dict(sorted(shape.arguments.items())),
        }
    )


def render_kernel(kernel: Kernel, total: int) -> str:
    names = {
        "name": kernel_name(kernel.instance),
        "instance": kernel.instance,
        "parameters": count_parameters(kernel.instance),
    }
    figures = {
        "share": round(kernel.nanoseconds / total, 4),
        "launches": kernel.launches,
        "nanoseconds": kernel.nanoseconds,
        "nanoseconds_per_block": round(kernel.nanoseconds_per_block, 2),
        "registers": kernel.registers,
    }
    shapes = ",\n".join(f"       {render_shape(shape)}" for shape in kernel.few_shapes())
    return (
        f'    {json_line(names)[:-1]},\n     {json_line(figures)[1:-1]}, "shapes": [\n{shapes}]}}'
    )


def render(
    records: Records, kernels: list[Kernel], stopped_after: float | None, sources: dict[str, Any]
) -> str:
    """One fact to a line, so that the file reads well."""
    total = sum(kernel.nanoseconds for kernel in kernels)
    architecture = max(records.gpus, key=records.multiprocessors.__getitem__)
    facts = {
        "version": VERSION,
        "gpu": records.gpus[architecture],
        "architecture": architecture,
        "multiprocessors": records.multiprocessors[architecture],
        "stopped_after_seconds": stopped_after,
    }
    head = "".join(f"  {json_line(name)}: {json_line(value)},\n" for name, value in facts.items())
    timed = ",\n".join(render_kernel(kernel, total) for kernel in kernels)
    files = ",\n".join(f"    {json_line(name)}: {json_line(sources[name])}" for name in sources)
    return f'{{\n{head}  "kernels": [\n{timed}\n  ],\n  "sources": {{\n{files}\n  }}\n}}\n'
