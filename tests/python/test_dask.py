"""A real cluster of worker processes."""
import os
import signal

import lttv
import pytest
from traces import program, rows_of, write_switches

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.skipif("LTTV_OWN_NETWORK" not in os.environ, reason="needs a network namespace")

N_TRACES = 70  # a tree of three levels


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with distributed.Client(n_workers=3, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0",
                            worker_dashboard_address="127.0.0.1:0",
                            local_directory=tmp_path_factory.mktemp("dask")) as client:
        yield client


@pytest.fixture
def paths(tmp_path):
    return [str(write_switches(tmp_path / f"{i}.txt", i + 1)) for i in range(N_TRACES)]


def each(paths, tmp_path):
    program("-m", "stats", "-m", "latency", "--each", "--save", tmp_path / "each.lttv", *paths)
    return rows_of(lttv.load(tmp_path / "each.lttv"))


@pytest.mark.filterwarnings("ignore::lttv.TraceWarning")
def test_equals_each_though_a_worker_is_killed(client, paths, tmp_path):
    import lttv.dask
    obituary = tmp_path / "killed"

    @lttv.analysis("SELECT count(*) AS n FROM sched_switch", sums="traces")
    def fatal(frames):
        if next(frames)["n"][0] > 100:  # about half way
            try:
                obituary.touch(exist_ok=False)
                os.kill(os.getpid(), signal.SIGKILL)
            except FileExistsError:
                pass
        yield (1,)

    tables = rows_of(lttv.dask.run(client, paths, "stats", "latency", fatal))
    assert obituary.exists()
    assert tables.pop("fatal") == [{"traces": N_TRACES}]
    assert tables == each(paths, tmp_path)


def test_a_failure_does_not_stop_the_others(client, paths, tmp_path):
    import lttv.dask
    with pytest.warns(lttv.DamageWarning, match="test_dask.py"):
        results = lttv.dask.run(client, [paths[0], __file__, paths[1]], "stats", "latency")
    assert list(results.failures) == [__file__]
    assert rows_of(results) == each(paths[:2], tmp_path)
    with pytest.raises(lttv.Error, match="test_dask.py"):
        lttv.dask.run(client, [paths[0], __file__], "stats", strict=True)
