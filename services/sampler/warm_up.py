"""Compiles the sampler's kernels before the first audit needs them."""

import tempfile
from functools import cache
from pathlib import Path

from .. import example
from .designs import choice
from .graph import Graph
from .importing.pipeline import import_graph


@cache
def warm_up() -> None:
    with tempfile.TemporaryDirectory(prefix="kgaudit-", ignore_cleanup_errors=True) as folder:
        import_graph([example.FOLDER], Path(folder))
        choice.warm_up(Graph.open(Path(folder)))
