"""What the benchmarks share."""

import os


def unwrapped_program(build):
    """lttv/lttv in the build directory is a shell script of libtool's, whose start-up is not to be timed.
    Also makes Python find the build's package."""
    directories = [str(build / library / ".libs") for library in ("ltt", "lttv")]
    os.environ["LD_LIBRARY_PATH"] = ":".join(filter(None, [*directories, os.environ.get("LD_LIBRARY_PATH")]))
    os.environ["PYTHONPATH"] = str(build / "python" / "site")
    return str(build / "lttv" / ".libs" / "lttv")
