"""A comparison in words, the same in the report and the terminal."""

from dataclasses import astuple

from .comparisons import Comparison, Pairing
from .estimates import Estimate, Stop
from .wording import STOPS, in_points, with_interval


def headline(found: Comparison, pair: Pairing) -> str:
    ahead, behind = (pair.new, pair.old) if found.difference.estimate > 0 else (pair.old, pair.new)
    return {
        "new": f"{pair.new} is better than {pair.old}.",
        "old": f"{pair.new} is worse than {pair.old}.",
        "trade-off": f"Neither wins: {ahead} is more accurate, but {behind} has more right facts.",
        "unclear": f"Neither {pair.new} nor {pair.old} is shown to be more accurate.",
        None: f"{pair.new} is being compared with {pair.old}.",
    }[found.winner]


def comparison_stop(stop: Stop) -> str:
    return "the difference was clear" if stop == "decided" else STOPS[stop]


def side_by_side(found: Comparison, pair: Pairing) -> list[tuple[str, str, str, str]]:
    """A table, with its header."""
    accuracies = found.old_accuracy, found.new_accuracy
    old, new = (with_interval(Estimate(each.estimate, each.low, each.high, 0)) for each in accuracies)
    facts = (f"about {each:,.{2 if pair.sources else 0}f}" for each in (found.old_facts, found.new_facts))
    return [
        ("", pair.old, pair.new, "Change"),
        (
            "Triples",
            f"{pair.only_old + pair.shared:,}",
            f"{pair.only_new + pair.shared:,}",
            _signed(pair.only_new - pair.only_old, 0),
        ),
        ("Accuracy", old, new, in_points(found.difference)),
        (_facts_noun(pair).capitalize(), next(facts), next(facts), _facts_change(found, pair)),
    ]


def comparison_summary(found: Comparison | None, pair: Pairing, confidence: float) -> str:
    if found is None:
        return f"Too little has been judged to compare {pair.new} with {pair.old}."
    return (
        f"{headline(found, pair)} From {pair.old} to {pair.new}, accuracy changes by {in_points(found.difference)}, "
        f"and {_facts_noun(pair)} by {_facts_change(found, pair)}, with {100 * confidence:g}% confidence."
    )


def overlap_in_words(pair: Pairing) -> str:
    return (
        f"{pair.shared:,} claims are in both graphs, {pair.only_new:,} only in {pair.new}, "
        f"and {pair.only_old:,} only in {pair.old}."
    )


def _facts_noun(pair: Pairing) -> str:
    return "right facts per source" if pair.sources else "right facts"


def _facts_change(found: Comparison, pair: Pairing) -> str:
    estimate, low, high = (_signed(each, 2 if pair.sources else 0) for each in astuple(found.right_facts))
    return f"exactly {estimate}" if found.right_facts.low == found.right_facts.high else f"{estimate} ({low} to {high})"


def _signed(number: float, digits: int) -> str:
    return f"{number:+,.{digits}f}".replace("-", "−")
