"""Failures, warnings and signals."""
import os
import signal
import threading

import lttv
import pytest
from traces import DOC

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"


@pytest.mark.parametrize("call, message", [
    (lambda trace: lttv.open(), "no trace"),
    (lambda trace: lttv.open("missing.dat"), "missing.dat: No such file"),
    (lambda trace: lttv.open(__file__).run(), "test_errors.py"),
    (lambda trace: lttv.load(__file__), "test_errors.py"),
    (lambda trace: trace.run("statss"), "stats"),
    (lambda trace: trace.run("stats", colour=True), "colour"),
    (lambda trace: trace.run("stats", begin="soon"), "soon"),
    (lambda trace: trace.run("stats", filter="state.pid ="), "expected a value\n +state.pid =\n"),
    (lambda trace: trace.run("stats")["thread"], 'did you mean "threads"'),
    (lambda trace: trace.events("sched_swich"), "sched_switch"),
    (lambda trace: trace.sql("SELEC 1"), "syntax"),
    (lambda trace: trace.sql("SELECT '\0'"), "NUL"),
])
def test_failures_are_errors(switches, call, message):
    with pytest.raises(lttv.Error, match=message):
        call(lttv.open(switches))


def test_damage_is_a_warning(tmp_path):
    whole = (DOC / "sample.dat").read_bytes()
    truncated = tmp_path / "truncated.dat"
    truncated.write_bytes(whole[:-5000])
    with pytest.warns(lttv.DamageWarning, match="truncated.dat") as caught:
        results = lttv.open(truncated).run("stats")
    assert caught[0].filename == __file__
    assert results.n_damaged == 1 and len(results["threads"]) > 0
    with pytest.raises(lttv.Error, match="truncated"):
        lttv.open(truncated).run("stats", strict=True)


def test_ctrl_c(switches):
    """The timer's thread can only fire while the query has released the GIL."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        lttv.open(switches).sql(ENDLESS)
    assert lttv.open(switches).sql("SELECT 7 AS n").to_pylist() == [{"n": 7}]
