"""The bitsets transposed, so that each row has a bit for each level.

A rare configuration is counted quicker by adding up its few rows than by a popcount over all rows.
"""

import numpy as np

from augbayes.base.jit import filling_kernel, inlined
from augbayes.counts.vectors import popcount, use_widest_vectors

# A byte counts this many rows before it overflows.
BATCH = 255
_TILE = 32
_LOW_BITS = np.uint64(0x0101010101010101)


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
def list_rows(chosen: np.ndarray, count: int, places: np.ndarray) -> None:
    """Write the positions of the `count` set bits. `places` has room for four more."""
    found, mostly_empty = 0, 4 * count < len(chosen)
    for word in range(len(chosen)):
        if mostly_empty and not chosen[word]:
            continue
        bits, end = chosen[word], found + popcount(chosen[word])
        # Four at a time, needed or not: a test after each bit would often be mispredicted.
        while True:
            for step in range(4):
                places[np.uint64(found + step)] = word * 64 + popcount(~bits & (bits - np.uint64(1)))
                bits &= bits - np.uint64(1)
            found += 4
            if found >= end:
                break
        found = end


@inlined
def add_rows(
    rows: np.ndarray, places: np.ndarray, lowest: int, batch: np.ndarray, counts: np.ndarray
) -> None:
    """Add the rows at `places` to the counts of the levels from `lowest` on. A word holds eight counters."""
    for begin in range(0, len(places), BATCH):
        own = places[begin : begin + BATCH]
        for group in range(lowest // 64, (lowest + len(counts) + 63) // 64):
            for index in range(len(own)):
                batch[index] = rows[own[index], group]
            for shift in range(8):
                counters = np.uint64(0)
                for index in range(len(own)):
                    counters += (batch[index] >> np.uint64(shift)) & _LOW_BITS
                for byte in range(8):
                    column = group * 64 + byte * 8 + shift - lowest
                    if 0 <= column < len(counts):
                        counts[np.uint64(column)] += np.int64(
                            (counters >> np.uint64(8 * byte)) & np.uint64(255)
                        )
