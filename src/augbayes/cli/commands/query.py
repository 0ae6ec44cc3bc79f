"""augbayes query"""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from augbayes.base.errors import AugbayesError, listed
from augbayes.cli.commands.export import is_model_file
from augbayes.cli.options.common import Json, Seed, argument, flag
from augbayes.cli.output import show

if TYPE_CHECKING:
    from augbayes.estimators.network import Network

_NODE = "The node to ask about. For a model, its class by default."
_GIVEN = "What is known, as a=b,c=d. Repeatable."
_DO = "What is set from outside. Repeatable."
_MOST_PROBABLE = "Give the likeliest values of all the other nodes."
_EVENT = "Give the probability that these hold, as a=b|c,x=2..5. Repeatable."


def query(
    network: Annotated[str, argument("NETWORK", "A model file, or a network file that has tables.")],
    node: Annotated[str | None, argument("NODE", _NODE)] = None,
    given: Annotated[list[str] | None, flag("--given -g", "NODE=LEVEL", _GIVEN)] = None,
    do: Annotated[list[str] | None, flag("--do", "NODE=LEVEL", _DO)] = None,
    event: Annotated[list[str] | None, flag("--event", "NODE=LEVEL", _EVENT)] = None,
    most_probable: Annotated[bool, flag("--most-probable", None, _MOST_PROBABLE)] = False,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Ask what if: the probabilities of a node, given others."""
    import pandas as pd

    from augbayes.estimators.network import network_of_model
    from augbayes.models.predicting import what_if
    from augbayes.models.storage.model_file import read_model
    from augbayes.report.format import fixed
    from augbayes.report.page import Grid, Page, Section
    from augbayes.studies.learn.networks import read_network

    if (node is not None) + bool(event) + most_probable > 1:
        raise AugbayesError("Give only one of NODE, --event and --most-probable.")
    path = Path(network).expanduser()
    model = read_model(path)[0] if is_model_file(path) else None
    if model and not (model.form.single_network() or do or event or most_probable):
        net, nodes = None, model.schema.names
    else:
        net = network_of_model(model) if model else read_network(path)
        nodes = tuple(map(str, net.nodes))
    known, done, asked = (_evidence(texts or (), nodes) for texts in (given, do, event))
    conditions = ", ".join(filter(None, [_said(known), _said(done) and f"do({_said(done)})"]))
    if node is None and not (model or event or most_probable):
        raise AugbayesError(f"Name the node to ask about: one of {listed(nodes, 12)}.")
    node, label = nodes[-1] if node is None else node, "level"
    if net is None:
        assert model
        answer = what_if(model, node, known)
    elif event:
        share = net.probability(_meant(net, asked), _meant(net, known), done, seed=seed)
        said = _said(asked)
        answer, label = pd.Series({said: share}, name="probability").rename_axis(said), "event"
    elif most_probable:
        values = net.most_probable(_meant(net, known), done, seed=seed)
        answer, label = pd.Series(values, dtype=object, name="value").rename_axis("the other nodes"), "node"
    else:
        answer = net.query(node, _meant(net, known), done, seed=seed)
        label = "level" if answer.name == "probability" else "statistic"
    table = pd.DataFrame({label: answer.index, answer.name: answer.to_numpy()})
    cells = [fixed(each, 6) if isinstance(each, float) else str(each) for each in answer]
    shown = Grid({label.title(): table[label], str(answer.name).title(): cells})
    title = f"P({answer.index.name}{' | ' * bool(conditions)}{conditions})"
    show({"query": table} if json else Page(title, [], [Section("Answer", [shown])]))


def _said(texts: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {text}" for name, text in texts.items())


def _meant(network: "Network", texts: Mapping[str, str]) -> dict[str, Any]:
    """Unless it is a level, a|b is a set and 2..5 a range."""
    levels, meant = {str(level) for own in network.levels.values() for level in own}, dict[str, Any](texts)
    for name, text in texts.items():
        if text not in levels and "|" in text:
            meant[name] = text.split("|")
        elif text not in levels and ".." in text:
            meant[name] = tuple(end.strip() or None for end in text.split("..", 1))
    return meant


def _evidence(texts: Sequence[str], nodes: Sequence[str]) -> dict[str, str]:
    """Names and levels may hold commas and equals signs, so text is split only at the name of a node."""
    starts = "|".join(re.escape(node) for node in sorted(nodes, key=len, reverse=True))
    evidence: dict[str, str] = {}
    for item in (part for text in texts for part in re.split(rf"(?i),(?=\s*(?:{starts})\s*=)", text)):
        if not (found := re.fullmatch(rf"(?is)\s*({starts}|[^=]+?)\s*=\s*(.*?)\s*", item)):
            raise AugbayesError(f"Cannot read {item!r}. Write it as NODE=LEVEL.")
        if evidence.setdefault(found[1], found[2]) != found[2]:
            raise AugbayesError(f"{found[1]!r} is given two levels. Give one.")
    return evidence
