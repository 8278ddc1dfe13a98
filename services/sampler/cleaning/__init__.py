"""Saves the part of a graph that a cleaning keeps, and lists the rest."""
