"""One small module per command: parse, call its module under `commands/`, print."""
