"""Numbers as people write them: either decimal mark, grouped thousands, a currency sign or per cent."""

import numpy as np
import pandas as pd

_GAP = "[ '’\u00a0\u202f]"
_CURRENCY = "[$€£¥₹]"
_PLAIN = r"[-+]?((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|(?i:inf|infinity))"
_OTHER_MARK = {".": ",", ",": "."}


def parse_numbers(texts: pd.Series, decimal: str = ".") -> np.ndarray:
    """Each text's value, or NaN where it is not a number with this decimal mark."""
    values = _plain_numbers(texts) if decimal == "." else np.full(len(texts), np.nan)
    rest = np.isnan(values)
    if rest.any():
        values[rest] = _dressed_numbers(texts[rest], decimal)
    return values


def decimal_mark(texts: pd.Series) -> str | None:
    """The mark that most of the numbers can only be read with. None if none tells, as 1,234 does not."""
    with_point, with_comma = (~np.isnan(parse_numbers(texts, mark)) for mark in ".,")
    lead = int(with_point.sum()) - int(with_comma.sum())
    return None if lead == 0 else "." if lead > 0 else ","


def _plain_numbers(texts: pd.Series) -> np.ndarray:
    numbers = texts.where(texts.str.fullmatch(_PLAIN)).astype("float64[pyarrow]")
    return numbers.to_numpy(dtype=float, na_value=np.nan, copy=True)


def _dressed_numbers(texts: pd.Series, decimal: str) -> np.ndarray:
    grouping = f"({_GAP}|[{_OTHER_MARK[decimal]}])"
    bare = texts.str.replace("−", "-").str.replace(r"^\((.*)\)$", r"-\1", regex=True)
    bare = bare.str.replace(rf"^([-+]?){_CURRENCY}{_GAP}?|{_GAP}?({_CURRENCY}|%)$", r"\1", regex=True)
    grouped = bare.str.fullmatch(rf"[-+]?[1-9]\d{{0,2}}({grouping}\d{{3}})+([{decimal}]\d*)?")
    bare = bare.mask(grouped, bare.str.replace(grouping, "", regex=True))
    bare = bare.mask(bare.str.contains(_OTHER_MARK[decimal], regex=False)).str.replace(decimal, ".")
    return _plain_numbers(bare) / np.where(texts.str.endswith("%"), 100, 1)
