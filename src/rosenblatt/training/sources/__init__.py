"""Where the training rows are kept: in memory, on disk, or on a cluster."""
