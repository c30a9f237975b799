"""Running modules; saving, combining and comparing their tables."""
import pickle

import lttv
import pytest
from traces import DOC, START_NS, STEP_NS, THREADS, program, rows_of, write_switches


def cpu_times(results):
    return {row["tid"]: row["cpu_ns"] for row in results["threads"] if row["tid"]}


def assert_same_rows(results, tables):
    """JSON rounds fractions, and has histograms besides."""
    assert results.keys() == tables.keys()
    for name, table in results.items():
        assert len(table) == len(tables[name])
        for ours, theirs in zip(table, tables[name]):
            assert ours == pytest.approx({column: theirs[column] for column in ours}, abs=0.01, rel=0), name


def test_cpu_time(switches):
    assert cpu_times(lttv.open(switches).run("stats")) == {tid: 4 * STEP_NS for tid, _ in THREADS}


@pytest.mark.filterwarnings("ignore::lttv.TraceWarning")
@pytest.mark.parametrize("module, sample", [
    ("stats", "sample"), ("latency", "sample.dat"), ("io", "sample-io.dat"), ("report", "sample-perf.data")])
def test_tables_equal_the_programs(module, sample):
    assert_same_rows(lttv.open(DOC / sample).run(module), program("-m", module, DOC / sample))


@pytest.mark.parametrize("begin", [START_NS + 3 * STEP_NS, 100.003, "+3ms"])
def test_window(switches, begin):
    assert cpu_times(lttv.open(switches, begin=begin).run("stats")) == {tid: 3 * STEP_NS for tid, _ in THREADS}


def test_filter_and_options(switches):
    assert cpu_times(lttv.open(switches).run("stats", comm="beta")) == {12: 4 * STEP_NS}
    assert len(lttv.open(switches, filter="event.field.next_pid=11").events("sched_switch")) == 4


def test_saved_tables_are_the_programs(switches, tmp_path):
    results = lttv.open(switches).run("stats")
    results.save(tmp_path / "ours.lttv")
    assert_same_rows(results, program("--combine", tmp_path / "ours.lttv"))
    program("-m", "stats", "--save", tmp_path / "theirs.lttv", switches)
    assert rows_of(lttv.load(tmp_path / "theirs.lttv")) == rows_of(results)
    assert rows_of(pickle.loads(pickle.dumps(results))) == rows_of(results)


def test_combining_equals_each(tmp_path):
    paths = [write_switches(tmp_path / f"{rounds}.txt", rounds) for rounds in (1, 2, 3)]
    assert_same_rows(lttv.combine(lttv.open(path).run("stats") for path in paths),
                     program("-m", "stats", "--each", *paths))


def test_comparing(switches, tmp_path):
    base = lttv.open(write_switches(tmp_path / "base.txt", 1)).run("stats")
    changes = lttv.open(switches).run("stats").compare(base)
    beta, = (row for row in changes["threads"] if row["comm"] == "beta")
    assert (beta["base_cpu_ns"], beta["delta_cpu_ns"]) == (STEP_NS, 3 * STEP_NS)
    with pytest.raises(lttv.Error, match="two sides"):
        changes.save(tmp_path / "changes.lttv")


def test_text_from_a_trace_stays_text(switches):
    table = lttv.open(switches).events("sched_switch")
    assert THREADS[2][1] in [row["next_comm"] for row in table]
    assert "\x1b" not in repr(table) and r"<b>&\x1b[1m" in repr(table)
    assert "<b>&" not in table._repr_html_() and "&lt;b&gt;&amp;" in table._repr_html_()
