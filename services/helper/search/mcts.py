"""UCB tree search with chance nodes over annotation orders (Qi et al., section 5.3), on the arrays of `layout`.

Beyond the paper: orders that reach the same state share a node, a chance node averages with its known probabilities,
and a subtree that is fully explored has an exact cost and is not entered again. Small problems thus end solved.
"""

import math
from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from ...domain.kernels import kernel
from .layout import ABSENT, NEIGHBOURHOOD, SLOTS, TRIPLE, WIDTH, State

Record = Any
Records = NDArray[Any]
lowest: Any = trailing_zeros

EXPLORATION = 1.0
BROKEN = -1
UNLIKELY = 1e-30
"""People can contradict the rules, so no reply is impossible."""


@kernel
def _leader(groups: int, slot: int) -> int:
    return groups >> 4 * slot & 15


@kernel
def _open_links(links: int, groups: int) -> int:
    """How many of a clause's premises are not yet confirmed; BROKEN if one is known to be wrong."""
    count = 0
    while links:
        first, second = _leader(groups, links & 15), _leader(groups, links >> 4 & 15)
        if first and second and first != second:
            return BROKEN
        count += not (first and second)
        links >>= 8
    return count


@kernel
def _candidates(problem: Record, todo: int, live: int, groups: int, task: int) -> int:
    """The placed groups that a mention can join without breaking a clause, as a mask of slots."""
    slot = problem.slot[task]
    candidates, peers = 0, problem.peers[slot]
    while peers:
        peer = lowest(peers)
        peers &= peers - 1
        if _leader(groups, peer) == peer:
            candidates |= 1 << peer
            clauses = problem.touches[task] & live
            while clauses:
                clause = lowest(clauses)
                clauses &= clauses - 1
                joined = groups | peer << 4 * slot
                if not problem.members[clause] & todo and _open_links(problem.links[clause], joined) == 0:
                    candidates &= ~(1 << peer)
    return candidates


@kernel
def _close(problem: Record, state: State, suspects: int) -> State:
    """Unit propagation from the clauses in `suspects`; a mention left with no candidate is a new entity."""
    todo, live, unpaid, groups, unread, source = state
    while True:
        while suspects & live:
            clause = lowest(suspects & live)
            suspects &= ~(1 << clause)
            rest, links = problem.members[clause] & todo, _open_links(problem.links[clause], groups)
            if links == BROKEN or not (links or rest):
                live &= ~(1 << clause)
            elif not links and not rest & (rest - 1):
                task = lowest(rest)
                todo &= ~rest
                live &= ~problem.satisfies[task, problem.satisfies[task, 1] >> clause & 1]
                suspects |= problem.touches[task]
        mentions = todo & problem.slotted if live else 0
        while mentions and _candidates(problem, todo, live, groups, lowest(mentions)):
            mentions &= mentions - 1
        if not mentions:
            return State(todo, live, unpaid & todo, groups, unread, source)
        task = lowest(mentions)
        todo &= ~(1 << task)
        if problem.scored >> task & 1:
            slot, suspects = problem.slot[task], problem.touches[task]
            groups, unread = groups | slot << 4 * slot, unread | 1 << slot


@kernel
def _assume(problem: Record, live: int, groups: int, task: int, reply: int) -> tuple[int, int]:
    if problem.slot[task] > TRIPLE:
        return live, groups | reply << 4 * problem.slot[task]
    return live & ~problem.satisfies[task, reply], groups


@kernel
def answer(problem: Record, state: State, task: int, reply: int) -> tuple[State, float]:
    """The next state, and the seconds of equation 6. A reply is 0 or 1, or the slot to join: its own if new."""
    todo, live, unpaid, groups, unread, source = state
    slot = problem.slot[task]
    seconds = problem.new_entity if slot > TRIPLE and reply == slot else problem.seconds[task]
    if unpaid >> task & 1:
        seconds, unpaid = seconds + problem.subject, unpaid & ~problem.same_subject[task]
    if slot > TRIPLE and unread & problem.peers[slot]:
        reading = unread & _candidates(problem, todo, live, groups, task)
        unread &= ~reading
        while reading:
            seconds += problem.new_entity - problem.saving * (0 < source == problem.slot_source[lowest(reading)])
            source = problem.slot_source[lowest(reading)]
            reading &= reading - 1
    seconds -= problem.saving * (0 < source == problem.source[task])
    live, groups = _assume(problem, live, groups, task, reply)
    todo &= ~(1 << task)
    source = problem.source[task] if unread or problem.tasks_from[problem.source[task]] & todo else 0
    return _close(problem, State(todo, live, unpaid, groups, unread, source), problem.touches[task]), seconds


@kernel
def _around(problem: Record, state: State, task: int) -> int:
    """The live clauses nearest to a task, as many as have few enough open triples between them."""
    near = size = clauses = 0
    frontier = seen = problem.touches[task] & state.live
    while frontier:
        clause = lowest(frontier)
        frontier &= frontier - 1
        fresh = rest = problem.members[clause] & state.open & ~near
        grown, reach = size, 0
        while rest:
            grown, reach = grown + 1, reach | problem.touches[lowest(rest)]
            rest &= rest - 1
        if grown <= NEIGHBOURHOOD:
            near, size, clauses = near | fresh, grown, clauses | 1 << clause
            frontier, seen = frontier | reach & state.live & ~seen, seen | reach
    return clauses


