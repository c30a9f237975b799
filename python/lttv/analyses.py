"""Analyses written in Python."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from . import _native
from ._columns import Role, Unit
from .errors import Error
from .table import Table

if TYPE_CHECKING:
    import pandas

    Function = Callable[[Iterator[pandas.DataFrame]], Iterable[Any]]

Names = str | Sequence[str]


@dataclasses.dataclass(frozen=True)
class Analysis:
    """What @lttv.analysis returns. Trace.run() and lttv.dask.run() take it in place of a module's name."""

    function: Function
    name: str
    title: str | None
    query: str
    columns: tuple[tuple[str, Role], ...]
    sort: str | None

    def _declare(self, job: _native.Job) -> int:
        _native.keep(job, self.query)
        columns = [(name, int(role), int(_unit_of(name, role))) for name, role in self.columns]
        return _native.declare_table(job, self.name, self.title, self.sort, columns)

    def _fill(self, job: _native.Job, table: int, source: Table) -> None:
        for row in self._rows(source):
            try:
                _native.add_row(job, table, row)
            except (TypeError, ValueError, OverflowError) as error:
                raise Error(f"analysis {self.name}: {error}, in the row {row!r}") from None

    def _rows(self, source: Table) -> Iterator[tuple[Any, ...]]:
        from ._pandas import to_rows
        names = [name for name, _ in self.columns]
        for item in self.function(source.frames()):
            if isinstance(item, tuple):
                yield item
            elif hasattr(item, "columns") and set(names) <= {*item.columns, *item.index.names}:
                yield from to_rows(item, names)
            else:
                raise Error(f"analysis {self.name} must yield tuples or data frames of {', '.join(names)}")


def _unit_of(name: str, role: Role) -> Unit:
    if name == "trace":
        return Unit.TRACE
    if name.endswith("_ns"):
        return Unit.DURATION
    if name.endswith("bytes"):
        return Unit.BYTES
    return Unit.COUNT if role == Role.SUM else Unit.NONE


def analysis(query: str, *, keys: Names = (), labels: Names = (), sums: Names = (), minima: Names = (),
             maxima: Names = (), sort: str | None = None) -> Callable[[Function], Analysis]:
    """Makes an analysis of a generator function. Its table has the function's name.

    The function gets the rows of the SQL `query` as an iterator of pandas frames. It yields frames that have the
    declared columns, or tuples of them in the order of these parameters. Rows with equal keys merge, within a
    trace and across traces: sums add up, minima and maxima keep the extreme, and labels keep the latest.
    `sort` is a list such as "-total_ns,name", where a minus means descending.
    """
    roles = {Role.KEY: keys, Role.LABEL: labels, Role.SUM: sums, Role.MIN: minima, Role.MAX: maxima}
    columns = tuple((name, role) for role, names in roles.items()
                    for name in ([names] if isinstance(names, str) else names))

    def decorate(function: Function) -> Analysis:
        title = (function.__doc__ or "").strip().partition("\n")[0].rstrip(".")
        return Analysis(function, function.__name__, title or None, query, columns, sort)

    return decorate
