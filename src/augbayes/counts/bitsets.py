"""Counting by AND and popcount, over one bitset for each level of each variable."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from augbayes.base.jit import filling_kernel, inlined, kernel, read_only
from augbayes.base.workers import on_threads
from augbayes.columns.sample import Sample, code_type
from augbayes.counts.row_bits import add_rows, list_rows, transposed
from augbayes.counts.vectors import LINE, bits_from, lined_words, matches, popcount, use_widest_vectors

# With more levels than this, a histogram is always quicker and bitsets would outweigh the codes.
MOST_LEVELS = 32
# Words in a block: a block of every configuration's bitset stays in the nearest caches.
_BLOCK = 512
# Finding a row, or adding one of its words, takes as long as the AND and popcount of about this many.
WORDS_PER_ROW = 16


@dataclass(frozen=True, eq=False)
class Bitsets:
    """Variable v's levels are rows first[v] to first[v + 1] of `words`; it has none past MOST_LEVELS."""

    words: np.ndarray
    first: np.ndarray
    complete: np.ndarray

    @cached_property
    def rows(self) -> np.ndarray:
        return transposed(self.words)


def pack(sample: Sample, jobs: int = 1) -> Bitsets:
    first = np.cumsum([0, *(size if size <= MOST_LEVELS else 0 for size in sample.sizes)])
    words = lined_words(first[-1], -(-sample.rows // 64))

    def pack_one(variable: int) -> bool:
        size = sample.sizes[variable]
        if size > MOST_LEVELS:
            return False
        codes = read_only(sample.columns[variable].astype(code_type(size), copy=False))
        return _pack(codes, words[first[variable] : first[variable + 1]]) == sample.rows

    return Bitsets(words, first, np.array(on_threads(pack_one, range(len(sample.sizes)), jobs)))


@filling_kernel
def _pack(codes: np.ndarray, words: np.ndarray) -> int:
    """Fill one variable's bitsets, and return how many rows have a value."""
    whole = len(codes) // 64
    present = 0
    for begin in range(0, whole, _BLOCK):
        for level in range(len(words)):
            block = words[level, begin : min(begin + _BLOCK, whole)]
            for word in range(len(block)):
                block[word] = matches(codes, (begin + word) * 64, level)
                present += popcount(block[word])
    for level in range(len(words)):
        for word in range(whole, words.shape[1]):
            words[level, word] = 0
    for row in range(whole * 64, len(codes)):
        if codes[row] >= 0:
            words[codes[row], whole] |= np.uint64(1) << np.uint64(row % 64)
            present += 1
    return present


@inlined
def _common(left: np.ndarray, right: np.ndarray) -> int:
    total = 0
    for word in range(len(right)):
        total += popcount(left[word] & right[word])
    return total


@inlined
def _add_common(configs: np.ndarray, chosen: np.ndarray, words: np.ndarray, counts: np.ndarray) -> None:
    """Two configurations at a time, since fetching the words takes longer than counting them."""
    for at in range(1, len(chosen), 2):
        one, other, ours, theirs = configs[chosen[at - 1]], configs[chosen[at]], 0, 0
        for word in range(len(words)):
            ours += popcount(one[word] & words[word])
            theirs += popcount(other[word] & words[word])
        counts[chosen[at - 1]] += ours
        counts[chosen[at]] += theirs
    if len(chosen) % 2:
        counts[chosen[-1]] += _common(configs[chosen[-1]], words)


@inlined
def _split(
    configs: np.ndarray,
    held: np.ndarray,
    known: int,
    levels: np.ndarray,
    begin: int,
    end: int,
    spared: np.ndarray,
) -> int:
    """Replace each of the first `known` bitsets by its intersection with each level, in place.

    `held` counts the rows of each. Those with none are not filled in, nor, at the last split, the `spared`.
    """
    for config in range(known - 1, -1, -1):
        for level in range(len(levels) - 1, -1, -1):
            part, total = config * len(levels) + level, 0
            source, result, mask = configs[config], configs[part], levels[level, begin:end]
            is_needed = held[config] and not (known * len(levels) == len(spared) and spared[part])
            if is_needed and part == config:
                for word in range(len(mask)):
                    result[word] &= mask[word]
                    total += popcount(result[word])
            elif is_needed:
                for word in range(len(mask)):
                    result[word] = source[word] & mask[word]
                    total += popcount(result[word])
            held[part] = total
    return known * len(levels)


@kernel
def count_bitsets(
    words: np.ndarray,
    rows: np.ndarray,
    first: np.ndarray,
    complete: np.ndarray,
    given: np.ndarray,
    low: int,
    high: int,
    edges: np.ndarray,
    coarse: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Fill counts[run of rows and configuration of `given`, level of variables low to high].

    What can be had by subtraction is not counted: the last level of each complete variable, and,
    if `coarse` holds these counts without the last given variable, that variable's commonest level.
    Rare configurations are counted from `rows`, unless that is empty.
    """
    height, coarser = len(counts) // (len(edges) - 1), len(coarse) // (len(edges) - 1)
    for run in range(len(edges) - 1):
        above, own = coarse[run * coarser : (run + 1) * coarser], counts[run * height : (run + 1) * height]
        _count_run(words, rows, first, complete, given, low, high, edges[run], edges[run + 1], above, own)


@kernel
def _count_run(
    words: np.ndarray,
    rows: np.ndarray,
    first: np.ndarray,
    complete: np.ndarray,
    given: np.ndarray,
    low: int,
    high: int,
    start: int,
    stop: int,
    coarse: np.ndarray,
    counts: np.ndarray,
) -> None:
    use_widest_vectors()
    earliest, last = start // (64 * LINE) * LINE, -(-stop // (64 * LINE)) * LINE
    width = min(_BLOCK, last - earliest)
    configs = lined_words(len(counts), width + -width % 64)
    places, sums = np.empty(width * 64 + 4, np.uint16), np.empty(64, np.uint16)
    in_block, common = np.zeros(len(counts), np.int64), np.zeros(len(counts), np.int64)
    row_cost = WORDS_PER_ROW * (1 + (first[high] + 63) // 64 - first[low] // 64)
    totals = np.zeros(len(counts), np.int64)
    derived = np.zeros(len(counts), np.bool_)
    siblings = len(counts) // max(len(coarse), 1)
    for begin in range(earliest, last, _BLOCK):
        end = min(begin + _BLOCK, last)
        for word in range(end - begin):
            configs[0, word] = bits_from(start - (begin + word) * 64) & ~bits_from(stop - (begin + word) * 64)
        known, in_block[0] = 1, min(stop, end * 64) - max(start, begin * 64)
        for variable in given:
            levels = words[first[variable] : first[variable + 1]]
            known = _split(configs, in_block, known, levels, begin, end, derived)
        for config in range(known):
            totals[config] += in_block[config]
        if begin == earliest:
            for group in range(len(coarse)):
                commonest = group * siblings
                for config in range(group * siblings, (group + 1) * siblings):
                    if totals[config] > totals[commonest]:
                        commonest = config
                derived[commonest], in_block[commonest] = True, 0
        word_cost = (first[high] - first[low] - (high - low)) * (end - begin)
        left = 0
        for config in range(known):
            if len(rows) and 0 < in_block[config] * row_cost < word_cost:
                list_rows(configs[config], end - begin, places)
                add_rows(rows[begin * 64 :], places[: in_block[config]], first[low], sums, counts[config])
            elif in_block[config]:
                common[left], left = config, left + 1
        for variable in range(low, high):
            for level in range(first[variable], first[variable + 1] - complete[variable]):
                _add_common(configs, common[:left], words[level, begin:end], counts[:, level - first[low]])
    _subtract(first, complete, low, high, totals, derived, coarse, counts)


@inlined
def _subtract(
    first: np.ndarray,
    complete: np.ndarray,
    low: int,
    high: int,
    totals: np.ndarray,
    derived: np.ndarray,
    coarse: np.ndarray,
    counts: np.ndarray,
) -> None:
    for config in range(len(counts)):
        for variable in range(low, high):
            if complete[variable] and not derived[config]:
                last, rest = first[variable + 1] - 1 - first[low], float(totals[config])
                for column in range(first[variable] - first[low], last):
                    rest -= counts[config, column]
                counts[config, last] = rest
    for config in range(len(counts)):
        if derived[config]:
            siblings = len(counts) // len(coarse)
            group = config // siblings
            for column in range(counts.shape[1]):
                rest = coarse[group, column]
                for sibling in range(group * siblings, (group + 1) * siblings):
                    rest -= counts[sibling, column]
                counts[config, column] = rest
