"""Coverage: which lines of the candidate ran."""
