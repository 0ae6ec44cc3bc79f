"""A network as BIF, NET, XMLBIF, DOT or a model string, and the names that those formats can hold."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import count, product
from math import prod
from typing import NamedTuple
from xml.sax.saxutils import escape

import numpy as np

from augbayes.base.limits import check_cells
from augbayes.io.column_names import free_name
from augbayes.networks.graph import Arc, Parents, arcs_of, topological_order
from augbayes.networks.network import CodedNetwork

# bnlearn drops a variable with one state, and fails if it is a parent, so it gets a second of probability 0.
_SPARE_STATE = "never"
_KEYWORDS = ("network", "variable", "probability", "property", "type", "discrete", "table", "default")
_HUGIN_KEYWORDS = (
    *("net", "node", "potential", "class", "instance", "discrete", "continuous", "decision", "utility"),
    *("function", "temporal", "normal", "data", "states", "label", "position", "name", "true", "false"),
)
_SIGNS = {"<=": "le", "≤": "le", ">=": "ge", "≥": "ge", "<": "lt", ">": "gt", "+": "plus", "%": "pct"}
_SIGN = re.compile("|".join(map(re.escape, _SIGNS)))
_INTERVAL = re.compile(r"[(\[](\S+), (\S+)[)\]]")
# pyAgrum takes a whole number, or a word that does not begin as a decimal number would.
_STATE = re.compile(r"[A-Za-z_]|\d+([A-DF-Za-df-z_]|$)|-\d+$")


def bif_names(names: Sequence[str], keywords: Collection[str] = _KEYWORDS) -> list[str]:
    def held(name: str, position: int) -> str:
        word = name if re.fullmatch(r"\w+", name, re.ASCII) else _word(name, "")
        word = word if re.match("[A-Za-z_]", word) else f"x{word or position + 1}"
        # pgmpy would take the end of "table1" or "defaulted" for a number.
        word = re.sub(r"(table|default)(?=[\deE])", r"\1_", word)
        return f"{word}_" if word in keywords else word

    # pgmpy takes names that differ only in case for one.
    return _distinct(names, held, str.lower)


def bif_states(labels: Sequence[str]) -> list[str]:
    def held(label: str, position: int) -> str:
        word = label
        if not re.fullmatch(r"[\w.-]+", label, re.ASCII):
            word = _word(_INTERVAL.sub(r"\1 to \2", label).replace("e+", "e"), ".-") or f"level{position + 1}"
        if not _STATE.match(word):
            word = f"from_{word}" if _INTERVAL.fullmatch(label) else f"x{word}"
        return f"{word}_" if word in _KEYWORDS else word

    return _distinct(labels, held)


def hugin_names(names: Sequence[str]) -> list[str]:
    return bif_names(names, _HUGIN_KEYWORDS)


def xml_names(texts: Sequence[str]) -> list[str]:
    def held(text: str, position: int) -> str:
        return re.sub(r"[\x00-\x1f\ufffe\uffff]", "_", " ".join(text.split())) or f"x{position + 1}"

    return _distinct(texts, held)


def model_string_names(names: Sequence[str]) -> list[str]:
    def held(name: str, position: int) -> str:
        return re.sub(r"[\[\]|:\x00-\x1f]|->|→", "_", name.strip()) or f"x{position + 1}"

    return _distinct(names, held)


def original_names(names: Sequence[str]) -> dict[str, str]:
    """From what our files call a name back to that name, where the name alone decides it."""
    spellings = (bif_names, hugin_names, xml_names, model_string_names)
    pairs = {(held([name])[0], name) for name in names for held in spellings}
    uses = Counter(word.lower() for word, _ in pairs)
    return {word: name for word, name in pairs if uses[word.lower()] == 1 and word not in names}


def original_levels(levels: Sequence[object], values: Sequence[object]) -> dict[object, str]:
    """From a level that BIF had to respell back to the value that it stands for, where there is no doubt."""
    known = set(levels)
    unknown = [value for value in values if isinstance(value, str) and value not in known]
    words = [bif_states([value])[0] for value in unknown]
    uses = Counter([*words, *values])
    # level1 stands for any text with no Latin letters, and A* is another grade than A.
    return {
        word: value
        for word, value in zip(words, unknown, strict=True)
        if word in known
        and uses[word] == 1
        and f"{word}_2" not in known
        and word != "level1"
        and word not in value
    }


class Written(NamedTuple):
    """A node under the names that a format can hold. `given` has each parent's states."""

    name: str
    states: Sequence[str]
    given: dict[str, Sequence[str]]
    cells: np.ndarray

    def rows(self, separator: str = " ") -> Iterator[str]:
        return (separator.join(map(repr, row.tolist())) for row in self.cells.reshape(-1, len(self.states)))


