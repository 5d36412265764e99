"""Where the benchmark has put things, and how a document divides into passages."""

import os
from pathlib import Path

URI = os.environ["NEO4J_URI"]
CORPUS = Path(os.environ["BENCH_CORPUS"])
STATE = Path(os.environ["BENCH_STATE"])
DRIVER_OPTIONS = {"telemetry_disabled": True, "notifications_min_severity": "OFF"}


def read_corpus() -> dict[str, str]:
    return {file.relative_to(CORPUS).as_posix(): file.read_text() for file in sorted(CORPUS.rglob("*.md"))}


def passages(path: str, content: str) -> dict[str, str]:
    """Each paragraph of a document, by an id of its own."""
    return {f"{path}#{n}": text for n, text in enumerate(content.strip().split("\n\n"))}
