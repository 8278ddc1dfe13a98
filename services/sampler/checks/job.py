"""Checks the graph in a folder, as a process of its own, so that a large one cannot slow the server."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from ...domain.errors import UserError
from ..designs.auto.inputs import graph_features
from ..graph import Graph
from .registry import results

if __name__ == "__main__":
    if hasattr(os, "nice"):  # Windows has none
        os.nice(5)
    with suppress(FileNotFoundError, UserError):  # the graph has been deleted meanwhile, or the disk is full
        graph = Graph.open(Path(sys.argv[1]))
        if graph.population.triples:
            graph_features(graph)
        results(graph)
