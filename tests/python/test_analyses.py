"""Analyses written in Python, and the examples in the manual."""
import re

import lttv
import pytest
from traces import DOC, STEP_NS, THREADS, program, write_switches


@lttv.analysis("SELECT tid, dur FROM sched WHERE tid > 0", keys="tid", sums=["runs", "total_ns"], maxima="max_ns")
def runs(frames):
    for frame in frames:
        yield frame.groupby("tid")["dur"].agg(runs="size", total_ns="sum", max_ns="max")


def expected(n):
    return [{"tid": tid, "runs": n, "total_ns": n * STEP_NS, "max_ns": STEP_NS} for tid, _ in THREADS]


def test_beside_a_module(switches):
    results = lttv.open(switches).run(runs, "stats")
    assert results["runs"].to_pylist() == expected(4)
    assert "threads" in results


def test_batches_merge(tmp_path):
    assert lttv.open(write_switches(tmp_path / "long.txt", 30000)).run(runs)["runs"].to_pylist() == expected(30000)


def test_the_program_combines_and_compares_it(switches, tmp_path):
    one, four = tmp_path / "one.lttv", tmp_path / "four.lttv"
    lttv.open(write_switches(tmp_path / "one.txt", 1)).run(runs).save(one)
    lttv.open(switches).run(runs).save(four)
    assert program("--combine", one, four)["runs"] == expected(5)
    # A tid is not stable between runs, so the comparison has one row for all threads.
    assert [row["delta_runs"] for row in program("--compare", one, "--combine", four)["runs"]] == [9]


@pytest.mark.parametrize("item", [(1,), (1, "many"), (1, 2**70), "row"])
def test_bad_rows(switches, item):
    @lttv.analysis("SELECT 1", keys="tid", sums="count")
    def faulty(frames):
        yield item

    with pytest.raises(lttv.Error, match="analysis faulty"):
        lttv.open(switches).run(faulty)


@pytest.mark.filterwarnings("ignore::lttv.TraceWarning")
def test_manual(tmp_path, monkeypatch):
    """The examples that name a sample, in order, as in a notebook."""
    (tmp_path / "doc").symlink_to(DOC)
    monkeypatch.chdir(tmp_path)
    names = {}
    for code in re.findall(r"```python\n(.*?)```", (DOC / "python.md").read_text(), re.S):
        if "doc/sample" in code:
            exec(code, names)
    counted = program("-m", "sql", "--query", "SELECT count(*) AS n FROM syscall WHERE dur > 1e6", "doc/sample.dat")
    assert sum(row["count"] for row in names["results"]["slow_calls"]) == counted["query"][0]["n"] > 0
