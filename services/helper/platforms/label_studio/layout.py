"""How a task looks in Label Studio, and how to read what was chosen.

Users' text goes only into `Text` tags, which show it as it is. Choices and headers hold our own words.
"""

from itertools import pairwise

from ....domain.cards import MentionCard, Passage
from ....domain.inference_graphs import Verdict
from ...schemas import Judgement, Task, TripleTask
from .api import Annotation, Json

CONTROL = "kgaudit_reply"
TASK_KEY = "kgaudit_task"

CONFIG = f"""<View>
  <Header value="$question" size="4"/>
  <Text name="subject" value="$subject"/>
  <Choices name="{CONTROL}" toName="subject" value="$choices" choice="single-radio" required="true"/>
  <Text name="evidence" value="$evidence"/>
</View>"""


def task_data(task: Task) -> Json:
    if isinstance(task, TripleTask):
        triple = task.triple
        question = "Is this correct?"
        claim = "  →  ".join(filter(None, (triple.subject, triple.predicate, triple.object)))
        subject = "\n".join(filter(None, (claim, triple.description)))
        evidence = [_quoted(passage) for passage in triple.passages]
    else:
        question = "Is this mention the same thing as one of the candidates?"
        subject = task.mention.surface
        evidence = [_in_context("Mention", task.mention)]
        evidence += [_in_context(f"Candidate {n}", card) for n, card in enumerate(task.candidates, 1)]
    choices = [{"value": words, "alias": alias} for alias, (words, _) in _choices(task).items()]
    return {
        TASK_KEY: task.id,
        "question": question,
        "subject": subject,
        "evidence": "\n\n".join(evidence),
        "choices": choices,
    }


def judgement(task: Task, annotation: Annotation) -> Judgement | None:
    """None for a skip, a converted prediction, and anything but one of this task's choices."""
    if annotation.was_cancelled or (annotation.parent_prediction and annotation.lead_time is None):
        return None
    choices = _choices(task)
    for region in annotation.result or ():
        match region:
            case {"from_name": str(control), "value": {"choices": [str(alias)]}} if (
                control == CONTROL and alias in choices
            ):
                return choices[alias][1]
    return None


def _choices(task: Task) -> dict[str, tuple[str, Judgement]]:
    """A choice is stored with its task's id, because Label Studio can give a deleted task's number to a new one."""
    if isinstance(task, TripleTask):
        offered = {verdict.value: (verdict.value.capitalize(), Judgement(verdict=verdict)) for verdict in Verdict}
    else:
        offered = {
            **{
                f"candidate-{n}": (f"Same as candidate {n}", Judgement(same_as=card.id))
                for n, card in enumerate(task.candidates, 1)
            },
            "new": ("Something else", Judgement(same_as=None)),
            "unsure": ("Unsure", Judgement(verdict=Verdict.UNSURE)),
        }
    return {f"{name}@{task.id}": choice for name, choice in offered.items()}


def _in_context(title: str, card: MentionCard) -> str:
    return "\n".join([f"{title}: {card.surface}", *map(_quoted, card.passages)])


def _quoted(passage: Passage) -> str:
    """The passage with its spans in ⟦brackets⟧, and its source."""
    text = passage.text
    cuts = sorted({0, len(text), *(edge for span in passage.spans for edge in (span.start, span.end))})
    pieces = (
        f"⟦{text[start:end]}⟧" if any(span.start <= start < span.end for span in passage.spans) else text[start:end]
        for start, end in pairwise(cuts)
    )
    return f"{''.join(pieces)} [{passage.source[:200]}]".strip()
