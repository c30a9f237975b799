"""Loads a matrix with numpy and compares it with the JSON dump of the same events. Prints their number.

usage: matrix-against-dump.py MATRIX DUMP [COLUMN=FIELD:KIND]...
A FIELD is a field, an element such as args[0], or a key of the dump such as @comm.
"""
import json
import sys

import numpy

matrix = dict(numpy.load(sys.argv[1]))
with open(sys.argv[2], encoding="utf-8") as dump:
    events = [json.loads(line) for line in dump]
fields = {column: rest.split(":") for column, rest in (argument.split("=") for argument in sys.argv[3:])}

tid = "thread_tid" if "tid" in fields else "tid"
masks = {f"has_{column}" for column, (field, _) in fields.items() if field[0] != "@"}
assert set(matrix) == {"event", "cpu", "pid", "offset", "time", "stream", "event_names", tid, *fields, *masks}
assert all(len(array) == len(events) for name, array in matrix.items() if name != "event_names")
names = matrix["event_names"]
assert names.dtype.kind == "U" and len(set(names)) == len(names)
assert names[matrix["event"]].tolist() == [event["event"] for event in events]
for column, key in ("time", "time"), ("cpu", "cpu"), ("pid", "tid"), (tid, "tid"):
    assert matrix[column].tolist() == [-1 if event[key] is None else event[key] for event in events], column

streams = matrix["stream"].tolist()
pairs = {(number, event["trace"], event["stream"]) for number, event in zip(streams, events)}
assert len(pairs) == len(set(streams)) == len({pair[1:] for pair in pairs})
assert len(set(zip(streams, matrix["offset"].tolist()))) == len(events)


def value_of(event, field):
    if field[0] == "@":
        return event[field[1:]]
    name, _, index = field.rstrip("]").partition("[")
    value = event["fields"].get(name)
    return dict(enumerate(value or [])).get(int(index)) if index else value


for column, (field, kind) in fields.items():
    absent = {"i": -1, "u": 2**64 - 1, "U": ""}[kind]
    assert matrix[column].dtype.kind == kind, (column, matrix[column].dtype)
    values = [value_of(event, field) for event in events]
    if f"has_{column}" in masks:
        assert matrix[f"has_{column}"].tolist() == [value is not None for value in values], column
    wanted = [absent if value is None else value for value in values]
    assert matrix[column].tolist() == [str(value) if kind == "U" else value for value in wanted], column
print(len(events))
