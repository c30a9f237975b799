"""Kernel and program traces as tables, for pandas, Polars, DuckDB and pyarrow.

    import lttv
    trace = lttv.open("trace.dat")
    trace.run("stats")["threads"].to_pandas()
    trace.events("sched_switch").to_pandas()
    trace.sql("SELECT tid, sum(dur) FROM sched WHERE dur > 0 GROUP BY tid").to_pylist()
"""

from . import _native
from .analyses import Analysis, analysis
from .errors import DamageWarning, Error, TraceWarning
from .results import Results, combine, load
from .table import Table
from .trace import Trace, open

__all__ = ["Analysis", "DamageWarning", "Error", "Results", "Table", "Trace", "TraceWarning", "analysis", "combine",
           "load", "open"]
__version__ = _native.VERSION
