"""Experiments: their settings, dotted keys, events, and the files that hold them."""
