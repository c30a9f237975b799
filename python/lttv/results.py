"""The tables of a run, which can be saved, combined and compared."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from . import _native
from ._files import StrPath, replacing, reporting
from .errors import Error, printable
from .table import Table


class NoSuchTable(Error, KeyError):
    """It is a KeyError too, as a mapping requires."""

    __str__ = Error.__str__


class Results(Mapping[str, Table]):
    """Tables by name. It never changes, and can be pickled."""

    failures: dict[str, str]
    """From lttv.dask.run(): the traces that are missing from the tables, each with its reason."""

    def __init__(self, results: _native.Results, *, is_comparison: bool = False) -> None:
        self.failures = {}
        self._results = results
        self._is_comparison = is_comparison
        self._tables = {table.name: table for table in (Table(*parts) for parts in _native.result_tables(results))}

    def __getitem__(self, name: str) -> Table:
        if name not in self._tables:
            nearest = "".join(f'did you mean "{word}"? ' for word in difflib.get_close_matches(str(name), self, 1))
            raise NoSuchTable(printable(f"no table {name}; {nearest}the tables are: {', '.join(self) or 'none'}"))
        return self._tables[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    @property
    def n_damaged(self) -> int:
        """The number of traces that were damaged, so that part of them was skipped."""
        return _native.count_damaged(self._results)

    def save(self, path: StrPath) -> None:
        """Writes what --save would, atomically. lttv.load(), --combine and --compare read it."""
        saved = _native.save(self._combinable())
        with replacing(Path(path)) as temporary:
            temporary.write_bytes(saved)

    def compare(self, base: Results, *, per_second: bool = False) -> Results:
        """Returns tables in which each numeric column X is followed by base_X and delta_X, as --compare does."""
        return Results(_native.compare(self._combinable(), base._combinable(), per_second), is_comparison=True)

    def __reduce__(self) -> tuple[Callable[[bytes], Results], tuple[bytes], dict[str, object]]:
        return _from_bytes, (_native.save(self._combinable()),), {"failures": self.failures}

    def __repr__(self) -> str:
        return "\n\n".join(repr(table) for table in self.values() if len(table)) or "no rows"

    def _repr_html_(self) -> str:
        return "".join(table._repr_html_() for table in self.values() if len(table)) or "<p>no rows</p>"

    def _combinable(self) -> _native.Results:
        if self._is_comparison:
            raise Error("a comparison cannot be saved, combined or compared; use its two sides")
        return self._results


def _from_bytes(saved: bytes) -> Results:
    return Results(_native.load(saved))


def load(path: StrPath) -> Results:
    """Reads a file from Results.save() or --save."""
    with reporting(path):
        saved = Path(path).read_bytes()
    try:
        return _from_bytes(saved)
    except Error as error:
        raise Error(f"{path}: {error}") from None


def combine(parts: Iterable[Results]) -> Results:
    """Adds up results in order, as --combine does. It takes them one at a time, so `parts` may be a generator."""
    failures: dict[str, str] = {}

    def take(part: Results) -> _native.Results:
        failures.update(part.failures)
        return part._combinable()

    total = Results(_native.combine(map(take, parts)))
    total.failures = failures
    return total
