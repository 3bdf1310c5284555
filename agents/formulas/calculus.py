"""Derivatives of terms, and their degrees as polynomials."""

import math
from collections.abc import Collection, Sequence

from .terms import ONE, ZERO, Term, apply, walk

_STEEP = ("/", "log", "log1p", "sqrt", "length")


def gradient(output: Term, variables: Sequence[Term]) -> list[Term]:
    """∂output/∂variable for each, by the chain rule run backwards. Kinks get a subgradient."""
    order, varying, steep = walk([output]), set(variables), False
    for term in order:
        if not varying.isdisjoint(term.operands):
            varying.add(term)
            steep |= term.operation in _STEEP or (term.operation == "**" and not _is_whole(term))
    slopes = {output: ONE}
    for term in reversed(order):
        for side, operand in enumerate(term.operands):
            if operand in varying:
                share = apply("times" if steep else "*", slopes[term], _slope(term, side))
                slopes[operand] = apply("+", slopes.get(operand, ZERO), share)
    return [slopes.get(each, ZERO) for each in variables]


def _slope(term: Term, side: int) -> Term | float:
    """The derivative of a term in one of its operands."""
    x, y = term.operands[0], term.operands[-1]
    match term.operation, side:
        case ("+", _) | ("-", 0):
            return 1.0
        case "-", _:
            return -1.0
        case "*" | "times", _:
            return x if side else y
        case "/", _:
            return apply("/", apply("-", 0, term) if side else 1, y)
        case "**", 0:
            return apply("*" if y.number else "times", y, apply("**", x, apply("-", y, 1)))
        case "**", _:
            return apply("times", term, apply("log", x))
        case "maximum" | "minimum", _:
            lead = apply("-", x, y) if (term.operation == "maximum") != side else apply("-", y, x)
            return apply("*", 0.5, apply("+", 1, apply("sign", lead)))
        case "abs", _:
            return apply("sign", x)
        case "sqrt" | "length", _:
            return apply("/", 0.5, term)
        case "exp", _:
            return term
        case "log", _:
            return apply("/", 1, x)
        case "log1p", _:
            return apply("/", 1, apply("+", 1, x))
        case "sin" | "sinh", _:
            return apply(term.operation.replace("sin", "cos"), x)
        case "cos", _:
            return apply("-", 0, apply("sin", x))
        case "cosh", _:
            return apply("sinh", x)
        case "tan" | "tanh", _:
            return apply("+" if term.operation == "tan" else "-", 1, apply("**", term, 2))
        case "arctan", _:
            return apply("/", 1, apply("+", 1, apply("**", x, 2)))
    return 0.0  # sign


def _is_whole(power: Term) -> bool:
    exponent = power.operands[1].number
    return exponent is not None and exponent > 0 and exponent.is_integer()


def degrees(outputs: Sequence[Term], variables: Collection[Term]) -> dict[Term, float]:
    """Each term's degree as a polynomial in the variables, as it is written. Others have inf."""
    found: dict[Term, float] = {}
    variables = set(variables)
    for term in walk(outputs):
        parts = [found[operand] for operand in term.operands]
        if not any(parts):
            found[term] = float(term in variables)
        elif term.operation in ("+", "-"):
            found[term] = max(parts)
        elif term.operation in ("*", "times") or (term.operation == "/" and not parts[1]):
            found[term] = sum(parts)
        elif term.operation == "**" and _is_whole(term):
            found[term] = parts[0] * (term.operands[1].number or 0)
        else:
            found[term] = math.inf
    return found


def degree(outputs: Sequence[Term], variables: Collection[Term]) -> float:
    return max(map(degrees(outputs, variables).__getitem__, outputs))


def diagonal(outputs: Sequence[Term], variables: Sequence[Term]) -> list[Term] | None:
    """The diagonal of the outputs' Jacobian, or None if it has entries elsewhere."""
    entries = []
    for index, output in enumerate(outputs):
        slopes = gradient(output, variables)
        entries.append(slopes.pop(index))
        if any(slope is not ZERO for slope in slopes):
            return None
    return entries
