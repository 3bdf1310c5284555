"""The risks J_k of competing diffusion. Importing the package registers every kind."""

from . import custom, formula, quadratic, regression  # noqa: F401
