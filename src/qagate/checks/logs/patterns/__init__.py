"""The forms of pattern. Each watches one log for `rules/pattern.py`."""
