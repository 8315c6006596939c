"""Splits, the oracle, metrics, and estimates with their intervals."""
