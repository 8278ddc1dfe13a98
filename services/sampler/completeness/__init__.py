"""Drawing stretches of the sources, to measure how many of their facts the graph has."""
