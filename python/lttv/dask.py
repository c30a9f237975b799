"""Analyses many traces on a Dask cluster, as --each does on one machine."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import distributed

from ._files import StrPath
from .analyses import Analysis
from .errors import DamageWarning, Error, TraceWarning, warn
from .results import Results, combine
from .trace import Trace

T = TypeVar("T")

FAN_IN = 8  # how many results one task combines


class _Part(NamedTuple):
    """What came of some consecutive traces."""

    results: Results
    warnings: list[TraceWarning]


def run(client: distributed.Client, traces: Iterable[StrPath], *modules: str | Analysis, **options: Any) -> Results:
    """Runs the modules on each trace by itself, and combines the results in the order of `traces`.

    Every worker must have this package and be able to read the paths. The options are those of lttv.open() and
    Trace.run(). A trace that fails, or that keeps killing its worker, gets a DamageWarning and an entry in the
    results' `failures`, and the others go on. It is an Error if all fail, or if one does under strict=True.
    """
    paths = [os.fspath(traces)] if isinstance(traces, (str, os.PathLike)) else [os.fspath(path) for path in traces]
    if not paths:
        raise Error("no trace was given")
    # Dask runs a task on each core. The tasks are not pure, since a file may change between calls.
    leaves = client.map(_Analyze(modules, {"jobs": 1, **options}), paths, key="lttv-analyze", pure=False)

    failures: dict[str, str] = {}
    level = []
    for group in _groups(paths):
        # Once nothing refers to a future, the cluster frees its result.
        futures, leaves = leaves[:FAN_IN], leaves[FAN_IN:]
        distributed.wait(futures)
        failures |= {path: _reason(path, future) for path, future in zip(group, futures) if future.status == "error"}
        if failures and options.get("strict"):
            raise Error(next(iter(failures.values())))
        level.append(client.submit(_combine, *(future for future in futures if future.status != "error")))
    while len(level) > 1:
        level = [client.submit(_combine, *group) for group in _groups(level)]

    total: _Part = level[0].result()
    if failures.keys() == set(paths):
        raise Error(f"all {len(paths)} traces failed; the first: {failures[paths[0]]}")
    for warning in [*total.warnings, *map(DamageWarning, failures.values())]:
        warn(warning)
    total.results.failures = failures
    return total.results


class _Analyze:
    """Holds the arguments where Dask cannot mistake them for tasks or keys."""

    def __init__(self, modules: Sequence[str | Analysis], options: dict[str, Any]) -> None:
        self.modules, self.options = modules, options

    def __call__(self, path: str) -> _Part:
        warnings: list[TraceWarning] = []
        results = Trace([path], {})._run(self.modules, self.options, warnings.append)
        return _Part(results, [type(warning)(_about(path, str(warning))) for warning in warnings])


def _combine(*parts: _Part) -> _Part:
    return _Part(combine(part.results for part in parts), [warning for part in parts for warning in part.warnings])


def _groups(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start:start + FAN_IN] for start in range(0, len(items), FAN_IN))


def _reason(path: str, future: distributed.Future) -> str:
    error = future.exception()
    return _about(path, str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}")


def _about(path: str, message: str) -> str:
    return message if message.startswith(path) else f"{path}: {message}"
