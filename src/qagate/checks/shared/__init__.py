"""What several kinds of check need, since no kind imports another."""
