"""Read a formula against the list of allowed operations. The text is never run."""

import math
import re
from collections.abc import Mapping
from functools import reduce
from typing import NamedTuple, NoReturn

from ..errors import InputError
from ..parts import suggest
from .terms import TWO, ZERO, Term, apply, number, variable

LENGTH = 2000
DEPTH = 40
OPERATIONS = 2000  # with vectors written out, since compiling takes time for each
MAGNITUDE = 1e100
POWER = 100

_EACH = ("abs", "sqrt", "exp", "log", "log1p", "sin", "cos", "tan", "sinh", "cosh", "tanh")
_COMPONENTWISE = {name: name for name in _EACH} | {"ln": "log", "atan": "arctan"}
FUNCTIONS = (*_COMPONENTWISE, "min", "max", "sum", "mean", "dot", "norm")

_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)|(?P<name>[^\W\d]\w*)|\*\*|\S"
)
_TYPESET = str.maketrans("−–×·⋅", "--***")  # as pasted from a paper

type Components = list[Term]


class Token(NamedTuple):
    text: str
    kind: str | None
    start: int


def _tokens(text: str) -> list[Token]:
    if len(text) > LENGTH:
        raise InputError(
            f"the formula is too long: {len(text):,} characters, of {LENGTH:,} allowed."
        )
    matches = _TOKEN.finditer(text.translate(_TYPESET))
    found = [Token(match[0], match.lastgroup, match.start()) for match in matches]
    return [*found, Token("", None, len(text))]


def names(text: str) -> set[str]:
    """The names that a formula mentions, other than the functions that it calls."""
    tokens = _tokens(text)
    pairs = zip(tokens, tokens[1:], strict=False)  # noqa: RUF007
    return {token.text for token, after in pairs if token.kind == "name" and after.text != "("}


