"""Large batches: how many draws to hand out at once, and how the answers past the stop are used.

docs/methods/triples.md gives the reasoning. The size of a batch only decides what is asked, never what an estimate
rests on.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from itertools import count

from ...domain.draws import AnyDraw, Draw, LinkingDraw
from ...domain.inference_graphs import Outcome
from ...domain.plans import Plan
from .stopping.intervals import possible_mean
from .stopping.series import Series
from .triples import TripleEstimator

FIRST_ACCURACY = 0.9
"""The first batch is what random sampling needs at this accuracy. Few graphs are better, so little of it is wasted."""
SHORT_AUDIT = 1 / 3
"""The part of that for a gate or a re-audit, which often need no more than a third of the answers."""
HEADROOM = 1.5
"""Standard errors of the forecast that a later batch adds, so that it is the last about nine times in ten."""
SPARE = 0.03
"""It also adds this part of the whole, since new draws are not worth quite what the design expects. From simulation."""
FIRST_VISITS = 0.7
"""The first batch for linking, in visits to entities, as a part of that for triples: what easy graphs need."""
SETTLED = 0.8
"""Until this part of the draws so far can be read, a batch for linking or a re-audit only asks what is still open."""
LINKING_GROWTH = 0.4
OTHER_GROWTH = 1.0
"""After that it adds at most this part of them. These three are from simulation."""


def batch_end(
    plan: Plan, fresh: Series, short: bool, draws: Mapping[int, AnyDraw], outcomes: Mapping[int, Outcome], most: int
) -> int:
    """The first draw not to hand out, if the batch is to finish the audit with at most `most` questions.

    The forecast reads every completed draw, also those beyond a gap, which the estimate may not yet use.
    """
    done = _usable(fresh, draws, outcomes)
    for number in done:
        fresh.extend(draws[number], outcomes[number])
    reach = max(outcomes, default=-1) + 1
    worth, needed = _need(plan, fresh, short, draws, done, reach)
    drawn = (draws[number] for number in sorted(draws, reverse=True) if not draws[number].given)
    typical = next(filter(worth, drawn), None)
    if typical is None or plan.spec.design == "kgeval":
        return len(draws)
    for number in count():
        draw = draws.get(number, typical)
        if most <= 0 or (needed <= 0 and number >= reach):
            break
        if number not in outcomes:
            needed, most = needed - worth(draw), most - _questions(draw)
        if draw.last:
            return min(number + 1, len(draws))
    return number


def through_batch(
    stopped: Series,
    fresh: Callable[[], Series],
    ends: Iterable[int],
    draws: Mapping[int, AnyDraw],
    outcomes: Mapping[int, Outcome],
) -> Series:
    """For a series that reached its margin inside a batch: the same up to the batch's end, if all of it came back.

    That end was set before the batch was answered, so it cannot depend on which rows someone chose to fill in.
    """
    for end in sorted((end for end in ends if end > stopped.count), reverse=True):
        if all(number in outcomes and number in draws for number in range(stopped.count, end)):
            longer = fresh()
            for number in range(end):
                longer.stopped_by = None
                longer.extend(draws[number], outcomes[number])
            if longer.stopped_by in ("margin", "exhausted"):
                longer.at_batch_end = True
                return longer
    return stopped


def _need(
    plan: Plan, series: Series, short: bool, draws: Mapping[int, AnyDraw], done: list[int], reach: int
) -> tuple[Callable[[AnyDraw], float], float]:
    """What a draw is worth, and how much of that the open draws of the batch should add up to."""
    first = FIRST_ACCURACY * (1 - FIRST_ACCURACY) * (series.interval.z / series.interval.margin) ** 2
    first *= SHORT_AUDIT if short else 1
    if any(isinstance(draw, LinkingDraw) for draw in draws.values()):
        return _one, _draws_needed(series, FIRST_VISITS * first, len(done), reach, LINKING_GROWTH)
    if plan.population.pair and draws:  # a paired draw holds many claims
        first *= len(draws) / sum(map(_questions, draws.values()))
    if not isinstance(series.estimator, TripleEstimator):
        return _one, _draws_needed(series, first, len(done), reach, OTHER_GROWTH)
    answered = sum(_questions(draws[number]) for number in done if not draws[number].given)
    learns = plan.spec.design == "auto" and plan.spec.threshold is None and not plan.spec.anytime
    if answered < first / 3 or series.reading.mean is None:
        return _independent_questions if learns else _questions, max(first - answered, first / 3)
    evidence = sum(_weight(draws[number]) for number in done)
    return _weight, _weight_needed(series, evidence, learns)


def _draws_needed(series: Series, first: float, done: int, reach: int, growth: float) -> float:
    """For the estimators whose forecast runs high until near the end, and cannot read past an open draw."""
    if reach < first / 2:
        return first - done
    if done < SETTLED * reach:
        return 0
    return min(series.draws_to_go() + SPARE * reach, growth * reach) if series.reading.mean is not None else first


def _usable(series: Series, draws: Mapping[int, AnyDraw], outcomes: Mapping[int, Outcome]) -> list[int]:
    """The completed draws that can be read without the open ones: a later visit to an entity needs the earlier ones."""
    done, waiting = [], set()
    for number, draw in sorted(draws.items()):
        entity = draw.visit.entity if isinstance(draw, LinkingDraw) else None
        if number in outcomes and entity not in waiting:
            done.append(number)
        elif entity is not None:
            waiting.add(entity)
        elif not isinstance(series.estimator, TripleEstimator):
            break
    return done


def _weight_needed(series: Series, have: float, learns: bool) -> float:
    """The further weight that reaches the margin, with headroom.

    A design that `learns` has already set its weights by how the draws so far varied, so its own expectation holds for
    the next ones. To scale them by that variance as well would count it twice, and its noise too.
    """
    reading, factor, target = series.reading, series.shortfall(), (series.interval.margin / series.interval.z) ** 2
    accuracy = possible_mean(reading)
    # Variances are for one unit of weight. The design expects that of one simple random label.
    seen, expected = reading.variance * have, accuracy * (1 - accuracy) / max(0.05, 1 - reading.unsure)
    if not (seen and expected):
        return (factor - 1 + SPARE) * have
    coming = expected if learns else seen
    # With `coming` equal to `seen`, the root is the interval's own forecast: factor × have.
    constant = (target * factor * have - seen) * factor * have + (seen - coming) * have
    total = (coming + math.sqrt(max(0.0, coming**2 + 4 * target * constant))) / (2 * target)
    to_go = max(0.0, total - have)
    seen_error = min(1.0, math.sqrt(reading.surprise / reading.variance))
    expected_error = min(1.0, abs(1 - 2 * accuracy) * math.sqrt(reading.variance) / expected)
    coming_error = expected_error if learns else seen_error
    return _with_headroom(have, to_go, math.hypot(coming_error * to_go, seen_error * math.sqrt(have * to_go)))


def _with_headroom(have: float, to_go: float, error: float) -> float:
    return to_go + HEADROOM * error + SPARE * (have + to_go)


def _questions(draw: AnyDraw) -> int:
    units = draw.units if isinstance(draw, Draw) else ()
    return len(units) or max(1, len(draw.ig.mentions) - 1)


def _independent_questions(draw: AnyDraw) -> float:
    """Claims from one source or subject tend to err together, and so count for fewer."""
    return min(_questions(draw), _weight(draw))


def _weight(draw: AnyDraw) -> float:
    return draw.weight if isinstance(draw, Draw) else 1.0


def _one(draw: AnyDraw) -> float:
    return 1.0
