"""Numbers as people write them: either decimal mark, grouped thousands, a currency sign or per cent."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_GAP = "[ '’\u00a0\u202f]"
_CURRENCY = "[$€£¥₹]"
_PLAIN = r"^[-+]?((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|(?i:inf|infinity))$"
LARGEST_EXACT = 2**53
OTHER_MARK = {".": ",", ",": "."}
# As in 1,234, whose mark may part decimals or thousands.
TWO_WAYS = r"^\D*[1-9]\d{0,2}[.,]\d{3}\D*$"


@dataclass(frozen=True)
class Notation:
    """How a file wrote a column of numbers. None stands for what its cells left open, or did both ways.

    Numbers from -1 to 1 leave `per_cent` open, since they may be shares. If `grouped`, the mark that is not
    the `decimal` one parted thousands.
    """

    column: str
    decimal: str | None = None
    per_cent: bool | None = None
    grouped: bool = False


def agreed(notations: Iterable[Notation]) -> tuple[Notation, ...]:
    """One for each column, with what its blocks of rows show between them."""
    by_column = defaultdict(list)
    for each in notations:
        by_column[each.column].append(each)

    def only(values: Iterable[Any]) -> Any:
        shown = set(values) - {None}
        return shown.pop() if len(shown) == 1 else None

    return tuple(
        Notation(
            name,
            only(each.decimal for each in blocks),
            only(each.per_cent for each in blocks),
            any(each.grouped for each in blocks),
        )
        for name, blocks in by_column.items()
    )


def notations_as_attrs(notations: Iterable[Notation]) -> dict[str, str]:
    """Those that are not plain, for a frame's attrs. They are one text, since pandas copies attrs often."""
    marked = [astuple(each) for each in notations if each.per_cent or each.grouped or each.decimal == ","]
    return {"notations": json.dumps(marked)} if marked else {}


def notations_in(attrs: Mapping[str, Any]) -> tuple[Notation, ...]:
    stored = attrs.get("notations")
    return tuple(Notation(*each) for each in json.loads(stored)) if isinstance(stored, str) else ()


def parse_numbers(given: Iterable[str | None], decimal: str = ".") -> np.ndarray:
    """Each text's value, or NaN where it is not a number with this decimal mark."""
    texts = given if isinstance(given, pa.Array) else pa.array(given, pa.large_string())
    values = bare_numbers(texts, decimal)
    rest = np.flatnonzero(np.isnan(values))
    rest = rest[matches(texts.take(rest), r"^[^A-Za-z]*\d|^-?(?i:inf)")]
    if len(rest):
        values[rest] = _dressed_numbers(texts.take(rest), decimal)
    return values


def leanings(texts: pa.Array) -> np.ndarray:
    """1 for a number that can only have a decimal point, -1 for a decimal comma, and otherwise 0."""
    found = np.zeros(len(texts), np.int8)
    rest = np.flatnonzero(matches(texts, "[.,]") & ~matches(texts, TWO_WAYS))
    for mark, leaning in ((".", 1), (",", -1)):
        read = np.isfinite(parse_numbers(texts.take(rest), mark))
        found[rest[read]], rest = leaning, rest[~read]
    return found


def holds_numbers(cells: Any) -> bool:
    return cells.dtype.kind in "iuf"


def are_whole(numbers: np.ndarray) -> bool:
    return bool(((numbers == np.rint(numbers)) & (np.abs(numbers) <= LARGEST_EXACT)).all())


def mark_of(leaning: int) -> str | None:
    return None if leaning == 0 else "." if leaning > 0 else ","


def matches(texts: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(texts, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def among(texts: pa.Array, others: Iterable[str]) -> np.ndarray:
    return pc.is_in(texts, pa.array(list(others), texts.type)).to_numpy(zero_copy_only=False)


def bare_numbers(texts: pa.Array, decimal: str = ".") -> np.ndarray:
    """Numbers as programs write them."""
    if decimal == ",":
        texts = pc.replace_substring(pc.replace_substring(texts, ".", "?"), ",", ".")
    plain = matches(texts, _PLAIN)
    values = np.full(len(texts), np.nan)
    values[plain] = texts.filter(plain).cast(pa.float64()).to_numpy()
    return values


def _dressed_numbers(texts: pa.Array, decimal: str) -> np.ndarray:
    grouping = f"({_GAP}|[{OTHER_MARK[decimal]}])"
    bare = pc.replace_substring_regex(texts, r"^\((.*)\)$|^−(.*)|(.*)-$", r"-\1\2\3")
    bare = pc.replace_substring_regex(bare, rf"^([-+]?){_CURRENCY}{_GAP}?|{_GAP}?({_CURRENCY}|%)$", r"\1")
    grouped = matches(bare, rf"^[-+]?[1-9]\d{{0,2}}({grouping}\d{{3}})+([{decimal}]\d*)?$")
    bare = pc.if_else(grouped, pc.replace_substring_regex(bare, grouping, ""), bare)
    return bare_numbers(bare, decimal) / np.where(matches(texts, "%"), 100, 1)
