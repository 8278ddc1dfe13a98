"""Probabilistic soft logic: the most probable soft labels of a hinge-loss Markov random field (Bach et al., 2017).

With a soft label x in [0, 1] for each triple, the energy is

    Σ weight · max(0, 1 − Σ truth of the clause's literals)²  +  Σ (x − ½)²

The second sum makes the minimum unique, and leaves at ½ a triple of which nothing is known. An answer changes
little beyond its neighbourhood, so the minimum is kept up to date by coordinate descent from a work list.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....domain.kernels import kernel
from .coupling import Coupling

UNKNOWN = 0.5
TOLERANCE = 1e-4
"""A soft label that would move by less stays where it is. Less is more exact and slower."""
MOST_WORK = 200_000_000
"""Literals visited for one inference, after which it stops where it has got to: a few seconds."""


class Trial(NamedTuple):
    gain: int
    """How many more triples would have a label."""
    work: int


class _State(NamedTuple):
    soft: NDArray[np.float64]
    labelled: NDArray[np.bool_]
    ring: NDArray[np.int32]
    """The work list."""
    queued: NDArray[np.bool_]
    moved: NDArray[np.int32]
    before: NDArray[np.float64]
    """The soft label that each moved triple had; NaN for the others."""
    hinges: NDArray[np.float64]


class SoftLogic:
    """A triple whose soft label passes the threshold is *inferable*: it is rounded, and is evidence from then on."""

    def __init__(self, coupling: Coupling, threshold: float) -> None:
        size = len(coupling.degree)
        self.coupling = coupling
        self.soft = np.full(size, UNKNOWN)
        """The minimum while nothing is known, since a clause of two or more literals holds when all are at ½."""
        self.labelled = np.zeros(size, np.bool_)
        """Asked or inferable."""
        self._threshold = threshold
        self._state = _State(
            self.soft,
            self.labelled,
            np.empty(size, np.int32),
            np.zeros(size, np.bool_),
            np.empty(size, np.int32),
            np.full(size, np.nan),
            np.empty((coupling.degree.max(initial=0), 3)),
        )

    def observe(self, answers: Mapping[int, bool]) -> None:
        """Take answers on triples that have no label yet, and infer all that follows."""
        triples, values = np.fromiter(answers, np.int32), np.fromiter(answers.values(), np.float64)
        _infer(self.coupling, self._state, triples, values, self._threshold, MOST_WORK, True)

    def suppose(self, triple: int, correct: bool, most_work: int = MOST_WORK) -> Trial:
        """What that answer would bring. Nothing changes."""
        triples, values = np.array([triple], np.int32), np.array([correct], np.float64)
        return Trial(*_infer(self.coupling, self._state, triples, values, self._threshold, most_work, False))

    def neighbours(self, triples: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """The triples that share a constraint with any of these."""
        return _neighbours(self.coupling, triples)


@kernel
def _infer(
    ecg: Coupling,
    state: _State,
    given: NDArray[np.int32],
    values: NDArray[np.float64],
    threshold: float,
    most_work: int,
    keep: bool,
) -> tuple[int, int]:
    """Label, descend, and label what has become inferable, until nothing has. Returns the new labels and the work."""
    gain = moves = work = 0
    while len(given):
        gain += len(given)
        moves, spent = _descend(ecg, state, given, values, moves, most_work - work)
        work += spent + moves
        given, values = np.empty(moves, np.int32), np.empty(moves)
        count = 0
        for triple in state.moved[:moves]:
            sure = abs(state.soft[triple] - UNKNOWN) >= threshold - UNKNOWN
            if sure and not state.labelled[triple] and work <= most_work:
                given[count], values[count] = triple, state.soft[triple] > UNKNOWN
                count += 1
        given = given[:count]
    for triple in state.moved[:moves]:
        if not keep:
            state.soft[triple], state.labelled[triple] = state.before[triple], False
        state.before[triple] = np.nan
    return gain, work


@kernel
def _descend(
    ecg: Coupling, state: _State, given: NDArray[np.int32], values: NDArray[np.float64], moves: int, most_work: int
) -> tuple[int, int]:
    """Fix the given labels and move the rest to the new minimum. Returns the triples moved so far, and the work."""
    soft, labelled, ring, queued, moved, before, hinges = state
    for index, triple in enumerate(given):
        ring[index] = triple
        labelled[triple] = True
    head, tail, work = 0, len(given), 0
    while head < tail:
        triple = ring[head % len(ring)]
        queued[triple] = False
        head += 1
        if work > most_work and not labelled[triple]:
            continue
        first, last = ecg.triple_starts[triple], ecg.triple_starts[triple + 1]
        work += _gather_hinges(ecg, soft, triple, hinges)
        old = soft[triple]
        new = values[head - 1] if labelled[triple] else _best_label(hinges[: last - first], old)
        if abs(new - old) < TOLERANCE and not labelled[triple]:
            continue
        if np.isnan(before[triple]):
            before[triple] = old
            moved[moves] = triple
            moves += 1
        soft[triple] = new
        for place in range(first, last):
            offset, sign = hinges[place - first, 1], hinges[place - first, 2]
            if offset > sign * old or offset > sign * new:
                constraint = ecg.constraint[place]
                for literal in range(ecg.starts[constraint], ecg.starts[constraint + 1]):
                    other = ecg.triple[literal]
                    if not (queued[other] or labelled[other] or other == triple):
                        queued[other] = True
                        ring[tail % len(ring)] = other
                        tail += 1
    return moves, work


@kernel
def _gather_hinges(ecg: Coupling, soft: NDArray[np.float64], triple: int, hinges: NDArray[np.float64]) -> int:
    """Write each of the triple's constraints as `weight · max(0, offset − sign · x)²`. Returns the literals read."""
    first, work = ecg.triple_starts[triple], 1
    for place in range(first, ecg.triple_starts[triple + 1]):
        constraint = ecg.constraint[place]
        offset, own_sign = 1.0, 0.0
        for literal in range(ecg.starts[constraint], ecg.starts[constraint + 1]):
            sign = ecg.sign[literal]
            offset -= sign < 0
            if ecg.triple[literal] == triple:
                own_sign = sign
            else:
                offset -= sign * soft[ecg.triple[literal]]
            work += 1
        hinges[place - first, 0] = ecg.weight[constraint]
        hinges[place - first, 1] = offset
        hinges[place - first, 2] = own_sign
    return work


@kernel
def _best_label(hinges: NDArray[np.float64], start: float) -> float:
    """Minimise the energy in one label: Newton's method on a piecewise quadratic, inside a shrinking bracket."""
    low, high, label = 0.0, 1.0, start
    for _ in range(30):
        slope, curvature = label - UNKNOWN, 1.0
        for index in range(len(hinges)):
            weight, sign = hinges[index, 0], hinges[index, 2]
            distance = hinges[index, 1] - sign * label
            if distance > 0:
                slope -= weight * sign * distance
                curvature += weight
        if abs(slope) < 1e-9 * curvature:
            break
        low, high = (low, label) if slope > 0 else (label, high)
        step = label - slope / curvature
        label = step if low < step < high else (low + high) / 2
    return label


@kernel
def _neighbours(ecg: Coupling, triples: NDArray[np.bool_]) -> NDArray[np.bool_]:
    found = np.zeros(len(triples), np.bool_)
    for triple in range(len(triples)):
        if triples[triple]:
            for place in range(ecg.triple_starts[triple], ecg.triple_starts[triple + 1]):
                constraint = ecg.constraint[place]
                for literal in range(ecg.starts[constraint], ecg.starts[constraint + 1]):
                    found[ecg.triple[literal]] = True
    return found
