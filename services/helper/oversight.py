"""What the owner sees of the work: who answered what, how well, and why a label is what it is."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import median

from ..domain.draws import DrawKey
from ..domain.errors import NotFound
from ..domain.inference_graphs import NONE, QuestionKey, TripleNode
from ..domain.messages import Answer
from ..domain.review import OWNER
from .inference import explanations
from .kinds import kind_of
from .schemas import Annotator, AskedTask, Conflicts, Grounds, LabelView, PlacementView, SkippedTask, Team, Vote
from .state import HelperState
from .tasks import as_task, task_id


class Votes:
    """The answers that stand, by what they are about."""

    def __init__(self, state: HelperState) -> None:
        self._state = state
        self.on: defaultdict[QuestionKey, list[Answer]] = defaultdict(list)
        for answer in state.voting.standing.values():
            self.on[answer.question.key].append(answer)

    def asked(self, keys: Iterable[QuestionKey]) -> list[AskedTask]:
        return [self._asked(self.on[about]) for about in dict.fromkeys(keys) if about in self.on]

    def grounds(self, grounds: explanations.Grounds, *broken: int) -> Grounds:
        rules = dict.fromkeys([*broken, *(step.rule for step in grounds.steps)])
        keys = [("triple", a.triple) for a in grounds.triples] + [a.question.key for a in grounds.mentions]
        return Grounds(rules=[self._state.rules[rule] for rule in rules], answers=self.asked(keys))

    def _asked(self, given: list[Answer]) -> AskedTask:
        lease = self._state.leases.tasks[given[-1].task]
        return AskedTask(task=as_task(self._state, lease), votes=[self._vote(answer) for answer in given])

    def _vote(self, answer: Answer) -> Vote:
        said = kind_of(answer.question).judgement(self._state, answer.question, answer.reply)
        return Vote.model_validate(
            {
                "task_id": task_id(self._state, answer.task),
                **said.model_dump(exclude={"seconds"}),
                **{name: getattr(answer, name) for name in ("annotator", "authority", "fault", "note", "at")},
            }
        )


def answers(state: HelperState, annotator: str | None, offset: int, limit: int) -> list[AskedTask]:
    votes = Votes(state)
    theirs = (about for about, on in reversed(votes.on.items()) if annotator in {None, *(a.annotator for a in on)})
    return votes.asked(list(theirs)[offset : offset + limit])


def skips(state: HelperState) -> list[SkippedTask]:
    noted = ((state.leases.tasks[task], note) for task, note in reversed(state.leases.skip_notes.items()))
    return [SkippedTask(task=as_task(state, lease), annotator=lease.holder, note=note) for lease, note in noted]


def conflicts(state: HelperState) -> Conflicts:
    votes = Votes(state)
    return Conflicts(
        contradicted=[votes.grounds(conflict.grounds, conflict.rule) for conflict in state.inference.conflicts()],
        disputed=votes.asked(question.key for question in state.review.disputed()),
        withdrawn_rules=[state.rules[rule] for rule in sorted(state.inference.withdrawn_rules)],
    )


def drawn_triple(state: HelperState, triple_id: str) -> tuple[DrawKey, TripleNode]:
    for key, drawn in state.inference.draws.items():
        for node in drawn.ig.triples:
            if state.triples[node.triple].id == triple_id:
                return key, node
    raise NotFound(f"This audit has drawn no triple with the id {triple_id[:64]!r}.")


def label(state: HelperState, triple_id: str) -> LabelView:
    _, node = drawn_triple(state, triple_id)
    votes, found, explanation = Votes(state), state.inference.label(node.triple), state.inference.explain(node.triple)
    grounds = votes.grounds(explanation.grounds) if explanation else Grounds(rules=[], answers=votes.asked([node.key]))
    return LabelView(
        triple=state.triples[node.triple],
        verdict=found.verdict if found else None,
        inferred=found is not None and found.rule != NONE,
        rules=grounds.rules,
        answers=grounds.answers,
    )


def placement(state: HelperState, mention_id: str) -> PlacementView:
    inference = state.inference
    mention = next((row for row in inference.entity_of if state.mentions[row].id == mention_id), None)
    if mention is None:
        raise NotFound(f"This audit has drawn no mention with the id {mention_id[:64]!r}.")
    rules, proof = inference.explain_mention(mention)
    grounds, leader = Votes(state).grounds(proof, *rules), inference.linking(mention).placement(mention)
    same_as = None if leader is None else state.mentions.get(leader)
    return PlacementView(mention=state.mentions[mention], same_as=same_as, rules=grounds.rules, answers=grounds.answers)


def team(state: HelperState) -> Team:
    by_annotator: defaultdict[str, list[Answer]] = defaultdict(list)
    for (_, annotator), answer in state.voting.standing.items():
        by_annotator[annotator].append(answer)
    standings = state.review.standings()

    def record(name: str, given: list[Answer]) -> Annotator:
        standing = standings.get(name)
        return Annotator.model_validate(
            {
                "name": name,
                "trusted": given[-1].authority != "crowd",
                "answers": len(given),
                "median_seconds": median(max(0, a.at - state.leases.tasks[a.task].at) for a in given),
                "reliability": standing.reliability if standing and standing.checked and name != OWNER else None,
                "gold_asked": standing.known_answers if standing else 0,
                "gold_right": standing.known_answers_right if standing else 0,
                "last_answer_at": given[-1].at,
            }
        )

    return Team(
        annotators=[record(*entry) for entry in by_annotator.items()],
        retracted=sorted(state.retracted),
        agreement=state.review.agreement(),
    )
