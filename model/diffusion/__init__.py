"""Competing diffusion: teams that cooperate within, and infer their rivals over a few links."""
