"""How large a network each result is worked out for, in stored numbers: agents × dimensions.

The work grows as the cube of that size, and the memory as its square.
"""

STEADY = 3000
"""The steady state in a report. Past it, only the leading order in the step is given."""
SEARCH = 300
"""The largest stable step and the exact rate in a report, which each take many steady states."""
QUICK_STEADY = 400
"""The steady state and its stability, when a run or a study is waiting."""
QUICK_SEARCH = 150
"""The learning curve and the largest stable step, when a run is waiting."""
SPECTRA = 1000
"""In agents: the eigenvalues of the combination matrices, and the lags."""
