"""Combination weights: checked when they are given, or made from a graph by a rule."""

import numpy as np
from scipy import sparse

from ...agents.errors import InputError


def left_stochastic(key: str, matrix: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """The matrix, if each of its columns is a set of weights."""
    if matrix.shape != (rows, columns):
        raise InputError(
            f"{key}: it must have {rows} rows and {columns} columns, a column for each member of "
            f"the team, and has the shape {matrix.shape}."
        )
    if (matrix < 0).any():
        row, column = np.argwhere(matrix < 0)[0]
        raise InputError(f"{key}: no weight can be negative, as in row {row}, column {column}.")
    sums = matrix.sum(axis=0)
    if (off := np.abs(sums - 1) > 1e-6).any():
        flipped = np.allclose(matrix.sum(axis=1), 1)
        fix = "Its rows do, so transpose it." if flipped else "Scale that column."
        raise InputError(
            f"{key}: it must be left-stochastic, with columns that sum to 1, and column "
            f"{off.argmax()} sums to {sums[off.argmax()]:.7g}. {fix}"
        )
    return matrix


def normalised(weights: np.ndarray, listeners: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """Each listener's weights scaled to sum to 1. One with none listens to itself."""
    totals = np.bincount(listeners, weights)[listeners]
    return np.where(totals > 0, weights, listeners == sources) / np.where(totals > 0, totals, 1)


def by_rule(
    key: str,
    rule: str | None,
    listeners: np.ndarray,
    sources: np.ndarray,
    usable: np.ndarray,
    links: slice,
    wanted: np.ndarray,
) -> np.ndarray:
    """The weights a_lk on some `links` of the graph of usable ones, which has every self-link.

    With n_k the size of k's neighbourhood, itself included, the rules give a neighbour l
    - uniform: 1 / n_k;
    - relative-degree: n_l, scaled to sum to 1;
    - hastings: min(1 / n_k, p_l / (p_k n_l)), whose Perron vector is the `wanted` p;
    - metropolis: the same for equal p. It is the default, or uniform on a directed graph.
    """
    sizes, own, other = np.bincount(listeners, usable), listeners[links], sources[links]
    graph = sparse.csr_array((usable, (listeners, sources)), (len(wanted),) * 2)
    usable, members = usable[links], slice(own[0], own[-1] + 1)
    mutual = not (graph[members] > graph[:, members].T).nnz
    rule = rule or ("metropolis" if mutual else "uniform")
    if rule in ("uniform", "relative-degree"):
        return normalised(usable * (1.0 if rule == "uniform" else sizes[other]), own, other)
    if not mutual:
        raise InputError(
            f'{key}: the {rule} rule needs links that go both ways. Use "uniform" on this graph.'
        )
    ratio = wanted[other] / wanted[own] if rule == "hastings" else 1.0
    weights = np.minimum(1 / sizes[own], ratio / sizes[other]) * (usable & (own != other))
    return np.where(own == other, 1 - np.bincount(own, weights)[own], weights)
