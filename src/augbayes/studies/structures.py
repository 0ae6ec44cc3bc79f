"""Structures as users give them: a bnlearn model string, a list of arcs, or a BIF file."""

import csv
import os
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from augbayes.base.errors import AugbayesError, listed, notify
from augbayes.core.bif_reading import read_bif
from augbayes.core.graph import Arc, arcs_of
from augbayes.data.reading import find_column

Structure = str | os.PathLike[str] | Iterable[Sequence[Any]]

_ARROW = re.compile("->|→")
_NODE = re.compile(r"\[([^\[\]|]+)(?:\|([^\[\]|]+))?\]\s*")
_HEADERS = (["from", "to"], ["parent", "child"], ["source", "target"])
_FORMS = "Give arcs such as 'a->b, b->c', a model string such as '[a][b|a]', or the path of a file."


def read_arcs(structure: Structure | None, names: Sequence[str]) -> tuple[Arc, ...]:
    """The arcs as positions among `names`. They may form cycles, as those of a blacklist do."""
    if structure is None:
        return ()
    if isinstance(structure, str | os.PathLike):
        pairs = (
            _from_file(Path(structure), names) if is_file(structure) else _from_text(str(structure), names)
        )
    else:
        pairs = _from_pairs(structure)
    position = {name: index for index, name in enumerate(names)}

    def find(name: str) -> int:
        return position[name if name in position else find_column(name, names)]

    arcs = tuple(dict.fromkeys((find(parent), find(child)) for parent, child in pairs))
    if loops := [names[parent] for parent, child in arcs if parent == child]:
        raise AugbayesError(f"An arc leads from {listed(loops)} to itself. Remove it.")
    return arcs


def is_file(structure: str | os.PathLike[str]) -> bool:
    # Unlike Path.is_file, this takes a long model string for "no", not for an error.
    return os.path.isfile(structure)  # noqa: PTH113


def _from_pairs(given: Any) -> list[tuple[str, str]]:
    try:
        rows = given.to_numpy().tolist() if hasattr(given, "to_numpy") else list(given)
        if not any(isinstance(row, str) for row in rows):
            return [(str(parent), str(child)) for parent, child in rows]
    except (TypeError, ValueError):
        pass
    raise AugbayesError("Give the arcs as a list of (parent, child) pairs, such as [('a', 'b')].")


def _from_file(path: Path, names: Sequence[str]) -> list[tuple[str, str]]:
    if path.name.lower().endswith((".bif", ".bif.gz")):
        found = read_bif(path)
        _check_nodes(found.names, names)
        return [(found.names[parent], found.names[child]) for parent, child in arcs_of(found.network.parents)]
    try:
        text = path.read_text(encoding="utf-8-sig").strip()
    except UnicodeDecodeError:
        raise AugbayesError(f"{path} is not UTF-8 text. Save it as CSV in UTF-8.") from None
    if not text or text.startswith("[") or _ARROW.search(text.splitlines()[0]):
        return _from_text(text, names)
    return _from_csv(text.splitlines(), path)


def _from_csv(lines: list[str], path: Path) -> list[tuple[str, str]]:
    """Two columns, perhaps under a header and after the row numbers that R's write.csv adds."""
    separator = next((mark for mark in "\t;," if mark in lines[0]), ",")
    rows = [
        [cell.strip() for cell in row]
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True)
    ]
    rows = [row for row in rows if any(row)]
    if rows and (header := [cell.lower() for cell in rows[0]])[-2:] in _HEADERS:
        rows = [row[1:] if header[0] == "" else row for row in rows[1:]]
    if any(len(row) != 2 for row in rows):
        raise AugbayesError(
            f"{path} is not a list of arcs. Give it two columns, from and to, and an arc a row."
        )
    return [(parent, child) for parent, child in rows]


def _from_text(text: str, names: Sequence[str]) -> list[tuple[str, str]]:
    text = text.strip()
    if text.startswith("[") and not _ARROW.search(text):
        return _from_model_string(text, names)
    arcs: list[tuple[str, str]] = []
    for line in text.splitlines():
        # A line that is one arc is taken whole, so that names may hold commas.
        whole = all(end.strip() in names for end in _ARROW.split(line))
        for item in filter(str.strip, [line] if whole else re.split("[,;]", line)):
            chain = [end.strip() for end in _ARROW.split(item)]
            if len(chain) < 2 or not all(chain):
                raise AugbayesError(f"{item.strip()[:60]!r} is neither an arc nor a file. {_FORMS}")
            arcs += pairwise(chain)
    return arcs


def _from_model_string(text: str, names: Sequence[str]) -> list[tuple[str, str]]:
    if rest := _NODE.sub("", text):
        raise AugbayesError(
            f"The model string cannot be read at {rest[:30]!r}. Write it like '[a][b|a][c|a:b]'."
        )
    families = [(child.strip(), parents) for child, parents in _NODE.findall(text)]
    nodes = [child for child, _ in families]
    if twice := {node for node in nodes if nodes.count(node) > 1}:
        raise AugbayesError(f"The model string gives {listed(sorted(twice))} twice. Give each node once.")
    arcs = [(parent.strip(), child) for child, own in families if own for parent in own.split(":")]
    _check_nodes([*nodes, *(parent for parent, _ in arcs)], names)
    return arcs


def _check_nodes(nodes: Iterable[str], names: Sequence[str]) -> None:
    named = {find_column(node, names) for node in nodes}
    if absent := [name for name in names if name not in named]:
        notify(f"The structure does not name {listed(absent)}: taken as nodes with no arcs.")
