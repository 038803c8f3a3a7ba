"""The command line. Each command imports its library when it runs, so that all start quickly."""

import atexit
import gc
import io
import os
import sys


def main() -> None:
    """Run a command. The status is 1 if an input failed and 2 if the call was wrong."""
    # The matrices here are small: more threads only spin, and slow NumPy's import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage, so collect seldom, and not at all on the way out.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # A Windows code page lacks most of Unicode.

    from squillo.cli.app import app
    from squillo.cli.terminal import complain
    from squillo.errors import OptionError, SquilloError

    try:
        app(prog_name="squillo")
    except SquilloError as error:
        complain(str(error))
        sys.exit(2 if isinstance(error, OptionError) else 1)
    except OSError as error:  # such as a full disk behind standard output
        complain(": ".join(str(part) for part in (error.filename, error.strerror or error) if part))
        sys.exit(1)
