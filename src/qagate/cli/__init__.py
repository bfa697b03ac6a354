"""One small module per command: parse, call its module under `commands/`, print."""

import gc

# Importing and judging make millions of objects and next to no cycles, so collecting often is wasted.
gc.set_threshold(700_000, 50, 100)
