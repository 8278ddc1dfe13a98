"""Votes in, decisions out. A decision is counted again only when a vote on its own question comes or goes."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...domain.facts import FactsQuestion
from ...domain.inference_graphs import Basis, QuestionKey, Tally
from ...domain.messages import Answer
from ...domain.questions import Question, Reply, agree
from ...domain.review import Authority, ReviewPolicy
from ...domain.standalone import StandaloneQuestion
from .counts import middle, near
from .reliability import Mark, Reliability, abstains, is_yes, mark

BallotKey = tuple[QuestionKey, frozenset[Reply]]

OFTEN_SPLIT, PAIRS_TO_TELL = 0.1, 20
"""A crowd is weak if this share of pairs of votes differ, in at least this many. A vote is then wrong 1 time in 19."""
MANY_SPLITS, FEWEST_SPLITS = 0.6, 3
"""Splits could hide many questions of the rarer reply if there are this many for each on which two votes gave it."""
RARE_LEAD = 4
"""That reply must then lead by so many votes. Nothing else shows as cheaply how often voters miss it."""


def ballot_key(question: Question) -> BallotKey:
    """Votes are counted together only if they chose among the same options."""
    return question.key, question.options


class Vote(NamedTuple):
    annotator: str
    reply: Reply
    """As it is counted. Replies that agree without being equal are all counted as one of them."""
    authority: Authority
    given: Reply


@dataclass(slots=True)
class Ballot:
    question: Question
    votes: dict[str, Vote] = field(default_factory=dict)
    """One for each annotator, the latest last."""
    decision: Reply | None = None
    marks: list[Mark] = field(default_factory=list)
    """What the decision says of its voters."""
    opening: tuple[str, int] | None = None
    """Its kind, and how many of its first two crowd votes were yes."""


@dataclass(frozen=True, slots=True)
class Standing:
    """One annotator's record."""

    votes: int
    checked: int
    """Votes that could be set against someone else's, or against a known answer."""
    reliability: float
    """Balanced accuracy: 1 is never wrong, and 0.5 is no better than always giving the same reply."""
    known_answers: int
    known_answers_right: int


