"""Compiles the sampler's kernels before the first audit needs them."""

from functools import cache

from .. import example
from ..domain.kernels import always_compile
from ..domain.scratch import scratch_folder
from .designs import choice
from .graph import Graph
from .importing.pipeline import import_graph


@cache
def warm_up() -> None:
    always_compile()
    with scratch_folder() as folder:
        import_graph([example.FOLDER], folder)
        choice.warm_up(Graph.open(folder))
