"""A parsed formula, and the functions that it gives."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

from . import calculus
from .parser import Parser
from .source import to_equation, write
from .terms import Term


class Expression:
    def __init__(self, text: str, sizes: Mapping[str, int | None]) -> None:
        parser = Parser(text, sizes)
        self.term = parser.formula()
        self.variables = {name: parser.known[name] for name in sizes}
        """The components of each variable."""

    @cached_property
    def identity(self) -> str:
        sizes = [len(parts) for parts in self.variables.values()]
        return f"{sizes}\n{write(self.term, len(sizes))}"

    @cached_property
    def value(self) -> Callable[..., Any]:
        return self.function(self.term)

    def gradient(self, name: str) -> Callable[..., Any]:
        return self.function(self.slopes(name))

    def slopes(self, name: str) -> list[Term]:
        return calculus.gradient(self.term, self.variables[name])

    def degree(self, *names: str) -> float:
        return calculus.degree([self.term], [x for name in names for x in self.variables[name]])

    def function(self, outputs: Term | Sequence[Term]) -> Callable[..., Any]:
        """Any terms in this formula's variables, as an equation."""
        return to_equation(write(outputs, len(self.variables)))


def parse(text: str, sizes: Mapping[str, int | None]) -> Expression:
    """The formula in `text`, whose variables have these sizes."""
    return _parse(text, tuple(sizes.items()))


@lru_cache(maxsize=256)
def _parse(text: str, sizes: tuple[tuple[str, int | None], ...]) -> Expression:
    return Expression(text, dict(sizes))
