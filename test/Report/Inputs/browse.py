"""Opens a page in Chromium, and prints what its chart measures and its text."""

import html
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

PROBE = """<!doctype html><meta charset=utf-8><pre id=seen></pre>
<script>
function look(page) {
  const width = (bar) => bar.getBoundingClientRect().width;
  const bars = [...page.querySelectorAll(".bar")].map((bar, _, all) => {
    const link = bar.closest("tr").querySelector("a");
    const target = page.querySelector(link.hash + " h3").firstChild.data.trim();
    return `bar ${link.text} ${Math.round(100 * width(bar) / width(all[0]))}%% leads to ${target}`;
  });
  const root = page.documentElement;
  seen.textContent = [
    `title ${page.title}`,
    `active elements ${page.querySelectorAll("script, link, [src], a:not([href^='#'])").length}`,
    `wider than the window ${root.scrollWidth > root.clientWidth}`,
    ...bars,
    page.body.innerText,
  ].join("\\n");
}
</script>
<iframe src="%s" width=900 onload="look(this.contentDocument)"></iframe>"""
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--allow-file-access-from-files",
    # Chromium does not start as root without this.
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]

with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
    probe = Path(folder, "probe.html")
    probe.write_text(PROBE % Path(sys.argv[1]).resolve().as_uri())
    command = ["chromium", *FLAGS, f"--user-data-dir={folder}/user", "--dump-dom", probe.as_uri()]
    dom = subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=300).stdout.decode()
seen = re.search(r'<pre id="seen">(.*?)</pre>', dom, re.DOTALL)
assert seen, dom
print(html.unescape(seen[1]))
