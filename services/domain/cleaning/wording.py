"""A cleaning's result in plain words."""

from ..estimates import Stop
from ..wording import percent
from .records import JUDGE, LEARNED, Kept

_RANKINGS = {JUDGE: "the judge's verdict", LEARNED: "what the first answers taught about errors"}


def ranked_by(name: str | None) -> str:
    return _RANKINGS.get(name or LEARNED, name or "")


def kept_in_words(kept: Kept, size: int, confidence: float, stopped_by: Stop | None) -> str:
    target, level = f"{100 * kept.target:g}%", f"{100 * confidence:g}% confidence"
    part = f"{kept.triples:,} of the {size:,} triples ({percent(kept.share)})"
    if not kept.triples:
        return f"No part of the graph {'is yet' if not stopped_by else 'could be'} shown to be {target} accurate."
    if not kept.reached:
        verdict = "is not yet reached" if not stopped_by else "could not be reached"
        return (
            f"The target of {target} {verdict} for any triple that no one has checked. "
            f"Only those that people labelled correct are kept: {part}.{_REMEDIES.get(stopped_by, '')}"
        )
    if kept.triples == kept.confirmed:
        return f"Every triple was checked, and the correct ones are kept: {part}."
    said = f"Keep {part}: at least {target} of them are correct, with {level}."
    if kept.cut == size:
        return f"{said} Only those that people rejected or were unsure of are dropped."
    down_to = "" if kept.lowest_score is None else f", down to {kept.lowest_score:g}"
    said += f" They are the best by {ranked_by(kept.ranked_by)}{down_to}, corrected by people's answers."
    if kept.triples < 2 * kept.confirmed:
        said += f" Most ({kept.confirmed:,}) were checked by hand: no larger part could be shown to reach the target."
    return said + (" A larger budget may keep more." if stopped_by == "budget" else "")


_REMEDIES: dict[Stop | None, str] = {
    "budget": " Try a larger budget, a lower target or a better score.",
    "cleaned": " Try a lower target or a better score, such as a judge's.",
}
