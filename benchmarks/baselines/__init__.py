"""What a user would write without netgames. Each computes the same regret and deviation."""
