"""What changed in the tests since the base: which were added, removed, skipped, broken or mended."""
