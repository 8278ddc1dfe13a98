"""From what two entities share to the chance that they are one thing: a logistic model that answers can correct."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]

SIGNS = {
    "any pair": -6.5,
    "spelling": 4.5,
    "stems": 1.0,
    "one name holds the other": 1.5,
    "each has a word of its own": -1.0,
    "others share those words": -0.5,
    "same wording": 2.5,
    "same last word": 1.0,
    "acronym": 4.5,
    "different numbers": -3.0,
    "one is a possessive": -2.0,
    "a shared source": 1.0,
    "sources": 0.5,
    "near in the text": 0.7,
    "neighbours": 1.0,
    "same type": 0.3,
    "different types": -1.5,
}
"""What each sign adds to the log odds, before anyone has answered. They are set by judgement, and fitted to no data."""
PRIOR = np.array(list(SIGNS.values()))
DOUBT = 0.8
"""The prior standard deviation of a weight: a sign may well be worth twice or half as much in another graph."""
NEWTON_STEPS = 8


def chance(log_odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)


def fit(signs: Floats, same: Floats, prior: Floats = PRIOR, doubt: float = DOUBT) -> Floats:
    """The likeliest weights, given answers on these rows of signs."""
    weights = prior.astype(np.float64)
    for _ in range(NEWTON_STEPS if len(same) else 0):
        chances = chance(signs @ weights)
        slope = signs.T @ (same - chances) - (weights - prior) / doubt**2
        step = np.linalg.solve((signs.T * (chances * (1 - chances))) @ signs + np.eye(len(prior)) / doubt**2, slope)
        weights += step / max(1.0, np.abs(step).max())  # a full step from far away can overshoot
    return weights
