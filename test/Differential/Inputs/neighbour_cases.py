"""Kernels that touch a few neighbouring elements at a time, for row_cases.program."""

import random

from row_cases import OWN_ROW, TYPES, RowCase, row_case


def body(rng: random.Random, width: int) -> str:
    """Statements on the elements from `first` on."""
    offsets = rng.sample(range(width), width)

    def element(array: str, offset: int) -> str:
        return f"{array}[first + {offset}]" if offset else f"{array}[first]"

    def each(statement: str) -> str:
        return " ".join(
            statement.replace("X", element("x", k))
            .replace("Y", element("y", k))
            .replace("K", str(k))
            for k in offsets
        )

    counted = f"for (int k = 0; k < {width}; ++k)"
    return rng.choice(
        [
            each("sum = sum * 31 + int(get(X));"),
            each("Y = put(get(Y) + K);"),
            each("float vK = get(X);") + " " + each("Y = put(vK + v0);"),
            each("float vK = get(X);") + " " + each("Y = put(vK); if (vK > 40) Y = put(3);"),
            each("Y = put(get(X) + 1);"),
            each("Y = put(K); sum += int(get(x[first]));"),
            each("if (get(X) > 40) Y = put(1);"),
            f"{counted} sum = sum * 31 + int(get(x[first + k]));",
            f"{counted} y[k + first] = put(get(y[k + first]) + k);",
            f"float v = 0; {counted} v += get(x[first + k]); {counted} y[first + k] = put(v + k);",
        ]
    )


def generate(rng: random.Random, count: int) -> list[RowCase]:
    cases = []
    for _ in range(count):
        source, width = rng.choice(TYPES), rng.choice([2, 4, 4, 6, 8])
        index = rng.choice(["int", "unsigned", "size_t"])
        block = f"{{ const {index} first = at + i; {body(rng, width)} }}"
        last = f"n / {width} * {width}"
        statements = rng.choice(
            [
                f"const int i = 0; if (n >= {width}) {block}",
                f"for ({index} i = 0; i < {last}; i += {width}) {block}",
                f"int i = 0; while (i < {last}) {block[:-1]} i += {width}; }}",
                f"for (int i = 0; i < {last}; i += {width}) if (i % 3 != 1) {block}",
            ]
        )
        cases.append(row_case(source, rng.choice([source, *TYPES]), OWN_ROW, statements, 1))
    return cases
