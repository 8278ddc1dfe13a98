"""One draw of the `auto` design, in a time that does not depend on the size of the graph.

A few open triples are drawn uniformly, and each nominates its block. The nominees' predictions stand in for those
of the whole graph. One nominee is then chosen for what it tells for its cost, and some of its triples are taken.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....domain.kernels import kernel
from ...graph import Rows
from .blocks import LARGEST_BLOCK, Blocks
from .predictor import Floats, Predictor

Flags = NDArray[np.bool_]


class Pool(NamedTuple):
    """The triples, and what the draws so far have done to them."""

    levels: NDArray[np.uint8]
    families: tuple[Rows, Rows, Rows, Rows]
    """Predicate, object, source and subject."""
    blocks: Blocks
    taken: Flags
    paid: Flags
    """For each subject."""


class Economy(NamedTuple):
    """What a block's triples cost and how alike they are. Pairs are for blocks without rules, and with."""

    subject: float
    triple: float
    saving: float
    """On each triple of a block after its first."""
    asked: tuple[float, float]
    """The share of those further triples that people must answer."""
    correlation: tuple[float, float]
    doubt: float
    """Added to each triple's predicted variance, so that an error that the model rules out still has a fair chance."""


@kernel
def pick(seed: int, nominees: int, pool: Pool, predictor: Predictor, economy: Economy) -> tuple[Floats, float, float]:
    """Returns rows of (triple, weight, prediction), the baseline, and the term's predicted variance.

    All three are as if the open triples were the whole graph.
    """
    dice = np.full(1, seed, np.uint64)
    triples, chances, spreads = np.empty(LARGEST_BLOCK, np.int32), np.empty(LARGEST_BLOCK), np.empty(LARGEST_BLOCK)
    baseline = appeal = risk = chosen_appeal = 0.0
    chosen = chosen_take = 0
    for _ in range(nominees):
        triple = int(_uniform(dice) * len(pool.taken))
        while pool.taken[triple]:
            triple = int(_uniform(dice) * len(pool.taken))
        block = pool.blocks.block[triple]
        size = _predict(block, pool, predictor, economy.doubt, triples, chances, spreads)
        take, variance, cost = _best_take(size, triples, spreads, int(pool.blocks.ruled[block]), pool, economy)
        own_appeal = math.sqrt(variance / cost)
        appeal += own_appeal
        risk += variance / own_appeal
        for at in range(size):
            baseline += chances[at] / size
        if _uniform(dice) * appeal <= own_appeal:  # a reservoir of one
            chosen, chosen_take, chosen_appeal = block, take, own_appeal
    size = _predict(chosen, pool, predictor, economy.doubt, triples, chances, spreads)
    rates = _rates(spreads[:size], chosen_take)
    rows, count = np.empty((size, 3)), 0
    for at in range(size):  # systematic sampling in a random order, so that neighbours in the file are not kept apart
        other = at + int(_uniform(dice) * (size - at))
        for column in (rates, chances):
            column[at], column[other] = column[other], column[at]
        triples[at], triples[other] = triples[other], triples[at]
    mark = _uniform(dice)
    for at in range(size):
        mark -= rates[at]
        if mark < 0 or (count == 0 and at == size - 1):
            mark += 1
            rows[count, 0], rows[count, 2] = triples[at], chances[at]
            rows[count, 1] = appeal / (nominees * chosen_appeal * size * rates[at])
            count += 1
    return rows[:count], baseline / nominees, appeal * risk / nominees**2


@kernel
def _predict(
    block: int, pool: Pool, predictor: Predictor, doubt: float, triples: Rows, chances: Floats, spreads: Floats
) -> int:
    """Write out a block's open triples, their predictions and their standard deviations. Returns how many."""
    size, slot = 0, predictor.effects.shape[1] - 1
    for at in range(pool.blocks.starts[block], pool.blocks.starts[block + 1]):
        triple = pool.blocks.members[at]
        if pool.taken[triple]:
            continue
        odds = predictor.intercept
        for feature in range(len(predictor.curves)):
            odds += predictor.curves[feature, pool.levels[triple, feature]]
        for family in range(len(predictor.effects)):
            odds += predictor.effects[family, pool.families[family][triple] & slot]
        chance = 1 / (1 + math.exp(-odds))
        triples[size], chances[size], spreads[size] = triple, chance, math.sqrt(chance * (1 - chance) + doubt)
        size += 1
    return size


@kernel
def _best_take(
    size: int, triples: Rows, spreads: Floats, ruled: int, pool: Pool, economy: Economy
) -> tuple[int, float, float]:
    """How many triples to take for the least variance times cost; the variance of the block's mean; the cost."""
    spread = square = 0.0
    subjects, previous = 0, -1
    for at in range(size):
        spread, square = spread + spreads[at], square + spreads[at] ** 2
        subject = pool.families[3][triples[at]]
        subjects += subject != previous and not pool.paid[subject]
        previous = subject
    first = economy.triple + economy.subject * min(1, subjects)
    further = economy.triple - economy.saving + economy.subject * max(0, subjects - 1) / max(1, size - 1)
    further, alike = further * economy.asked[ruled], economy.correlation[ruled]
    best, best_variance, best_cost = 1, spread**2, first
    for take in range(2, size + 1):
        variance = alike * spread**2 + (1 - alike) * max(spread**2 / take, square)
        if variance * (first + (take - 1) * further) < best_variance * best_cost:
            best, best_variance, best_cost = take, variance, first + (take - 1) * further
    return best, best_variance / size**2, best_cost


@kernel
def _rates(spreads: Floats, take: int) -> Floats:
    """Probabilities that add up to `take`, in proportion to the spreads but none above 1."""
    rates = np.zeros(len(spreads))
    capped = True
    while capped:
        capped, spread, free = False, 0.0, take
        for at in range(len(rates)):
            spread, free = (spread, free - 1) if rates[at] == 1 else (spread + spreads[at], free)
        for at in range(len(rates)):
            if rates[at] < 1:
                rates[at] = min(1.0, free * spreads[at] / spread)
                capped |= rates[at] == 1
    return rates


@kernel
def _uniform(dice: NDArray[np.uint64]) -> float:
    """SplitMix64 (Steele et al., 2014). Making one of numpy's generators would take longer than the whole draw."""
    dice[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = (dice[0] ^ (dice[0] >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) / 2.0**53
