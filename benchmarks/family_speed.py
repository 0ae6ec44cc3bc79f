"""AODE and HNB beside Weka's, and A2DE beside scikit-bayes', fitting and then predicting the same rows.

    python benchmarks/family_speed.py [--rows 100000] [--weka /usr/share/java/weka.jar] [MODEL ...]

Times are CPU seconds on one thread. Weka is timed inside Java, once it has read the rows.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits
from timing import WEKA, duration, sampled

import augbayes

SHOWN_ROWS = 1000


def least_time(model: Any, X: Any, y: Any, runs: int) -> tuple[float, np.ndarray]:
    seconds = []
    for _ in range(runs):
        began = time.process_time()
        probabilities = model.fit(X, y).predict_proba(X)
        seconds.append(time.process_time() - began)
    return min(seconds), probabilities[:SHOWN_ROWS, 0]


def weka(name: str, jar: Path, codes: pd.DataFrame) -> tuple[float, np.ndarray]:
    header = (
        f"@attribute {column} {{{','.join(map(str, range(own.max() + 1)))}}}\n"
        for column, own in codes.items()
    )
    with tempfile.TemporaryDirectory() as folder:
        arff = Path(folder, "rows.arff")
        arff.write_text(f"@relation rows\n{''.join(header)}@data\n{codes.to_csv(header=False, index=False)}")
        command = ["java", "-cp", jar, Path(__file__).with_name("WekaPeer.java"), name.upper(), arff]
        numbers = np.array(subprocess.run(command, capture_output=True, check=True).stdout.split(), float)
    return numbers[:2].sum(), numbers[2:]


def scikit_bayes(codes: pd.DataFrame) -> tuple[float, np.ndarray]:
    from skbn import AnDE

    X, y = codes.to_numpy()[:, :-1], codes.to_numpy()[:, -1]
    return least_time(AnDE(n_dependence=2, categorical_features=list(range(X.shape[1]))), X, y, runs=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("models", nargs="*", default=["aode", "hnb", "a2de"], metavar="MODEL")
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--weka", type=Path, default=WEKA)
    options = parser.parse_args()
    X, y = sampled("alarm", options.rows)
    codes = X.assign(target=y).apply(lambda column: column.cat.codes)
    print("| Model | Peer | Peer's time | Ours | Ratio | Largest gap in probability |\n" + "| --- " * 6 + "|")
    for name in options.models:
        with threadpool_limits(1):
            ours, found = least_time(augbayes.make_model(name, prior="smoothed"), X, codes.target, runs=7)
            peer = "scikit-bayes" if name == "a2de" else "Weka"
            theirs, expected = scikit_bayes(codes) if name == "a2de" else weka(name, options.weka, codes)
        cells = (
            duration(theirs),
            duration(ours),
            f"{theirs / ours:.1f}x",
            f"{abs(found - expected).max():.0e}",
        )
        print(f"| `{name}` | {peer} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
