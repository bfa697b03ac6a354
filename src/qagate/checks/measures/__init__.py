"""Measurements: one statistic of some samples, held against its limits."""
