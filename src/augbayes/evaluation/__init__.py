"""Splits, cross-validation, metrics and significance."""