class Parser:
    """Recursive descent, with Python's precedence and `^` for `**`."""

    def __init__(self, text: str, sizes: Mapping[str, int | None]) -> None:
        self.text, self.tokens = text, _tokens(text)
        self.position = self.depth = self.operations = 0
        self.powers: dict[Term, float] = {}
        """The power to which each term raises a variable, through powers of powers."""
        self.known = {"pi": [number(math.pi)]} | {
            name: [variable(position, part) for part in (range(size) if size else [None])]
            for position, (name, size) in enumerate(sizes.items())
        }

    def formula(self) -> Term:
        result = self.sum()
        self.expect("")
        if len(result) > 1:
            raise InputError(
                f"the formula gives {len(result)} numbers, and must give one. "
                "Use sum(...), dot(..., ...) or components such as [0]."
            )
        return result[0]

    def sum(self) -> Components:
        result = self.product()
        while sign := self.take("+", "-"):
            result = self.each(sign, sign.text, result, self.product())
        return result

    def product(self) -> Components:
        result = self.signed()
        while sign := self.take("*", "/"):
            result = self.each(sign, sign.text, result, self.signed())
        return result

    def signed(self) -> Components:
        self.depth += 1
        if self.depth > DEPTH:
            self.refuse(self.next, f"the formula is too deep: it may nest {DEPTH} levels")
        if sign := self.take("+", "-"):
            result = self.each(sign, sign.text, [ZERO], self.signed())
        else:
            result = self.indexed()
            if sign := self.take("^", "**"):
                result = self.each(sign, "**", result, self.signed())
        self.depth -= 1
        return result

    def indexed(self) -> Components:
        result = self.atom()
        if not self.take("["):
            return result
        if (index := self.next).text not in map(str, range(len(result))):
            self.refuse(index, f"a component is a whole number from 0 to {len(result) - 1}")
        self.position += 1
        self.expect("]")
        return [result[int(index.text)]]

    def atom(self) -> Components:
        token = self.next
        self.position += 1
        if token.text == "(":
            result = self.sum()
            self.expect(")")
            return result
        if token.kind == "number":
            return [self.checked(token, number(float(token.text)))]
        if token.kind != "name":
            self.refuse(token, 'expected a number, a name or "("')
        if self.next.text == "(" and token.text in FUNCTIONS:
            return self.call(token)
        if token.text in self.known:
            return self.known[token.text]
        if self.next.text == "(":
            self.refuse(token, f'unknown function "{token.text}"', suggest(token.text, FUNCTIONS))
        fix = f"{suggest(token.text, self.known)} Or give it a value under parameters."
        if token.text[-1] in "²³":
            fix = f"Write {token.text[:-1]}^{'²³'.index(token.text[-1]) + 2}."
        elif token.text in ("e", *FUNCTIONS):
            fix = (
                f"Write {'exp' if token.text == 'e' else token.text}(...), or make it a parameter."
            )
        return self.refuse(token, f'unknown name "{token.text}"', fix)

    def call(self, token: Token) -> Components:
        self.expect("(")
        name, arguments = token.text, [self.sum()]
        while self.take(","):
            arguments.append(self.sum())
        self.expect(")")
        if name in ("min", "max"):
            parts = arguments if len(arguments) > 1 else [[part] for part in arguments[0]]
            return reduce(lambda x, y: self.each(token, f"{name}imum", x, y), parts)
        if len(arguments) != (2 if name == "dot" else 1):
            self.refuse(
                token, f"{name} takes {'two arguments' if name == 'dot' else 'one argument'}"
            )
        parts = arguments[0]
        if name in _COMPONENTWISE:
            return self.each(token, _COMPONENTWISE[name], parts)
        if name == "dot":
            parts = self.each(token, "*", *arguments)
        elif name == "norm":
            parts = self.each(token, "**", parts, [TWO])
        total = reduce(lambda x, y: self.each(token, "+", x, y), [[part] for part in parts])
        if name == "mean":
            return self.each(token, "/", total, [number(len(parts))])
        return self.each(token, "length", total) if name == "norm" else total

    def each(self, token: Token, operation: str, *operands: Components) -> Components:
        """An operation on each component, with a number standing for all of them."""
        size = max(map(len, operands))
        if odd := {len(operand) for operand in operands} - {1, size}:
            self.refuse(token, f"vectors of {odd.pop()} and {size} components do not match")
        self.operations += size
        if self.operations > OPERATIONS:
            self.refuse(token, f"the formula is too long: it may take {OPERATIONS:,} operations")
        if operation == "/" and ZERO in operands[1]:
            self.refuse(token, "this divides by zero")
        rows = zip(*(operand * (size // len(operand)) for operand in operands), strict=True)
        return [self.checked(token, apply(operation, *row)) for row in rows]

    def checked(self, token: Token, term: Term) -> Term:
        if term.number is not None and math.isnan(term.number):
            self.refuse(token, "this is not a real number")
        if abs(term.number or 0) > MAGNITUDE:
            self.refuse(token, f"this number is too large: the limit is {MAGNITUDE:g}")
        power = max((self.powers.get(operand, 1.0) for operand in term.operands), default=1.0)
        if term.operation == "**":
            power *= abs(term.operands[1].number or 1)
        if power > POWER:
            self.refuse(token, f"this power is too large: the limit is {POWER} in all")
        self.powers[term] = power
        return term

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def take(self, *texts: str) -> Token | None:
        if (token := self.next).text not in texts:
            return None
        self.position += 1
        return token

    def expect(self, text: str) -> None:
        if self.take(text):
            return
        if (token := self.next).kind or token.text == "(":
            before = self.tokens[self.position - 1].text
            self.refuse(
                token, "an operator is missing", f"Write {before}*{token.text} to multiply."
            )
        if text:
            self.refuse(token, f'expected "{text}"')
        self.refuse(token, f'"{token.text}" is not allowed', "The operators are + - * / and ^.")

    def refuse(self, token: Token, cause: str, fix: str = "") -> NoReturn:
        near = " ".join(self.text[max(token.start - 12, 0) : token.start + 12].split())
        place = f"character {token.start + 1}" if token.text else "the end"
        raise InputError(f'{cause} (at {place}, near "{near}"). {fix}'.strip())
