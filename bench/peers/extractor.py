"""The extractor that every contender uses: the peers call it in process, and graph-sync runs it as a command.

Each call adds one byte to the file $BENCH_CALLS.
"""

import collections
import json
import os
import re
import sys

STATEMENT = re.compile(r'(\w+) "(\w+)" (?:has code "(\w+)"|([A-Z_]+) (\w+) "(\w+)")\.')
CALLS = os.open(os.environ.get("BENCH_CALLS", os.devnull), os.O_WRONLY | os.O_APPEND)

# An entity is "Type:name". `codes` maps each one mentioned to its code, or None; a link is (from, type, to).
# Importing typing or dataclasses would add their start-up time to every edit that graph-sync makes.
Facts = collections.namedtuple("Facts", ["codes", "links"])


def extract(text: str) -> Facts:
    os.write(CALLS, b".")
    codes: dict[str, str | None] = {}
    links = []
    for kind, name, code, link, other_kind, other_name in STATEMENT.findall(text):
        subject, other = f"{kind}:{name}", f"{other_kind}:{other_name}"
        codes[subject] = code or codes.get(subject)
        if link:
            codes.setdefault(other)
            links.append((subject, link, other))
    return Facts(codes, links)


def serve() -> None:
    for line in sys.stdin:
        codes, links = extract(json.loads(line)["text"])
        entities = []
        for entity, code in codes.items():
            kind, name = entity.split(":")
            entities.append({"id": entity, "type": kind, "name": name, "properties": {"code": code} if code else {}})
        relationships = [{"from": start, "type": link, "to": end} for start, link, end in links]
        print(json.dumps({"entities": entities, "relationships": relationships}), flush=True)


if __name__ == "__main__":
    serve()
