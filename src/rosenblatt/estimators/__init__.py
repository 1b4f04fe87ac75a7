"""The scikit-learn face: a shared base, and one short file for each algorithm."""
