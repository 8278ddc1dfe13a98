"""However many things an entity turns out to hold, a task shows few candidates and the pairs are still counted."""

from collections import Counter
from math import comb

import numpy as np
import pytest

from kgaudit.domain.inference_graphs import NONE, MentionNode
from kgaudit.domain.questions import NEW_ENTITY
from kgaudit.helper.inference.graphs import MISSED_PAIRS
from kgaudit.helper.inference.linking import MOST_CANDIDATES, LinkingGraph, MentionAnswer

MARGIN = 0.05


def place_all(things):
    """The linking graph, and every question asked."""
    linking, asked = LinkingGraph([]), []
    for mention, thing in enumerate(things):
        linking.score(node := MentionNode(mention, 0, NONE))
        while linking.placement(mention) is None:
            asked.append(question := linking.question(node, MISSED_PAIRS * MARGIN))
            same = (other.mention for other in question.candidates if things[other.mention] == thing)
            linking.record(MentionAnswer(question, next(same, NEW_ENTITY)))
    return linking, asked


def right_pairs(groups):
    return sum(comb(size, 2) for size in Counter(groups).values()) / comb(len(groups), 2)


def with_strays(rng, size):
    return np.where(rng.random(size) < 0.3, 1 + np.arange(size), 0).tolist()


@pytest.mark.parametrize(
    "draw",
    [
        with_strays,
        lambda rng, size: rng.integers(20, size=size).tolist(),
        lambda rng, size: rng.integers(150, size=size).tolist(),
        lambda rng, size: rng.zipf(1.5, size).tolist(),
    ],
)
def test_few_pairs_are_missed(draw):
    missed = []
    for seed in range(5):
        things = draw(np.random.default_rng(seed), 150)
        linking, asked = place_all(things)
        assert max(len(question.candidates) for question in asked) == MOST_CANDIDATES
        missed.append(right_pairs(things) - right_pairs([linking.placement(row) for row in range(len(things))]))
    assert 0 <= np.mean(missed) < MARGIN / 8


def test_a_stray_takes_one_task_and_stays_placed_after_a_rebuild():
    things = with_strays(np.random.default_rng(0), 650)
    linking, asked = place_all(things)
    assert len(linking.placed) > 170
    assert len(asked) < len(things) + 10
    before = [linking.placement(row) for row in range(len(things))]
    linking.rebuild()
    assert [linking.placement(row) for row in range(len(things))] == before
