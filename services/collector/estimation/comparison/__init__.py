"""The difference between two graphs, and when it is known well enough. docs/every-build.md derives both."""
