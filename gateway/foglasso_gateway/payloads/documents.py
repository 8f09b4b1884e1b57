"""Reads the JSON on one topic."""

from collections.abc import Sequence
from typing import Any

from . import skips
from .events import Sample
from .layout import Layout, is_batch
from .limits import MAX_NAME_CHARS
from .names import field_names
from .policy import Policy
from .rules import Path, Rule
from .stamps import parse_stamp
from .values import reading


def read_document(
    topic: str,
    rules: Sequence[Rule],
    node: Any,
    now: float,
    skipped: skips.Tally,
    above: Path = (),
    listed: bool = False,
) -> list[Sample]:
    if is_batch(node):
        return [
            s
            for item in node
            if type(item) is dict
            for s in read_document(topic, rules, item, now, skipped, above, True)
        ]
    layout = Layout(
        node, Policy(topic, rules, node if type(node) is dict else {}, listed), len(above)
    )
    cells = [node, *(node.values() if type(node) is dict else node)]
    for cell, keys in layout.containers:
        cells += cells[cell] if isinstance(keys, int) else cells[cell].values()
    skipped.update(dict(layout.skipped))
    above += tuple(f"{label}{cells[cell]}" for cell, label in layout.identity)
    names = field_names([above + path for path in layout.fields.values()], set())
    found = {
        f"{topic}:{name}": value
        for name, cell in zip(names, layout.fields, strict=True)
        if (value := reading(cells[cell], skipped)) is not None and len(name) < MAX_NAME_CHARS
    }
    stamp = parse_stamp(cells[layout.time], now, layout.zone) if layout.time else None
    samples: list[Sample] = [(stamp, tuple(found), tuple(found.values()))] if found else []
    for cell, path in layout.batches.items():
        samples += read_document(topic, rules, cells[cell], now, skipped, above + path)
    return samples
