"""Where to put the nodes and arcs of a directed acyclic graph, after Sugiyama, Tagawa and Toda (1981).

Nodes go in layers, with every arc pointing to a later layer. An arc holds a place of its own in each
layer that it crosses, which is what keeps it clear of the nodes. Lengths are in points.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import networkx as nx
import numpy as np
from scipy.optimize import isotonic_regression

Arc = tuple[int, int]

_SWEEPS = 12
_NODE_GAP = 7.0
_LAYER_GAP = 22.0
_PART_GAP = 14.0
# The gap between two layers grows with the furthest that an arc must move sideways in it.
_GAP_PER_SHIFT = 0.16


@dataclass(frozen=True)
class Layout:
    """x runs right and y down. A route's points pair up into straight runs, which curves then join."""

    centres: dict[int, np.ndarray]
    routes: dict[Arc, np.ndarray]
    size: np.ndarray
    flow: int  # The axis along which the arcs point.


def lay_out(boxes: np.ndarray, arcs: Sequence[Arc], room: tuple[float, float]) -> Layout:
    """Of the layouts tried, the one that has to shrink least to fit the room. `boxes` holds node sizes."""
    graph = nx.DiGraph()
    graph.add_nodes_from(range(len(boxes)))
    graph.add_edges_from(arcs)
    groups = sorted(nx.weakly_connected_components(graph), key=lambda group: (-len(group), min(group)))
    layered = [_Layers(sorted(group), [arc for arc in arcs if arc[0] in group]) for group in groups]
    candidates = []
    for flow in (1, 0):
        parts = [layers.placed(boxes, flow) for layers in layered]
        candidates += [_packed(parts, room[0] * stretch, flow) for stretch in (1, 1.3, 1.7, 2.5, 4)]
    return min(candidates, key=lambda layout: max(1.0, *(layout.size / room)))


