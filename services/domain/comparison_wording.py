"""A comparison in words, the same in the report and the terminal."""

from .comparisons import Comparison, Figure, Pairing
from .wording import points


def headline(found: Comparison, pair: Pairing) -> str:
    ahead, behind = (pair.new, pair.old) if found.difference.estimate > 0 else (pair.old, pair.new)
    return {
        "new": f"{pair.new} is better than {pair.old}.",
        "old": f"{pair.new} is worse than {pair.old}.",
        "trade-off": f"Neither wins: {ahead} is more accurate, but {behind} has more right facts.",
        "unclear": f"Neither {pair.new} nor {pair.old} is shown to be more accurate.",
        None: f"{pair.new} is being compared with {pair.old}.",
    }[found.winner]


def difference_in_words(found: Comparison) -> str:
    estimate, low, high = (points(each) for each in _ends(found.difference))
    return f"exactly {estimate} points" if low == high else f"{estimate} points ({low} to {high})"


def facts_in_words(found: Comparison, pair: Pairing) -> str:
    digits, noun = (2, "right facts per source") if pair.sources else (0, "right facts")
    estimate, low, high = (f"{each:+,.{digits}f}".replace("-", "−") for each in _ends(found.right_facts))
    return f"exactly {estimate} {noun}" if low == high else f"{estimate} {noun} ({low} to {high})"


def comparison_summary(found: Comparison | None, pair: Pairing, confidence: float) -> str:
    if found is None:
        return f"Too little has been judged to compare {pair.new} with {pair.old}."
    return (
        f"{headline(found, pair)} From {pair.old} to {pair.new}, the change in accuracy is "
        f"{difference_in_words(found)}, with {100 * confidence:g}% confidence, and that in yield is "
        f"{facts_in_words(found, pair)}."
    )


def overlap_in_words(pair: Pairing) -> str:
    return (
        f"{pair.shared:,} claims are in both graphs, {pair.only_new:,} only in {pair.new}, "
        f"and {pair.only_old:,} only in {pair.old}."
    )


def _ends(figure: Figure) -> tuple[float, float, float]:
    return figure.estimate, figure.low, figure.high
