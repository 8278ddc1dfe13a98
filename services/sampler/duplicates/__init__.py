"""Finds the entities that may be one thing under two names. docs/methods/measures.md describes the method."""