class Review:
    def __init__(self, policy: ReviewPolicy, measures_errors: bool = False) -> None:
        """If the audit `measures_errors`, a weak crowd gives further votes where they show how it errs.

        In simulation that saves a sixth to a half of all votes. A policy laxer than the default is left as it is.
        """
        self.policy = policy
        self._probes = measures_errors and policy.certainty >= ReviewPolicy().certainty
        self._ballots: dict[BallotKey, Ballot] = {}
        self._about: defaultdict[QuestionKey, list[Ballot]] = defaultdict(list)
        self._disputed: dict[BallotKey, Question] = {}
        self._reliability = Reliability()
        self._known: defaultdict[str, dict[BallotKey, Mark]] = defaultdict(dict)
        self._cast: Counter[str] = Counter()
        self._pairs: Counter[bool] = Counter()
        """Pairs of votes on one question, by whether they agree."""
        self._openings: Counter[tuple[str, int] | None] = Counter()

    def cast(self, question: Question, annotator: str, reply: Reply, authority: Authority) -> None:
        """Count a vote, in place of any that this annotator gave before."""
        if (ballot := self._ballots.get(key := ballot_key(question))) is None:
            ballot = self._ballots[key] = Ballot(question)
            self._about[question.key].append(ballot)
        self._remove(ballot, annotator)
        for other in ballot.votes.values():
            self._pairs[agree(question, other.reply, reply)] += 1
        self._cast[annotator] += 1
        ballot.votes[annotator] = Vote(annotator, reply, authority, reply)
        self._count(ballot)

    def retract(self, question: Question, annotator: str) -> None:
        """Take back this annotator's vote on a question, and their result on it as a gold question."""
        key = ballot_key(question)
        if known := self._known[annotator].pop(key, None):
            self._reliability.add([known], -1)
        if (ballot := self._ballots.get(key)) and annotator in ballot.votes:
            self._remove(ballot, annotator)
            self._count(ballot)

    def recount_undecided(self) -> list[Question]:
        """Weigh the open questions by today's reliabilities, and return those that this settles."""
        undecided = [ballot for ballot in self._ballots.values() if ballot.decision is None and len(ballot.votes) > 1]
        for ballot in undecided:
            self._count(ballot)
        return [ballot.question for ballot in undecided if ballot.decision is not None]

    def known_answer(self, question: Question, annotator: str, reply: Reply, truth: Reply) -> None:
        """A gold question bears on the annotator's reliability, and on no label."""
        key = ballot_key(question)
        if not (abstains(reply) or abstains(truth) or key in self._known[annotator]):
            right = near(reply, truth) if isinstance(question, FactsQuestion) else agree(question, reply, truth)
            known = self._known[annotator][key] = mark(annotator, truth if right else reply, truth)
            self._reliability.add([known])

    def decision(self, question: Question) -> Reply | None:
        """What the votes have settled, if anything."""
        ballot = self._ballots.get(ballot_key(question))
        return ballot.decision if ballot else None

    def leading_reply(self, question: Question) -> Reply:
        """The commonest reply that is not unsure, if there is one. Between equals, the more reliable voters'."""
        replies = [vote.reply for vote in self.votes(question)]
        if isinstance(question, FactsQuestion) and not all(map(abstains, replies)):
            return middle(replies)[0]
        definite = {vote.annotator: vote.reply for vote in self.votes(question) if not abstains(vote.reply)}
        chances = self._reliability.posterior(question, definite)
        return max(chances, key=lambda reply: (replies.count(reply), chances[reply]), default=replies[0])

    def basis(self, question: Question) -> Basis:
        """Three votes say how a split tends to fall, even if they do not settle it. Two do not."""
        ballot = self._ballots[ballot_key(question)]
        replies = [vote.reply for vote in ballot.votes.values()]
        if any(vote.authority != "crowd" for vote in ballot.votes.values()):
            return "trusted"
        if len(replies) < self.policy.min_votes:
            return "unconfirmed"
        if isinstance(question, FactsQuestion):  # either of two lists is a fair count, so neither holds up the audit
            return "crowd"
        still_open = ballot.decision is None or ballot_key(question) in self._disputed
        return "split" if still_open and len(replies) == len(set(replies)) == 2 else "crowd"

    def tallies(
        self, about: QuestionKey, labels: Mapping[BallotKey, Reply], tests: Sequence[Answer]
    ) -> tuple[Tally, ...]:
        """The crowd's votes, with its answers to gold questions, on each labelled question about one thing."""
        tallies = []
        for ballot in self._about[about]:
            key = ballot_key(ballot.question)
            replies = [vote.reply for vote in ballot.votes.values() if vote.authority == "crowd"]
            replies += [test.reply for test in tests if ballot_key(test.question) == key]
            if replies and (label := labels.get(key)) is not None:
                said = Counter(is_yes(reply) for reply in replies if not abstains(reply))
                verdict = None if abstains(label) else is_yes(label)
                tallies.append(Tally(about, said[True], said[False], verdict, self.basis(ballot.question)))
        return tuple(tallies)

    def votes(self, question: Question) -> list[Vote]:
        ballot = self._ballots.get(ballot_key(question))
        return list(ballot.votes.values()) if ballot else []

    def voters(self, question: Question) -> list[str]:
        return [vote.annotator for vote in self.votes(question)]

    def votes_wanted(self, question: Question) -> int:
        """How many crowd votes are sure to be needed, and so how many leases may be out at once."""
        ballot = self._ballots.get(ballot_key(question))
        if ballot is None:
            return self.policy.min_votes
        return 0 if ballot.decision is not None else max(1, self.policy.min_votes - len(ballot.votes))

    def disputed(self) -> list[Question]:
        """Questions on which trusted people disagree, or the crowd does and has not reached the policy's certainty."""
        return list(self._disputed.values())

    def standings(self) -> dict[str, Standing]:
        return {
            name: Standing(
                self._cast[name],
                self._reliability.checked(name),
                self._reliability.of(name),
                len(self._known[name]),
                sum(known.right for known in self._known[name].values()),
            )
            for name in sorted({*self._cast, *self._known})
            if self._cast[name] or self._known[name]
        }

    def agreement(self) -> float | None:
        """The share of pairs of votes on one question that agree; None until there is a pair."""
        return self._pairs[True] / self._pairs.total() if self._pairs.total() else None

    def _remove(self, ballot: Ballot, annotator: str) -> None:
        if removed := ballot.votes.pop(annotator, None):
            self._pairs.subtract(vote.reply == removed.reply for vote in ballot.votes.values())
            self._cast[annotator] -= 1

    def _count(self, ballot: Ballot) -> None:
        if isinstance(ballot.question, StandaloneQuestion):
            _align(ballot)
        self._reliability.add(ballot.marks, -1)
        if len(ballot.votes) > 1 or ballot.opening:
            self._openings[ballot.opening] -= 1
            ballot.opening = _opening(ballot)
            self._openings[ballot.opening] += 1
        ballot.decision, disputed = self._decide(ballot)
        ballot.marks = _marks(ballot)
        if len(ballot.votes) > 1 and not disputed and self._wants_more(ballot):
            ballot.decision = None
        self._reliability.add(ballot.marks)
        if disputed and len({vote.reply for vote in ballot.votes.values()}) > 1:
            self._disputed[ballot_key(ballot.question)] = ballot.question
        else:
            self._disputed.pop(ballot_key(ballot.question), None)

    def _decide(self, ballot: Ballot) -> tuple[Reply | None, bool]:
        """The decision, and whether the owner should look at it."""
        if len(ballot.votes) == 1 and (only := next(iter(ballot.votes.values()))).authority != "crowd":
            return only.reply, False
        if rulings := [vote.reply for vote in ballot.votes.values() if vote.authority == "owner"]:
            return rulings[-1], False
        if trusted := [vote.reply for vote in ballot.votes.values() if vote.authority == "trusted"]:
            counts = Counter(reply for reply in trusted if not abstains(reply))
            if counts and isinstance(ballot.question, FactsQuestion):
                reply, close = middle(trusted)
                return reply, not close
            return counts.most_common(1)[0][0] if counts else trusted[0], len(counts) > 1
        return self._decide_by_crowd(ballot)

    def _decide_by_crowd(self, ballot: Ballot) -> tuple[Reply | None, bool]:
        policy = self.policy
        replies = {name: vote.reply for name, vote in ballot.votes.items() if not abstains(vote.reply)}
        unsure = [vote.reply for vote in ballot.votes.values() if abstains(vote.reply)]
        capped = len(ballot.votes) >= policy.max_votes
        if len(unsure) > len(replies) and (capped or len(unsure) >= policy.min_votes):
            return unsure[0], False
        if not replies:
            return None, False
        if isinstance(ballot.question, FactsQuestion):
            reply, close = middle(list(replies.values()))
            enough = len(replies) >= policy.min_votes
            return reply if capped or (enough and close) else None, (capped or enough) and not close
        chances = self._reliability.posterior(ballot.question, replies)
        leader = max(chances, key=chances.__getitem__)
        confirmed = list(replies.values()).count(leader) >= min(policy.min_votes, 2)
        if confirmed and len(replies) >= policy.min_votes and chances[leader] >= policy.certainty:
            return leader, False
        return leader if capped else None, capped or len(ballot.votes) >= policy.min_votes

    def _wants_more(self, ballot: Ballot) -> bool:
        """Whether a crowd's decision should wait for votes that show how the crowd errs."""
        votes, decision = ballot.votes.values(), ballot.decision
        if decision is None or abstains(decision) or isinstance(ballot.question, FactsQuestion):
            return False
        if len(votes) >= self.policy.max_votes or any(vote.authority != "crowd" for vote in votes):
            return False
        lead = sum(1 if vote.reply == decision else -1 for vote in votes if not abstains(vote.reply))
        return 0 < lead < self._lead_wanted(ballot.question, decision)

    def _lead_wanted(self, question: Question, leader: Reply) -> int:
        if not self._probes or (pairs := self._pairs.total()) < PAIRS_TO_TELL:
            return 1
        noes, splits, yeses = (self._openings[question.key[0], count] for count in range(3))
        if splits >= max(FEWEST_SPLITS, MANY_SPLITS * min(noes, yeses)):
            return RARE_LEAD if is_yes(leader) == (yeses < noes) else 2
        return 2 if self._pairs[False] >= OFTEN_SPLIT * pairs else 1


