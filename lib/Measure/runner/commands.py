"""Runs the user's shell commands, and leaves none of their processes behind."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO

# The command runs in a process group of its own. Standard input is a pipe from the runner, so
# the watcher ends that group even if the runner is killed.
WATCHED = """
exec 3<&0 </dev/null
(trap '' TERM; read -r _ <&3; kill -TERM 0; sleep 1; kill -KILL 0) >/dev/null 2>&1 &
exec sh -c "$1" 3<&-
"""
GRACE_SECONDS = 3
SHOWN_LINES = 20


class MeasureError(Exception):
    """Measuring cannot go on. The message is for the user."""


@contextlib.contextmanager
def running(
    command: str,
    folder: Path,
    variables: Mapping[str, str] | None = None,
    output: IO[bytes] | None = None,
    errors: IO[bytes] | None = None,
) -> Iterator["subprocess.Popen[bytes]"]:
    with subprocess.Popen(
        ["sh", "-c", WATCHED, "sh", command],
        cwd=folder,
        env={**os.environ, "PWD": str(folder), **(variables or {})},
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=errors,
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            stop(process)


def describe_failure(status: int) -> str | None:
    if status < 0:
        return f"was ended by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}" if status else None


def execute(
    command: str,
    folder: Path,
    log: Path,
    output: Path | None = None,
    timeout: float | None = None,
    variables: Mapping[str, str] | None = None,
) -> str | None:
    """Says how the command failed, if it did. Standard output goes to `output`, or else `log`."""
    log.write_bytes(b"")
    with (
        log.open("ab") as errors,
        (output or log).open("wb" if output else "ab") as printed,
        running(command, folder, variables, printed, errors) as process,
    ):
        try:
            return describe_failure(process.wait(timeout))
        except subprocess.TimeoutExpired:
            return f"timed out after {timeout:g} s"


def stop(process: "subprocess.Popen[bytes]") -> None:
    with contextlib.suppress(ProcessLookupError):
        if process.poll() is None:
            # Launchers such as srun need the chance to cancel their remote steps.
            os.killpg(process.pid, signal.SIGTERM)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(GRACE_SECONDS)
        os.killpg(process.pid, signal.SIGKILL)


def last_lines(*logs: Path) -> str:
    """The end of what a command printed, ready to follow a message."""
    text = b"".join(log.read_bytes()[-4000:] for log in logs).decode(errors="replace")
    return "".join(f"\n  | {line}" for line in text.splitlines()[-SHOWN_LINES:])
