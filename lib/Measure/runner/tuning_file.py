"""Writes the file that Measure/TuningFile.cpp reads. docs/tuning.md gives the format."""

import json
from pathlib import Path
from statistics import median
from typing import Any

from candidates import Bundle, Entry
from commands import MeasureError
from console import json_line, replace_file
from kernel_names import count_parameters, kernel_name
from search import Verdict

NAME = ".cuahead-tuning.json"
VERSION = 1
FIELDS = ("file", "function", "signature", "rule", "subject")


def order_of(entry: Entry) -> tuple[str, ...]:
    return (
        entry["file"],
        entry["function"],
        entry.get("signature", ""),
        entry["rule"],
        entry["subject"],
    )


def is_about(stored: Entry, proposal: Entry) -> bool:
    """A subject counts loops, so it tells only where no fingerprint was stored."""
    code = "fingerprint" if "fingerprint" in stored else "subject"
    return all(
        stored.get(name, proposal[name]) == proposal[name]
        for name in ("file", "function", "signature", "rule", code)
    )


def entries_for(verdict: Verdict) -> list[Entry]:
    kept = {option.site: option for option in verdict.kept}
    entries = []
    for site in [*verdict.group.sites, *verdict.group.budgets]:
        choice: Entry = {"apply": site in kept}
        if site in kept and (strategy := kept[site].strategy):
            choice |= strategy.fields()
        if site in kept and site.is_budget:
            choice["registers"] = kept[site].budget
        for entry in site.entries:
            key = {name: entry[name] for name in FIELDS}
            entries.append(key | choice | {"fingerprint": entry["fingerprint"]})
    return entries


def read(path: Path) -> dict[str, Any]:
    """The results by architecture."""
    if not path.exists():
        return {}
    try:
        data = json.loads(path.read_bytes())
        if data["version"] != VERSION:
            raise MeasureError(f"{path.name} has version {data['version']}: use a newer cuahead")
        for results in data["architectures"].values():
            results["choices"].sort(key=order_of)
        return dict(data["architectures"])
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise MeasureError(f"{path.name} is not a tuning file: {error}") from error


def render(architectures: dict[str, Any]) -> str:
    """One choice to a line, so that the file reads and merges well."""

    def field(name: str, value: Any) -> str:
        if name not in ("gains", "choices"):
            return f"      {json_line(name)}: {json_line(value)}"
        items = ",".join(f"\n        {json_line(item)}" for item in value)
        return f"      {json_line(name)}: [{items}\n      ]"

    sections = []
    for name, results in sorted(architectures.items()):
        fields = ",\n".join(map(field, results, results.values()))
        sections.append(f"    {json_line(name)}: {{\n{fields}\n    }}")
    body = ",\n".join(sections)
    return f'{{\n  "version": {VERSION},\n  "architectures": {{\n{body}\n  }}\n}}\n'


def gains_of(verdicts: list[Verdict], earlier: list[Entry]) -> list[Entry]:
    gains = {gain["instance"]: gain for gain in earlier}
    for verdict in verdicts:
        for name, times in verdict.kernels.items():
            gains.pop(name, None)
            if any(name in option.site.kernels for option in verdict.kept):
                gains[name] = {
                    "name": kernel_name(name),
                    "instance": name,
                    "parameters": count_parameters(name),
                    "before": round(median(times.before)),
                    "after": round(median(times.after)),
                }
    return [gains[name] for name in sorted(gains)]


def store(path: Path, bundle: Bundle, gpus: dict[str, str], verdicts: list[Verdict]) -> None:
    """Earlier choices stay, unless they were measured again or are seen to be stale."""
    architectures = read(path)
    [(architecture, gpu)] = gpus.items()
    earlier = architectures.get(architecture, {})
    measured = [entry for v in verdicts if v.kernels for entry in entries_for(v)]

    def still_holds(entry: Entry) -> bool:
        if entry["file"] not in bundle.editable:
            return (path.parent / str(entry["file"])).exists()
        exists = any(is_about(entry, proposal) for proposal in bundle.proposals)
        return exists and not any(is_about(entry, newer) for newer in measured)

    choices = [*filter(still_holds, earlier.get("choices", [])), *measured]
    # No budget is the default, and an entry would go stale with the kernel's other rewrites.
    stored = [e for e in choices if e["apply"] or e["rule"] != "register-budget"]
    architectures[architecture] = {
        "gpu": gpu,
        "built_for": bundle.built_for,
        "gains": gains_of(verdicts, earlier.get("gains", [])),
        "choices": sorted(stored, key=order_of),
    }
    replace_file(path, render(architectures))
