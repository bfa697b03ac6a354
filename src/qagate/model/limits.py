"""Sizes past which qagate refuses an input, by name, instead of running out of time or memory."""

MIB = 1 << 20

LINE_BYTES = 16 * MIB
WHOLE_FILE_BYTES = 512 * MIB
CONFIG_BYTES = 32 * MIB
EXPANDED_BYTES = 8192 * MIB
NESTING = 200
YAML_NODES = 1_000_000
MATRIX_CELLS = 10_000
SHARDS = 10_000

# What a decision keeps. It always says how much it left out.
TESTS_PER_OBLIGATION = 50
LIKE_FINDINGS = 1000
MESSAGE_CHARS = 2000


# Of a count, a cost or a duration. It keeps every sum finite and within what JSON readers take.
LARGEST = 10**12
