from itertools import combinations
from statistics import fmean, pvariance

import pytest

from kgaudit.collector.estimation.linking.purity import Purity
from kgaudit.domain.inference_graphs import NONE

ENTITIES = [[0, 0, 0, 0, 0, 0, 0, 1], [0, 0, 0, 1, 1, 1, 2, 2], [0, 0, 0, 0, 1, 1, 2, 3]]


def placed(groups):
    purity = Purity()
    for mention, group in enumerate(groups):
        purity.place(mention, group)
    return purity


@pytest.mark.parametrize("entity", ENTITIES)
@pytest.mark.parametrize("depth", [4, 5, 7])
def test_the_share_and_its_variance_are_unbiased_over_all_samples(entity, depth):
    samples = [placed(sample) for sample in combinations(entity, depth)]
    shares = [sample.right / sample.judged for sample in samples]
    same, overlapping = samples[0].factors(len(entity))
    assert fmean(shares) == pytest.approx(fmean(a == b for a, b in combinations(entity, 2)))
    assert fmean(same * s.spread() + overlapping * s.overlap() for s in samples) == pytest.approx(pvariance(shares))


def test_an_unsure_mention_is_in_no_judged_pair():
    purity = placed([4, NONE, 4, NONE, 5])
    assert (purity.right, purity.judged, purity.pairs) == (1, 3, 10)
