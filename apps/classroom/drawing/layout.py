"""Where agents stand. A layout depends on the possible links alone, so it is steady over a run."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def circle(count: int) -> np.ndarray:
    angles = 2 * np.pi * np.arange(count) / count - (np.pi / 2 if count == 2 else 0)
    return np.column_stack([np.sin(angles), -np.cos(angles)]) * (count > 1)


def ring(count: int, neighbours: int) -> np.ndarray:
    """Every other agent stands further in, if a link would otherwise hide behind its disc."""
    inset = min(10 / count, 0.3) * (neighbours > 2 and count > 10)
    return circle(count) * (1 - inset * (np.arange(count) % 2))[:, None]


def crowd(count: int) -> np.ndarray:
    """A few agents on a circle, and more spread evenly over its disc, the first at the centre."""
    if count <= 16:
        return circle(count)
    order = np.arange(count)
    radii, angles = np.sqrt((order + 0.5) / count), order * _GOLDEN_ANGLE
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


def clusters(groups: np.ndarray, envoys: ArrayLike = ()) -> np.ndarray:
    """Each community or team as a crowd of its own, turned so that its `envoys` face the others."""
    names, sizes = np.unique(groups, return_counts=True)
    radius = 0.68 * np.sin(np.pi / max(len(names), 2))
    places, outward = np.empty(len(groups), complex), np.isin(np.arange(len(groups)), envoys)
    for name, size, centre in zip(names, sizes, circle(len(names)) @ [1, 1j], strict=True):
        own = crowd(size) @ [1, 1j]
        if abs(front := own[outward[groups == name]].sum()) > 1e-6:
            own *= -centre * abs(front) / front
        places[groups == name] = centre + radius * np.sqrt(size / sizes.max()) * own
    return places.view(float).reshape(-1, 2)


def by_links(count: int, ends: np.ndarray) -> np.ndarray:
    """Linked agents close together. `ends` has a row for each link."""
    pairs = np.unique(np.sort(ends, axis=1), axis=0).astype(np.int32)
    return _springs(count, pairs[:: len(pairs) // 20_000 + 1].tobytes())


@lru_cache(maxsize=16)
def _springs(count: int, pairs: bytes) -> np.ndarray:
    import igraph

    graph = igraph.Graph(count, np.frombuffer(pairs, np.int32).reshape(-1, 2).tolist())
    if count < 3 or not pairs:
        return crowd(count)
    start = (crowd(count) * np.sqrt(count)).tolist()
    if count <= 150:
        places = _spaced(np.array(graph.layout_kamada_kawai(seed=start).coords))
    else:  # igraph holds the interpreter meanwhile, so the effort is capped
        layout = graph.layout_fruchterman_reingold(seed=start, niter=100_000 // count, grid=True)
        places = np.array(layout.coords)
    places -= places.mean(axis=0)
    return places @ np.linalg.svd(places, full_matrices=False)[2].T  # the long way lies across


def _spaced(places: np.ndarray) -> np.ndarray:
    """With agents pushed apart wherever their discs would touch."""
    least = 0.55 * np.ptp(places, axis=0).max() / np.sqrt(len(places))
    for _ in range(25):
        offsets = places[:, None] - places
        gaps = np.linalg.norm(offsets, axis=2, keepdims=True) + 1e-9
        places = places + 0.4 * (offsets * np.maximum(least / gaps - 1, 0)).sum(axis=1)
    return places
