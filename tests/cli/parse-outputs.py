"""parse-outputs.py DIRECTORY [NAME]: parses each file in DIRECTORY strictly, as its suffix says.

With NAME, each must hold that text as one value, or in the escaped form that suits it.
"""

import csv
import json
import sqlite3
import sys
import xml.etree.ElementTree
from pathlib import Path


def refuse(constant):
    raise ValueError(f"{constant} is not JSON")


def parse_json(text):
    return json.loads(text, parse_constant=refuse)


def text_of(path):
    text = path.read_bytes().decode()
    if any(c < " " and c not in "\r\n\t" for c in set(text)):
        raise ValueError("a control character")
    return text


def table_of(path):
    rows = list(csv.reader(text_of(path).splitlines(keepends=True), strict=True))
    if any(len(row) != len(rows[0]) or any(cell.startswith("=") for cell in row) for row in rows):
        raise ValueError("a broken row, or a formula")
    return rows


def drawing_of(path):
    root = xml.etree.ElementTree.fromstring(text_of(path))
    return [element.text for element in root.iter()]


PARSERS = {
    ".json": lambda path: parse_json(text_of(path)),
    ".jsonl": lambda path: [parse_json(line) for line in text_of(path).split("\n")[:-1]],
    ".csv": table_of,
    ".svg": drawing_of,
    ".db": lambda path: sqlite3.connect(path).execute("SELECT name FROM thread").fetchall(),
    ".txt": lambda path: text_of(path).split("\n"),
    ".html": lambda path: [text_of(path)],
}
EXACT = {".json", ".jsonl", ".db"}


def texts_in(value):
    if isinstance(value, (dict, list, tuple)):
        for part in value.values() if isinstance(value, dict) else value:
            yield from texts_in(part)
    elif isinstance(value, str):
        yield value


def check_name(path, parsed, name):
    """NAME begins with '=' and ends in a word that is nowhere else."""
    holders = [text for text in texts_in(parsed) if name[-2:] in text]
    if not holders:
        raise ValueError("the name is missing")
    if path.suffix in EXACT:
        is_whole = name in holders
    elif path.suffix == ".html":
        is_whole = "</script>" + name.partition("</script>")[2][:1] not in parsed[0]
    else:
        is_whole = all("=" in text and "script" in text for text in holders)
    if not is_whole:
        raise ValueError(f"the name is not plain text: {holders[0][:200]!r}")


def main(directory, name=None):
    for path in sorted(Path(directory).iterdir()):
        try:
            parsed = PARSERS[path.suffix](path)
            if name:
                check_name(path, parsed, name)
        except (ValueError, SyntaxError, csv.Error, sqlite3.Error) as error:
            sys.exit(f"{path.name}: {error}")


main(*sys.argv[1:])
