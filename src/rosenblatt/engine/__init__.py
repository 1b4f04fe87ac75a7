"""The compiled loops, and a learner for each algorithm. This layer knows only arrays."""
