"""Counts, and everything that is a function of them."""
