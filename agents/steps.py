"""Step sizes τ^k. Every kind comes down to a `Schedule`, with its scale taken from the game."""

from typing import ClassVar, NamedTuple, Protocol

from pydantic import Field

from .compiled import equation
from .errors import InputError
from .parts import Family


class Schedule(NamedTuple):
    """τ^k = scale / max(k + offset, 1)^exponent, for k = 0, 1, ..."""

    scale: float
    offset: float
    exponent: float

    @equation
    def size(self, k: int) -> float:
        age = max(k + self.offset, 1.0)
        return self.scale / (age if self.exponent == 1.0 else age**self.exponent)


class Scales(Protocol):
    """What a step size may ask of the game. Each answer is worked out only if it is asked for."""

    @property
    def contraction(self) -> float:
        """C₂ = 2 μ min P̄_ii. It is not positive if the game is not strongly monotone."""
        ...

    @property
    def working_contraction(self) -> float:
        """C₂, or a stand-in for it that is cheaper, or is positive in a stable game without μ."""
        ...

    @property
    def safe_step(self) -> float:
        """A step small enough not to overshoot, under the learning rule in use."""
        ...

    @property
    def step_exponent(self) -> float:
        """The decay that suits the learning rule."""
        ...


class Steps(Family):
    default_kind: ClassVar[str] = "auto"

    def schedule(self, game: Scales) -> Schedule:
        raise NotImplementedError

    def _contraction(self, game: Scales) -> float:
        if game.contraction <= 0:
            raise InputError(
                f'steps.kind: "{self.kind}" takes its scale from the monotonicity constant μ, and '
                'this game is not strongly monotone. Use "auto", or "power" with a scale.'
            )
        return game.contraction


class AutoSteps(Steps):
    """Theorem 4.4's B / (k + k₀) with B = 2 / C₂, and k₀ such that the first step is safe.

    A game whose errors need not die away has no C₂, and gets a slowly shrinking safe step.
    """

    kind: str = "auto"

    def schedule(self, game: Scales) -> Schedule:
        first, exponent, offset = game.safe_step, min(game.step_exponent, 0.75), 20.0
        if (contraction := game.working_contraction) > 0:
            exponent, offset = game.step_exponent, max(2 / (contraction * first), 1.0)
        return Schedule(first * offset**exponent, offset, exponent)


class ConstantSteps(Steps):
    """τ^k = scale, as in equation (6). The default is a step that does not overshoot."""

    kind: str = "constant"
    scale: float | None = Field(default=None, gt=0)

    def schedule(self, game: Scales) -> Schedule:
        return Schedule(self.scale or game.safe_step, 0.0, 0.0)


class PowerSteps(Steps):
    """τ^k = scale / max(k + offset, 1)^exponent."""

    kind: str = "power"
    scale: float | None = Field(default=None, gt=0)
    offset: float = Field(default=0.0, ge=0, le=1e15)
    exponent: float = Field(default=1.0, ge=0, le=10)

    def schedule(self, game: Scales) -> Schedule:
        scale = self.scale or game.safe_step * max(self.offset, 1.0) ** self.exponent
        return Schedule(scale, self.offset, self.exponent)


class AlmostSureSteps(Steps):
    """Theorem 4.4, part 1: τ^k = 1 / k^(1 − θ)."""

    kind: str = "almost-sure"
    theta: float = Field(default=0.25, gt=0, lt=0.5)

    def schedule(self, game: Scales) -> Schedule:
        return Schedule(1.0, 0.0, 1 - self.theta)


class MeanSquareSteps(Steps):
    """Theorem 4.4, part 2: τ^k = B δ_k, with B = margin / C₂, δ_k = 1 / (k + offset)^exponent."""

    kind: str = "mean-square"
    margin: float = Field(default=2.0, gt=1)
    offset: float = Field(default=0.0, ge=0, le=1e15)
    exponent: float = Field(default=1.0, gt=0, le=1)

    def schedule(self, game: Scales) -> Schedule:
        return Schedule(self.margin / self._contraction(game), self.offset, self.exponent)


class CorollarySteps(Steps):
    """Corollary 4.5: τ^k = B / k^α, with B = 2^α / C₂ and α the exponent."""

    kind: str = "corollary"
    exponent: float = Field(default=1.0, gt=0, le=1)

    def schedule(self, game: Scales) -> Schedule:
        return Schedule(2**self.exponent / self._contraction(game), 0.0, self.exponent)
