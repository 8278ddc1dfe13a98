"""From a plan and a baseline to the estimator that fits the draws."""

from collections.abc import Callable

from ...domain.baselines import Baseline, DifferenceBaseline
from ...domain.inference_graphs import Verdict
from ...domain.plans import Measure, Plan
from ...domain.ratio_baselines import RatioBaseline
from .completeness import CompletenessEstimator
from .duplicates import DuplicatesEstimator
from .estimator import Estimator
from .linking.estimator import LinkingEstimator
from .reaudit.linking import LinkingReauditEstimator
from .reaudit.ratio import CoupledLinkingEstimator, RatioEstimator
from .reaudit.triples import TripleReauditEstimator
from .triples import TripleEstimator


def make_estimator(
    plan: Plan, measure: Measure, baseline: Baseline | None, unsure_as: Verdict = Verdict.UNSURE
) -> Estimator:
    return ESTIMATORS[measure](plan, baseline, unsure_as)


def _triples(plan: Plan, baseline: Baseline | None, unsure_as: Verdict) -> Estimator:
    if isinstance(baseline, DifferenceBaseline) and baseline.triples:
        return TripleReauditEstimator(baseline.triples, baseline, unsure_as)
    if isinstance(baseline, RatioBaseline) and baseline.serves(plan):
        return RatioEstimator(plan.population.triples, baseline)
    return TripleEstimator(plan.population.triples, unsure_as)


def _linking(plan: Plan, baseline: Baseline | None, unsure_as: Verdict) -> Estimator:
    if isinstance(baseline, DifferenceBaseline) and baseline.links:
        return LinkingReauditEstimator(plan.population.linked_mentions, baseline.links, unsure_as)
    if isinstance(baseline, RatioBaseline) and baseline.linking:
        return CoupledLinkingEstimator(plan.population.linked_mentions, baseline.linking)
    return LinkingEstimator(plan.population.linked_mentions, unsure_as, wide=plan.method == 1)


ESTIMATORS: dict[Measure, Callable[[Plan, Baseline | None, Verdict], Estimator]] = {
    "triples": _triples,
    "linking": _linking,
    "duplicates": DuplicatesEstimator,
    "completeness": lambda plan, baseline, unsure_as: CompletenessEstimator(unsure_as),
}
