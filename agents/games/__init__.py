"""The costs J_i(s_i, z_i) of gradient play. Importing the package registers every kind."""

from . import custom, economics, formula, linear_quadratic  # noqa: F401
