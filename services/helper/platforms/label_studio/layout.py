"""How a task looks in Label Studio, and how to read what was chosen.

Users' text goes only into `Text` tags, which show it as it is. Choices and headers hold our own words.
"""

from ...schemas import Judgement, Task
from ..plain_text import Choice, plain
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
    """The evidence and the whole passages share a field, so that projects with any earlier config show both."""
    shown = plain(task)
    beneath = f"\n\n――― The whole text ―――\n\n{shown.passages}" if shown.passages else ""
    return {
        TASK_KEY: task.id,
        "question": shown.question,
        "subject": shown.claim,
        "evidence": shown.evidence + beneath,
        "choices": [{"value": choice.words, "alias": _alias(task, choice)} for choice in shown.choices],
    }


def judgement(task: Task, annotation: Annotation) -> Judgement | None:
    """None for a skip, a converted prediction, and anything but one of this task's choices."""
    if annotation.was_cancelled or (annotation.parent_prediction and annotation.lead_time is None):
        return None
    choices = {_alias(task, choice): choice.judgement for choice in plain(task).choices}
    for region in annotation.result or ():
        match region:
            case {"from_name": str(control), "value": {"choices": [str(alias)]}} if (
                control == CONTROL and alias in choices
            ):
                return choices[alias]
    return None


def _alias(task: Task, choice: Choice) -> str:
    """A choice is stored with its task's id, because Label Studio can give a deleted task's number to a new one."""
    return f"{choice.code}@{task.id}"
