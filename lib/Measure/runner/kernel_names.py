"""Names for kernels that stay the same whatever a rewrite does to them."""

import re
from functools import cache

TWIN_PARAMETER = r"\(cuahead::(?:Packs|LoadsFirst|InTurn)<[^<>]*>(?:, )?"


def is_twin(demangled: str) -> bool:
    return bool(re.search(TWIN_PARAMETER, demangled))


def without_brackets(text: str) -> str:
    # Parentheses go first, as they hide the comparisons among template arguments.
    for innermost in (r"\([^()]*\)", r"<[^<>]*>"):
        removed = 1
        while removed:
            text, removed = re.subn(innermost, "", text)
    return text


def split_parameters(demangled: str) -> tuple[str, str]:
    """The second part has the parentheses. The symbol of an `extern "C"` kernel has none."""
    depth = 0
    for start in reversed(range(len(demangled) if demangled.endswith(")") else 0)):
        depth += {")": 1, "(": -1}.get(demangled[start], 0)
        if not depth:
            return demangled[:start], demangled[start:]
    return demangled, ""


def count_parameters(instance: str) -> int | None:
    if not (parameters := split_parameters(instance)[1]):
        return None
    listed = without_brackets(parameters[1:-1])
    return listed.count(",") + 1 if listed else 0


def kernel_name(instance: str) -> str:
    """The qualified name alone."""
    return without_brackets(instance).strip().rpartition(" ")[2]


@cache
def instance_name(demangled: str) -> str:
    """Tells instances and overloads apart. A coarse twin has its kernel's."""
    text = re.sub(r"\(anonymous namespace\)::|\[abi:\w+\]", "", demangled)
    name = kernel_name(text)
    head, parameters = split_parameters(text)
    arguments = f" {head}".partition(f" {name}")[2]
    if is_twin(parameters):
        name, parameters = name.removesuffix("_coarse"), re.sub(TWIN_PARAMETER, "(", parameters)
    return name + arguments + re.sub(r" (const|restrict)\b", "", parameters)


def shortest_names(instances: list[str]) -> dict[str, str]:
    """For tables: the least of each name that tells it from the others."""
    forms = [[kernel_name(each), split_parameters(each)[0], each] for each in instances]
    return {
        own[-1]: next(
            form for level, form in enumerate(own) if sum(o[level] == form for o in forms) == 1
        )
        for own in forms
    }
