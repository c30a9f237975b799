"""Writes tables as Parquet files, through pyarrow."""

from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from . import _native
from ._files import replacing, reporting
from .errors import Error
from .table import Table

try:
    import pyarrow.parquet
except ImportError as error:
    raise Error(f"writing Parquet needs pyarrow 15 or later: {error}") from error

FORMAT_VERSION = 1


def make_directory(directory: Path, traces: Iterable[str]) -> None:
    for trace in traces:
        if directory.resolve().is_relative_to(Path(trace).resolve()):
            raise Error(f"{directory}: an output never replaces an input, and this is, or lies in, {trace}")
    with reporting(directory):
        directory.mkdir(parents=True, exist_ok=True)


def file_name(table: str) -> str:
    """A trace chooses the names of its events, so they are percent-encoded."""
    name = quote(table, safe=":")
    return ("%2E" + name[1:] if name.startswith(".") else name) + ".parquet"


def write_table(table: Table, directory: Path) -> Path:
    """Each batch becomes a row group."""
    path = directory / file_name(table.name)
    batches = pyarrow.RecordBatchReader.from_stream(table)
    schema = batches.schema.with_metadata({"lttv.format_version": str(FORMAT_VERSION), "lttv.version": _native.VERSION,
                                           "lttv.table": table.name})
    with replacing(path) as temporary, temporary.open("wb") as file:
        with pyarrow.parquet.ParquetWriter(file, schema) as writer:
            for batch in batches:
                writer.write_batch(batch)
    return path
