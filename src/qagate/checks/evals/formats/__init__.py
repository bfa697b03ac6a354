"""Adapters for the logs of evaluation tools."""
