"""UCB tree search with chance nodes over annotation orders (Qi et al., section 5.3), on the arrays of `layout`.

Beyond the paper: orders that reach the same state share a node, a chance node averages with its known probabilities,
and a subtree that is fully explored has an exact cost and is not entered again. Small problems thus end solved.
"""

import math

from ...domain.kernels import kernel, lowest_bit
from .chances import weigh, weigh_groups
from .layout import ABSENT, ROOT, SLOTS, TRIPLE, WIDTH, Record, Records, State
from .model import answer, greedy
from .transpositions import find_cell, mix, state_of

EXPLORATION = 1.0
"""UCB's constant, in typical tasks: first tasks seldom differ in cost by more than about one."""


@kernel
def grow(
    problem: Record, work: Record, nodes: Records, actions: Records, branches: Records, table: Records,
    root: State, rollouts: int,
) -> bool:  # fmt: skip
    """Select, expand, roll out and back up until `work.rollouts` is `rollouts`. False if no more can follow."""
    if not work.nodes:
        _add_root(problem, work, nodes, table, root)
    while work.rollouts < rollouts:
        full = work.actions + WIDTH > len(actions) or work.branches + WIDTH * SLOTS > len(branches)
        if nodes[ROOT].solved or full or work.nodes == len(nodes):
            return False
        here, world = ROOT, 0
        while True:
            node, state = nodes[here], state_of(nodes[here])
            via = _select_action(problem, node, actions)
            if via == ABSENT and node.untried:
                via = _expand_action(problem, work, node, actions, branches, state)
            world = world or mix(work.seed + actions[via].visits) + 1
            taken = _select_reply(actions[via], nodes, branches)
            if taken == ABSENT:  # solved meanwhile by way of another order
                break
            branch = branches[taken]
            branch.visits += 1
            if branch.child == ABSENT:
                state, branch.seconds = answer(problem, state, actions[via].task, branch.reply)
                branch.child = _expand_state(problem, work, nodes, table, state)
            child = nodes[branch.child]
            if not child.visits:
                child.cost, child.visits = _roll_out(problem, work, state, world), 1
            elif not child.solved:
                child.parent, child.via, here = here, via, branch.child
                continue
            work.rollouts += 1
            break
        while here != ABSENT:
            _back_up(nodes[here], actions[via], nodes, actions, branches)
            here, via = nodes[here].parent, nodes[here].via
    return not nodes[ROOT].solved


@kernel
def _add_root(problem: Record, work: Record, nodes: Records, table: Records, root: State) -> None:
    """Also works out each triple's chance at the root, from which rollouts draw their replies."""
    _expand_state(problem, work, nodes, table, root)
    nodes[ROOT].parent, nodes[ROOT].solved = ABSENT, not nodes[ROOT].untried
    for task in range(WIDTH):
        if root.open >> task & 1 and problem.slot[task] == TRIPLE:
            _, weight = weigh(problem, work, root, task)
            work.likely[task] = 1 - work.weights[0] / weight


@kernel
def _select_action(problem: Record, node: Record, actions: Records) -> int:
    """The inexact action with the lowest confidence bound, or ABSENT if it is time to try a new one.

    Widening is progressive: the root has the square root of its visits in actions, and other nodes the cube root.
    """
    width = EXPLORATION * problem.scale * math.sqrt(math.log(node.visits + 1))
    best, best_bound, tried, index = ABSENT, math.inf, 0, node.actions
    while index != ABSENT:
        action = actions[index]
        if action.doubt and action.cost - width * action.doubt < best_bound:
            best, best_bound = index, action.cost - width * action.doubt
        tried, index = tried + 1, action.next
    widen = node.untried and tried * tried * (1 if node.parent == ABSENT else tried) <= node.visits
    return ABSENT if widen else best


@kernel
def _select_reply(action: Record, nodes: Records, branches: Records) -> int:
    """The unsolved reply that is furthest behind its share of the visits."""
    best, best_lag = ABSENT, -1.0
    for index in range(action.start, action.end):
        branch = branches[index]
        lag = branch.chance / (branch.visits + 0.5) + (branch.child == ABSENT)
        if lag > best_lag and (branch.child == ABSENT or not nodes[branch.child].solved):
            best, best_lag = index, lag
    return best


@kernel
def _expand_action(
    problem: Record, work: Record, node: Record, actions: Records, branches: Records, state: State
) -> int:
    """Add the node's next untried task in greedy order, with a branch for each reply."""
    action = actions[work.actions]
    action.task = greedy(problem, state, node.untried)
    action.visits, action.next, action.start = 0, node.actions, work.branches
    replies, weight = weigh(problem, work, state, action.task)
    while replies:
        branch = branches[work.branches]
        branch.reply, branch.child, branch.visits = lowest_bit(replies), ABSENT, 0
        branch.chance = work.weights[branch.reply] / weight
        work.branches += 1
        replies &= replies - 1
    action.end, node.actions = work.branches, work.actions
    node.untried &= ~(1 << action.task)
    work.actions += 1
    return int(node.actions)


@kernel
def _expand_state(problem: Record, work: Record, nodes: Records, table: Records, state: State) -> int:
    """The node of a state, added if it is new. An unscored task is worth trying only while a live clause has it."""
    cell = find_cell(table, nodes, state)
    if table[cell] != ABSENT:
        return int(table[cell])
    node = nodes[work.nodes]
    node.open, node.live, node.unpaid, node.groups, node.unread, node.source = state
    node.visits, node.actions, node.untried = 0, ABSENT, state.open & problem.scored
    node.solved = not node.untried or not (state.live or state.open & problem.slotted)
    context = state.open & ~problem.scored
    while context:
        if problem.touches[lowest_bit(context)] & state.live:
            node.untried |= context & -context
        context &= context - 1
    table[cell] = work.nodes
    work.nodes += 1
    return int(work.nodes - 1)


@kernel
def _roll_out(problem: Record, work: Record, state: State, world: int) -> float:
    """The seconds to finish in greedy order. `world` seeds the replies, so all first tasks meet the same ones."""
    total = 0.0
    while state.open & problem.scored:
        task = greedy(problem, state, state.open)
        uniform = mix(world + task) / 2**53
        reply = 1 if uniform < work.likely[task] else 0
        if problem.slot[task] > TRIPLE:
            replies, weight = weigh_groups(problem, work, state, task)
            uniform *= weight
            while replies and uniform >= 0:
                reply = lowest_bit(replies)
                replies &= replies - 1
                uniform -= work.weights[reply]
        state, seconds = answer(problem, state, task, reply)
        total += seconds
    return total


@kernel
def _back_up(node: Record, action: Record, nodes: Records, actions: Records, branches: Records) -> None:
    """An action costs the mean of its replies, by their chances. A node costs the least of its exact actions and of
    the visit-weighted mean of the others."""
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