def written_nodes(
    network: CodedNetwork, names: Sequence[str], labels: Sequence[Sequence[str]]
) -> list[Written]:
    sizes, nodes = network.sizes, []
    states = [own if len(own) > 1 else [*own, free_name(_SPARE_STATE, own)] for own in labels]
    families = [(*table.parents, table.child) for table in network.tables]
    check_cells(sum(prod(len(states[variable]) for variable in own) for own in families), "The file")
    for table, (*parents, child) in zip(network.tables, families, strict=True):
        cells = table.dense(sizes).probabilities
        cells = np.pad(cells, [(0, 0)] * len(parents) + [(0, len(states[child]) - sizes[child])])
        cells = np.broadcast_to(cells, [len(states[variable]) for variable in (*parents, child)])
        nodes.append(Written(names[child], states[child], {names[v]: states[v] for v in parents}, cells))
    return nodes


def bif_lines(nodes: Sequence[Written]) -> Iterator[str]:
    yield "network augbayes {\n}\n"
    for name, states, _, _ in nodes:
        yield f"variable {name} {{\n  type discrete [ {len(states)} ] {{ {', '.join(states)} }};\n}}\n"
    for node in nodes:
        yield f"probability ( {node.name}{' | ' * bool(node.given)}{', '.join(node.given)} ) {{\n"
        for configuration, row in zip(product(*node.given.values()), node.rows(", "), strict=True):
            yield f"  ({', '.join(configuration)}) {row};\n" if node.given else f"  table {row};\n"
        yield "}\n"


def hugin_lines(nodes: Sequence[Written]) -> Iterator[str]:
    def nested(cells: np.ndarray) -> str:
        return f"({' '.join(map(nested, cells) if cells.ndim > 1 else map(repr, cells.tolist()))})"

    yield "net\n{\n}\n"
    for node in nodes:
        states = " ".join(f'"{state}"' for state in node.states)
        yield f"node {node.name}\n{{\n  states = ( {states} );\n}}\n"
    for name, _, given, cells in nodes:
        yield f"potential ( {name}{' | ' * bool(given)}{' '.join(given)} )\n"
        yield f"{{\n  data = {nested(cells)};\n}}\n"


def xmlbif_lines(nodes: Sequence[Written]) -> Iterator[str]:
    def tagged(tag: str, *texts: str) -> str:
        return "".join(f"  <{tag}>{escape(text)}</{tag}>\n" for text in texts)

    yield '<?xml version="1.0" encoding="UTF-8"?>\n<BIF VERSION="0.3">\n<NETWORK>\n<NAME>augbayes</NAME>\n'
    for name, states, _, _ in nodes:
        yield f'<VARIABLE TYPE="nature">\n{tagged("NAME", name)}{tagged("OUTCOME", *states)}</VARIABLE>\n'
    for node in nodes:
        family = tagged("FOR", node.name) + tagged("GIVEN", *node.given)
        yield f"<DEFINITION>\n{family}{tagged('TABLE', ' '.join(node.rows()))}</DEFINITION>\n"
    yield "</NETWORK>\n</BIF>\n"


def dot_lines(
    names: Sequence[str], parents: Parents, target: int | None, undirected: Collection[Arc]
) -> Iterator[str]:
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r"})
    # Graphviz would show "&lt;" as "<".
    quoted = ['"' + re.sub(r"&(?=#?\w+;)", "&amp;", name).translate(escapes) + '"' for name in names]
    yield "digraph augbayes {\n  node [shape=box, style=rounded];\n"
    for variable, name in enumerate(quoted):
        yield f"  {name}{' [penwidth=2]' * (variable == target)};\n"
    for parent, child in arcs_of(parents):
        style = " [dir=none]" if (parent, child) in undirected else " [color=gray]" * (parent == target)
        yield f"  {quoted[parent]} -> {quoted[child]}{style};\n"
    yield "}\n"


def model_string(names: Sequence[str], parents: Parents) -> str:
    def family(child: int) -> str:
        given = ":".join(names[parent] for parent in parents[child])
        return f"[{names[child]}|{given}]" if given else f"[{names[child]}]"

    return "".join(map(family, topological_order(parents)))


def _word(text: str, marks: str) -> str:
    """The text in ASCII letters, digits, underscores and `marks`, as readable as that allows."""
    spelled = unicodedata.normalize("NFKD", _SIGN.sub(lambda sign: f" {_SIGNS[sign[0]]} ", text))
    bare = "".join(character for character in spelled if not unicodedata.combining(character))
    return re.sub(rf"[^A-Za-z0-9{marks}]+", "_", bare).strip("_")


def _distinct(texts: Sequence[str], held: Callable[[str, int], str], fold: Callable = str) -> list[str]:
    """Each text as `held`, numbered if need be. A text that needs no change has first claim to itself."""
    words = [held(text, position) for position, text in enumerate(texts)]
    taken: set[str] = set()
    for position in sorted(range(len(words)), key=lambda position: words[position] != texts[position]):
        # A number after "-1" would make it neither a number nor a word.
        stem = re.sub("^-", "x-", words[position])
        numbered = (f"{stem}_{number}" if number > 1 else words[position] for number in count(1))
        words[position] = next(word for word in numbered if fold(word) not in taken)
        taken.add(fold(words[position]))
    return words
