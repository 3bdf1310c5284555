"""Terms as a Python function. Its source holds none of the user's text, not even a name."""

import hashlib
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from .runtime import quiet, times
from .terms import Term, walk

_INLINED = 200  # lines; a longer function is compiled once, and called


def write(outputs: Term | Sequence[Term], arguments: int) -> str:
    """The source of a function that returns one term, or a tuple of them."""
    lines, text = [f"def function({', '.join(f'x{i}' for i in range(arguments))}):"], {}
    for term in walk([outputs] if isinstance(outputs, Term) else outputs):
        if term.number is not None:
            text[term] = f"({term.number!r})"
        else:
            text[term] = f"t{len(lines)}"
            lines.append(f"{text[term]} = {_line(term, [text[each] for each in term.operands])}")
    if isinstance(outputs, Term):
        return "\n    ".join([*lines, f"return {text[outputs]}"])
    return "\n    ".join([*lines, f"return ({', '.join(text[term] for term in outputs)},)"])


def _line(term: Term, operands: list[str]) -> str:
    if term.place:
        position, component = term.place
        # Python's own floats raise errors and turn complex where NumPy's give inf and NaN.
        return f"np.float64(x{position}{'' if component is None else [component]})"
    if term.operation == "**" and (power := term.operands[1].number) in range(2, 101):
        return f"{operands[0]} ** {int(power)}"  # pyright: ignore  # compiled as multiplications
    if not term.operation[0].isalpha():
        return f" {term.operation} ".join(operands)
    name = {"times": "times", "length": "np.sqrt"}.get(term.operation, f"np.{term.operation}")
    return f"{name}({', '.join(operands)})"


def define(source: str, **names: Any) -> Callable[..., Any]:
    """The `function` that our own source defines, given the names that it uses."""
    scope = {"__name__": __name__, **names}
    exec(compile(source, "<formula>", "exec"), scope)
    # Numba names machine code after the function, and cached kernels must not share such a name.
    scope["function"].__qualname__ = f"formula_{hashlib.sha256(source.encode()).hexdigest()[:16]}"
    return scope["function"]


@lru_cache(maxsize=1024)
def to_equation(source: str) -> Callable[..., Any]:
    function = define(source, np=np, times=times, inf=np.inf, nan=np.nan)
    return quiet(function, inline=source.count("\n") < _INLINED)