@kernel
def _mass(problem: Record, work: Record, todo: int, live: int, groups: int) -> float:
    """The prior probability that these clauses hold, by weighted model counting. Open links count as independent."""
    total, depth = 0.0, 1
    work.stack_open[0], work.stack_live[0], work.stack_mass[0] = todo, live, 1.0
    while depth:
        depth -= 1
        todo, live, mass = work.stack_open[depth], work.stack_live[depth], work.stack_mass[depth]
        while live and mass:
            rest = problem.members[lowest(live)] & todo
            if rest:
                task = lowest(rest)
                todo &= ~(1 << task)
                work.stack_open[depth], work.stack_live[depth] = todo, live & ~problem.satisfies[task, 1]
                work.stack_mass[depth] = mass * problem.prior[task]
                depth += 1
                live &= ~problem.satisfies[task, 0]
                mass *= 1 - problem.prior[task]
            else:
                links = _open_links(problem.links[lowest(live)], groups)
                mass *= 1.0 if links == BROKEN else 1 - (1 / (1 + problem.novelty)) ** links
                live &= live - 1
        total += mass
    return total


@kernel
def _weigh_groups(problem: Record, work: Record, state: State, task: int) -> tuple[int, float]:
    """A mention joins a group in proportion to its size: the Chinese restaurant process."""
    slot = problem.slot[task]
    replies = _candidates(problem, state.open, state.live, state.groups, task)
    work.weights[:] = 0.0
    total = work.weights[slot] = problem.novelty
    peers = problem.peers[slot]
    while peers:
        peer = lowest(peers)
        peers &= peers - 1
        if replies >> _leader(state.groups, peer) & 1:
            work.weights[_leader(state.groups, peer)] += problem.size[peer]
            total += problem.size[peer]
    return replies | 1 << slot, total


@kernel
def weigh(problem: Record, work: Record, state: State, task: int) -> tuple[int, float]:
    """The possible replies as a mask, and the sum of `work.weights`: their priors, given the clauses around."""
    slot, replies, total = problem.slot[task], 3, 0.0
    if slot > TRIPLE:
        replies, _ = _weigh_groups(problem, work, state, task)
    elif problem.touches[task] & state.live:
        work.weights[0], work.weights[1] = 1 - problem.prior[task], problem.prior[task]
    else:  # every reply leads to the same state
        replies, work.weights[0] = 1, 1.0
    clauses, rest = _around(problem, state, task), replies
    while rest:
        reply = lowest(rest)
        rest &= rest - 1
        live, groups = _assume(problem, clauses, state.groups, task, reply)
        work.weights[reply] *= max(_mass(problem, work, state.open & ~(1 << task), live, groups), UNLIKELY)
        total += work.weights[reply]
    return replies, total


@kernel
def _mix(value: int) -> int:
    """SplitMix64's finaliser, down to 53 bits."""
    bits = np.uint64(value) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits >> np.uint64(11))  # type: ignore[return-value]


@kernel
def greedy(problem: Record, state: State, tasks: int) -> int:
    """The first of these tasks from the same source, unless it is worth waiting for; else the most promising."""
    near = tasks & problem.scored & problem.tasks_from[state.source]
    while near & -near & problem.patient and problem.touches[lowest(near)] & state.live:
        near &= near - 1
    return int(lowest(near or tasks))


@kernel
def _play_out(problem: Record, work: Record, state: State, world: int) -> float:
    """Finish in greedy order. Replies depend only on `world`, so rival first tasks meet the same luck."""
    total = 0.0
    while state.open & problem.scored:
        task = greedy(problem, state, state.open)
        luck = _mix(world + task) / 2**53
        reply = 1 if luck < work.likely[task] else 0
        if problem.slot[task] > TRIPLE:
            replies, weight = _weigh_groups(problem, work, state, task)
            luck *= weight
            while replies and luck >= 0:
                reply = lowest(replies)
                replies &= replies - 1
                luck -= work.weights[reply]
        state, seconds = answer(problem, state, task, reply)
        total += seconds
    return total


@kernel
def _state(node: Record) -> State:
    return State(node.open, node.live, node.unpaid, node.groups, node.unread, node.source)


@kernel
def _find(problem: Record, work: Record, nodes: Records, table: Records, state: State) -> int:
    """The node of a state, made if it is new."""
    cell = _mix(
        _mix(state.open + 31 * state.unpaid + (state.unread << 40) + (state.source << 56))
        + state.live
        + 8191 * state.groups
    )
    cell &= len(table) - 1
    while table[cell] != ABSENT:
        if _state(nodes[table[cell]]) == state:
            return int(table[cell])
        cell = cell + 1 & len(table) - 1
    node = nodes[work.nodes]
    node.open, node.live, node.unpaid, node.groups, node.unread, node.source = state
    node.visits, node.actions, node.untried = 0, ABSENT, state.open & problem.scored
    node.solved = not node.untried or not (state.live or state.open & problem.slotted)
    context = state.open & ~problem.scored
    while context:
        if problem.touches[lowest(context)] & state.live:
            node.untried |= context & -context
        context &= context - 1
    table[cell] = work.nodes
    work.nodes += 1
    return int(work.nodes - 1)


