"""A judge's cost, progress and record in lines for a terminal."""

from collections.abc import Iterator

from ...collector.reporting.trust import Predictor, Rate, Trust
from ...domain.judge_wording import acceptance_in_words, usage_in_words
from ...domain.judging import JudgeForecast, JudgeStatus
from ...domain.plans import JudgeSpec
from ...domain.wording import duration, percent


def forecast_line(judge: JudgeSpec, forecast: JudgeForecast) -> str:
    read = (
        [f"up to {forecast.claims:,} claims with their passages"] if forecast.claims or not forecast.stretches else []
    )
    read += [f"about {forecast.stretches:,} stretches of the sources with their claims"] * bool(forecast.stretches)
    return (
        f"The judge {judge.model} will read {' and '.join(read)}, sent to "
        f"{forecast.host}: about {forecast.calls:,} calls and {forecast.tokens:,} tokens, less what is cached."
    )


def settings_line(judge: JudgeSpec) -> str:
    caps = [f"{cap:,} {noun}" for cap, noun in ((judge.max_calls, "calls"), (judge.max_tokens, "tokens")) if cap]
    capped = f"capped at {' and '.join(caps)}" if caps else "with no cap (--max-judge-calls, --max-judge-tokens)"
    return f"Its judge is {judge.model}, {capped}."


def progress_line(judge: JudgeStatus) -> str:
    to_go = f", {judge.pending:,} to go" if judge.pending and judge.state == "working" else ""
    if not judge.judged and not to_go:  # one that only suggests missed facts judges no claim
        return f"Judge: {usage_in_words(judge.usage)}"
    return f"Judge: {judge.judged:,} claims judged{to_go} ({usage_in_words(judge.usage)})"


def trust_lines(trust: Trust) -> Iterator[str]:
    for predictor in filter(None, (trust.judge, *trust.scores)):
        yield _record(predictor)
    if trust.note:
        yield trust.note
    if trust.judge and trust.saving and trust.saving.seconds > 0:
        yield (
            f"People answered {trust.saving.questions:,} questions where random sampling takes about "
            f"{trust.saving.random_questions:,}, which saved about {duration(trust.saving.seconds)}."
        )


def _record(predictor: Predictor) -> str:
    own = f"alone says {acceptance_in_words(predictor.accepts)}. It " if predictor.accepts else ""
    wrong, right = _rate(predictor.accepts_wrong), _rate(predictor.rejects_right)
    return f"{predictor.name} {own}accepts {wrong} of the wrong claims, and rejects {right} of the right ones."


def _rate(rate: Rate) -> str:
    if rate.estimate is None or rate.low is None or rate.high is None:
        return "an unknown share"
    return f"{percent(rate.estimate)} ({percent(rate.low)} to {percent(rate.high)})"
