"""What a judge will cost, worked out before anything is sent."""

from statistics import fmean

from ...domain.judging import JudgeForecast
from ..state import SamplerState
from .calls import pack
from .run import WINDOW, prompt_of

WHOLE_AUDIT = 10**4
"""A demand, in draws, beyond what any allowance covers."""
CALLS_READ = 16


def forecast(state: SamplerState, host: str) -> JudgeForecast:
    assert state.judging
    claims, graph, prompt = state.judging.wanted(WHOLE_AUDIT), state.graph, prompt_of(state)
    calls = [call for first in range(0, len(claims), WINDOW) for call in pack(graph, claims[first : first + WINDOW])]
    read = calls[:: max(1, len(calls) // CALLS_READ)]
    tokens = fmean(prompt.tokens([graph.triple_card(triple) for triple in call]) for call in read) if read else 0
    return JudgeForecast(len(claims), len(calls), round(tokens * len(calls)), host)
