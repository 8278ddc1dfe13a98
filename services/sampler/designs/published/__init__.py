"""The designs of the literature, kept as they were published, for comparison."""
