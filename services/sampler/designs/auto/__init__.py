"""The default design, which learns where errors are and what they cost to find."""
