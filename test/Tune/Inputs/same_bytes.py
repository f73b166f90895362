"""Draws selections from a bundle, stores each, and compares the runner's text with `fix`'s.

same_bytes.py BUNDLE FIX-ARGUMENTS...
"""

import random
import subprocess
import sys
import tempfile
from pathlib import Path

import tuning_file
from candidates import UNCHANGED, Bundle, describe
from search import Comparison, Verdict
from search_space import Group, with_options

ROUNDS = 16

root, bundle, draw = Path.cwd(), Bundle(Path(sys.argv[1])), random.Random(1)
rules = set()
for _ in range(ROUNDS):
    sites = [site for site in bundle.sites if draw.random() < 0.6]
    draw.shuffle(sites)
    selection = with_options(UNCHANGED, (draw.choice(site.options) for site in sites))
    rules |= {option.site.rule for option in selection}
    verdict = Verdict(Group([], bundle.sites, []), {"all": Comparison([1], [1])}, selection)
    tuning_file.store(root / tuning_file.NAME, bundle, {"sm_90": "Pretended"}, [verdict])
    with tempfile.TemporaryDirectory() as out:
        subprocess.run(
            ["cuahead", "fix", "--out", out, *sys.argv[2:]], check=True, stdout=subprocess.DEVNULL
        )
        spliced = {name: (root / name).read_bytes() for name in bundle.sources}
        for name, text in (spliced | bundle.rewrite(root, selection)).items():
            Path(sys.argv[1], "spliced").write_bytes(text)
            compared = subprocess.run(
                ["diff", Path(sys.argv[1], "spliced"), Path(out, name)], check=False
            )
            assert not compared.returncode, f"{name} with {describe(selection)}"
print(*sorted(rules))