def _opening(ballot: Ballot) -> tuple[str, int] | None:
    replies = [vote.reply for vote in ballot.votes.values() if vote.authority == "crowd" and not abstains(vote.reply)]
    return (ballot.question.key[0], sum(map(is_yes, replies[:2]))) if len(replies) > 1 else None


def _align(ballot: Ballot) -> None:
    """Of the replies that agree, the owner's stands for all, or else the earliest trusted one, or else the earliest."""
    ranked = sorted(ballot.votes.values(), key=lambda vote: ("owner", "trusted", "crowd").index(vote.authority))
    for vote in ranked:
        first = next(other for other in ranked if agree(ballot.question, other.given, vote.given))
        ballot.votes[vote.annotator] = vote._replace(reply=first.given)


def _marks(ballot: Ballot) -> list[Mark]:
    """No one is marked against their own vote alone. While a split is open, each side may be the wrong one."""
    if len(ballot.votes) < 2:
        return []
    decision = ballot.decision
    replies = {name: vote.reply for name, vote in ballot.votes.items() if not abstains(vote.reply)}
    if isinstance(ballot.question, FactsQuestion):
        if decision is None:
            return []
        replies = {name: decision if near(reply, decision) else reply for name, reply in replies.items()}
    support = Counter(replies.values())
    if decision is None:
        sides = support.items() if len(support) > 1 else ()
        return [
            mark(name, reply, side, votes / len(replies)) for name, reply in replies.items() for side, votes in sides
        ]
    return [mark(name, reply, decision) for name, reply in replies.items() if support[decision] > (reply == decision)]
