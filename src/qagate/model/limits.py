"""Sizes past which qagate refuses an input, by name, instead of running out of time or memory."""

MIB = 1 << 20

LINE_BYTES = 16 * MIB
WHOLE_FILE_BYTES = 512 * MIB
CONFIG_BYTES = 32 * MIB
EXPANDED_BYTES = 8192 * MIB
# Past this size, a compressed input is also held to a ratio. Only a file of one repeated line comes near it.
FREELY_EXPANDED_BYTES = 1024 * MIB
EXPANSION_RATIO = 250
NESTING = 200
YAML_NODES = 1_000_000
# Of a workbook: its XML once expanded, pictures aside, and the cells from A1 to the end of each row.
WORKBOOK_BYTES = 32 * MIB
WORKBOOK_CELLS = 2_000_000
MATRIX_CELLS = 10_000
SHARDS = 10_000

# What a decision keeps. It always says how much it left out.
TESTS_PER_OBLIGATION = 50
LIKE_FINDINGS = 1000
# Of the findings past that, so many in all are kept in brief.
BRIEF_FINDINGS = 10_000
# The places that one finding points at.
SOURCES_KEPT = 10
MESSAGE_CHARS = 4000
# Of a message that has yet to be redacted. A secret that this cuts in half lies in what is cut later.
RAW_MESSAGE_CHARS = 3 * MESSAGE_CHARS


# Of a count, a cost or a duration. It keeps every sum finite and within what JSON readers take.
LARGEST = 10**12


def expansion_fault(packed: int, expanded: int) -> str | None:
    """The limit that so many compressed bytes, expanding to so many, are past."""
    if expanded > EXPANDED_BYTES:
        return f"it expands past the limit of {EXPANDED_BYTES // MIB // 1024} GiB"
    if expanded > max(FREELY_EXPANDED_BYTES, packed * EXPANSION_RATIO):
        size = f"{FREELY_EXPANDED_BYTES // MIB // 1024} GiB"
        return f"it expands past the limit of {size} and {EXPANSION_RATIO} times its own size"
    return None
