"""Text and names: secrets, globs, words, source patterns, runners' command lines, and terminal lines."""
