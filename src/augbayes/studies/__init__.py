"""Experiments. Each returns tables."""
