"""Draws from the union of two graphs, for the difference between them."""
