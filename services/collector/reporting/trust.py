"""How a judge or a score compares with people's labels, as the API gives it."""

from ...common.http.schemas import View
from ...domain.cards import TripleCard
from ...domain.inference_graphs import Verdict
from ...domain.judging import Acceptance, Usage


class Rate(View):
    """Weighted by the chances with which the labels were drawn."""

    labels: int
    mistakes: int
    """The counts are not weighted, and doubtful claims are drawn more often."""
    estimate: float | None = None
    """Null when there are too few labels to say, or a crowd's may be wrong."""
    low: float | None = None
    high: float | None = None


class JudgedClaim(View):
    triple: TripleCard
    """Without its passages."""
    value: float
    """The judge's probability, or the score."""
    reason: str = ""
    quote: str = ""
    label: Verdict | None = None


class Predictor(View):
    name: str
    cutoff: float
    """It accepts a claim from this value upwards."""
    accepts: Acceptance | None
    """Its own estimate. Null for a score that is not between 0 and 1, which is cut at its median."""
    accepts_wrong: Rate
    """Among the claims that are wrong."""
    rejects_right: Rate
    ranking: float | None
    """How often it puts a right claim above a wrong one (AUC). 0.5 is no better than chance."""
    disagreed: int
    disagreements: list[JudgedClaim]
    """The starkest first. For a score, only the first ten."""


class Saving(View):
    """Against a simple random sample with as narrow an interval. Rules and the design share the credit."""

    questions: int
    """About triples, that people answered."""
    random_questions: int
    seconds: float
    """The difference, at this audit's mean time for a question. Negative if random sampling takes fewer."""


class Trust(View):
    judge: Predictor | None
    note: str | None = None
    """What the rates are of, if not of the whole graph; or why they are left out."""
    usage: Usage | None
    scores: list[Predictor]
    saving: Saving | None
    """Only for a finished estimate that started with no labels. Not for a gate, an anytime interval or a cleaning."""
