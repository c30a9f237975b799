"""Paths and output files."""

import contextlib
import os
import uuid
from collections.abc import Iterator
from pathlib import Path

from .errors import Error

StrPath = str | os.PathLike[str]


@contextlib.contextmanager
def reporting(path: StrPath) -> Iterator[None]:
    """Turns a failure of the file system into an Error that names the path."""
    try:
        yield
    except OSError as error:
        raise Error(f"{os.fspath(path)}: {error.strerror or error}") from error


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a temporary path, which is renamed to `path` unless the block raises."""
    temporary = path.with_name(f".lttv-{uuid.uuid4().hex}")
    with reporting(path):
        try:
            yield temporary
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
