"""Builds data frames with numpy alone, since pandas may come without pyarrow."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy
import pandas

from ._columns import Batch, Field, Kind, Vector

DTYPES: dict[int, str] = {Kind.NULL: "int64", Kind.INT: "int64", Kind.UINT: "uint64", Kind.REAL: "float64",
                          Kind.TEXT: "int32"}


class Column:
    """One column of a frame, filled batch by batch."""

    def __init__(self, field: Field, n_rows: int) -> None:
        self.field = field
        self.values = numpy.empty(n_rows, DTYPES[field.kind])
        self.is_null = numpy.empty(n_rows if field.has_nulls else 0, bool)
        self.codes: dict[str, int] = {}

    def put(self, start: int, vector: Vector) -> None:
        values = numpy.frombuffer(vector.values, self.values.dtype)
        rows = slice(start, start + len(values))
        if vector.strings:
            codes = [self.codes.setdefault(string, len(self.codes)) for string in vector.strings]
            values = numpy.array(codes, "int32")[values]
        self.values[rows] = values
        if vector.validity:
            bits = numpy.frombuffer(vector.validity, "uint8")
            self.is_null[rows] = numpy.unpackbits(~bits, count=len(values), bitorder="little")

    def to_array(self) -> Any:
        if self.field.kind == Kind.TEXT:
            self._fill_nulls(-1)
            # pandas orders a categorical by its categories.
            return pandas.Categorical.from_codes(self.values, list(self.codes)).reorder_categories(sorted(self.codes))
        if self.field.kind == Kind.REAL:
            self._fill_nulls(numpy.nan)
        elif self.field.has_nulls:
            return pandas.arrays.IntegerArray(self.values, self.is_null)
        return self.values

    def _fill_nulls(self, value: float) -> None:
        if self.field.has_nulls:
            self.values[self.is_null] = value


def to_frame(fields: Sequence[Field], batches: Iterable[Batch], n_rows: int) -> pandas.DataFrame:
    columns = [Column(field, n_rows) for field in fields]
    start = 0
    for batch in batches:
        for column, vector in zip(columns, batch.vectors):
            column.put(start, vector)
        start += batch.n_rows
    return pandas.DataFrame({column.field.name: column.to_array() for column in columns}, copy=False)


def to_rows(frame: pandas.DataFrame, names: Sequence[str]) -> Iterable[tuple[Any, ...]]:
    """The named columns or index levels of a frame, with None for what is missing."""
    if not set(names) <= set(frame.columns):
        frame = frame.reset_index()
    return zip(*(frame[name].astype(object).where(frame[name].notna(), None) for name in names))
