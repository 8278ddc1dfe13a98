"""Draws for an audit that is to keep the accurate part of a graph."""
