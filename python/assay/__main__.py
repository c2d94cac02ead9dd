"""The `assay` program."""

import os
import signal
import sys

from . import _engine


def main() -> int:
    # Python's own handler would wait for the command to finish.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _engine.run_program([b"assay", *map(os.fsencode, sys.argv[1:])])


if __name__ == "__main__":
    sys.exit(main())