@kernel
def _select(problem: Record, work: Record, node: Record, actions: Records, branches: Records, state: State) -> int:
    """The action with the lowest confidence bound. New ones are let in as the visits grow, soonest at the root."""
    width = EXPLORATION * problem.scale * math.sqrt(math.log(node.visits + 1))
    best, best_bound, tried, index = ABSENT, math.inf, 0, node.actions
    while index != ABSENT:
        action = actions[index]
        if action.doubt and action.cost - width * action.doubt < best_bound:
            best, best_bound = index, action.cost - width * action.doubt
        tried, index = tried + 1, action.next
    if not node.untried or (best != ABSENT and tried * tried * (1 if node.parent == ABSENT else tried) > node.visits):
        return best
    action = actions[work.actions]
    action.task = greedy(problem, state, node.untried)
    action.visits, action.next, action.start = 0, node.actions, work.branches
    replies, weight = weigh(problem, work, state, action.task)
    while replies:
        branch = branches[work.branches]
        branch.reply, branch.child, branch.visits = lowest(replies), ABSENT, 0
        branch.chance = work.weights[branch.reply] / weight
        work.branches += 1
        replies &= replies - 1
    action.end, node.actions = work.branches, work.actions
    node.untried &= ~(1 << action.task)
    work.actions += 1
    return int(node.actions)


@kernel
def _next_branch(action: Record, nodes: Records, branches: Records) -> int:
    """The unsolved reply that is furthest behind its share of the visits."""
    best, best_claim = ABSENT, -1.0
    for index in range(action.start, action.end):
        branch = branches[index]
        claim = branch.chance / (branch.visits + 0.5) + (branch.child == ABSENT)
        if claim > best_claim and (branch.child == ABSENT or not nodes[branch.child].solved):
            best, best_claim = index, claim
    return best


@kernel
def _back_up(node: Record, action: Record, nodes: Records, actions: Records, branches: Records) -> None:
    """A node costs the least of its exact actions and of the visit-weighted mean of the others."""
    seconds, seen, exact = 0.0, 0.0, True
    for index in range(action.start, action.end):
        branch = branches[index]
        exact = exact and branch.child != ABSENT and nodes[branch.child].solved
        if branch.child != ABSENT:
            seconds, seen = seconds + branch.chance * (branch.seconds + nodes[branch.child].cost), seen + branch.chance
    action.visits += 1
    action.cost, action.doubt = seconds / seen, 0.0 if exact else 1 / math.sqrt(action.visits) + (1 - seen) * WIDTH
    least, total, visits, index = math.inf, 0.0, 0, node.actions
    while index != ABSENT:
        other = actions[index]
        if other.doubt:
            total, visits = total + other.cost * other.visits, visits + other.visits
        else:
            least = min(least, other.cost)
        index = other.next
    node.visits += 1
    node.cost = min(least, total / visits) if visits else least
    node.solved = not visits and not node.untried


@kernel
def grow(
    problem: Record, work: Record, nodes: Records, actions: Records, branches: Records, table: Records,
    root: State, rollouts: int,
) -> bool:  # fmt: skip
    """Select, expand, play out and back up until `work.rollouts` is `rollouts`. False if no more can follow."""
    if not work.nodes:
        _find(problem, work, nodes, table, root)
        nodes[0].parent, nodes[0].solved = ABSENT, not nodes[0].untried
        for task in range(WIDTH):
            if root.open >> task & 1 and problem.slot[task] == TRIPLE:
                _, weight = weigh(problem, work, root, task)
                work.likely[task] = 1 - work.weights[0] / weight
    while work.rollouts < rollouts:
        crowded = work.actions + WIDTH > len(actions) or work.branches + WIDTH * SLOTS > len(branches)
        if nodes[0].solved or crowded or work.nodes == len(nodes):
            return False
        here = world = 0
        while True:
            node = nodes[here]
            state = _state(node)
            via = _select(problem, work, node, actions, branches, state)
            world = world or _mix(work.seed + actions[via].visits) + 1
            taken = _next_branch(actions[via], nodes, branches)
            if taken == ABSENT:  # solved meanwhile by way of another order
                break
            branch = branches[taken]
            branch.visits += 1
            if branch.child == ABSENT:
                state, branch.seconds = answer(problem, state, actions[via].task, branch.reply)
                branch.child = _find(problem, work, nodes, table, state)
            child = nodes[branch.child]
            if not child.visits:
                child.cost, child.visits = _play_out(problem, work, state, world), 1
            elif not child.solved:
                child.parent, child.via, here = here, via, branch.child
                continue
            work.rollouts += 1
            break
        while here != ABSENT:
            _back_up(nodes[here], actions[via], nodes, actions, branches)
            here, via = nodes[here].parent, nodes[here].via
    return not nodes[0].solved
