"""The design for a new version of a graph that was audited before."""
