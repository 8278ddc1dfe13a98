"""Faults that need no labels. To add one, write a `Check` and list it in `registry.CHECKS`."""
