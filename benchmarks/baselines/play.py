"""Gradient play as careful NumPy, SciPy and JAX scripts, batched over replicas.

A *drawer* takes what each player shows, shape (replicas, N), and sums it over fresh random links.
The scripts draw and multiply in single precision wherever that is faster.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from .idiomatic import BENEFIT, COUPLING, CURVATURE, HIGH, LOW, OFFSET, SCALE

type Drawer = Callable[[Any, Any], Any]

PRESENCE = 0.8


def respond(xp: Any, s: Any, z: Any, present: Any, k: Any, target: Any) -> tuple[Any, Any]:
    """The next strategies, and each replica's squared deviation and mean and largest regret."""
    pull = BENEFIT - COUPLING * z
    best = xp.clip(pull / CURVATURE, LOW, HIGH)
    regret = (s - best) * (CURVATURE / 2 * (s + best) - pull)
    s = xp.clip(s - SCALE / (k + OFFSET) * present * (CURVATURE * s - pull), LOW, HIGH)
    error = s - target
    return s, xp.stack([(error * error).sum(axis=1), regret.mean(axis=1), regret.max(axis=1)])


def numpy_script(draw: Drawer, scale: float, target: Any, replicas: int, rounds: int) -> np.ndarray:
    """The measures, by round, measure and replica."""
    rng, s, rows = np.random.Generator(np.random.SFC64(1)), np.zeros((replicas, len(target))), []
    for k in range(rounds):
        present = rng.random(s.shape, dtype=np.float32) < PRESENCE
        s, row = respond(np, s, draw(rng, s * present) * scale, present, k, target)
        rows.append(row)
    return np.array(rows)


def numpy_dense(chances: Any, size: int, replicas: int, directed: bool, weighted: bool) -> Drawer:
    """`chances` is a number or a matrix. Replicas go in batches that fit in cache."""
    batch = min(max(200_000 // size**2, 1), replicas)
    links = np.empty((batch, size, size), np.float32)
    bars = np.asarray(chances, np.float32)
    if not directed:
        bars = np.triu(np.broadcast_to(bars, (size, size)), 1)

    def draw(rng: np.random.Generator, shown: np.ndarray) -> np.ndarray:
        sums, shown = np.empty(shown.shape), shown.astype(np.float32)
        for first in range(0, len(shown), batch):
            x = shown[first : first + batch, :, None]
            drawn = rng.random(dtype=np.float32, out=links[: len(x)])
            if weighted:  # given that u < p, u / p is uniform, so one draw serves for both
                drawn *= drawn < bars
            else:
                np.less(drawn, bars, out=drawn)
            drawn.reshape(len(x), -1)[:, :: size + 1] = 0
            total = drawn @ x if directed else drawn @ x + drawn.transpose(0, 2, 1) @ x
            sums[first : first + batch] = total[..., 0]
        return sums / chances if weighted else sums

    return draw


def scipy_given(graph: Any, chance: float) -> Drawer:
    fired = sparse.csr_array(graph, dtype=np.float32, copy=True)

    def draw(rng: np.random.Generator, shown: np.ndarray) -> np.ndarray:
        np.less(rng.random(dtype=np.float32, out=fired.data), chance, out=fired.data)
        return (fired @ shown[0].astype(np.float32))[None]

    return draw


def scipy_sparse_random(size: int, degree: float) -> Drawer:
    """Poisson degrees, and senders drawn with replacement: not exact, but the fastest way."""
    ones = np.ones(int(1.1 * size * degree) + 1000, np.float32)

    def draw(rng: np.random.Generator, shown: np.ndarray) -> np.ndarray:
        starts = np.concatenate([[0], np.cumsum(rng.poisson(degree, size))]).astype(np.int32)
        senders = rng.integers(size, size=starts[-1], dtype=np.int32)
        links = sparse.csr_array((ones[: len(senders)], senders, starts), shape=(size, size))
        return (links @ shown[0].astype(np.float32))[None]

    return draw


def jax_script(
    draw: Any, scale: float, target: Any, replicas: int, rounds: int
) -> Callable[[], Any]:
    """A compiled scan that gives what `numpy_script` gives. `draw` carries its own arrays."""
    import jax
    import jax.numpy as jnp

    def round(draw: Any, target: Any, s: Any, numbered: Any) -> Any:
        k, (attendance, links) = numbered[0], jax.random.split(numbered[1])
        present = jax.random.uniform(attendance, s.shape) < PRESENCE
        return respond(jnp, s, draw(links, s * present) * scale, present, k, target)

    @jax.jit
    def scan(draw: Any, target: Any) -> Any:
        numbered = jnp.arange(rounds), jax.random.split(jax.random.key(1), rounds)
        return jax.lax.scan(
            partial(round, draw, target), jnp.zeros((replicas, len(target))), numbered
        )[1]

    target = jnp.asarray(target)
    return lambda: np.asarray(scan(draw, target))


def jax_dense(chances: Any, size: int, directed: bool, weighted: bool) -> Any:
    import jax
    import jax.numpy as jnp

    def draw(bars: Any, key: Any, shown: Any) -> Any:
        drawn = jax.random.uniform(key, (len(shown), size, size))
        links = jnp.where(drawn < bars, drawn / chances if weighted else 1.0, 0.0)
        sums = jnp.einsum("rij,rj->ri", links, shown)
        return sums if directed else sums + jnp.einsum("rji,rj->ri", links, shown)

    bars = chances * (1 - np.eye(size))
    return jax.tree_util.Partial(draw, jnp.asarray(bars if directed else np.triu(bars)))


def jax_given(graph: Any, chance: float) -> Any:
    import jax
    import jax.numpy as jnp

    def draw(receivers: Any, senders: Any, key: Any, shown: Any) -> Any:
        heard = shown[0][senders] * (jax.random.uniform(key, senders.shape) < chance)
        return jax.ops.segment_sum(heard, receivers, shown.shape[1], indices_are_sorted=True)[None]

    return jax.tree_util.Partial(draw, *map(jnp.asarray, graph.tocoo().coords))


def jax_sparse_random(size: int, degree: float) -> Any:
    """A fixed number of links, with both ends drawn with replacement, as shapes are static."""
    import jax

    def draw(key: Any, shown: Any) -> Any:
        receivers, senders = jax.random.bits(key, (2, int(size * degree))) % size
        return jax.ops.segment_sum(shown[0][senders], receivers, size)[None]

    return jax.tree_util.Partial(draw)
