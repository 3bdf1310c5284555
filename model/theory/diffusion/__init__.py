"""The theory of competing diffusion: Assumptions 1 to 5, Theorem 2 and the exact moments."""

from .summary import assumptions, curves, predictions, report

__all__ = ["assumptions", "curves", "predictions", "report"]
