"""The groups that a judge doubts. That names none as worse: it only says where to look hardest at people's labels."""

import numpy as np

from ..domain.groups import GroupKey
from .groupings import Groupings
from .judging.state import Judging

MOST_DOUBTED = 3
FEWEST_VERDICTS = 10
LEAST_SCORE = 4.0
"""Standard errors below the judge's mean verdict. Chance alone seldom reaches it, even among hundreds of groups."""


def doubted_groups(groupings: Groupings, judging: Judging) -> tuple[GroupKey, ...]:
    """From the verdicts on triples that were not drawn, so that it is independent of the labels."""
    verdicts = {
        triple: opinion.probability
        for triple, opinion in judging.opinions.items()
        if opinion.probability is not None and triple not in judging.drawn
    }
    rows, chances = np.fromiter(verdicts, np.int64), np.fromiter(verdicts.values(), np.float64)
    if len(rows) < FEWEST_VERDICTS or not chances.std():
        return ()
    doubts, scores = (chances.mean() - chances) / chances.std(), dict[GroupKey, float]()
    for by, division in groupings.divisions.items():
        codes, places, counts = np.unique(division.codes(rows), return_inverse=True, return_counts=True)
        score = np.bincount(places, doubts) / np.sqrt(np.maximum(1, counts * (1 - counts / len(rows))))
        for at in np.flatnonzero((counts >= FEWEST_VERDICTS) & (score >= LEAST_SCORE)):
            scores[by, codes.item(at)] = score.item(at)
    return tuple(sorted(scores, key=scores.__getitem__, reverse=True)[:MOST_DOUBTED])
