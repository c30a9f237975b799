"""Writes each SQL table of some traces to DIRECTORY/NAME.parquet."""

import argparse
import sys
import warnings

from . import DamageWarning, Error, open

FAILED, DAMAGED = 1, 3  # as lttv's exit statuses


def main() -> int:
    parser = argparse.ArgumentParser(prog="lttv-parquet", description=__doc__)
    parser.add_argument("traces", nargs="+", metavar="TRACE", help="of any format; several are merged by time")
    parser.add_argument("-o", "--output", required=True, metavar="DIRECTORY", help="is created if it is missing")
    parser.add_argument("-m", "--module", action="append", default=[], help="also write the tracks of this module")
    parser.add_argument("-e", "--expression", help="keep only what passes this filter")
    parser.add_argument("--begin", metavar="TIME", help="start at this timestamp, or at +TIME into the trace")
    parser.add_argument("--end", metavar="TIME", help="stop just before this time")
    given = parser.parse_intermixed_args()

    failures = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            trace = open(given.traces, begin=given.begin, end=given.end, filter=given.expression)
            trace.write_parquet(given.output, modules=given.module)
        except Error as error:
            failures.append(error)
    for message in [*(warning.message for warning in caught), *failures]:
        print(f"{parser.prog}: {message}", file=sys.stderr)
    return FAILED if failures else DAMAGED if any(warning.category is DamageWarning for warning in caught) else 0


if __name__ == "__main__":
    sys.exit(main())
