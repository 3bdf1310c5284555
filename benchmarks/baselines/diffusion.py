"""Competing diffusion on the regression game as careful NumPy and JAX scripts.

They are batched over replicas and work in single precision. Each gives the series that `simulate`
gives, at every round: ‖z̃‖² for each replica, and ‖E z̃‖.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np


class Problem(NamedTuple):
    """The iterate z has the shape (K, replicas, M), so that mixing is one matrix product."""

    root: Any
    target: Any
    spread: Any
    gain: Any
    """Each agent's step on its own components, and zero on the others."""
    own: Any
    equilibrium: Any

    @classmethod
    def of(cls, world: Any) -> "Problem":
        game = world.regression
        root = np.linalg.cholesky(game.covariance).mT
        diagonal = np.einsum("kii->ki", root)[:, None]
        parts = (
            diagonal if np.count_nonzero(root) == diagonal.size else root,
            game.target[:, None],
            np.sqrt(game.noise_variance)[:, None, None],
            (world.steps[:, None] * world.own)[:, None],
            world.own[:, None],
            world.equilibrium,
        )
        return cls(*(np.ascontiguousarray(part, np.float32) for part in parts))


def play(xp: Any, game: Problem, mixers: Any, z: Any, normals: Any, noise: Any) -> Any:
    u = normals * game.root if game.root.shape[1] == 1 else normals @ game.root
    residual = xp.einsum("krm,krm->kr", u, z - game.target)[..., None] - game.spread * noise
    adapted = z - game.gain * residual * u
    combined, inferred = (
        mix(x.reshape(len(z), -1)).reshape(z.shape)
        for mix, x in zip(mixers, (adapted, z), strict=True)
    )
    z = inferred + game.own * (combined - inferred)
    error = z - game.equilibrium
    mean = xp.ones(z.shape[1], z.dtype) @ error
    return z, (xp.einsum("krm,krm->r", error, error), xp.linalg.norm(mean) / z.shape[1])


def numpy_script(world: Any, replicas: int, rounds: int) -> Callable[[], np.ndarray]:
    game, (agents, size) = Problem.of(world), world.own.shape
    matrices = [matrix.astype(np.float32) for matrix in (world.combination, world.inference)]
    mixers = [(m if agents > 50 else m.toarray()).__matmul__ for m in matrices]

    def run() -> np.ndarray:
        rng, rows = np.random.Generator(np.random.SFC64(1)), []
        z = np.zeros((agents, replicas, size), np.float32)
        for _ in range(rounds):
            draws = (rng.standard_normal((agents, replicas, n), np.float32) for n in (size, 1))
            z, row = play(np, game, mixers, z, *draws)
            rows.append(row)
        return np.array([row[0] for row in rows])

    return run


def jax_script(world: Any, replicas: int, rounds: int) -> Callable[[], np.ndarray]:
    """Noise is drawn for many rounds at once where a round is small, which is much faster."""
    import jax
    import jax.numpy as jnp

    game, (agents, size) = Problem(*map(jnp.asarray, Problem.of(world))), world.own.shape
    mixers = [_jax_mixer(matrix) for matrix in (world.combination, world.inference)]
    batch = next(n for n in (250, 50, 10, 1) if n * agents * replicas <= 2000 or n == 1)

    def several(z: Any, key: Any) -> Any:
        shape = batch, agents, replicas, size + 1
        draws = jax.random.normal(key, (np.prod(shape),)).reshape(shape)
        return jax.lax.scan(
            lambda z, d: play(jnp, game, mixers, z, d[..., :-1], d[..., -1:]), z, draws
        )

    @jax.jit
    def scan() -> Any:
        keys = jax.random.split(jax.random.key(1), rounds // batch)
        return jax.lax.scan(several, jnp.zeros((agents, replicas, size)), keys)[1]

    return lambda: np.asarray(scan()[0]).reshape(-1, replicas)


def _jax_mixer(matrix: Any) -> Callable[[Any], Any]:
    import jax
    import jax.numpy as jnp

    if matrix.shape[0] <= 50:
        return jnp.asarray(matrix.toarray()).__matmul__
    links = matrix.tocoo()
    rows, columns, weights = map(jnp.asarray, (*links.coords, links.data[:, None]))
    summed = partial(jax.ops.segment_sum, num_segments=matrix.shape[0], indices_are_sorted=True)
    return lambda x: summed(weights * x[columns], rows)
