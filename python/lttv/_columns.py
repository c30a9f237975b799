"""Batches of columns as the extension delivers them, in Arrow's layout."""

from __future__ import annotations

import enum
from collections.abc import Iterator
from typing import Any, NamedTuple

from . import _native

BATCH_ROWS = 1 << 16

# The kinds, roles and units of lttv/table.h, in its order.
Kind = enum.IntEnum("Kind", ["NULL", "INT", "UINT", "REAL", "TEXT"], start=0)
Role = enum.IntEnum("Role", ["LABEL", "KEY", "SUM", "MIN", "MAX"], start=0)
Unit = enum.IntEnum("Unit", ["NONE", "COUNT", "DURATION", "TIME", "BYTES", "PERCENT", "ADDRESS", "TRACE"], start=0)


class Field(NamedTuple):
    name: str
    kind: int
    unit: int
    has_nulls: bool


class Vector(NamedTuple):
    values: bytes  # for text, indexes into `strings`
    validity: bytes | None  # a bit for each row, set unless it is null
    strings: list[str]

    def to_list(self, kind: int) -> list[Any]:
        code = {Kind.UINT: "Q", Kind.REAL: "d", Kind.TEXT: "i"}.get(Kind(kind), "q")
        values: list[Any] = memoryview(self.values).cast(code).tolist()
        if self.validity:
            values = [value if self.validity[row // 8] >> row % 8 & 1 else None for row, value in enumerate(values)]
        return [None if i is None else self.strings[i] for i in values] if kind == Kind.TEXT else values


class Batch(NamedTuple):
    n_rows: int
    vectors: list[Vector]


def read_batches(source: _native.Source, max_rows: int = BATCH_ROWS) -> Iterator[Batch]:
    reader = _native.new_reader(source)
    while True:
        n_rows, vectors = _native.read_batch(reader, max_rows)
        if n_rows == 0:
            return
        yield Batch(n_rows, [Vector(*vector) for vector in vectors])
