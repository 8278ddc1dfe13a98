"""Finding the largest part of a graph that can be shown to be accurate enough.

docs/methods/decisions.md derives the method.
"""
