"""The model of annotation that the search plans with: what a reply costs and settles, and the greedy order."""

from ...domain.kernels import kernel, lowest_bit
from .layout import TRIPLE, Record, State

BROKEN = -1


@kernel
def answer(problem: Record, state: State, task: int, reply: int) -> tuple[State, float]:
    """The next state, and the seconds of equation 6. A reply is 0 or 1, or the slot to join: its own if new."""
    todo, live, unpaid, groups, unread, source = state
    slot = problem.slot[task]
    seconds = problem.new_entity if slot > TRIPLE and reply == slot else problem.seconds[task]
    if unpaid >> task & 1:
        seconds, unpaid = seconds + problem.subject, unpaid & ~problem.same_subject[task]
    if slot > TRIPLE and unread & problem.peers[slot]:
        reading = unread & candidates_for(problem, todo, live, groups, task)
        unread &= ~reading
        while reading:
            seconds += problem.new_entity - problem.saving * (0 < source == problem.slot_source[lowest_bit(reading)])
            source = problem.slot_source[lowest_bit(reading)]
            reading &= reading - 1
    seconds -= problem.saving * (0 < source == problem.source[task])
    live, groups = assume(problem, live, groups, task, reply)
    todo &= ~(1 << task)
    source = problem.source[task] if unread or problem.tasks_from[problem.source[task]] & todo else 0
    return _propagate(problem, State(todo, live, unpaid, groups, unread, source), problem.touches[task]), seconds


@kernel
def greedy(problem: Record, state: State, tasks: int) -> int:
    """The most promising of these tasks, or one from the source just read unless a rule may yet settle it."""
    near = tasks & problem.scored & problem.tasks_from[state.source]
    while near & -near & problem.deferred and problem.touches[lowest_bit(near)] & state.live:
        near &= near - 1
    return int(lowest_bit(near or tasks))


@kernel
def assume(problem: Record, live: int, groups: int, task: int, reply: int) -> tuple[int, int]:
    """The live clauses and the groups once this reply is known, before any inference."""
    if problem.slot[task] > TRIPLE:
        return live, groups | reply << 4 * problem.slot[task]
    return live & ~problem.satisfies[task, reply], groups


@kernel
def _propagate(problem: Record, state: State, suspects: int) -> State:
    """Unit propagation from the clauses in `suspects`; a mention left with no candidate is a new entity."""
    todo, live, unpaid, groups, unread, source = state
    while True:
        while suspects & live:
            clause = lowest_bit(suspects & live)
            suspects &= ~(1 << clause)
            rest, links = problem.members[clause] & todo, open_links(problem.links[clause], groups)
            if links == BROKEN or not (links or rest):
                live &= ~(1 << clause)
            elif not links and not rest & (rest - 1):
                task = lowest_bit(rest)
                todo &= ~rest
                live &= ~problem.satisfies[task, problem.satisfies[task, 1] >> clause & 1]
                suspects |= problem.touches[task]
        mentions = todo & problem.slotted if live else 0
        while mentions and candidates_for(problem, todo, live, groups, lowest_bit(mentions)):
            mentions &= mentions - 1
        if not mentions:
            return State(todo, live, unpaid & todo, groups, unread, source)
        task = lowest_bit(mentions)
        todo &= ~(1 << task)
        if problem.scored >> task & 1:
            slot, suspects = problem.slot[task], problem.touches[task]
            groups, unread = groups | slot << 4 * slot, unread | 1 << slot


@kernel
def candidates_for(problem: Record, todo: int, live: int, groups: int, task: int) -> int:
    """The placed groups that a mention can join without breaking a clause, as a mask of slots."""
    slot = problem.slot[task]
    candidates, peers = 0, problem.peers[slot]
    while peers:
        peer = lowest_bit(peers)
        peers &= peers - 1
        if leader(groups, peer) == peer:
            candidates |= 1 << peer
            clauses = problem.touches[task] & live
            while clauses:
                clause = lowest_bit(clauses)
                clauses &= clauses - 1
                joined = groups | peer << 4 * slot
                if not problem.members[clause] & todo and open_links(problem.links[clause], joined) == 0:
                    candidates &= ~(1 << peer)
    return candidates


@kernel
def open_links(links: int, groups: int) -> int:
    """How many of a clause's premises are not yet confirmed; BROKEN if one is known to be wrong."""
    count = 0
    while links:
        first, second = leader(groups, links & 15), leader(groups, links >> 4 & 15)
        if first and second and first != second:
            return BROKEN
        count += not (first and second)
        links >>= 8
    return count


@kernel
def leader(groups: int, slot: int) -> int:
    """The slot that leads this slot's group; 0 while it is not placed."""
    return groups >> 4 * slot & 15
