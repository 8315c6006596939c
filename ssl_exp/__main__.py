"""The entry point: `python -m ssl_exp [-m] [overrides]`."""

import gc
import io
import os
import signal
import sys
from pathlib import Path

from ssl_exp.config.arguments import read_command_line
from ssl_exp.errors import InputError
from ssl_exp.sweep.worker_setup import GC_THRESHOLD, ONE_THREAD
from ssl_exp.tasks import perform
from ssl_exp.tracking.location import without_password

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def main() -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    os.environ.update(ONE_THREAD)
    gc.set_threshold(GC_THRESHOLD)
    # `python -m` finds a user's own `_target_` in the working folder, and so should `ssl-exp`.
    sys.path.append(str(Path.cwd()))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if (request := read_command_line(sys.argv[1:])) is None:
            return 0
        results = perform(request)
    except InputError as error:
        return _end(BAD_INPUT, f"Error: {without_password(str(error))}")
    except KeyboardInterrupt:
        message = "Stopped. What was finished is kept; the same command does the rest."
        return _end(INTERRUPTED, message)
    has_runs = request.common("task") in ("run", "repeat")
    if has_runs and (n := (results["status"] == "FAILED").sum()):
        return _end(FAILED, f"{n} of {len(results)} runs failed; the same command retries them.")
    return 0


def _end(status: int, message: str) -> int:
    print(message, file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main())
