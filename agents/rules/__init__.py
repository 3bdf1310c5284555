"""Learning rules: how a player who takes part moves. Importing the package registers every kind."""

from . import bandit, best_response, gradient, mirror, mixed, optimistic  # noqa: F401
