"""What reads a decision and takes no part in making one."""
