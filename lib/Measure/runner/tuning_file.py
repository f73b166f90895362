"""Writes the file that Measure/TuningFile.cpp reads. docs/tuning.md gives the format."""

import json
from pathlib import Path
from typing import Any

from candidates import Bundle, Entry
from commands import TuneError
from search import Verdict

NAME = ".cuahead-tuning.json"
VERSION = 1
KEY = ("file", "function", "rule", "subject")


def key_of(entry: Entry) -> tuple[str, ...]:
    return tuple(entry[name] for name in KEY)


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
            key = {name: entry[name] for name in KEY}
            entries.append(key | choice | {"fingerprint": entry["fingerprint"]})
    return entries


def read(path: Path) -> dict[str, Any]:
    """The results by architecture."""
    if not path.exists():
        return {}
    try:
        data = json.loads(path.read_bytes())
        if data["version"] != VERSION:
            raise TuneError(f"{path.name} has version {data['version']}: use a newer cuahead")
        for results in data["architectures"].values():
            results["choices"].sort(key=key_of)
        return dict(data["architectures"])
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise TuneError(f"{path.name} is not a tuning file: {error}") from error


def render(architectures: dict[str, Any]) -> str:
    """One choice to a line, so that the file reads and merges well."""

    def line(value: object) -> str:
        return json.dumps(value, ensure_ascii=False)

    sections = []
    for name, results in sorted(architectures.items()):
        facts = [f"      {line(k)}: {line(v)},\n" for k, v in results.items() if k != "choices"]
        choices = ",\n".join(f"        {line(choice)}" for choice in results["choices"])
        sections.append(
            f'    {line(name)}: {{\n{"".join(facts)}      "choices": [\n{choices}\n      ]\n    }}'
        )
    body = ",\n".join(sections)
    return f'{{\n  "version": {VERSION},\n  "architectures": {{\n{body}\n  }}\n}}\n'


def store(path: Path, bundle: Bundle, gpus: dict[str, str], verdicts: list[Verdict]) -> None:
    """Earlier choices stay, unless they were measured again or are seen to be stale."""
    architectures = read(path)
    [(architecture, gpu)] = gpus.items()
    current = {key_of(entry): entry["fingerprint"] for entry in bundle.proposals}

    def still_holds(entry: Entry) -> bool:
        if entry["file"] not in bundle.editable:
            return (path.parent / str(entry["file"])).exists()
        fingerprint = current.get(key_of(entry))
        return fingerprint is not None and entry.get("fingerprint", fingerprint) == fingerprint

    earlier = architectures.get(architecture, {}).get("choices", [])
    measured = [entry for v in verdicts if v.kernels for entry in entries_for(v)]
    choices = {key_of(entry): entry for entry in [*filter(still_holds, earlier), *measured]}
    # No budget is the default, and an entry would go stale with the kernel's other rewrites.
    stored = [e for e in choices.values() if e["apply"] or e["rule"] != "register-budget"]
    architectures[architecture] = {
        "gpu": gpu,
        "built_for": bundle.built_for,
        "choices": sorted(stored, key=key_of),
    }
    target = path.resolve()
    unfinished = target.with_name(f"{target.name}.new")
    unfinished.write_text(render(architectures), "utf-8")
    unfinished.replace(target)
