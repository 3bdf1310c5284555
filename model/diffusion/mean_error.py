"""‖E z̃‖ from a finite number of replicas.

The norm of a sample mean is too large: its square has the variance over n added to it. That term
falls like μ while the true square falls like μ², so it would give Theorem 1 a false slope. The
product of two independent groups' mean errors has no such term.
"""

import numpy as np

from ..running.threads import split


class Groups:
    """The replicas in groups that depend on their number alone, and so not on the threads."""

    def __init__(self, replicas: int) -> None:
        self.spans = split(replicas, int(np.clip(replicas // 32, 32, 1024)))
        self.firsts, lasts = np.transpose(self.spans)
        self.sizes = lasts - self.firsts

    def products(self, sums: np.ndarray) -> np.ndarray:
        """Each group's mean error times that of all the rest, by replica and stop.

        `sums` holds the errors summed over each group, by group and stop.
        """
        sums = sums.reshape(*sums.shape[:2], -1)
        products = np.einsum("gsd,sd->gs", sums, sums.sum(axis=0))
        products -= np.einsum("gsd,gsd->gs", sums, sums)
        pairs = self.sizes * (self.sizes.sum() - self.sizes)
        return np.repeat(products / pairs[:, None], self.sizes, axis=0)

    def norm(self, products: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The estimate at each stop, and its standard error by the jackknife over the groups."""
        products = products.T.copy()  # so that the order of a sum does not depend on the stops
        square, count = np.maximum(products.mean(axis=1), 0), len(self.spans)
        if count == 2:
            return np.sqrt(square), np.full_like(square, np.nan)
        spread = (
            2 * products.take(self.firsts, axis=1).std(axis=1) * np.sqrt(count - 1) / (count - 2)
        )
        # The delta method where the estimate is clear of zero, and √spread at zero.
        return np.sqrt(square), spread / np.sqrt(4 * square + spread + np.finfo(float).tiny)
