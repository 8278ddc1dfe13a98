"""The arrays that the search kernels work on.

A *task* is an open triple or mention, and is one bit of a mask; so is a clause. Lower bits are the more promising
tasks. A *slot* is a placed group, or an open mention. Slots count from 1, and `groups` packs
four bits for each: the slot that leads its group, or 0 while it is not placed.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Record = Any
"""One element of a structured array, whose fields a kernel reads as attributes."""
Records = NDArray[Any]

WIDTH = 63
"""The most tasks, and the most clauses, that one search sees: the bits of a signed 64-bit mask."""
SLOTS = 14
"""Four bits for each, and for the unused slot 0, fit a signed 64-bit integer."""
LINKS = 7
"""The most open linking premises of one clause: a byte each, holding two slots."""
NEIGHBOURHOOD = 12
"""The most triples over which the chance of a reply is conditioned on the rules. Each can double the work."""

TRIPLE, MENTION = 0, -1
"""In place of a slot: a triple, and a mention for which no slot was left."""
ABSENT = -1
ROOT = 0


class State(NamedTuple):
    """All that the cost still to come depends on. Labels are not part of it, so many histories share one."""

    open: int
    live: int
    """The clauses that may still prove something."""
    unpaid: int
    """The triples whose subject has yet to be looked up."""
    groups: int
    unread: int
    """The slots placed without a question, which have to be read when they are first a candidate."""
    source: int
    """That of the previous task; sources count from 1, and 0 is none."""


_STATE = [(name, "i8") for name in State._fields]

PROBLEM = np.dtype(
    [
        ("scored", "i8"),  # tasks that must be settled
        ("slotted", "i8"),  # tasks that have a slot
        ("deferred", "i8"),  # tasks more likely to be settled by others than to settle them
        ("saving", "f8"),  # for staying with a source
        ("new_entity", "f8"),  # seconds
        ("subject", "f8"),  # seconds
        ("novelty", "f8"),  # the weight of a new entity against one placed mention
        ("scale", "f8"),  # the seconds of a typical task
        # For each task:
        ("seconds", "f8", WIDTH),
        ("same_subject", "i8", WIDTH),
        ("source", "i8", WIDTH),
        ("slot", "i8", WIDTH),
        ("prior", "f8", WIDTH),
        ("touches", "i8", WIDTH),  # its clauses
        ("satisfies", "i8", (WIDTH, 2)),  # the clauses that hold if it is incorrect, and if it is correct
        # For each source:
        ("tasks_from", "i8", WIDTH + SLOTS + 1),
        # For each clause:
        ("members", "i8", WIDTH),
        ("links", "i8", WIDTH),
        # For each slot:
        ("peers", "i8", SLOTS + 1),  # the slots of its entity
        ("size", "f8", SLOTS + 1),
        ("slot_source", "i8", SLOTS + 1),
    ],
    align=True,
)

NODE = np.dtype(
    [
        *_STATE,
        ("cost", "f8"),  # expected seconds from here
        ("untried", "i8"),
        ("visits", "i4"),
        ("actions", "i4"),  # the head of a linked list
        ("parent", "i4"),  # the node and the action by which the present rollout came
        ("via", "i4"),
        ("solved", "?"),  # the cost is exact
    ],
    align=True,
)

ACTION = np.dtype(
    [
        ("cost", "f8"),
        ("doubt", "f8"),  # 1 / sqrt(visits); far more while a likely reply is unseen; 0 once the cost is exact
        ("task", "i8"),
        ("visits", "i4"),
        ("next", "i4"),
        ("start", "i4"),  # its chance node's branches are `start:end`
        ("end", "i4"),
    ],
    align=True,
)

BRANCH = np.dtype([("chance", "f8"), ("seconds", "f8"), ("reply", "i8"), ("child", "i4"), ("visits", "i4")], align=True)

WORK = np.dtype(
    [
        ("nodes", "i8"),  # how many of each are in use
        ("actions", "i8"),
        ("branches", "i8"),
        ("rollouts", "i8"),
        ("seed", "i8"),
        ("likely", "f8", WIDTH),  # each triple's chance at the root, for rollouts
        ("weights", "f8", SLOTS + 1),  # of the replies to the task last weighed
        ("stack_open", "i8", NEIGHBOURHOOD + 2),
        ("stack_live", "i8", NEIGHBOURHOOD + 2),
        ("stack_mass", "f8", NEIGHBOURHOOD + 2),
    ],
    align=True,
)
