"""Finds the entities that may be one thing under two names. docs/gaps.md describes the method."""
