"""What a judge will cost, worked out before anything is sent."""

from dataclasses import replace
from statistics import fmean

from ...domain.forecast import random_sampling_seconds
from ...domain.judging import JudgeForecast
from ..state import SamplerState
from .calls import pack
from .run import WINDOW, prompt_of

WHOLE_AUDIT = 10**4
"""A demand, in draws, beyond what any allowance covers."""
CALLS_READ = 16
STRETCH_SECONDS, STRETCH_TOKENS = 80, 2_000
"""Round figures for one stretch: a person's time by the cost model, and the call that proposes its facts."""


def forecast(state: SamplerState, host: str) -> JudgeForecast:
    verdicts, plan = _verdicts(state, host), state.controls.plan
    if "completeness" not in plan.measures or plan.spec.unattended:
        return verdicts
    stretches = round(random_sampling_seconds(replace(plan, measures=("completeness",)), 0.5) / STRETCH_SECONDS)
    calls, tokens = verdicts.calls + stretches, verdicts.tokens + stretches * STRETCH_TOKENS
    return replace(verdicts, calls=calls, tokens=tokens, stretches=stretches)


def _verdicts(state: SamplerState, host: str) -> JudgeForecast:
    if not state.judging:
        return JudgeForecast(0, 0, 0, host)
    claims, graph, prompt = state.judging.wanted(WHOLE_AUDIT), state.graph, prompt_of(state)
    calls = [call for first in range(0, len(claims), WINDOW) for call in pack(graph, claims[first : first + WINDOW])]
    read = calls[:: max(1, len(calls) // CALLS_READ)]
    tokens = fmean(prompt.tokens([graph.triple_card(triple) for triple in call]) for call in read) if read else 0
    return JudgeForecast(len(claims), len(calls), round(tokens * len(calls)), host)
