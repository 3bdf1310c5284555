"""‖E z̃‖ from a finite number of replicas.

The norm of a sample mean is too large: its square has the variance over n added to it. That term
falls like μ while the true square falls like μ², so it would give Theorem 1 a false slope.
"""

import numpy as np


def norm_of_mean(errors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The estimate at each stop and its standard error, from errors by replica, stop and number.

    The square is the mean product of two different replicas' errors, which is unbiased. Its
    standard error is the jackknife's.
    """
    count, summed = len(errors), errors.sum(axis=0)
    with_others = np.einsum("rsd,sd->rs", errors, summed) - np.einsum("rsd,rsd->rs", errors, errors)
    square = np.maximum(with_others.mean(axis=0) / (count - 1), 0)
    if count == 2:
        return np.sqrt(square), np.full_like(square, np.nan)
    spread = 2 * with_others.std(axis=0) / ((count - 2) * np.sqrt(count - 1))
    # The delta method where the estimate is clear of zero, and √spread at zero.
    return np.sqrt(square), spread / np.sqrt(4 * square + spread + np.finfo(float).tiny)
