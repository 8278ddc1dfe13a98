"""A stand-in for a language model, so that the demo needs no network. It reads the passage, and never a label."""

import re

from ..domain.cards import TripleCard
from ..domain.judging import JudgeVerdict

NAME = "word-matching stand-in"
NEAR = 4
"""Words between the predicate's verb and the object."""
STEM = 4
"""Letters by which two words count as forms of one."""


def judge(card: TripleCard) -> JudgeVerdict:
    """Believes a claim if the passage has its subject, its verb and its object, in that order and close together."""
    text, verb = card.passages[0].text.lower(), re.split(r" |(?<=.)(?=[A-Z])", card.predicate)[0].lower()
    subject, stem, target = (re.escape(words.lower()) for words in (card.subject, verb[:STEM], card.object))
    if not re.search(rf"\b{stem}", text):
        return JudgeVerdict(0.6, f"The passage does not say “{verb}”, so I can only guess.")
    if found := re.search(rf"{subject}.*\b{stem}\w*(\W+\w+){{0,{NEAR}}}\W+{target}", text):
        return JudgeVerdict(0.93, f"“{verb}” comes between the two names.", found[0])
    return JudgeVerdict(0.2, f"“{verb}” is in the passage, but does not lead from the subject to the object.")
