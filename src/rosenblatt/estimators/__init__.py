"""The scikit-learn estimators: a shared base, and one short file for each algorithm."""
