"""What the app shows of each model."""
