"""Typed formulas: parsed as data, differentiated, and turned into equations.

    formula = parse("dot(x, x)/2 + a*sum(x*y)", {"x": 2, "y": 2, "a": None})
    formula.value(x, y, a)          # a number
    formula.gradient("x")(x, y, a)  # a tuple with an entry for each component of x
    formula.degree("x", "y")        # 2: as a polynomial in these, and otherwise inf
    formula.identity                # text that fixes all of the above, for `record_class`

A variable's size is None for a number, and else the length of a vector, which is only ever indexed:
an array, a tuple or a `Vector`. A number or a component may also be a NumPy array of many cases.
The functions take the variables in the order given, in Python and in compiled code. A derivative
that is constant comes back as one float, whatever the arguments' shape.

`parse` is memoised, and refuses bad text with an `InputError` that names the place. `names(text)`
lists the variables that a text mentions, before their sizes are known.

A formula is a graph that shares equal terms, and its gradient is one backward pass over that graph.
Nothing is expanded or rewritten, so the work is proportional to the length of the formula, which a
computer algebra system cannot promise of a stranger's text.
"""

from .expression import Expression, parse
from .parser import names

__all__ = ["Expression", "names", "parse"]
