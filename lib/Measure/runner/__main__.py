"""Does the measuring that `cuahead profile` or `cuahead tune` exported to this folder."""

import fcntl
import signal
import subprocess
import sys
from pathlib import Path

if sys.version_info < (3, 10):  # noqa: UP036
    print("cuahead: error: measuring needs Python 3.10 or later", file=sys.stderr)
    sys.exit(2)

import profiling
import tuning
from commands import MeasureError
from console import report

HERE = Path(__file__).resolve().parent


def main() -> int:
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    profiles = (HERE / profiling.REQUEST).exists()
    try:
        with (HERE / "lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                kind = "profiling" if profiles else "tuning"
                raise MeasureError(f"another {kind} run is using {HERE}") from None
            (profiling if profiles else tuning).main(HERE)
    except (MeasureError, OSError, subprocess.CalledProcessError) as error:
        report(f"cuahead: error: {error}")
        return 2
    except KeyboardInterrupt:
        outcome = "nothing was stored" if profiles else "the same command resumes"
        report(f"cuahead: interrupted; {outcome}")
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
