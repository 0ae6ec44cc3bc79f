"""The models by name, as the command line and `compare` give them."""

from ast import literal_eval
from collections.abc import Callable
from functools import partial
from typing import Any

from augbayes.base.errors import AugbayesError, check_choice
from augbayes.classifiers.aode import AODE
from augbayes.classifiers.auto import AutoBayes
from augbayes.classifiers.base import BayesClassifier
from augbayes.classifiers.hill_climbed import HillClimbedNB
from augbayes.classifiers.kdb import KDB
from augbayes.classifiers.majority import Majority
from augbayes.classifiers.naive_bayes import NaiveBayes
from augbayes.classifiers.tan import TAN

MODELS: dict[str, Callable[[], BayesClassifier]] = {
    "majority": Majority,
    "nb": NaiveBayes,
    "tan": TAN,
    "tan-random": partial(TAN, tree="random"),
    "hc": HillClimbedNB,
    "kdb": KDB,
    "aode": AODE,
    "auto": AutoBayes,
}


def make_model(spec: str, engine: str = "native", seed: int = 0, **shared: Any) -> BayesClassifier:
    """Build a model from a name and settings, such as `kdb:k=3,alpha=0.5`.

    Of the `shared` settings a model takes those that it has, and its own overrule them.
    """
    name, _, settings = (part.strip() for part in spec.partition(":"))
    check_choice("model", name.lower(), MODELS)
    model = MODELS[name.lower()]()
    known = model.get_params()
    chosen = {
        key: value
        for key, value in {"engine": engine, "random_state": seed, **shared}.items()
        if key in known
    }
    for setting in filter(None, settings.split(",")):
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not equals:
            raise AugbayesError(
                f"Cannot read {setting!r} in {spec!r}. Write settings as in kdb:k=2,alpha=0.5."
            )
        check_choice(f"setting of {name} called", key, known)
        chosen[key] = _value(text)
    return model.set_params(**chosen)


def _value(text: str) -> Any:
    try:
        return literal_eval(text)
    except (ValueError, SyntaxError):
        return text
