"""An audit of one group is an ordinary audit of the graph that the group makes by itself."""

import hashlib
from dataclasses import replace
from textwrap import shorten

import numpy as np
from numpy.typing import NDArray

from ..domain.errors import UserError
from ..domain.excerpts import short_id
from ..domain.groups import noun
from ..domain.plans import Focus
from .columns import Strings
from .designs.reaudit.subgraph import Mask, Subgraph
from .graph import Categories, Graph
from .groupings import Groupings

SUGGESTED = 8
"""The names that a refusal lists."""


def focused(graph: Graph, focus: Focus | None) -> Graph:
    if focus is None:
        return graph
    name, chosen = _stored_name(focus), members(graph, focus)
    part, words = Subgraph(graph, chosen, name).graph, graph.words
    own = {column: _taken(getattr(words, column), chosen) for column in ("triple_id", "description", "qualifiers")}
    return replace(
        part,
        words=words._replace(**own),
        kept={column: Categories(codes[chosen], values) for column, (codes, values) in graph.kept.items()},
    )


def members(graph: Graph, focus: Focus) -> Mask:
    return graph.derived(_stored_name(focus), lambda: {"members": _members(Groupings(graph), focus)})["members"]


def _stored_name(focus: Focus) -> str:
    return f"focus-1-{hashlib.sha256(focus.model_dump_json().encode()).hexdigest()[:24]}"


def focused_name(name: str, focus: Focus | None) -> str:
    """The default name of an audit of the graph that has this name."""
    return shorten(f"{name}, {noun(focus.by)} “{short_id(focus.group)}”", 200, placeholder="…") if focus else name


def _members(groupings: Groupings, focus: Focus) -> NDArray[np.bool_]:
    listed = {grouping.by: grouping for grouping in groupings.listed()}
    if focus.by not in listed:
        choice = f"Choose from: {', '.join(listed)}." if listed else "It has none."
        raise UserError(f"The graph has no breakdown by {focus.by!r}. {choice} Name any other column with --by.")
    members = groupings.members(focus.by, focus.group)
    if members is None:
        largest = ", ".join(repr(group.name) for group in listed[focus.by].largest[:SUGGESTED])
        raise UserError(f"No triple has the {noun(focus.by)} {focus.group!r}. The largest groups are {largest}.")
    return members


def _taken(strings: Strings, chosen: Mask) -> Strings:
    if not len(strings.packed):
        return strings
    lengths = np.diff(strings.starts)
    return Strings(np.append(0, np.cumsum(lengths[chosen])), strings.packed[np.repeat(chosen, lengths)])
