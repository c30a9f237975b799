import pytest
from traces import write_switches


@pytest.fixture
def switches(tmp_path):
    return write_switches(tmp_path / "switches.txt")


def pytest_terminal_summary(terminalreporter):
    """Prints the lines that build-aux/check counts."""
    stats = terminalreporter.stats
    for report in stats.get("skipped", []):
        terminalreporter.write_line(f"SKIPPED: {report.nodeid}: {report.longrepr[2].removeprefix('Skipped: ')}")
    passed, failed, errors = (len(stats.get(outcome, [])) for outcome in ("passed", "failed", "error"))
    total = passed + failed + errors
    terminalreporter.write_line(
        f"{100 * passed // max(total, 1)}%: Checks: {total}, Failures: {failed}, Errors: {errors}")
