"""Save a fitted model, and load one."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

from augbayes.base.errors import AugbayesError
from augbayes.classifiers.base import BayesClassifier
from augbayes.classifiers.learned import Learned
from augbayes.classifiers.registry import MODELS
from augbayes.classifiers.storage.archive import read_archive, write_archive
from augbayes.classifiers.storage.parts import Packer, Unpacker, build, check_whole
from augbayes.classifiers.storage.values import (
    Damage,
    from_json,
    labels_from_json,
    labels_to_json,
    require,
    to_json,
)

# What a manifest of the wrong build leads to, once it is taken apart.
_MALFORMED = (LookupError, TypeError, ValueError, ArithmeticError, AttributeError, RecursionError)


def save_model(model: BayesClassifier, path: str | os.PathLike[str]) -> None:
    learned = model._learned()
    name = next((name for name, make in MODELS.items() if make is type(model)), None)
    if name is None:
        raise AugbayesError(f"A model file cannot keep the subclass {type(model).__name__}. Use joblib.dump.")
    packer = Packer()
    manifest = {
        "model": name,
        "settings": {key: _setting(key, value) for key, value in model.get_params().items()},
        "target": learned.target,
        "classes": labels_to_json(learned.classes),
        "named": learned.named,
        "na": learned.na,
        "columns": packer.pack(learned.columns),
        "fitted": packer.pack(learned.fitted),
        "parts": packer.parts,
    }
    write_archive(Path(path).expanduser(), manifest, packer.arrays)


def load_model(path: str | os.PathLike[str]) -> BayesClassifier:
    """Load a model written by `save` or `augbayes fit`. This runs no code from the file, and needs no R."""
    path = Path(path).expanduser()
    if not path.is_file():
        raise AugbayesError(f"There is no model file {str(path)!r}. Check the path.")
    try:
        return _model(*read_archive(path))
    except Damage as damage:
        reason = str(damage)
    except AugbayesError:
        raise
    except _MALFORMED:
        reason = "its contents are malformed"
    raise AugbayesError(f"{path.name} is damaged: {reason}. Copy it again, or fit the model anew.")


def _setting(key: str, value: Any) -> Any:
    try:
        return to_json(_plain(value))
    except AugbayesError:
        raise AugbayesError(
            f"A model file cannot keep {key}, which is a {type(value).__name__}. "
            f"Give it a plain value, as with set_params({key}=None)."
        ) from None


def _plain(value: Any) -> Any:
    """Columns and arcs may have been given as an array, an Index or a set."""
    if isinstance(value, str | bytes) or not isinstance(value, Collection):
        return value
    items = [_plain(item) for item in value]
    return tuple(items) if isinstance(value, tuple) else items


def _model(manifest: dict[str, Any], arrays: list[Any]) -> BayesClassifier:
    unpack = Unpacker(manifest["parts"], arrays).unpack
    learned: Learned = build(
        Learned,
        unpack(manifest["fitted"]),
        unpack(manifest["columns"]),
        labels_from_json(manifest["classes"]),
        *(from_json(manifest[key]) for key in ("named", "target", "na")),
    )
    check_whole(learned)
    require(manifest["model"] in MODELS, "it holds an unknown model")
    model = MODELS[manifest["model"]]()
    require(manifest["settings"].keys() <= model.get_params().keys(), "it holds an unknown setting")
    model.set_params(**{key: from_json(value) for key, value in manifest["settings"].items()})
    model._origin = learned.target, learned.na
    return model._adopt(learned.fitted, learned.columns, learned.classes, learned.named)
