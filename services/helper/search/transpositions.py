"""The hash table that gives each state one node, whichever order of tasks reaches it."""

import numpy as np

from ...domain.kernels import kernel
from .layout import ABSENT, Record, Records, State


@kernel
def find_cell(table: Records, nodes: Records, state: State) -> int:
    """The cell that holds this state's node, or else the empty cell where it belongs. Probing is linear."""
    tasks = mix(state.open + 31 * state.unpaid + (state.unread << 40) + (state.source << 56))
    cell = mix(tasks + state.live + 8191 * state.groups) & len(table) - 1
    while table[cell] != ABSENT and state_of(nodes[table[cell]]) != state:
        cell = cell + 1 & len(table) - 1
    return cell


@kernel
def state_of(node: Record) -> State:
    return State(node.open, node.live, node.unpaid, node.groups, node.unread, node.source)


@kernel
def mix(value: int) -> int:
    """SplitMix64's finaliser, down to 53 bits."""
    bits = np.uint64(value) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits >> np.uint64(11))  # type: ignore[return-value]
