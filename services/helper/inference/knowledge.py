"""What one audit's answers prove (Qi et al., section 3): unit propagation over clauses, with links as premises.

Each inference keeps the clause that made it. When an answer goes or changes, whatever rested on it is deleted and then
derived again from what is left, so a correction costs no more than it touches.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from ...domain.inference_graphs import InferenceGraph, Label, TripleNode, Verdict
from ...domain.questions import CANNOT_TELL, NEW_ENTITY, MentionQuestion, Question, Reply
from .clauses import Clause, Link, Literal, as_clause
from .explanations import Explanation, Grounds, RuleConflict, Step, TripleAnswer
from .linking import Group, LinkingGraph, MentionAnswer

NodeQuestion = TripleNode | MentionQuestion
"""The questions that rules can touch."""

VERDICTS = {True: Verdict.CORRECT, False: Verdict.INCORRECT}
_ANSWERED: dict[Reply, Label] = {verdict: Label(verdict) for verdict in Verdict}


class Knowledge:
    def __init__(self) -> None:
        self.labels: dict[int, Label] = {}
        self.distrusted: set[int] = set()
        """The rules that settle nothing: those that answers contradict, and those that the owner has withdrawn."""
        self.withdrawn_rules: set[int] = set()
        self.revisions = 0
        """How often something once known was taken back."""
        self._reasons: dict[int, Clause] = {}
        self._separations: set[Clause] = set()
        """The clauses that proved a link wrong."""
        self._conflicts: list[RuleConflict] = []
        self._clauses: set[Clause] = set()
        self._of_triple: dict[int, list[Clause]] = {}
        self._of_mention: dict[int, list[Clause]] = {}
        self._of_entity: dict[int, list[Clause]] = {}
        self._of_rule: dict[int, list[Clause]] = {}
        self.entity_of: dict[int, int] = {}
        self._relabelled: list[int] = []
        self._moved: list[int] = []
        """The triples and mentions that the change in progress has touched."""
        self.entities: defaultdict[int, LinkingGraph] = defaultdict(partial(LinkingGraph, self._moved))
        self._new_entities = self._known_entities = 1.0

    def label(self, triple: int) -> Label | None:
        return self.labels.get(triple)

    def reply(self, question: Question) -> Reply | None:
        """The settled answer on a triple or mention, if a person gave one."""
        if isinstance(question, TripleNode):
            label = self.labels.get(question.triple)
            return label.verdict if label and question.triple not in self._reasons else None
        if not isinstance(question, MentionQuestion):
            return None
        answer = self.entities[question.node.entity].answers.get((question.key, question.options))
        return answer.reply if answer else None

    def settles(self, question: Question) -> bool:
        """Whether the question needs no more votes, whatever they have been, because a rule has labelled its triple."""
        kind, row = question.key
        return kind == "triple" and row in self._reasons

    def linking(self, mention: int) -> LinkingGraph:
        return self.entities[self.entity_of[mention]]

    def conflicts(self) -> list[RuleConflict]:
        return list(self._conflicts)

    @property
    def novelty(self) -> float:
        """The weight of "a new entity" against one placed mention: a Chinese restaurant's concentration, by moments."""
        return self._new_entities / self._known_entities

    def _decide(self, question: NodeQuestion, reply: Reply) -> None:
        if isinstance(question, TripleNode):
            self._decide_triple(question.triple, _ANSWERED[reply])
        else:
            assert isinstance(reply, int)
            self._decide_mention(MentionAnswer(question, reply))

    def _withdraw(self, questions: Iterable[NodeQuestion]) -> None:
        doubted, entities = [], set()
        for question in questions:
            if self.reply(question) is None:
                continue
            if isinstance(question, TripleNode):
                doubted += self._unlabel(question.triple)
            else:
                del self.entities[question.node.entity].answers[question.key, question.options]
                entities.add(question.node.entity)
        for entity in sorted(entities):
            doubted += self._revise_entity(entity)
        self._propagate(doubted)

    def explain(self, triple: int) -> Explanation | None:
        label = self.labels.get(triple)
        return label and Explanation(triple, label.verdict, label.rule, self._grounds([triple], []))

    def explain_mention(self, mention: int) -> tuple[list[int], Grounds]:
        """The rules that set its group apart from others, and the answers behind those and behind the group itself."""
        linking = self.linking(mention)
        members = set(linking.group(mention).members)
        clauses = sorted(
            (clause for clause in self._separations if any(members.intersection(link) for link in clause.links)),
            key=lambda clause: clause.literals,
        )
        links = [
            link for clause in clauses for link in clause.links if len({*map(self.linking(link[0]).group, link)}) == 1
        ]
        grounds = self._grounds(
            list(dict.fromkeys(triple for clause in clauses for triple, _ in clause.literals)), links
        )
        own = [answer for answer in linking.answers.values() if answer.question.node.mention in members]
        return [clause.rule for clause in clauses], replace(grounds, mentions=(*own, *grounds.mentions))

    def remainder(self, clause: Clause) -> tuple[list[Literal], list[Link]] | None:
        """The literals and links of a clause that are still open; None if it can prove nothing any more."""
        if clause.rule in self.distrusted:
            return None
        literals = []
        for literal in clause.literals:
            label = self.labels.get(literal[0])
            if label is None:
                literals.append(literal)
            elif label.verdict is not VERDICTS[not literal[1]]:
                return None
        links: dict[frozenset[Group], Link] = {}
        for link in clause.links:
            first, second = map(self.linking(link[0]).group, link)
            if second in first.apart:
                return None
            if first is not second:
                links[frozenset((first, second))] = link
        return literals, list(links.values())

    def _learn(self, ig: InferenceGraph) -> list[Clause]:
        """Take in an inference graph's mentions and rule instances, and return its clauses."""
        for node in ig.mentions:
            self.entity_of[node.mention] = node.entity
            if node.scored:
                self.entities[node.entity].score(node)
        clauses = [clause for clause in dict.fromkeys(map(as_clause, ig.instances)) if clause and self._usable(clause)]
        fresh = [clause for clause in clauses if clause not in self._clauses]
        for clause in fresh:
            self._clauses.add(clause)
            self._of_rule.setdefault(clause.rule, []).append(clause)
            for triple, _ in clause.literals:
                self._of_triple.setdefault(triple, []).append(clause)
            for link in clause.links:
                self._of_entity.setdefault(self.entity_of[link[0]], []).append(clause)
                for mention in link:
                    self._of_mention.setdefault(mention, []).append(clause)
        self._propagate(fresh)
        return clauses

    def _usable(self, clause: Clause) -> bool:
        """Mentions of different entities are never compared, so such a premise can never be confirmed."""
        return all(self.entity_of[first] == self.entity_of[second] for first, second in clause.links)

    def _decide_triple(self, triple: int, label: Label) -> None:
        earlier = self.labels.get(triple)
        if earlier is not None and earlier.verdict is not label.verdict:
            pending = self._unlabel(triple)
        else:
            self._reasons.pop(triple, None)
            pending = self._of_triple.get(triple, [])
        self.labels[triple] = label
        self._relabelled.append(triple)
        if pending:
            self._propagate(pending)

    def _decide_mention(self, answer: MentionAnswer) -> None:
        entity = answer.question.node.entity
        linking = self.entities[entity]
        if linking.answers.get((answer.question.key, answer.question.options)) == answer:
            return
        self._count_novelty(answer.question, answer.reply)
        joined = linking.record(answer)
        if joined is None:
            self._propagate(self._revise_entity(entity))
        else:
            self._propagate(clause for mention in joined for clause in self._of_mention.get(mention, ()))

    def _count_novelty(self, question: MentionQuestion, reply: int) -> None:
        if reply == NEW_ENTITY:
            self._new_entities += 1
        elif reply != CANNOT_TELL:
            group = self.entities[question.node.entity].group
            self._known_entities += 1 / sum(len(group(node.mention).members) for node in question.candidates)

    def _withdraw_rule(self, rule: int) -> None:
        self.withdrawn_rules.add(rule)
        self._conflicts = [conflict for conflict in self._conflicts if rule not in conflict.rules]
        trusted_again = self._drop_conflicts(lambda _: False)
        self._propagate(self._retract(self._of_rule.get(rule, [])) + trusted_again)

    def _propagate(self, clauses: Iterable[Clause]) -> None:
        pending = deque(clauses)
        while pending:
            clause = pending.popleft()
            match self.remainder(clause):
                case [(triple, correct)], []:
                    self.labels[triple] = Label(VERDICTS[correct], clause.rule)
                    self._reasons[triple] = clause
                    self._relabelled.append(triple)
                    pending += self._of_triple[triple]
                case [], [(first, second)]:
                    self.linking(first).separate(first, second)
                    self._separations.add(clause)
                case [], []:
                    pending += self._distrust(clause)

    # Each of the next five takes something back, and returns the clauses to look at again.

    def _distrust(self, broken: Clause) -> list[Clause]:
        conflict = RuleConflict(broken.rule, self._grounds([triple for triple, _ in broken.literals], broken.links))
        self._conflicts.append(conflict)
        self.distrusted |= conflict.rules
        return self._retract([clause for rule in sorted(conflict.rules) for clause in self._of_rule[rule]])

    def _unlabel(self, triple: int) -> list[Clause]:
        del self.labels[triple]
        self._reasons.pop(triple, None)
        self._relabelled.append(triple)
        trusted_again = self._drop_conflicts(lambda grounds: any(answer.triple == triple for answer in grounds.triples))
        return self._retract(self._of_triple.get(triple, [])) + trusted_again

    def _revise_entity(self, entity: int) -> list[Clause]:
        linking = self.entities[entity]
        linking.rebuild()
        trusted_again = self._drop_conflicts(
            lambda grounds: any(a.question.node.entity == entity for a in grounds.mentions)
        )
        return self._retract(self._of_entity.get(entity, [])) + trusted_again

    def _drop_conflicts(self, is_void: Callable[[Grounds], bool]) -> list[Clause]:
        """Drop the conflicts whose answers have changed: an undone slip must not cost the audit a rule."""
        self._conflicts = [conflict for conflict in self._conflicts if not is_void(conflict.grounds)]
        before = self.distrusted
        self.distrusted = self.withdrawn_rules.union(*(conflict.rules for conflict in self._conflicts))
        return [clause for rule in sorted(before - self.distrusted) for clause in self._of_rule[rule]]

    def _retract(self, clauses: list[Clause]) -> list[Clause]:
        """Delete what these clauses inferred, and what was inferred from that."""
        self.revisions += 1
        doubted = list(clauses)
        entities: set[int] = set()
        for clause in doubted:
            for triple, _ in clause.literals:
                if self._reasons.get(triple) == clause:
                    del self._reasons[triple], self.labels[triple]
                    self._relabelled.append(triple)
                    doubted += self._of_triple[triple]
            if clause in self._separations:
                self._separations.remove(clause)
                entities.update(self.entity_of[first] for first, _ in clause.links)
        for entity in sorted(entities):
            self.entities[entity].rebuild()
            doubted += self._of_entity[entity]
        return doubted

    def _grounds(self, triples: list[int], links: Iterable[Link]) -> Grounds:
        steps, answers = [], []
        confirmed, seen = dict.fromkeys(links), set(triples)
        for triple in triples:
            verdict, clause = self.labels[triple].verdict, self._reasons.get(triple)
            if clause is None:
                answers.append(TripleAnswer(triple, verdict))
                continue
            premises = tuple(other for other, _ in clause.literals if other != triple)
            steps.append(Step(triple, verdict, clause.rule, premises, clause.links))
            confirmed.update(dict.fromkeys(clause.links))
            triples.extend(premise for premise in premises if premise not in seen)
            seen.update(premises)
        mentions = dict.fromkeys(answer for link in confirmed for answer in self.linking(link[0]).path(*link))
        return Grounds(tuple(steps), tuple(answers), tuple(mentions))
