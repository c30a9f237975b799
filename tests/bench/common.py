"""What the benchmarks share."""

import os


def unwrapped_program(build):
    """lttv/lttv in the build folder is a shell script of libtool's, whose start-up is not to be timed."""
    folders = [str(build / library / ".libs") for library in ("ltt", "lttv")]
    os.environ["LD_LIBRARY_PATH"] = ":".join(filter(None, [*folders, os.environ.get("LD_LIBRARY_PATH")]))
    return str(build / "lttv" / ".libs" / "lttv")
