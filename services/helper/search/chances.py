"""The chance of each reply to a task, given the predictions and the rules around it."""

from ...domain.kernels import kernel, lowest_bit
from .layout import NEIGHBOURHOOD, TRIPLE, Record, State
from .model import BROKEN, assume, candidates_for, leader, open_links

UNLIKELY = 1e-30
"""The least chance of a reply, since people can contradict the rules. Any tiny positive number would do."""


@kernel
def weigh(problem: Record, work: Record, state: State, task: int) -> tuple[int, float]:
    """The possible replies as a mask, and the sum of `work.weights`: their priors, given the clauses around."""
    slot, replies, total = problem.slot[task], 3, 0.0
    if slot > TRIPLE:
        replies, _ = weigh_groups(problem, work, state, task)
    elif problem.touches[task] & state.live:
        work.weights[0], work.weights[1] = 1 - problem.prior[task], problem.prior[task]
    else:  # every reply leads to the same state
        replies, work.weights[0] = 1, 1.0
    clauses, rest = _nearby_clauses(problem, state, task), replies
    while rest:
        reply = lowest_bit(rest)
        rest &= rest - 1
        live, groups = assume(problem, clauses, state.groups, task, reply)
        work.weights[reply] *= max(_chance_of_holding(problem, work, state.open & ~(1 << task), live, groups), UNLIKELY)
        total += work.weights[reply]
    return replies, total


@kernel
def weigh_groups(problem: Record, work: Record, state: State, task: int) -> tuple[int, float]:
    """A mention joins a group in proportion to its size: the Chinese restaurant process."""
    slot = problem.slot[task]
    replies = candidates_for(problem, state.open, state.live, state.groups, task)
    work.weights[:] = 0.0
    total = work.weights[slot] = problem.novelty
    peers = problem.peers[slot]
    while peers:
        peer = lowest_bit(peers)
        peers &= peers - 1
        if replies >> leader(state.groups, peer) & 1:
            work.weights[leader(state.groups, peer)] += problem.size[peer]
            total += problem.size[peer]
    return replies | 1 << slot, total


@kernel
def _nearby_clauses(problem: Record, state: State, task: int) -> int:
    """The live clauses nearest to a task, as many as have few enough open triples between them."""
    near = size = clauses = 0
    frontier = seen = problem.touches[task] & state.live
    while frontier:
        clause = lowest_bit(frontier)
        frontier &= frontier - 1
        fresh = rest = problem.members[clause] & state.open & ~near
        grown, reach = size, 0
        while rest:
            grown, reach = grown + 1, reach | problem.touches[lowest_bit(rest)]
            rest &= rest - 1
        if grown <= NEIGHBOURHOOD:
            near, size, clauses = near | fresh, grown, clauses | 1 << clause
            frontier, seen = frontier | reach & state.live & ~seen, seen | reach
    return clauses


@kernel
def _chance_of_holding(problem: Record, work: Record, todo: int, live: int, groups: int) -> float:
    """The prior probability that these clauses hold, by weighted model counting. Open links count as independent."""
    total, depth = 0.0, 1
    work.stack_open[0], work.stack_live[0], work.stack_mass[0] = todo, live, 1.0
    while depth:
        depth -= 1
        todo, live, mass = work.stack_open[depth], work.stack_live[depth], work.stack_mass[depth]
        while live and mass:
            rest = problem.members[lowest_bit(live)] & todo
            if rest:
                task = lowest_bit(rest)
                todo &= ~(1 << task)
                work.stack_open[depth], work.stack_live[depth] = todo, live & ~problem.satisfies[task, 1]
                work.stack_mass[depth] = mass * problem.prior[task]
                depth += 1
                live &= ~problem.satisfies[task, 0]
                mass *= 1 - problem.prior[task]
            else:
                links = open_links(problem.links[lowest_bit(live)], groups)
                mass *= 1.0 if links == BROKEN else 1 - (1 / (1 + problem.novelty)) ** links
                live &= live - 1
        total += mass
    return total
