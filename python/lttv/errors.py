"""What lttv raises and warns of."""

import sys
import warnings
from types import FrameType


class Error(Exception):
    """The job could not be done: no such trace, an unknown module or option, a mistake in a query, ..."""


class TraceWarning(UserWarning):
    """Something limits what the results show, such as events that the tracer lost."""


class DamageWarning(TraceWarning):
    """Part of the input is corrupt, truncated or unreadable, and was skipped."""


def printable(text: str) -> str:
    """Escapes control characters, so that text from a trace cannot drive a terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def from_library(message: str) -> Error:
    """A syntax error has further lines that point at it."""
    lines = message.replace("--schema lists all", "Trace.schema() lists all").split("\n")
    return Error("\n".join(map(printable, lines)))


def warn(warning: TraceWarning) -> None:
    """Attributes the warning to the first caller outside this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(warning, stacklevel=level)
