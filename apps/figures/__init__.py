"""Figures for runs, studies and the papers."""
