"""Fitting a model: the loop, and the sources of its rows."""
