"""Traces, and the questions that can be asked of them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from ._files import StrPath, reporting
from ._job import Job
from .analyses import Analysis
from .errors import Error, TraceWarning, warn
from .results import Results
from .table import Table

Time = int | float | str


class Trace:
    """One trace, or several merged by time. Each method reads them once.

    Keyword arguments are the options of the lttv command and of its modules, with underscores for dashes: True sets
    a flag, and a list repeats the option. `modules` are loaded for the SQL tables that they add, as "io" does.
    """

    def __init__(self, paths: Sequence[str], options: dict[str, Any]) -> None:
        self.paths = tuple(paths)
        self._options = options

    def __repr__(self) -> str:
        options = (f"{name}={value!r}" for name, value in self._options.items() if value is not None)
        return f"lttv.open({', '.join([*map(repr, self.paths), *options])})"

    def run(self, *modules: str | Analysis, **options: Any) -> Results:
        """Runs modules and analyses, and returns their tables. With none, it runs "info"."""
        return self._run(modules, options, warn)

    def events(self, name: str, *, modules: Iterable[str] = (), **options: Any) -> Table:
        """Returns the events of one type in time order, with ts, cpu, tid, utid, trace and their fields.

        `name` is that of a table in SQL, so it may also name intervals, such as "sched" or "syscall".
        """
        job = self._job(modules, options)
        job.keep_table(name)
        job.complete()
        return job.table(name)

    def sql(self, query: str, *, modules: Iterable[str] = (), **options: Any) -> Table:
        """Returns the rows of an SQLite query over the tables that schema() lists."""
        job = self._job(modules, options)
        job.keep_query(query)
        job.complete()
        return job.query(query)

    def schema(self, *, modules: Iterable[str] = (), **options: Any) -> Table:
        """Lists the tables of SQL and their columns."""
        return self.run("sql", *_names(modules), schema=True, **options)["schema"]

    def write_parquet(self, directory: StrPath, *, modules: Iterable[str] = (), **options: Any) -> list[Path]:
        """Writes NAME.parquet for each table of SQL, in bounded memory, and returns the paths. It needs pyarrow."""
        from ._parquet import make_directory, write_table
        make_directory(Path(directory), self.paths)
        job = self._job(modules, options)
        job.keep_all()
        job.complete()
        return [write_table(job.table(name), Path(directory)) for name in job.table_names()]

    def _job(self, modules: Iterable[str], options: dict[str, Any],
             on_warning: Callable[[TraceWarning], None] = warn) -> Job:
        return Job(self.paths, _names(modules), self._options | options, on_warning)

    def _run(self, modules: Sequence[str | Analysis], options: dict[str, Any],
             on_warning: Callable[[TraceWarning], None]) -> Results:
        names = [module for module in modules or ["info"] if not isinstance(module, Analysis)]
        return self._job(names, options, on_warning).run([module for module in modules if isinstance(module, Analysis)])


def _names(modules: Iterable[str]) -> list[str]:
    return [modules] if isinstance(modules, str) else list(modules)


def open(*paths: StrPath | Iterable[StrPath], begin: Time | None = None, end: Time | None = None,
         filter: str | None = None, **options: Any) -> Trace:
    """Returns a Trace of one or more paths of any format. Nothing is read yet.

    `begin` and `end` set a window. An int is a timestamp in ns, as in the tables, and a float is one in seconds;
    a string such as "+20ms" counts from the start. `filter` is an expression for -e. Other options apply to every
    call on the trace.
    """
    names = [os.fsdecode(path) for group in paths
             for path in ([group] if isinstance(group, (str, bytes, os.PathLike)) else group)]
    if not names:
        raise Error("no trace was given")
    for name in names:
        with reporting(name):
            os.stat(name)
    return Trace(names, {"begin": begin, "end": end, "filter": filter, **options})
