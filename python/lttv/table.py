"""Rows with typed columns, and their ways into other libraries."""

from __future__ import annotations

import html
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from . import _native
from ._columns import BATCH_ROWS, Batch, Field, Kind, read_batches
from .errors import Error, printable

if TYPE_CHECKING:
    import pandas

SHOWN_ROWS = 10
SHOWN_CHARACTERS = 60


class Table:
    """Rows of results, events or a query. It never changes, and can be read any number of times.

    pyarrow.table(), polars.DataFrame() and DuckDB's queries take it directly.
    """

    name: str
    title: str | None
    notes: list[str]
    """What the text output prints below the table, such as what was excluded from it."""

    def __init__(self, source: _native.Source, name: str, title: str | None = None, notes: Sequence[str] = ()) -> None:
        self.name, self.title, self.notes = name, title, list(notes)
        self._source = source
        self._n_rows, fields = _native.describe(source)
        self._fields = [Field(*field) for field in fields]

    def __len__(self) -> int:
        return self._n_rows

    @property
    def column_names(self) -> list[str]:
        return [field.name for field in self._fields]

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Starts a new pass over the rows, in batches. Strings are dictionary-encoded."""
        return _native.arrow_stream(self._source)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """Yields each row as a dict."""
        names = self.column_names
        for batch in read_batches(self._source):
            for row in self._rows_of(batch):
                yield dict(zip(names, row))

    def to_pylist(self) -> list[dict[str, Any]]:
        """Returns each row as a dict. A missing value is None."""
        return list(self)

    def to_pandas(self) -> pandas.DataFrame:
        """Returns one frame. Strings are categorical, and an integer column with missing values is nullable."""
        from ._pandas import to_frame
        return to_frame(self._fields, read_batches(self._source), len(self))

    def frames(self, max_rows: int = BATCH_ROWS) -> Iterator[pandas.DataFrame]:
        """Yields the rows as consecutive pandas frames, in bounded memory."""
        from ._pandas import to_frame
        if max_rows < 1:
            raise Error(f"max_rows must be positive, not {max_rows}")
        for batch in read_batches(self._source, max_rows):
            yield to_frame(self._fields, [batch], batch.n_rows)

    def __repr__(self) -> str:
        rows = [[printable(name) for name in self.column_names], *self._first_rows()]
        widths = [max(map(len, column)) for column in zip(*rows)]
        lines = ["  ".join(cell.ljust(width) if field.kind == Kind.TEXT else cell.rjust(width)
                           for cell, width, field in zip(row, widths, self._fields)).rstrip() for row in rows]
        return "\n".join([self._caption(), *lines, *map(printable, self.notes)])

    def _repr_html_(self) -> str:
        def row(tag: str, cells: Sequence[str]) -> str:
            sides = ("left" if field.kind == Kind.TEXT else "right" for field in self._fields)
            return "<tr>" + "".join(f'<{tag} style="text-align: {side}">{html.escape(cell)}</{tag}>'
                                    for cell, side in zip(cells, sides)) + "</tr>"

        body = "".join(row("td", cells) for cells in self._first_rows())
        notes = "".join(f"<p>{html.escape(note)}</p>" for note in self.notes)
        # These classes keep Jupyter from typesetting what lies between dollar signs.
        return (f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{html.escape(self._caption())}</b></p><table>'
                f'<thead>{row("th", self.column_names)}</thead><tbody>{body}</tbody></table>{notes}</div>')

    def _rows_of(self, batch: Batch) -> Iterator[tuple[Any, ...]]:
        return zip(*(vector.to_list(field.kind) for vector, field in zip(batch.vectors, self._fields)))

    def _first_rows(self) -> list[list[str]]:
        batch = next(read_batches(self._source, SHOWN_ROWS), Batch(0, []))
        return [[_show(value, field) for value, field in zip(row, self._fields)] for row in self._rows_of(batch)]

    def _caption(self) -> str:
        count = "1 row" if len(self) == 1 else f"{len(self):,} rows"
        if len(self) > SHOWN_ROWS:
            count = f"first {SHOWN_ROWS} of {count}"
        return printable(f"{self.name}: {self.title} ({count})" if self.title else f"{self.name} ({count})")


def _show(value: str | float | None, field: Field) -> str:
    if value is None:
        return "-"
    if not isinstance(value, str):
        return _native.format_number(value, field.unit)
    return printable(value if len(value) <= SHOWN_CHARACTERS else value[:SHOWN_CHARACTERS - 3] + "...")
