"""Time augbayes beside its peers in one run, one thread each, and check that the answers agree.

    python benchmarks/speed.py [--only alarm,andes,letter,folds,ong,numbers,others]

It needs R (`augbayes install-r`) and the `benchmarks` extra, and Debian's weka for the numbers. The exit
status is 1 if answers disagree or a ratio is under its floor.
"""

import argparse
import sys
import warnings
from collections.abc import Callable, Iterator
from typing import NamedTuple

import pandas as pd
import races
from threadpoolctl import threadpool_limits
from timing import duration, sampled

from augbayes import load_dataset

Data = tuple[pd.DataFrame, pd.Series]
ONG = ("hayes-roth", "lenses", "tic-tac-toe", "spect", "shuttle-landing", "balance-scale")
BNLEARN_RACES = {
    "NB fit": races.nb_fit,
    "TAN fit": races.tan_fit,
    "TAN probabilities": races.tan_predict,
    "Hill climbing": races.hill_climbing,
}


class Entry(NamedTuple):
    work: str
    peer: str
    race: Callable[[pd.DataFrame, pd.Series], races.Result]
    name: str
    data: Data
    floor: float = 1


def nominal(name: str) -> Data:
    X, y = load_dataset(name)
    return X.astype("category"), y.astype("category")


def alarm() -> Iterator[Entry]:
    large, medium = sampled("alarm", 10**6), sampled("alarm", 10**5)
    for (work, race), floor in zip(BNLEARN_RACES.items(), (20, 40, 15, 50), strict=True):
        yield Entry(work, "bnlearn", race, "Alarm", large, floor)
    yield Entry("10-fold CV of nb, tan, hc", "bnlearn", races.cross_validation, "Alarm", medium, 180)
    yield Entry("AODE fit and predict", "scikit-bayes", races.aode_scikit_bayes, "Alarm", medium, 20)


def against_bnlearn(name: str, data: Data, tan_floor: float = 1) -> Iterator[Entry]:
    for work, race in BNLEARN_RACES.items():
        yield Entry(work, "bnlearn", race, name, data, tan_floor if race is races.tan_fit else 1)


def numbers() -> Iterator[Entry]:
    for name in ("satimage", "letter"):
        yield Entry(
            "10-fold CV of nb, with MDL bins",
            "Weka",
            races.numeric_cross_validation,
            name,
            load_dataset(name),
        )


def others() -> Iterator[Entry]:
    medium = sampled("alarm", 10**5)
    yield Entry("NB fit", "CategoricalNB", races.nb_scikit_learn, "Alarm", sampled("alarm", 10**6))
    yield Entry("NB fit", "pyAgrum", races.nb_pyagrum, "Alarm", medium)
    yield Entry("TAN fit", "pgmpy", races.tan_pgmpy, "Alarm", medium)
    yield Entry("Hill climbing", "pyAgrum", races.hill_climbing_pyagrum, "Alarm", medium)
    yield Entry("Hill climbing", "pgmpy", races.hill_climbing_pgmpy, "Alarm", medium)


GROUPS: dict[str, Callable[[], Iterator[Entry]]] = {
    "alarm": alarm,
    "andes": lambda: against_bnlearn("Andes", sampled("andes", 20_000)),
    "letter": lambda: against_bnlearn("letter", nominal("letter"), tan_floor=6),
    "folds": lambda: (
        Entry("10 x 10 folds of nb, tan", "bnlearn", races.repeated_folds, name, nominal(name), 15)
        for name in ("car", "tic-tac-toe")
    ),
    "ong": lambda: (entry for name in ONG for entry in against_bnlearn(name, nominal(name))),
    "numbers": numbers,
    "others": others,
}


def middle_result(entry: Entry) -> races.Result:
    """A machine's speed can change between the two sides of a short race, so that is run five times."""
    with threadpool_limits(1):
        results = [entry.race(*entry.data)]
        results += [entry.race(*entry.data) for _ in range(4 if results[0].theirs < 0.05 else 0)]
    middle = sorted(results, key=lambda result: result.theirs / result.ours)[len(results) // 2]
    return next((result for result in results if not result.agree), middle)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--only", default=",".join(GROUPS))
    groups = parser.parse_args().only.split(",")
    warnings.simplefilter("ignore")
    print("| Work | Data | Rows | Peer | Peer's time | Ours | Ratio | Floor | Check |\n" + "| --- " * 9 + "|")
    failed = False
    for entry in (entry for group in groups for entry in GROUPS[group]()):
        result = middle_result(entry)
        ratio = result.theirs / result.ours
        failed |= ratio < entry.floor or not result.agree
        cells = (
            *(entry.work, entry.name, f"{len(entry.data[1]):,}", entry.peer),
            *(duration(result.theirs), duration(result.ours)),
            f"{ratio:.1f}x" + " MISSED" * (ratio < entry.floor),
            f"{entry.floor:g}x",
            "FAILED: " * (not result.agree) + result.check,
        )
        print("| " + " | ".join(cells) + " |", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
