"""The two ways a job can fail that are not faults of the program."""


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and, where there is one, the fix."""


class DivergenceError(ArithmeticError):
    """A run whose numbers grew without bound or stopped being numbers."""

    def __init__(self, round: int, advice: str = "Try a smaller step size.") -> None:
        super().__init__(round, advice)
        self.round = round
        self.advice = advice

    def __str__(self) -> str:
        return f"The run diverged in round {self.round}. {self.advice}"
