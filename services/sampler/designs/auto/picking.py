"""One draw of the `auto` design, in a time that does not depend on the size of the graph.

It has two steps. `nominate` draws a few open triples uniformly, and each stands for its block; with a judge, the
nominees come from its sample instead. Their predictions stand in for those of the whole graph. `pick` then chooses one
nominee for what it tells for its cost, and takes some of its triples.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....domain.inference_graphs import NONE
from ....domain.kernels import inner_kernel, kernel, tiered_kernel
from ...graph import Rows
from .blocks import LARGEST_PASSAGE_BLOCK, Blocks
from .predictor import Floats, Predictor

Flags = NDArray[np.bool_]


class Pool(NamedTuple):
    """The triples, and what the draws so far have done to them."""

    levels: NDArray[np.uint8]
    grades: NDArray[np.uint8]
    """The judge's verdicts. Empty without a judge."""
    families: tuple[Rows, Rows, Rows, Rows, Rows]
    """Predicate, object, document, source and subject. One that the graph lacks is empty, and has no effects."""
    blocks: Blocks
    taken: Flags
    paid: Flags
    """For each subject."""
    words: NDArray[np.float32]
    """For each source. Empty if reading costs nothing."""


class Nominees(NamedTuple):
    triples: Rows
    weights: Floats
    """Every open triple has the same expected weight."""


class Picked(NamedTuple):
    """All of it is as if the open triples were the whole graph."""

    rows: Floats
    """Triple, weight and prediction."""
    baseline: float
    """The nominees' mean prediction."""
    variance: float
    """Predicted for the term, given the nominees."""
    scatter: float
    """The variance of the mean prediction from one nominee to another."""
    noise: float
    """The mean variance of a label around its prediction."""
    residual: float
    """`variance`, without the doubt that was added to it."""
    exposure: float
    """The least chance of any nominated triple, against that in a simple random draw of one.

    A subject counts once however many of its triples are taken, since a judge may be wrong about all of them alike.
    """
    cost: float
    """The seconds that the draw is expected to take."""
    lowest: float
    highest: float
    """Of any nominated triple's prediction."""


class Prices(NamedTuple):
    """What a block's triples cost and how alike they are. Pairs are for blocks without rules, and with."""

    subject: float
    triple: float
    saving: float
    """On each triple of a block after its first."""
    word: float
    spared: float
    """The share of a source that need not be read for a correct claim."""
    asked: tuple[float, float]
    """The share of those further triples that people must answer."""
    correlation: tuple[float, float]
    doubt: float
    """Added to each triple's predicted variance, so that an error that the model rules out still has a fair chance."""
    steering: float = 1.0
    """0 gives every triple the same chance, whatever its prediction and its cost."""


@tiered_kernel()
def nominate(seed: int, count: int, taken: Flags) -> Nominees:
    state, triples = np.full(1, seed, np.uint64), np.empty(count, np.int32)
    for at in range(count):
        triples[at] = int(_uniform(state) * len(taken))
        while taken[triples[at]]:
            triples[at] = int(_uniform(state) * len(taken))
    return Nominees(triples, np.ones(count))


