"""The compiled loops, and the passes, stopping and seeds around them. Knows arrays only."""
