"""Runs the user's shell commands, and leaves none of their processes behind."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Mapping
from pathlib import Path

# The command runs in a process group of its own. Standard input is a pipe from the runner, so
# the watcher ends that group even if the runner is killed.
WATCHED = """
exec 3<&0 </dev/null
(trap '' TERM; read -r _ <&3; kill -TERM 0; sleep 1; kill -KILL 0) >/dev/null 2>&1 &
exec sh -c "$1" 3<&-
"""
GRACE_SECONDS = 3
SHOWN_LINES = 20


class TuneError(Exception):
    """Tuning cannot go on. The message is for the user."""


def execute(
    command: str,
    folder: Path,
    log: Path,
    output: Path | None = None,
    timeout: float | None = None,
    variables: Mapping[str, str] | None = None,
) -> str | None:
    """Says how the command failed, if it did. Standard output goes to `output`, or else `log`."""
    environment = {**os.environ, "PWD": str(folder), **(variables or {})}
    log.write_bytes(b"")
    with (
        log.open("ab") as errors,
        (output or log).open("wb" if output else "ab") as printed,
        subprocess.Popen(
            ["sh", "-c", WATCHED, "sh", command],
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=printed,
            stderr=errors,
            start_new_session=True,
        ) as process,
    ):
        try:
            status = process.wait(timeout)
        except subprocess.TimeoutExpired:
            return f"timed out after {timeout:g} s"
        finally:
            stop(process)
    if status < 0:
        return f"was ended by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}" if status else None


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
