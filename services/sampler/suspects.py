"""The unchecked triples that are most likely to be wrong, by the model that steers the `auto` design."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ..domain.groups import Suspect
from ..domain.inference_graphs import Verdict
from .designs.auto.calibration import UNJUDGED, grade
from .designs.auto.features import Features
from .designs.auto.inputs import Inputs
from .designs.auto.predictor import Examples, fit
from .graph import Graph
from .groupings import Groupings
from .state import SamplerState

MOST_RANKED = 500_000
"""Of a larger graph, only so many evenly spaced triples and those that a judge has read, so that a report is quick."""
FEWEST_ERRORS = 3
"""Until people have found so many, nothing is known of what errors are like."""
STANDS_OUT = 1.5
"""A suspect's odds of being wrong are at least this many times the average triple's."""
CORRELATION = 0.3
"""Of errors within a draw: the design's own first guess."""
SLOTS = 2**18

Index = NDArray[np.int64]


def suspects(state: SamplerState, limit: int) -> list[Suspect]:
    """The likeliest first. Empty if the labels show nothing that sets errors apart."""
    graph, draws, inputs = state.graph, _labels_by_draw(state), Inputs(state.graph)
    given = [outcome for key, outcome in state.outcomes.items() if outcome and state.draws[key].given]
    inputs.give(next(iter(given), None))
    errors = sum(verdict == Verdict.INCORRECT for draw in draws for verdict in draw.values())
    if errors < FEWEST_ERRORS or graph.population.pair:
        return []
    opinions = state.judging.opinions if state.judging else {}
    verdicts = {triple: said.probability for triple, said in opinions.items() if said.probability is not None}
    size = graph.population.triples
    rows = np.union1d(
        np.linspace(0, size, min(size, MOST_RANKED), False).astype(np.int64), np.fromiter(verdicts, np.int64)
    )
    wrong = _chances_wrong(graph, inputs.features(), draws, verdicts, rows)
    usual = STANDS_OUT * wrong.mean() / (1 - wrong.mean())
    labelled = [triple for draw in draws for triple in draw] + [triple for each in given for triple in each.triples]
    wrong[np.isin(rows, labelled) | (wrong < usual / (1 + usual))] = 0
    likeliest = np.argsort(-wrong, kind="stable")[:limit]
    return [Suspect(graph.triple_card(rows.item(at)), round(wrong.item(at), 3)) for at in likeliest if wrong[at]]


def _labels_by_draw(state: SamplerState) -> list[dict[int, Verdict]]:
    """Each of the graph's labelled triples once, but for given ones. A label from an earlier audit stands alone."""
    earlier, size = state.created.earlier, state.graph.population.triples
    latest = {node.triple: (-1 - node.triple, verdict) for node, verdict in earlier.labels} if earlier else {}
    drawn = (outcome for key, outcome in state.outcomes.items() if outcome and not state.draws[key].given)
    for number, outcome in enumerate(drawn):
        latest |= {triple: (number, label.verdict) for triple, label in outcome.triples.items() if triple < size}
    draws: dict[int, dict[int, Verdict]] = {}
    for triple, (number, verdict) in latest.items():
        draws.setdefault(number, {})[triple] = verdict
    return list(draws.values())


def _chances_wrong(
    graph: Graph, found: Features, draws: list[dict[int, Verdict]], verdicts: Mapping[int, float], rows: Index
) -> NDArray[np.float64]:
    """`rows` is sorted and holds every triple of `verdicts`. Each grouping may have an effect, beside the design's."""
    levels, is_score = found
    divisions = [each for by, each in Groupings(graph).divisions.items() if by not in graph.score_names]

    def families(triples: Index) -> NDArray[np.int32]:
        groups = (division.codes(triples) for division in divisions)
        return np.array([*groups, graph.object[triples], graph.subject[triples]], np.int32)

    judged = [[triple for triple, verdict in draw.items() if verdict != Verdict.UNSURE] for draw in draws]
    sizes = [len(triples) for triples in judged if triples]
    labelled = np.array([triple for triples in judged for triple in triples], np.int64)
    correct = [verdict == Verdict.CORRECT for draw in draws for verdict in draw.values() if verdict != Verdict.UNSURE]
    grades = [grade(verdicts[triple]) if triple in verdicts else UNJUDGED for triple in labelled.tolist()]
    examples = Examples(
        np.array(correct, np.float64),
        levels[labelled],
        families(labelled),
        np.cumsum([0, *sizes]),
        np.ones(len(sizes), np.bool_),
        np.array(grades, np.uint8) if verdicts else None,
    )
    model = fit(examples, is_score, SLOTS, CORRELATION)
    graded = np.full(len(rows), UNJUDGED)
    graded[rows.searchsorted(np.fromiter(verdicts, np.int64))] = list(map(grade, verdicts.values()))
    odds = model.intercept + model.offsets[graded]
    for curve, level in zip(model.curves, levels[rows].T, strict=True):
        odds += curve[level]
    for effects, groups in zip(model.effects, families(rows), strict=True):
        odds += effects[groups % SLOTS]
    chances: NDArray[np.float64] = 1 / (1 + np.exp(odds))
    return chances
