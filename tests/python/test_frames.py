"""Columns in pandas, pyarrow, Polars, DuckDB and Parquet."""
import subprocess
import sys

import lttv
import pandas
import pytest
from traces import START_NS, STEP_NS, THREADS, line, write_switches, write_text

NAMES = [name for _, name in THREADS] * 4 + ["swapper/0"]
MIXED = "SELECT 1 AS i, 0.5 AS f, 'a' AS s UNION ALL SELECT NULL, NULL, NULL"
ADDRESS = 0xffffffff81000000


@pytest.fixture
def addresses(tmp_path):
    return write_text(tmp_path / "addresses.txt", [line(0, THREADS[0], f"probe: at={ADDRESS:#x}")])


def test_events_in_pandas(switches):
    frame = lttv.open(switches).events("sched_switch").to_pandas()
    assert list(frame["ts"]) == [START_NS + step * STEP_NS for step in range(len(NAMES))]
    assert list(frame["next_comm"]) == NAMES
    assert (frame["ts"].dtype, frame["next_comm"].dtype) == ("int64", "category")


def test_missing_values_in_pandas(switches):
    frame = lttv.open(switches).sql(MIXED).to_pandas()
    assert list(frame.iloc[0]) == [1, 0.5, "a"]
    assert frame.iloc[1].isna().all()
    assert frame["i"].dtype == "Int64"


def test_unsigned_values_stay_unsigned(addresses):
    frame = lttv.open(addresses).events("probe").to_pandas()
    assert (frame["at"].dtype, int(frame["at"][0])) == ("uint64", ADDRESS)


def test_no_rows(switches):
    frame = lttv.open(switches).sql("SELECT ts FROM sched WHERE tid = 99").to_pandas()
    assert (list(frame.columns), len(frame)) == (["ts"], 0)


def test_batches(tmp_path):
    rounds = 30000  # more than one batch
    table = lttv.open(write_switches(tmp_path / "long.txt", rounds)).events("sched_switch")
    assert table.to_pandas()["next_comm"].value_counts()["beta"] == rounds
    frames = list(table.frames(50000))
    assert [len(frame) for frame in frames] == [50000, 40001]
    assert pandas.concat(frames)["ts"].diff().dropna().eq(STEP_NS).all()


def test_pyarrow(switches, addresses):
    pyarrow = pytest.importorskip("pyarrow")
    table = pyarrow.table(lttv.open(switches).events("sched_switch"))
    table.validate(full=True)
    assert pyarrow.types.is_dictionary(table["next_comm"].type) and table["next_comm"].to_pylist() == NAMES
    assert pyarrow.table(lttv.open(switches).sql(MIXED)).to_pylist()[1] == {"i": None, "f": None, "s": None}
    assert pyarrow.table(lttv.open(addresses).events("probe"))["at"].to_pylist() == [ADDRESS]


def test_polars(switches):
    polars = pytest.importorskip("polars")
    assert polars.DataFrame(lttv.open(switches).events("sched_switch"))["next_comm"].to_list() == NAMES


def test_duckdb(switches):
    duckdb = pytest.importorskip("duckdb")
    sched = lttv.open(switches).events("sched")  # noqa: F841 (DuckDB finds the variable by its name)
    assert duckdb.sql("SELECT sum(dur) FROM sched WHERE tid = 12").fetchall() == [(4 * STEP_NS,)]


def test_parquet(switches, tmp_path):
    parquet = pytest.importorskip("pyarrow.parquet")
    subprocess.run([sys.executable, "-m", "lttv.parquet", "-o", tmp_path / "out", switches], check=True)
    table = parquet.read_table(tmp_path / "out/sched_switch.parquet")
    assert table["next_comm"].to_pylist() == NAMES
    assert table.schema.metadata[b"lttv.format_version"] == b"1"


def test_parquet_never_writes_into_a_trace(switches):
    pytest.importorskip("pyarrow.parquet")
    with pytest.raises(lttv.Error, match="never replaces an input"):
        lttv.open(switches).write_parquet(switches)
