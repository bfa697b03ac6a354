"""Text and names: secrets, globs, words, source patterns, and lines for a terminal."""
