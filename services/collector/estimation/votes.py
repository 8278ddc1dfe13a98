"""Allows for the crowd's wrong labels (Rogan and Gladen, 1978) and its open splits, in any estimator's reading."""

import math

from ...domain.draws import AnyDraw, Draw
from ...domain.inference_graphs import Outcome, Verdict
from ...domain.tallies import Patterns, VoteCounts
from .estimator import Difference, Estimator, Reading, Stake
from .group_errors import GroupCorrection
from .latent_class import LabelErrors, label_errors

REFIT_GROWTH, REFIT_LABELS = 1.04, 8
"""The error rates are fitted again when the sample has grown by this factor and this many labels, to save time."""
LEAST_SIGNAL = 0.2
"""A floor under 1 − missed − passed, by which the correction divides. Labels that weak are mostly noise."""
CHANCE = 0.38
"""Votes wrong this often, in PATIENCE questions, need many times the answers and may be mere guesses."""
PATIENCE = 200
TAIL = 0.4
"""A posterior's skew should move its interval less than a sample's does. With this, the estimate is about unbiased."""
Z = 1.96
"""Turns the reach of the open splits into standard errors. A higher confidence only widens the interval further."""


class CrowdErrors:
    """What the votes behind one measure's completed draws say of its labels."""

    def __init__(self, earlier: Patterns = (), triples: int = 0) -> None:
        """A re-audit rests on an earlier audit's labels too, and so on the `earlier` votes."""
        self.errors: LabelErrors | None = None
        """None while there is no sign that any label is wrong."""
        self._counts = VoteCounts(earlier)
        self._voted = not all(pattern.trusted for pattern, _ in earlier)
        self._fitted, self._triples = 0, triples
        self._given = self._given_right = 0.0
        """The shares of the `triples` that given labels cover, and call right. No crowd erred on those."""
        self._unsure = 0.0
        """The share that people could not judge, by the latest reading that left it out."""
        self._fit(always=True)

    def extend(self, draw: AnyDraw, outcome: Outcome) -> None:
        if draw.given and isinstance(draw, Draw):
            self._given = len(draw.units) / self._triples
            self._given_right = (
                sum(each.verdict is Verdict.CORRECT for each in outcome.triples.values()) / self._triples
            )
        self._counts.add(draw, outcome)
        self._voted = self._voted or bool(outcome.tallies)
        if self._voted:
            self._fit(always=draw.last)

    @property
    def unconfirmed(self) -> int:
        return self._counts.bases.get("unconfirmed", 0)

    @property
    def splits(self) -> int:
        return self._counts.bases.get("split", 0)

    @property
    def like_guesses(self) -> bool:
        return self.errors is not None and self.errors.vote_error > CHANCE and self._fitted >= PATIENCE

    @property
    def split_reach(self) -> float:
        """How far the estimate would move if every open split went the unlikelier way."""
        if not self.splits:
            return 0.0
        doubt = self.errors.split_doubt if self.errors else 1.0
        return self._leverage * doubt * self.splits / max(self.splits, self._counts.patterns.total())

    def correct(self, reading: Reading, unsure_as: Verdict = Verdict.UNSURE) -> Reading:
        """If unsure labels were counted as the verdict `unsure_as`, their share of the reading is left as it is."""
        if unsure_as is Verdict.UNSURE:
            self._unsure = reading.unsure
        if reading.mean is None or not (self.errors or self.splits):
            return reading
        errors, signal = self.errors or LabelErrors(), self.signal
        unsure = 0.0 if unsure_as is Verdict.UNSURE else self._unsure
        fixed = unsure if unsure_as is Verdict.CORRECT else 0.0
        judged = max(1 - reading.unsure, self._given) or 1.0
        fixed, voted = fixed + self._given_right / judged, 1 - unsure - self._given / judged
        mean = fixed + (reading.mean - fixed - self.offset * voted) / signal
        # The design's variance holds the noise of the labels, in so far as some of the graph is still unread.
        sampling = max(0.0, reading.variance - errors.noise * (reading.most - reading.least)) / signal**2
        variance = sampling + self._leverage**2 * errors.variance
        variance = min(variance + self.split_reach**2, (math.sqrt(variance) + self.split_reach / Z) ** 2)
        # After a census, all that can still surprise is one more wrong label.
        surprise = (reading.surprise or 1 / max(1, self._fitted) ** 2) / signal**2
        skew = reading.skew / signal + TAIL * self._leverage**3 * errors.third_moment / (variance or 1.0)
        return Reading(mean, variance, skew, surprise, unsure=reading.unsure)

    def correct_change(self, difference: Difference) -> Difference:
        """Wrong labels shrink a change by the same factor as they shrink the distance from a half."""
        mean, variance, surprise = difference[:3]
        signal = self.signal
        return difference._replace(mean=mean / signal, variance=variance / signal**2, surprise=surprise / signal**2)

    def for_groups(self) -> GroupCorrection | None:
        """None if the labels stand as they are."""
        if not (self.errors or self.splits):
            return None
        covariance, missed, passed, *_ = self.errors or LabelErrors()
        return GroupCorrection(missed, passed, self.offset, self.signal, covariance, self.split_reach)

    def note(self, raw: float | None) -> str | None:
        if self.like_guesses:
            return (
                "Votes disagree nearly as often as guesses would. Retract the careless, or answer with trusted people."
            )
        said = []
        if self.errors and raw is not None:
            said.append(f"The figure allows for wrong crowd votes; the labels as they stand give {_share(raw):.1%}.")
        if self.unconfirmed:
            said.append(f"Labels that still lack a second vote: {self.unconfirmed:,}.")
        if self.splits:
            said.append(f"Open splits, which the interval allows to go either way: {self.splits:,}.")
        return " ".join(said) or None

    @property
    def _leverage(self) -> float:
        """The questions on which one unit of the measure rests: 1 for a triple, 2(k − 1)/k for a pair of k mentions."""
        counts = self._counts
        return min(2.0, max(1.0, 2 * counts.patterns.total() / counts.mentions)) if counts.mentions else 1.0

    @property
    def signal(self) -> float:
        """The factor by which wrong labels shrink any difference in accuracy."""
        return max(LEAST_SIGNAL, 1 - self._leverage * self.errors.missed - self.errors.passed) if self.errors else 1.0

    @property
    def offset(self) -> float:
        """The share of yes labels that an accuracy of 0 would get: `passed`, unless the signal is at its floor.

        Then, as when all labels agree, it is set so that the labels' own share is still corrected to the likeliest.
        """
        if not (errors := self.errors):
            return 0.0
        return errors.passed + errors.share * (1 - self._leverage * errors.missed - errors.passed - self.signal)

    def _fit(self, always: bool) -> None:
        patterns = self._counts.patterns
        if (
            self.errors
            and patterns.total() < max(REFIT_GROWTH * self._fitted, self._fitted + REFIT_LABELS)
            and not always
        ):
            return
        self._fitted = patterns.total()
        doubted = self.unconfirmed or any(pattern.no if pattern.label else pattern.yes for pattern in patterns)
        if doubted and not all(pattern.trusted for pattern in patterns):
            self.errors = label_errors(tuple(sorted(patterns.items())))


class Corrected:
    """An estimator whose readings allow for the crowd. Whoever extends it also extends `crowd`, once."""

    def __init__(self, estimator: Estimator, crowd: CrowdErrors, unsure_as: Verdict = Verdict.UNSURE) -> None:
        self._estimator, self._crowd, self._unsure_as = estimator, crowd, unsure_as

    @property
    def stakes(self) -> list[Stake]:
        """A draw whose labels may be wrong is no fair game."""
        return [] if self._crowd.errors or self._crowd.splits else self._estimator.stakes

    def extend(self, draw: AnyDraw, outcome: Outcome) -> None:
        self._estimator.extend(draw, outcome)

    def reading(self) -> Reading:
        return self._crowd.correct(self._estimator.reading(), self._unsure_as)

    def draws_to_shrink(self, factor: float) -> float:
        return self._estimator.draws_to_shrink(factor)


def _share(value: float) -> float:
    return min(1.0, max(0.0, value))
