"""The difference between two graphs, and when it is known well enough. docs/methods/decisions.md derives both."""
