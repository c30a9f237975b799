"""Runs the lttv program that a wheel contains."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    # Python ignores these signals, and the program would inherit that.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    own = Path(__file__).with_name("bin") / "lttv"
    os.execvp(own if own.exists() else "lttv", ["lttv", *sys.argv[1:]])


if __name__ == "__main__":
    main()
