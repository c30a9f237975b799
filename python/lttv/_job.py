"""One pass over some traces."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from . import _native
from .analyses import Analysis
from .errors import DamageWarning, Error, TraceWarning, printable, warn
from .results import Results
from .table import Table

T = TypeVar("T")

FILTER_OPTIONS = {"expression", "filename", "tid", "pid", "comm", "cpu"}
RENAMED_OPTIONS = {"filter": "expression"}
UNDERSCORED_OPTIONS = {"field_names", "process_state", "path_output", "cpu_stats", "process_stats"}  # from the original


class Job:
    """Set it up with keep_*(), then call complete() or run()."""

    def __init__(self, paths: Sequence[str], modules: Iterable[str], options: Mapping[str, Any],
                 on_warning: Callable[[TraceWarning], None] = warn) -> None:
        self._job = _native.new_job()
        self._on_warning = on_warning
        given = {RENAMED_OPTIONS.get(name, name): value for name, value in options.items()
                 if value is not None and value is not False}
        try:
            for directory in _as_list(given.pop("modules_path", [])):
                _native.add_module_path(self._job, os.fsencode(directory))
            for module in [*(["textFilter"] if FILTER_OPTIONS & set(given) else []), *modules]:
                _native.add_module(self._job, module)
            for path in paths:
                _native.add_trace(self._job, os.fsencode(path))
            for name, values in given.items():
                for value in _as_list(values):
                    self._set_option(name, value)
        except (TypeError, ValueError) as error:
            raise Error(str(error)) from error

    def _set_option(self, name: str, value: Any) -> None:
        arguments = [] if value is True else [os.fsencode(_spell(name, value))]
        spelling = name if name in UNDERSCORED_OPTIONS else name.rstrip("_").replace("_", "-")
        _native.set_option(self._job, spelling, *arguments)

    def keep_query(self, query: str) -> None:
        if "\0" in query:
            raise Error("a query cannot contain a NUL character")
        _native.keep(self._job, query)

    def keep_table(self, name: str) -> None:
        self.keep_query('SELECT * FROM "{}"'.format(name.replace('"', '""')))

    def keep_all(self) -> None:
        _native.keep(self._job, None)

    def complete(self) -> None:
        try:
            self._interruptibly(lambda: _native.complete(self._job))
        finally:
            for is_damage, message in _native.messages(self._job):
                self._on_warning((DamageWarning if is_damage else TraceWarning)(printable(message)))

    def run(self, analyses: Sequence[Analysis]) -> Results:
        indexes = [analysis._declare(self._job) for analysis in analyses]
        self.complete()
        # A query cannot be stored while a table is being read, and an analysis may leave its reader open.
        sources = [self.query(analysis.query) for analysis in analyses]
        for analysis, index, source in zip(analyses, indexes, sources):
            analysis._fill(self._job, index, source)
        return Results(_native.job_results(self._job))

    def table_names(self) -> list[str]:
        return _native.sql_tables(self._job)

    def table(self, name: str) -> Table:
        return Table(_native.sql_source(self._job, name), name)

    def query(self, query: str) -> Table:
        stored = self._interruptibly(lambda: _native.sql_store(self._job, query))
        return Table(_native.sql_source(self._job, stored), "query")

    def _interruptibly(self, work: Callable[[], T]) -> T:
        """Python handles signals only between its own instructions, so the work is done on another thread."""
        with ThreadPoolExecutor(1, "lttv") as executor:
            try:
                return executor.submit(work).result()
            except BaseException:
                _native.cancel(self._job)
                raise


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, (str, bytes)) else [value]


def _spell(name: str, value: Any) -> str | bytes:
    if isinstance(value, (str, bytes, os.PathLike)):
        return os.fsencode(value)
    if name not in ("begin", "end"):
        return str(value)
    if isinstance(value, float):
        return f"{value:.9f}"
    seconds, ns = divmod(abs(int(value)), 10**9)
    return f"{'-' if value < 0 else ''}{seconds}.{ns:09}"
