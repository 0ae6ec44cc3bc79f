"""Bayesian network classifiers: which to use, whether the difference is real, and why.

The names in ``__all__`` are the public interface. Everything else is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from augbayes.base.version import __version__ as __version__

if TYPE_CHECKING:
    from augbayes.api.compare import compare, significance
    from augbayes.api.diagnose import diagnose
    from augbayes.api.structure import hill_climb, score
    from augbayes.base.errors import AugbayesError, AugbayesWarning
    from augbayes.classifiers.aode import AODE
    from augbayes.classifiers.auto import AutoBayes
    from augbayes.classifiers.hill_climbed import HillClimbedNB
    from augbayes.classifiers.kdb import KDB
    from augbayes.classifiers.loading import load_model
    from augbayes.classifiers.naive_bayes import NaiveBayes
    from augbayes.classifiers.tan import TAN
    from augbayes.data.catalogue import load_dataset
    from augbayes.data.reading import read_table

__all__ = [
    "AODE",
    "KDB",
    "TAN",
    "AugbayesError",
    "AugbayesWarning",
    "AutoBayes",
    "HillClimbedNB",
    "NaiveBayes",
    "compare",
    "diagnose",
    "hill_climb",
    "load_dataset",
    "load_model",
    "read_table",
    "score",
    "significance",
]

# Names load on first use, so that the command line starts without pandas or numba.
_HOMES = {
    "AODE": "classifiers.aode",
    "KDB": "classifiers.kdb",
    "TAN": "classifiers.tan",
    "AugbayesError": "base.errors",
    "AugbayesWarning": "base.errors",
    "AutoBayes": "classifiers.auto",
    "HillClimbedNB": "classifiers.hill_climbed",
    "NaiveBayes": "classifiers.naive_bayes",
    "compare": "api.compare",
    "diagnose": "api.diagnose",
    "hill_climb": "api.structure",
    "load_dataset": "data.catalogue",
    "load_model": "classifiers.loading",
    "read_table": "data.reading",
    "score": "api.structure",
    "significance": "api.compare",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'augbayes' has no attribute {name!r}")
    return getattr(import_module(f"augbayes.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
