"""The evaluation coupling graph (ECG): a factor graph of triples and the constraints that bind them."""

from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from ...rules.instances import Grounding

UNCLAIMED_PRECISION = 0.9
"""Of a rule that states none: above the default threshold of 0.8, so that one instance can label a triple."""
LEAST_PRECISION, MOST_PRECISION = 0.55, 0.99
"""These keep a weight positive and finite."""
INSTANCES_PER_TRIPLE = 8
"""A hub's hundreds of instances are near copies, not independent evidence. Keeping more also slows every choice."""


class Coupling(NamedTuple):
    """Each constraint is a clause: it is satisfied by a correct triple of sign 1, or a wrong one of sign -1."""

    weight: NDArray[np.float64]
    starts: NDArray[np.int64]
    triple: NDArray[np.int32]
    sign: NDArray[np.int8]
    """Constraint `c` owns `triple[starts[c]:starts[c + 1]]` and the same span of `sign`."""
    triple_starts: NDArray[np.int64]
    constraint: NDArray[np.int32]
    """Triple `t` is in `constraint[triple_starts[t]:triple_starts[t + 1]]`."""

    @property
    def degree(self) -> NDArray[np.int64]:
        return np.diff(self.triple_starts)


def couple(grounding: Grounding, instances: NDArray[np.bool_] | None = None, converses: bool = True) -> Coupling:
    """Constraints from the chosen rule instances (default: all), Horn clauses and type constraints alike.

    Clauses alone never vouch for a triple that no rule concludes, so each instance without a negation also gives
    its converses: a correct head speaks for each triple of its body.
    """
    sign = np.where(grounding.literal_positive, np.int8(-1), np.int8(1)).astype(np.int8)
    sign[grounding.literal_starts[1:] - 1] *= -1
    shape = (len(grounding.rule), len(grounding.triple_starts) - 1)
    clauses = scipy.sparse.csr_array((sign, grounding.literal_triple, grounding.literal_starts), shape=shape)
    chosen = np.arange(shape[0]) if instances is None else np.flatnonzero(instances)
    chosen = np.random.default_rng(0).permutation(chosen)
    chosen = np.sort(chosen[_among_the_first(clauses[chosen])])
    claims = [1.0 if rule.certain else rule.precision for rule in grounding.rules]
    precision = np.array([UNCLAIMED_PRECISION if claim is None else claim for claim in claims])[grounding.rule[chosen]]
    clauses = clauses[chosen]
    if converses:
        backwards, their_precision = _converses(clauses, np.minimum(precision, UNCLAIMED_PRECISION))
        clauses = scipy.sparse.csr_array(scipy.sparse.vstack([clauses, backwards]))
        precision = np.concatenate([precision, their_precision])
    by_triple = clauses.tocsc()
    return Coupling(
        _weight(precision),
        clauses.indptr.astype(np.int64),
        clauses.indices.astype(np.int32),
        clauses.data,
        by_triple.indptr.astype(np.int64),
        by_triple.indices.astype(np.int32),
    )


def _weight(precision: NDArray[np.float64]) -> NDArray[np.float64]:
    """The weight at which one constraint with a true body lifts its head from one half to that precision."""
    precision = precision.clip(LEAST_PRECISION, MOST_PRECISION)
    return (precision - 0.5) / (1 - precision)


def _among_the_first(clauses: "scipy.sparse.csr_array[np.int8]") -> NDArray[np.int64]:
    """The clauses that are among the first few of any of their triples."""
    by_triple = clauses.tocsc()
    place = np.arange(by_triple.nnz) - np.repeat(by_triple.indptr[:-1], np.diff(by_triple.indptr))
    return np.unique(by_triple.indices[place < INSTANCES_PER_TRIPLE]).astype(np.int64)


def _converses(
    clauses: "scipy.sparse.csr_array[np.int8]", precision: NDArray[np.float64]
) -> tuple["scipy.sparse.csr_array[np.int8]", NDArray[np.float64]]:
    """`head -> triple` for each body triple of each Horn clause: once, with the best precision that it has."""
    owner = np.repeat(np.arange(len(precision)), np.diff(clauses.indptr))
    last = clauses.indptr[1:] - 1
    horn = (clauses.data[last] > 0) & (np.bincount(owner, clauses.data > 0, len(precision)) == 1)
    body = np.flatnonzero(horn[owner] & (clauses.data < 0))
    body = body[np.argsort(-precision[owner[body]], kind="stable")]
    pairs = np.stack([clauses.indices[last[owner[body]]], clauses.indices[body]], axis=1)
    pairs, best = np.unique(pairs, axis=0, return_index=True)
    signs = np.tile(np.array([-1, 1], np.int8), len(pairs))
    shape = (len(pairs), clauses.shape[1])
    return scipy.sparse.csr_array((signs, pairs.ravel(), 2 * np.arange(len(pairs) + 1)), shape=shape), precision[
        owner[body[best]]
    ]
