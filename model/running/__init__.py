"""What both models share when they run: the engine, the Mesa clock, recording and results."""
