"""Bundled experiments, lessons, studies and networks."""

from pathlib import Path

FOLDER = Path(__file__).parent