@tiered_kernel()
def pick(seed: int, nominees: Nominees, pool: Pool, predictor: Predictor, prices: Prices) -> Picked:
    state = np.full(1, seed, np.uint64)
    triples, chances, spreads = (
        np.empty(LARGEST_PASSAGE_BLOCK, np.int32),
        np.empty(LARGEST_PASSAGE_BLOCK),
        np.empty(LARGEST_PASSAGE_BLOCK),
    )
    baseline = square = score = risk = noise = residual = seconds = chosen_score = highest = 0.0
    chosen = chosen_take = 0
    lowest, exposure, total = 1.0, math.inf, nominees.weights.sum()
    for nominee, triple in enumerate(nominees.triples):
        share = nominees.weights[nominee] / total
        block = pool.blocks.block[triple]
        size = _predict(block, pool, predictor, prices, triples, chances, spreads)
        take, variance, cost = _best_take(size, triples, chances, spreads, int(pool.blocks.ruled[block]), pool, prices)
        own_score = math.sqrt(variance / cost) if prices.steering else 1.0
        score += share * own_score
        seconds += share * own_score * cost
        risk += share * variance / own_score
        mean = spread = plain = 0.0
        least = math.inf
        for at in range(size):
            mean += chances[at] / size
            spread, least = spread + spreads[at], min(least, spreads[at])
            noise += share * chances[at] * (1 - chances[at]) / size
            plain += chances[at] * (1 - chances[at]) / spreads[at]
            lowest, highest = min(lowest, chances[at]), max(highest, chances[at])
        residual += share * variance / own_score * plain / spread
        rate = size * min(1.0, take * least / spread)
        exposure = min(exposure, own_score * (min(1.0, rate) if prices.subject else rate))
        baseline, square = baseline + share * mean, square + share * mean**2
        if _uniform(state) * score <= share * own_score:  # a reservoir of one
            chosen, chosen_take, chosen_score = block, take, own_score
    size = _predict(chosen, pool, predictor, prices, triples, chances, spreads)
    rates = _rates(spreads[:size], chosen_take)
    rows, count = np.empty((size, 3)), 0
    for at in range(size):  # systematic sampling in a random order, so that neighbours in the file are not kept apart
        other = at + int(_uniform(state) * (size - at))
        for column in (rates, chances):
            column[at], column[other] = column[other], column[at]
        triples[at], triples[other] = triples[other], triples[at]
    mark = _uniform(state)
    for at in range(size):
        mark -= rates[at]
        if mark < 0 or (count == 0 and at == size - 1):
            mark += 1
            rows[count, 0], rows[count, 2] = triples[at], chances[at]
            rows[count, 1] = score / (chosen_score * size * rates[at])
            count += 1
    scatter = max(0.0, square - baseline**2)
    exposure, seconds = exposure / score, seconds / score
    return Picked(
        rows[:count], baseline, score * risk, scatter, noise, score * residual, exposure, seconds, lowest, highest
    )


@inner_kernel
def _predict(
    block: int, pool: Pool, predictor: Predictor, prices: Prices, triples: Rows, chances: Floats, spreads: Floats
) -> int:
    """Write out a block's open triples, their predictions and their standard deviations. Returns how many."""
    size, slot = 0, predictor.effects.shape[1] - 1
    for at in range(pool.blocks.starts[block], pool.blocks.starts[block + 1]):
        triple = pool.blocks.members[at]
        if pool.taken[triple]:
            continue
        odds = predictor.intercept + (predictor.offsets[pool.grades[triple]] if len(pool.grades) else 0.0)
        for feature in range(len(predictor.curves)):
            odds += float(predictor.curves[feature, pool.levels[triple, feature]])
        family = 0
        for groups in pool.families:
            if len(groups):
                odds += float(predictor.effects[family, groups[triple] & slot])
                family += 1
        chance = 1 / (1 + math.exp(-odds))
        triples[size], chances[size], spreads[size] = (
            triple,
            chance,
            math.sqrt(prices.steering * chance * (1 - chance) + prices.doubt),
        )
        size += 1
    return size


@inner_kernel
def _best_take(
    size: int, triples: Rows, chances: Floats, spreads: Floats, ruled: int, pool: Pool, prices: Prices
) -> tuple[int, float, float]:
    """How many triples to take for the least variance times cost; the variance of the block's mean; the cost."""
    spread = square = 0.0
    subjects, previous = 0, -1
    for at in range(size):
        spread, square = spread + spreads[at], square + spreads[at] ** 2
        subject = pool.families[4][triples[at]]
        subjects += subject != previous and not pool.paid[subject]
        previous = subject
    first = prices.triple + prices.subject * min(1, subjects)
    further = prices.triple - prices.saving + prices.subject * max(0, subjects - 1) / max(1, size - 1)
    further, alike = further * prices.asked[ruled], prices.correlation[ruled]
    source = pool.families[3][triples[0]]
    words = float(pool.words[source]) if len(pool.words) and source != NONE else 0.0
    # Reading is charged as a straight line, two claims' worth at once and the rest spread over the block. The true
    # curve is concave, which would leave only one claim or all to choose from, and flip between those on noise.
    reading, unread = prices.word * words, (prices.spared * chances[:size].mean()) ** 2
    first, further = first + reading * (1 - unread), further + reading * unread / size
    best, best_variance, best_cost = 1, spread**2, first
    for take in range(2, size + 1):
        variance = alike * spread**2 + (1 - alike) * max(spread**2 / take, square)
        cost = first + (take - 1) * further
        if variance * cost < best_variance * best_cost:
            best, best_variance, best_cost = take, variance, cost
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


@inner_kernel
def _uniform(state: NDArray[np.uint64]) -> float:
    """SplitMix64 (Steele et al., 2014). Making one of numpy's generators would take longer than the whole draw."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = (state[0] ^ (state[0] >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) / 2.0**53
