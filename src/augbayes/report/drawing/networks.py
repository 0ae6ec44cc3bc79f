"""Pictures of networks."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import FancyBboxPatch, PathPatch, Polygon
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from augbayes.report.drawing.layout import ARROW_ROOM, Arc, Layout, lay_out
from augbayes.report.drawing.style import (
    BLUE,
    FULL_WIDTH,
    INK,
    MUTED,
    ORANGE,
    PAPER,
    new_figure,
    shortened,
    styled,
)

# Lengths are in points at full size, and shrink together when the axes are too small.
_FONT_SIZE = 9.0
_NODE_HEIGHT = 17.0
_MARGIN = 4.0
_CLASS_GAP = 34.0
_THINNEST, _PLAIN, _THICKEST = 0.4, 1.0, 4.0


@dataclass(frozen=True)
class _Scene:
    labels: list[str]
    boxes: np.ndarray
    layout: Layout
    thickness: dict[Arc, float]
    target: int | None
    undirected: Collection[Arc] = ()
    doubtful: Collection[Arc] = ()
    dashed: bool = True


def network_figure(
    nodes: Iterable[Hashable],
    arcs: Iterable[tuple[Hashable, Hashable]],
    *,
    target: Hashable | None = None,
    widths: Iterable[float] | None = None,
    undirected: Iterable[tuple[Hashable, Hashable]] = (),
    doubtful: Iterable[tuple[Hashable, Hashable]] = (),
    dashed: bool = True,
) -> Figure:
    """One network, in a figure of the size that it needs. The arguments are those of `draw_network`.

    Those of the arcs that are `undirected` have no head, and are `dashed`. The `doubtful` are dotted orange.
    """
    with styled():
        scene = _scene(nodes, arcs, target, widths, (72 * FULL_WIDTH, 72 * FULL_WIDTH), undirected, doubtful)
        figure = new_figure(*(scene.layout.size / 72 + 0.2))
        _paint(figure.subplots(), replace(scene, dashed=dashed), scene.layout.size)
    return figure


def draw_network(
    axes: Axes,
    nodes: Iterable[Hashable],
    arcs: Iterable[tuple[Hashable, Hashable]],
    *,
    target: Hashable | None = None,
    widths: Iterable[float] | None = None,
) -> None:
    """Draw a directed acyclic graph, shrunk if need be to fit the axes.

    `target` is the class, which is highlighted. If it is not among `nodes`, it is added as a parent of them
    all. A class that is a parent of every other node stands on top, with its arcs faint. `widths` has a
    number for each arc, in any unit: the largest is drawn thickest.
    """
    room = np.array(axes.bbox.size) * 72 / axes.figure.dpi
    with styled():
        _paint(axes, _scene(nodes, arcs, target, widths, (room[0], room[1])), room)


def _scene(
    nodes: Iterable[Hashable],
    arcs: Iterable[tuple[Hashable, Hashable]],
    target: Hashable | None,
    widths: Iterable[float] | None,
    room: tuple[float, float],
    undirected: Iterable[tuple[Hashable, Hashable]] = (),
    doubtful: Iterable[tuple[Hashable, Hashable]] = (),
) -> _Scene:
    given = list(nodes)
    names = [name for name in given if name != target] + ([] if target is None else [target])
    index = {name: position for position, name in enumerate(names)}
    thickness = _thickness([(index[parent], index[child]) for parent, child in arcs], widths)
    labels = [shortened(name) for name in names]
    boxes = np.array([(_box_width(label), _NODE_HEIGHT) for label in labels])
    last = len(names) - 1
    class_arcs = [(last, feature) for feature in range(last)]
    if target is not None and target not in given:
        thickness = dict.fromkeys(class_arcs, _PLAIN) | thickness
    if target is not None and last > 0 and all(arc in thickness for arc in class_arcs):
        between = [arc for arc in thickness if arc[0] != last]
        features = lay_out(boxes[:last], between, (room[0], max(room[1] - _CLASS_GAP - _NODE_HEIGHT, 1)))
        layout = _under_class(features, boxes[last])
    else:
        layout = lay_out(boxes, list(thickness), room)
    plain, dotted = (
        {(index[parent], index[child]) for parent, child in own} for own in (undirected, doubtful)
    )
    return _Scene(labels, boxes, layout, thickness, None if target is None else last, plain, dotted)


def _thickness(arcs: Sequence[Arc], widths: Iterable[float] | None) -> dict[Arc, float]:
    if widths is None:
        return dict.fromkeys(arcs, _PLAIN)
    weights = np.nan_to_num(np.array(list(widths), dtype=float)).clip(min=0)
    shares = weights / (weights.max(initial=0) or 1)
    return dict(zip(arcs, _THINNEST + (_THICKEST - _THINNEST) * shares, strict=True))


def _box_width(label: str) -> float:
    font = FontProperties(size=_FONT_SIZE)
    return max(text_to_path.get_text_width_height_descent(label, font, ismath=False)[0] + 9, 22)


def _under_class(features: Layout, box: np.ndarray) -> Layout:
    width = max(features.size[0], box[0])
    shift = np.array([(width - features.size[0]) / 2, box[1] + _CLASS_GAP])
    moved = features.moved(shift)
    centres = moved.centres | {len(moved.centres): np.array([width / 2, box[1] / 2])}
    return Layout(centres, moved.routes, np.array([width, features.size[1] + shift[1]]))


def _paint(axes: Axes, scene: _Scene, room: np.ndarray) -> None:
    layout = scene.layout
    shown = np.maximum(layout.size + 2 * _MARGIN, room)
    low, high = (layout.size - shown) / 2, (layout.size + shown) / 2
    axes.set(xlim=(low[0], high[0]), ylim=(high[1], low[1]), aspect="equal")
    axes.set_axis_off()
    # Lines shrink less than the rest, so that they stay visible.
    line_scale = float(np.sqrt(min(room / shown)))
    faint = max(0.13, min(0.45, 2 / len(scene.labels)))
    for (parent, child), thickness in scene.thickness.items():
        directed = (parent, child) not in scene.undirected
        head = min(ARROW_ROOM, 5 + thickness) * directed
        if (parent, child) in layout.routes:
            ink: dict[str, Any] = {"color": MUTED, "zorder": 2}
            line, tip = _curve(layout.routes[parent, child], head)
        else:
            ink = {"color": BLUE, "alpha": faint, "zorder": 1}
            line, tip = _ray(scene, parent, child, head)
        dashes = "-" if directed or not scene.dashed else (0, (2.5, 1.2))
        if (parent, child) in scene.doubtful:
            ink["color"], dashes, thickness = ORANGE, (0, (1, 1.5)), 1.4 * _PLAIN
        axes.add_artist(
            PathPatch(line, fill=False, linewidth=thickness * line_scale, linestyle=dashes, **ink)
        )
        if not directed:
            continue
        base = np.asarray(line.vertices)[-1]
        wing = (1.8 + 0.7 * thickness) / head * (tip - base)[::-1] * (1, -1)
        axes.add_artist(Polygon([tip, base + wing, base - wing], linewidth=0, **ink))
    for node, centre in layout.centres.items():
        face, edge, letters = (BLUE, BLUE, "white") if node == scene.target else (PAPER, MUTED, INK)
        box = scene.boxes[node]
        outline = FancyBboxPatch(tuple(centre - box / 2), box[0], box[1], "round,pad=0,rounding_size=5")
        outline.set(facecolor=face, edgecolor=edge, linewidth=0.7 * line_scale, zorder=3)
        axes.add_artist(outline)
        label = _Label(centre[0], centre[1], scene.labels[node], ha="center", va="center_baseline")
        label.set(color=letters, zorder=4, in_layout=False)
        axes.add_artist(label)


def _curve(route: np.ndarray, head: float) -> tuple[Path, np.ndarray]:
    """The line along a route, stopping `head` short of the end, and the tip of its arrowhead."""
    points, tip = route.copy(), route[-1]
    last_run = tip - route[-4]
    points[-2:] = tip - head * last_run / np.linalg.norm(last_run)
    return Path(points, [Path.MOVETO] + [Path.CURVE4] * (len(points) - 1)), tip


def _ray(scene: _Scene, parent: int, child: int, head: float) -> tuple[Path, np.ndarray]:
    """A straight line from the class to the edge of a feature's box, and the tip of its arrowhead."""
    start, end = scene.layout.centres[parent], scene.layout.centres[child]
    direction = (end - start) / np.linalg.norm(end - start)
    tip = end - direction / np.max(np.abs(direction) / (scene.boxes[child] / 2))
    return Path([start, tip - head * direction]), tip


class _Label(Text):
    """Text that keeps its size relative to its box, which is known only once the figure is laid out."""

    def draw(self, renderer: RendererBase) -> None:
        (left, _), (right, _) = self.get_transform().transform([(0, 0), (1, 0)])
        self.set_fontsize(_FONT_SIZE * (right - left) * 72 / self.figure.dpi)
        super().draw(renderer)
