"""Loads a matrix with numpy and compares it with the JSON dump of the same events. Prints their number.

usage: matrix-against-dump.py MATRIX DUMP [COLUMN=FIELD:KIND]...
"""
import json
import sys

import numpy

matrix = dict(numpy.load(sys.argv[1]))
with open(sys.argv[2], encoding="utf-8") as dump:
    events = [json.loads(line) for line in dump]
fields = {column: rest.split(":") for column, rest in (argument.split("=") for argument in sys.argv[3:])}

assert set(matrix) == {"event", "cpu", "pid", "offset", "time", "stream", "event_names", *fields}, list(matrix)
names = matrix["event_names"]
assert names.dtype.kind == "U" and len(set(names)) == len(names)
assert names[matrix["event"]].tolist() == [event["event"] for event in events]
for column, key in ("time", "time"), ("cpu", "cpu"), ("pid", "tid"):
    assert matrix[column].tolist() == [-1 if event[key] is None else event[key] for event in events], column

streams = matrix["stream"].tolist()
pairs = {(number, event["trace"], event["stream"]) for number, event in zip(streams, events)}
assert len(pairs) == len(set(streams)) == len({pair[1:] for pair in pairs})
assert len(set(zip(streams, matrix["offset"].tolist()))) == len(events)

for column, (field, kind) in fields.items():
    absent = {"i": -1, "u": 2**64 - 1, "U": ""}[kind]
    assert matrix[column].dtype.kind == kind, (column, matrix[column].dtype)
    wanted = [event["fields"].get(field, absent) for event in events]
    assert matrix[column].tolist() == [str(value) if kind == "U" else value for value in wanted], column
print(len(events))
