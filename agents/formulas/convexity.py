"""Prove signs and convexity from how a formula is composed. What is not proved may still hold."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from .calculus import degrees, gradient
from .terms import OPERATIONS, Term, squared, walk

type Range = tuple[float, float]

_ANY = -math.inf, math.inf
_RISING = ("exp", "tanh", "arctan", "sinh", "sign", "+", "maximum", "minimum")


def ranges(output: Term, known: Mapping[Term, Range]) -> dict[Term, Range]:
    """Bounds on every term wherever it is defined, from bounds on some variables."""
    found: dict[Term, Range] = {}
    with np.errstate(all="ignore"):
        for term in walk([output]):
            if term.operands:
                ends = _ends(term.operation, *(found[operand] for operand in term.operands))
                found[term] = _ANY if any(map(math.isnan, ends)) else (min(ends), max(ends))
            elif term.number is None:
                found[term] = known.get(term, _ANY)
            else:
                found[term] = term.number, term.number
    return found


def _ends(operation: str, x: Range, y: Range | None = None) -> Sequence[float]:
    """Values among which are the operation's least and greatest."""
    function, size = OPERATIONS[operation], (max(x[0], -x[1], 0.0), max(-x[0], x[1]))
    if operation in ("abs", "cosh") or (operation == "**" and y and _is_even(y)):
        x = size
    elif operation in ("log", "sqrt", "length") or (operation == "**" and y and _is_broken(y)):
        x = max(x[0], 0.0), x[1]
    elif operation in ("sin", "cos"):
        return -1.0, 1.0
    elif operation == "tan" or (operation == "**" and x[0] < 0):
        return _ANY
    if y is None:
        return [function(end) for end in x]
    if operation == "/" and y[0] <= 0 <= y[1]:
        return _ANY
    if operation in _RISING:
        return function(x[0], y[0]), function(x[1], y[1])
    if operation == "-":
        return x[0] - y[1], x[1] - y[0]
    if operation in ("*", "times"):
        return [a * b if a and b else 0.0 for a in x for b in y]
    return [function(a, b) for a in x for b in y]


def _is_even(power: Range) -> bool:
    return power[0] == power[1] > 0 and power[0] % 2 == 0


def _is_broken(power: Range) -> bool:
    """Whether no exponent in the range is whole, so that a negative base is out of the domain."""
    return math.isfinite(power[0]) and math.floor(power[0]) + 1 > power[1] and power[0] % 1 != 0


def is_convex(output: Term, variables: Sequence[Term], known: Mapping[Term, Range]) -> bool:
    """Whether the output is sure to be convex in the variables, by the rules of composition."""
    bounds, degree = ranges(output, known), degrees([output], variables)
    bends: dict[Term, set[int]] = {}  # 1 if a term is convex, -1 if concave, and both if affine

    def scaled(term: Term, factor: Range) -> set[int]:
        signs = [sign for sign, holds in ((1, factor[0] >= 0), (-1, factor[1] <= 0)) if holds]
        return {sign * bend for sign in signs for bend in bends[term]}

    def composed(term: Term) -> set[int]:
        x, y = term.operands[0], term.operands[-1]
        low, high = bounds[y]
        match term.operation:
            case "+":
                return bends[x] & bends[y]
            case "-":
                return bends[x] & scaled(y, (-1, -1))
            case "*" | "times" | "/" if not degree[y]:
                return scaled(x, bounds[y])
            case "*" | "times" if not degree[x]:
                return scaled(y, bounds[x])
            case "times" if y.operation == "log" and y.operands[0] is x and degree[x] == 1:
                return {1}
            case "exp" | "maximum":
                return bends[x] & bends[y] & {1}
            case "log" | "log1p" | "sqrt" | "minimum":
                return bends[x] & bends[y] & {-1}
            case "abs" | "cosh" if degree[x] == 1:
                return {1}
            case "length" if (roots := squared(x)) and all(degree[root] <= 1 for root in roots):
                return {1}
            case "**" if not degree[y]:
                one_sided = bounds[x][0] >= 0 or _is_broken(bounds[y])
                if degree[x] == 1 and (_is_even(bounds[y]) or (one_sided and low >= 1)):
                    return {1}
                if bounds[x][0] >= 0 and low >= 1:
                    return bends[x] & {1}
                if one_sided and low >= 0 and high <= 1:
                    return bends[x] & {-1}
        if degree[term] == 2 and len(variables) == 1:
            second = gradient(gradient(term, variables)[0], variables)[0]
            low, high = ranges(second, known)[second]
            return {1} if low >= 0 else {-1} if high <= 0 else set()
        return set()

    for term in walk([output]):
        bends[term] = {1, -1} if degree[term] <= 1 else composed(term)
    return 1 in bends[output]
