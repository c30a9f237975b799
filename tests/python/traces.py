"""Traces with known contents, and the program whose tables the package must equal."""
import json
import os
import pathlib
import subprocess

DOC = pathlib.Path(__file__).resolve().parents[2] / "doc"
START_NS, STEP_NS = 100 * 10**9, 10**6
THREADS = [(11, "alpha"), (12, "beta"), (13, "<b>&\x1b[1m")]
IDLE = (0, "swapper/0")


def line(step, thread, event):
    seconds, ns = divmod(START_NS + step * STEP_NS, 10**9)
    return f"{thread[1]:>16}-{thread[0]} [000] d..2. {seconds}.{ns // 1000:06}: {event}\n"


def write_text(path, lines):
    path.write_text("# tracer: nop\n" + "".join(lines))
    return path


def write_switches(path, rounds=4):
    """THREADS take turns on one CPU, each for STEP_NS in each round."""
    order = [IDLE, *THREADS * rounds, IDLE]
    return write_text(path, (
        line(step, old, f"sched_switch: prev_comm={old[1]} prev_pid={old[0]} prev_prio=120 prev_state=S ==> "
                        f"next_comm={new[1]} next_pid={new[0]} next_prio=120")
        for step, (old, new) in enumerate(zip(order, order[1:]))))


def program(*arguments, status=0):
    run = subprocess.run([os.environ["LTTV"], "-q", "--format", "json", *arguments], stdout=subprocess.PIPE)
    assert run.returncode == status
    return json.loads(run.stdout)


def rows_of(results):
    return {name: table.to_pylist() for name, table in results.items()}
