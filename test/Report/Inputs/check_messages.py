"""Fails on a note that repeats its headline, or on a subject's number in a message."""

import json
import re
import subprocess
import sys

notes = 0
for source in sys.argv[1:]:
    command = ["cuahead", "check", source, "--explain", "--no-verify", "--format=json"]
    printed = subprocess.run([*command, "--", "-arch=sm_90"], capture_output=True, check=False)
    for finding in json.loads(printed.stdout)["findings"]:
        assert not re.search(r"(variable \w+|increment|registers) \d+:", finding["message"]), (
            finding
        )
        for note in finding["notes"]:
            notes += 1
            assert note["message"] not in finding["message"], finding
assert notes > 100, notes
