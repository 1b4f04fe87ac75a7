"""Compiled scanners of large text."""
