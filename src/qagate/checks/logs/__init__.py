"""Audit logs: rules that follow a log's events once, from first to last."""
