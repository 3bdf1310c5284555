"""The terms of a formula, as a graph in which equal terms are one object."""

import math
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from .runtime import times

OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "**": np.power,
    "times": times,
    "length": np.sqrt,  # of a sum of squares, so that it has a subgradient at zero
    **{name: getattr(np, name) for name in ("abs", "sign", "exp", "log", "log1p", "sqrt")},
    **{name: getattr(np, name) for name in ("sin", "cos", "tan", "arctan", "sinh", "cosh", "tanh")},
    "maximum": np.maximum,
    "minimum": np.minimum,
}


@dataclass(frozen=True, eq=False, repr=False)
class Term:
    """An operation on other terms, a "number", or one component of a "variable"."""

    operation: str
    operands: tuple["Term", ...]
    number: float | None
    place: tuple[int, int | None] | None
    """A variable's position among the arguments, and its component if it is a vector."""


_terms: WeakValueDictionary[Any, Term] = WeakValueDictionary()
_interning = threading.Lock()


def _term(*fields: Any) -> Term:
    with _interning:
        return _terms.setdefault(fields, Term(*fields))


def number(value: float) -> Term:
    return _term("number", (), float(value) + 0.0, None)


def variable(position: int, component: int | None) -> Term:
    return _term("variable", (), None, (position, component))


ZERO, ONE, TWO = number(0), number(1), number(2)


def apply(operation: str, *given: Term | float) -> Term:
    """The term for an operation, with constants worked out and neutral operands dropped."""
    operands = tuple(each if isinstance(each, Term) else number(each) for each in given)
    if all(each.number is not None for each in operands):
        with np.errstate(all="ignore"):
            return number(OPERATIONS[operation](*(each.number for each in operands)))
    return _shortened(operation, operands[0], operands[-1]) or _term(
        operation, operands, None, None
    )


def _shortened(operation: str, x: Term, y: Term) -> Term | None:
    match operation:
        case "+" if ZERO in (x, y):
            return y if x is ZERO else x
        case "-" if y in (ZERO, x):
            return x if y is ZERO else ZERO
        case "*" | "times" if ZERO in (x, y):
            return ZERO
        case "*" | "times" if ONE in (x, y):
            return y if x is ONE else x
        case "*" if x is y:
            return apply("**", x, TWO)
        case "*" if "log" in (x.operation, y.operation):
            return apply("times", x, y)  # s log s is 0 at 0
        case "/" if x is ZERO or y is ONE:
            return x
        case "**" if y in (ZERO, ONE):
            return ONE if y is ZERO else x
        case "**" if y is TWO and x.operation == "length":
            return x.operands[0]
        case "**" if y is TWO and x.operation == "abs":
            return apply("**", x.operands[0], TWO)
        case "sqrt" if squared(x):
            return apply("length", x)
    return None


def squared(term: Term) -> list[Term]:
    """The terms whose squares add up to this one, if it is such a sum."""
    roots = []
    for each in walk([term], lambda each: each.operation == "+"):
        if each.operation == "**" and each.operands[1] is TWO:
            roots.append(each.operands[0])
        elif each.operation != "+" and not 0 <= (each.number or -1) < math.inf:
            return []
    return roots


def walk(outputs: Iterable[Term], enter: Callable[[Term], bool] = lambda _: True) -> list[Term]:
    """Every term that the outputs need, once each and after its operands."""
    order, seen, stack = [], set(), [(term, False) for term in outputs][::-1]
    while stack:
        term, ready = stack.pop()
        if ready:
            order.append(term)
        elif term not in seen:
            seen.add(term)
            stack.append((term, True))
            if enter(term):
                stack += [(operand, False) for operand in term.operands[::-1]]
    return order


def substitute(output: Term, replacements: dict[Term, Term]) -> Term:
    new = dict(replacements)
    for term in walk([output]):
        if term.operands:
            new[term] = apply(term.operation, *(new.get(each, each) for each in term.operands))
    return new.get(output, output)
