"""What theory predicts for an experiment, and whether its assumptions hold."""
