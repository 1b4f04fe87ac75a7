"""Training from start to end: the options, the one function that fits, and `train`."""
