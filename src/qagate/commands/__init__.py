"""One module for each use case, named as its command is. None of them prints."""
