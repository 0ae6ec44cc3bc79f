"""The bitsets transposed, so that each row has a bit for each level.

A rare configuration is counted quicker by adding up its few rows than by a popcount over all rows.
"""

import numpy as np

from augbayes.base.jit import filling_kernel, inlined
from augbayes.counts.vectors import bits_from, matches, popcount, sum_bits, use_widest_vectors

_TILE = 32


def transposed(words: np.ndarray) -> np.ndarray:
    """From words[level, 64 rows] to rows[row, 64 levels]."""
    # numpy asks the system for large pages, which are quicker to fill. numba does not.
    rows = np.empty((words.shape[1] * 64, (len(words) + 63) // 64), np.uint64)
    _transpose(words, np.empty((64, _TILE), np.uint64), rows)
    return rows


@filling_kernel
def _transpose(words: np.ndarray, tile: np.ndarray, rows: np.ndarray) -> None:
    use_widest_vectors()
    for begin in range(0, words.shape[1], _TILE):
        length = min(_TILE, words.shape[1] - begin)
        for group in range(rows.shape[1]):
            for bit in range(64):
                level = min(group * 64 + bit, len(words) - 1)
                source, line = words[level, begin:], tile[bit]
                for word in range(length):
                    line[word] = source[word]
            _flip(tile)
            for word in range(length):
                out = rows[(begin + word) * 64 :, group]
                for bit in range(64):
                    out[bit] = tile[bit, word]


@inlined
def _flip(tile: np.ndarray) -> None:
    """Transpose each column's 64 x 64 bits, by swapping ever smaller off-diagonal squares."""
    side, mask = 32, np.uint64(0xFFFFFFFF)
    while side:
        for upper in range(64):
            if not upper & side:
                above, below = tile[upper], tile[upper + side]
                for word in range(len(above)):
                    differ = ((above[word] >> np.uint64(side)) ^ below[word]) & mask
                    above[word] ^= differ << np.uint64(side)
                    below[word] ^= differ
        side //= 2
        mask ^= mask << np.uint64(side)


@inlined
def list_rows(chosen: np.ndarray, words: int, places: np.ndarray) -> None:
    """Write the positions of the bits in the first `words`, looking at 64 words and then four bits at a time.

    Both arrays have room for that. A test of each word or bit would often be mispredicted.
    """
    found = 0
    for begin in range(0, words, 64):
        filled = ~(matches(chosen, begin, 0) | bits_from(words - begin))
        while filled:
            word, filled = begin + _lowest(filled), filled & (filled - np.uint64(1))
            bits, end = chosen[np.uint64(word)], found + popcount(chosen[np.uint64(word)])
            while found < end:
                for step in range(4):
                    places[np.uint64(found + step)] = word * 64 + _lowest(bits)
                    bits &= bits - np.uint64(1)
                found += 4
            found = end


@inlined
def _lowest(bits: np.uint64) -> int:
    return popcount(~bits & (bits - np.uint64(1)))


@inlined
def add_rows(rows: np.ndarray, places: np.ndarray, lowest: int, sums: np.ndarray, counts: np.ndarray) -> None:
    """Add the rows at `places` to the counts of the levels from `lowest` on. `sums` is room for 64."""
    for group in range(lowest // 64, (lowest + len(counts) + 63) // 64):
        sum_bits(rows, group, places, sums)
        start = group * 64 - lowest
        source, target = sums[max(-start, 0) :], counts[max(start, 0) : start + 64]
        for level in range(len(target)):
            target[level] += source[level]
