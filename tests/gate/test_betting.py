import numpy as np
import pytest
from scipy.stats import binom

from kgaudit.collector.estimation.estimator import Reading, Stake
from kgaudit.collector.estimation.stopping.betting import Bets, as_plain_sample

RIGHT, WRONG = Stake(1.0, 1.0), Stake(0.0, 1.0)


def bets(right, wrong, confidence=0.95):
    return Bets([RIGHT, WRONG], [right, wrong], 0.15, confidence)


@pytest.mark.parametrize("accuracy", [0.01, 0.5, 0.9, 0.97])
def test_the_exact_chance_of_ever_ruling_out_the_truth_is_within_the_level(accuracy):
    """Follows every path of 300 labels, with a look after each."""
    alive, lost, needed = np.ones(1), 0.0, 0
    for labels in range(1, 301):
        alive = np.convolve(alive, [1 - accuracy, accuracy])
        while needed <= labels and not bets(needed, labels - needed).above(accuracy):
            needed += 1
        lost += alive[needed:].sum()
        alive[needed:] = 0
    assert 0 < lost <= 0.025


def test_the_interval_is_wider_than_a_fixed_sample_needs_but_not_twice():
    low, high = bets(160, 40).low(Reading(0.8)), bets(160, 40).high(Reading(0.8))
    assert binom.sf(159, 200, low) < 0.025
    assert binom.cdf(160, 200, high) < 0.025
    assert high - low < 2 * 2 * 1.96 * (0.16 / 200) ** 0.5


def test_an_unsure_label_moves_no_money():
    with_unsure = Bets([RIGHT, WRONG, Stake(0.0, 0.0)], [40, 10, 500], 0.15, 0.95)
    assert with_unsure.low(Reading(0.8)) == bets(40, 10).low(Reading(0.8))


def test_the_reading_of_a_plain_sample_is_worth_that_sample():
    reading = Reading(0.8, variance=0.16 / 50, surprise=(1 - 3 * 0.16) / 50**2)
    assert as_plain_sample(reading)[1] == pytest.approx([40, 10])
