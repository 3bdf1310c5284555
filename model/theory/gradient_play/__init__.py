"""Theory for gradient play: the paper's assumptions and bounds, sharp predictions, and policy.

The four functions here take an experiment. The modules' own take its `world()`.
"""

from .beside import curves, predictions
from .summary import report
from .verdicts import assumptions

__all__ = ["assumptions", "curves", "predictions", "report"]
