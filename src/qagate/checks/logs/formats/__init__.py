"""One module for each format of audit log: lines in, events out."""
