"""Random networks: what a user states, the law of a round's links, and how they are drawn."""
