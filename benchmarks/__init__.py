"""Speed and memory, side by side with honest baselines. Run `python -m benchmarks`."""