class _Layers:
    """One connected part. A place is a node, or (arc, depth) where an arc crosses a layer."""

    def __init__(self, nodes: Sequence[int], arcs: Sequence[Arc]) -> None:
        graph = nx.DiGraph(list(arcs))
        graph.add_nodes_from(nodes)
        depth = _depths(graph)
        self.paths: dict[Arc, list[Hashable]] = {
            arc: [arc[0], *((arc, level) for level in range(depth[arc[0]] + 1, depth[arc[1]])), arc[1]]
            for arc in arcs
        }
        self.links = nx.DiGraph()
        self.links.add_nodes_from(nodes)
        self.links.add_edges_from(link for path in self.paths.values() for link in pairwise(path))
        self.layers: list[list[Hashable]] = [[] for _ in range(max(depth.values()) + 1)]
        # Depth-first order already draws a tree without a crossing.
        for place in nx.dfs_preorder_nodes(self.links.to_undirected(as_view=True)):
            self.layers[place[1] if isinstance(place, tuple) else depth[place]].append(place)
        self._untangle()

    def _untangle(self) -> None:
        """Sort each layer by its neighbours' mean rank, sweeping down and up, and keep the best order."""
        best, fewest = list(self.layers), self._crossings()
        for sweep in range(2 * _SWEEPS):
            steps = list(pairwise(range(len(self.layers))[:: -1 if sweep % 2 else 1]))
            neighbours = self.links.succ if sweep % 2 else self.links.pred
            for settled, moving in steps:
                rank = _ranks(self.layers[settled]) | _ranks(self.layers[moving])
                pulls = {place: list(neighbours[place]) or [place] for place in self.layers[moving]}
                mean = {place: sum(rank[other] for other in to) / len(to) for place, to in pulls.items()}
                self.layers[moving] = sorted(mean, key=mean.__getitem__)
            if (crossings := self._crossings()) < fewest:
                best, fewest = list(self.layers), crossings
            if fewest == 0:
                break
        self.layers = best

    def _crossings(self) -> int:
        total = 0
        for upper, lower in pairwise(self.layers):
            rank = _ranks(lower)
            ends = np.array([end for place in upper for end in sorted(map(rank.get, self.links.succ[place]))])
            total += int(np.triu(ends[:, None] > ends).sum())
        return total

    def placed(self, boxes: np.ndarray, flow: int) -> Layout:
        """Points are worked out as (across, along) the flow, then turned into (x, y)."""
        turn = [0, 1] if flow == 1 else [1, 0]
        size = {p: np.zeros(2) if isinstance(p, tuple) else boxes[p][turn] for p in self.links}
        across = self._spread({place: extent[0] for place, extent in size.items()})
        along: dict[Hashable, float] = {}
        band: dict[Hashable, tuple[float, float]] = {}
        end = 0.0
        for layer in self.layers:
            shifts = [abs(across[a] - across[b]) for b in layer for a in self.links.pred[b]]
            start = end + _LAYER_GAP + _GAP_PER_SHIFT * max(shifts) if shifts else 0.0
            end = start + max(size[place][1] for place in layer)
            along |= dict.fromkeys(layer, (start + end) / 2)
            band |= dict.fromkeys(layer, (start, end))

        def port(node: int, other: Hashable, others: Sequence[Hashable]) -> float:
            # Arcs meet a node side by side, so that their arrowheads stay apart.
            rank = sorted(others, key=across.__getitem__).index(other) - (len(others) - 1) / 2
            return across[node] + rank * min(7.0, 0.75 * size[node][0] / len(others))

        routes = {}
        for (parent, child), path in self.paths.items():
            leaves = port(parent, path[1], list(self.links.succ[parent]))
            enters = port(child, path[-2], list(self.links.pred[child]))
            points = [(leaves, along[parent] + size[parent][1] / 2), (leaves, band[parent][1])]
            points += [(across[place], edge) for place in path[1:-1] for edge in band[place]]
            points += [(enters, band[child][0]), (enters, along[child] - size[child][1] / 2)]
            routes[parent, child] = np.array(points)[:, turn]
        centres = {p: np.array([across[p], along[p]])[turn] for p in self.links if isinstance(p, int)}
        breadth = max(across[place] + size[place][0] / 2 for place in self.links)
        return Layout(centres, routes, np.array([breadth, end])[turn], flow)

    def _spread(self, breadth: dict[Hashable, float]) -> dict[Hashable, float]:
        """Move each place towards its neighbours, as far as its layer's order and spacing allow."""
        across: dict[Hashable, float] = {}
        tightest = []
        for layer in self.layers:
            room = np.array([breadth[place] + _NODE_GAP for place in layer])
            tightest.append(room.cumsum() - room / 2 - room.sum() / 2)
            across.update(zip(layer, tightest[-1], strict=True))
        neighbours = {place: list(nx.all_neighbors(self.links, place)) or [place] for place in self.links}
        # No layer may drift far outside the widest one, or a deep network would grow wide as well.
        limit = 1.1 * max(offsets[-1] - offsets[0] for offsets in tightest) / 2 + 2 * _NODE_GAP
        for sweep in range(_SWEEPS):
            for layer, offsets in list(zip(self.layers, tightest, strict=True))[:: -1 if sweep % 2 else 1]:
                pulls = np.array([len(neighbours[place]) for place in layer])
                wanted = (
                    np.array([sum(across[other] for other in neighbours[place]) for place in layer]) / pulls
                )
                slack = isotonic_regression(wanted - offsets, weights=pulls).x
                slack = slack.clip(-limit - offsets[0], limit - offsets[-1])
                across.update(zip(layer, offsets + slack, strict=True))
        least = min(across[place] - breadth[place] / 2 for place in across)
        return {place: position - least for place, position in across.items()}


def _depths(graph: nx.DiGraph) -> dict[int, int]:
    """Each node as early as it can go, then as late as it can where that shortens the arcs."""
    depth = {node: level for level, nodes in enumerate(nx.topological_generations(graph)) for node in nodes}
    for node in sorted(depth, key=depth.__getitem__, reverse=True):
        if graph.out_degree(node) > graph.in_degree(node):
            depth[node] = min(depth[child] for child in graph.succ[node]) - 1
    return depth


def _ranks(layer: Sequence[Hashable]) -> dict[Hashable, float]:
    return {place: (position + 0.5) / len(layer) for position, place in enumerate(layer)}


def _packed(parts: Sequence[Layout], width: float, flow: int) -> Layout:
    """The parts in centred rows, each no wider than `width` or the widest part."""
    width = max(width, *(part.size[0] for part in parts))

    def length(row: Sequence[Layout]) -> float:
        return sum(part.size[0] + _PART_GAP for part in row) - _PART_GAP

    rows: list[list[Layout]] = [[]]
    for part in parts:
        if rows[-1] and length([*rows[-1], part]) > width:
            rows.append([])
        rows[-1].append(part)
    widest = max(map(length, rows))
    centres, routes, top = {}, {}, 0.0
    for row in rows:
        left = (widest - length(row)) / 2
        for part in row:
            corner = np.array([left, top])
            centres |= {node: centre + corner for node, centre in part.centres.items()}
            routes |= {arc: route + corner for arc, route in part.routes.items()}
            left += part.size[0] + _PART_GAP
        top += max(part.size[1] for part in row) + _PART_GAP
    return Layout(centres, routes, np.array([widest, top - _PART_GAP]), flow)
