"""Kinds of check. Each is one folder here; `kind.py` says what a kind does, and `registry.py` lists them."""
