"""Evaluations: their records, their statistics, and the rules that a gate holds them to."""
