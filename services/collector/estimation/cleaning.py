"""The draws of an audit that cleans: which cut they show to be accurate enough, and when more would add little."""

from collections.abc import Mapping
from dataclasses import replace

from ...domain.cleaning.curve import Curve
from ...domain.cleaning.cuts import USUAL_DRAWS, Sample, Seen, cut_sizes
from ...domain.cleaning.records import CurvePoint, Kept, Ranking
from ...domain.cleaning.stages import PILOT_ANSWERED, WHOLE_GRAPH, pilot_size
from ...domain.draws import AnyDraw, Draw
from ...domain.estimates import Estimate
from ...domain.inference_graphs import Outcome, Verdict
from ...domain.normal import z_score
from ...domain.plans import Plan
from .stopping.series import Series

TEST_EVERY = 10
"""Draws. Testing at each would take ten times as long, to save five answers."""
FEWEST_DRAWS = 100
"""After the pilot, before a forecast may end the audit."""
WORTH_DOUBLING, WORTH_BUDGETED = 2.0, 0.2
"""In margins: by what part twice the answers must enlarge what is kept, without a budget and within one."""
MOST_DRAWS = 2.5
"""Without a budget, over the square of the margin: 1,000 by default."""
HOPE = 1.0
"""Standard errors of luck that the forecast allows for, so that a poor start does not end the audit."""


def cleaning_batch_end(plan: Plan, draws: Mapping[int, AnyDraw], outcomes: Mapping[int, Outcome], most: int) -> int:
    """The first draw to leave out of a batch. The pilot goes out alone, since the later draws depend on its answers."""
    ranked = any(isinstance(draw, Draw) and draw.ranking for draw in draws.values())
    if len(outcomes) < PILOT_ANSWERED * pilot_size(plan) and not ranked:
        return min(pilot_size(plan), len(outcomes) + most)
    return len(outcomes) + min(most, USUAL_DRAWS // 2)


class CleaningSeries(Series):
    """The accuracy of the whole graph comes from the pilot alone, since later draws have no weight in it."""

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan, "triples")
        assert plan.spec.keep_accuracy
        self._plan, self._target = plan, plan.spec.keep_accuracy
        self._sizes = cut_sizes(plan.population.triples)
        self._risks = (0.0,) * (len(self._sizes) - 1) + (WHOLE_GRAPH * (1 - plan.spec.confidence),)
        self._ranking: Ranking | None = None
        self._seen: list[Seen] = []
        self._shown = -1
        self._kept = Kept(self._target, 0, 0.0, None, 0, 0)
        self.late: list[tuple[AnyDraw, Outcome]] = []
        """The completed draws beyond those that it rests on."""

    def extend(self, draw: AnyDraw, outcome: Outcome) -> None:
        assert isinstance(draw, Draw)
        super().extend(draw, outcome)
        if ranking := draw.ranking:
            self._ranking, self._sizes, self._risks = ranking, ranking.sizes, ranking.risks
            self._seen = [seen._replace(band=band) for seen, band in zip(self._seen, ranking.pilot_bands, strict=True)]
        band, widest = draw.place[:2] if draw.place else (len(self._sizes) - 1, -1)
        self._seen.append(Seen(band, outcome.triples[draw.units[0].triple].verdict != Verdict.CORRECT, widest))
        if self.stopped_by == "margin":
            self.stopped_by = None
        if self.stopped_by or self.count % TEST_EVERY == 0:
            sample = Sample(self._sizes, self._seen)
            self._shown, self._kept = self._test(sample)
            if not self.stopped_by and self._has_enough(sample):
                self.stopped_by = "cleaned"

    def estimate(self, out_of_budget: bool) -> Estimate:
        result = super().estimate(out_of_budget)
        untested = out_of_budget and not self.stopped_by and self.count % TEST_EVERY
        kept = self._test(Sample(self._sizes, self._seen))[1] if untested else self._kept
        result.kept = self._with_late(kept) if result.stopped_by else kept
        return result

    def _with_late(self, kept: Kept) -> Kept:
        """A late label shows nothing of a cut, but its own triple is kept or dropped by it."""
        triples, confirmed, size = kept.triples, kept.confirmed, self._sizes[-1]
        for draw, outcome in self.late:
            assert isinstance(draw, Draw)
            right = outcome.triples[draw.units[0].triple].verdict == Verdict.CORRECT
            band = draw.place[0] if self._ranking and draw.place else -1
            triples, confirmed = triples + right - (self._sizes[band] <= kept.cut), confirmed + right
        accuracy = (kept.accuracy or 1.0) if triples else None
        return replace(kept, triples=triples, share=triples / size, confirmed=confirmed, accuracy=accuracy)

    def draws_to_go(self) -> float:
        return max(FEWEST_DRAWS, USUAL_DRAWS - self.count)

    def curve(self) -> list[CurvePoint]:
        """Empty during the pilot."""
        if not self._ranking:
            return []
        sample, z = Sample(self._sizes, self._seen), z_score(self._plan.spec.confidence)
        curve = Curve(sample)
        columns = (sample.kept / self._sizes[-1], curve.accuracy(), curve.accuracy(z), curve.accuracy(-z))
        points = zip(*(column.round(4).tolist() for column in columns), strict=True)
        return [CurvePoint(*point) for point in dict.fromkeys(points) if point[0]]

    def _test(self, sample: Sample) -> tuple[int, Kept]:
        """A cut stays shown, since each further label can only make its kept part more accurate."""
        ranking, size = self._ranking, self._sizes[-1]
        shown = sample.largest_shown(self._target, self._risks, ranking.planned if ranking else USUAL_DRAWS)
        shown = max(self._shown, shown if ranking or shown == len(self._sizes) - 1 else -1)
        by, right = ranking.by if ranking else None, sample.right
        triples, unchecked = int(sample.kept[shown]), int(sample.unlabelled[shown])
        # A cut that would pass were all its unchecked triples wrong only dilutes the checked ones.
        if shown < 0 or (self._sizes[shown] < size and unchecked <= (1 - self._target) * triples):
            return shown, Kept(self._target, right, right / size, 1.0 if right else None, right, 0, by)
        guess = float(Curve(sample).accuracy()[shown]) if ranking else 1 - unchecked / size * (1 - right / self.count)
        accuracy = max(self._target, round(guess, 3)) if triples else None
        lowest = ranking.lowest[shown] if ranking else None
        return shown, Kept(self._target, triples, triples / size, accuracy, right, self._sizes[shown], by, lowest)

    def _has_enough(self, sample: Sample) -> bool:
        if self._shown == len(self._sizes) - 1:
            return True
        if not self._ranking or self.count < len(self._ranking.pilot_bands) + FEWEST_DRAWS:
            return False
        spec, margin = self._plan.spec, self._plan.margin("triples")
        more = max(USUAL_DRAWS, self.count)
        reach = Curve(sample).within_reach(self._target, spec.confidence, more, HOPE)
        hoped = int(sample.kept[reach]) if reach >= 0 else 0
        gain = hoped - self._kept.triples
        if spec.budget.answers or spec.budget.seconds or spec.budget.money:
            return gain <= WORTH_BUDGETED * margin * hoped
        # Any triple can be kept by checking it, so only a gain beyond one for each answer counts.
        return gain - more <= WORTH_DOUBLING * margin * hoped or self.count >= MOST_DRAWS / margin**2
