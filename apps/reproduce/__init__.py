"""Both papers, reproduced: a figure for each result, and a computed verdict on each claim."""
