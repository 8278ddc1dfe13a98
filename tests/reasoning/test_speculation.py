import random
import threading

import pytest

from kgaudit.domain.costs import CostMeter
from kgaudit.domain.effort import MachineTime
from kgaudit.domain.inference_graphs import InferenceGraph
from kgaudit.helper.search import speculation
from kgaudit.helper.search.speculation import Speculator
from tests.reasoning.cases import KEY, NO, UNSURE, YES, inference_of, random_case, rivals, triple

RIVALS = rivals([0.1, 0.3, 0.15, 0.6, 0.2])
LARGE = random_case(random.Random(0), 40)[0]


@pytest.fixture
async def speculator():
    speculator = Speculator()
    await speculator.warm_up()
    yield speculator
    await speculator.close()


class HelperState:
    """One annotator at one case, making the calls that the service makes."""

    def __init__(self, speculator, ig, audit="audit"):
        self.speculator, self.audit, self.inference = speculator, audit, inference_of(ig)
        self.meter = CostMeter(self.inference.plan.costs)
        self.place = audit, self.inference, KEY, self.meter

    async def take(self, name="ann"):
        question = self.speculator.choose(*self.place, name)
        if question:
            self.speculator.begin(*self.place, name, question)
        return question

    def answer(self, question, reply):
        self.speculator.answered(self.audit, "ann", reply)
        self.meter.charge(question, reply, "ann")
        self.inference.decide(question, reply)

    def score(self):
        spent = self.speculator.drain(self.audit)
        return spent.hits, spent.misses


@pytest.mark.parametrize("shape", [(9, ()), (6, (3, 3))])
async def test_given_time_nearly_every_choice_is_ready(speculator, shape):
    rng, spent = random.Random(1), MachineTime()
    for _ in range(8):
        ig, world = random_case(rng, *shape)
        state = HelperState(speculator, ig)
        speculator.prepare(*state.place)
        await speculator.idle()
        while question := await state.take():
            await speculator.idle()
            state.answer(question, world.reply(question))
        assert state.inference.outcome(KEY)
        spent += speculator.drain("audit")
    assert spent.misses <= 1 < 20 < spent.hits
    assert 0 < spent.overlapped_s < spent.machine_s
    assert speculator.drain("audit") == MachineTime()


async def test_an_instant_answer_gets_a_quick_search(speculator):
    state = HelperState(speculator, RIVALS)
    state.answer(await state.take(), NO)
    assert (await state.take()).triple == 1
    assert state.score() == (0, 2)


async def test_an_answer_taken_by_another_replica_still_hits(speculator):
    state = HelperState(speculator, RIVALS)
    question = await state.take()
    await speculator.idle()
    state.inference.decide(question, NO)
    assert (await state.take("bob")).triple == 1
    assert state.score() == (1, 1)


@pytest.mark.parametrize(("reply", "elsewhere", "following"), [(NO, 1, 4), (UNSURE, None, 1)])
async def test_a_position_that_was_not_foreseen_is_searched_afresh(speculator, reply, elsewhere, following):
    state = HelperState(speculator, RIVALS)
    question = await state.take()
    await speculator.idle()
    if elsewhere:
        state.inference.decide(triple(elsewhere), NO)
    state.answer(question, reply)
    assert (await state.take()).triple == following
    assert state.score() == (0, 2)


async def test_a_second_voter_gets_the_same_question_unless_it_was_settled_meanwhile(speculator):
    state = HelperState(speculator, RIVALS)
    assert await state.take() == await state.take("bob")
    state.inference.decide(triple(0), YES)
    assert await state.take("cy") is None


async def test_an_answer_cancels_the_other_searches(speculator):
    rollouts = {}
    for audit, reply in {"unanswered": None, "correct": YES, "incorrect": NO}.items():
        state = HelperState(speculator, LARGE, audit)
        speculator.begin(*state.place, "ann", next(n for n in LARGE.triples if n.triple == LARGE.instances[0].head[0]))
        if reply:
            speculator.answered(audit, "ann", reply)
        await speculator.idle()
        rollouts[audit] = speculator.drain(audit).rollouts
    assert rollouts["correct"] + rollouts["incorrect"] == rollouts["unanswered"]
    assert min(rollouts.values()) > 0


async def test_under_overload_searches_get_shorter_and_everyone_has_one(speculator):
    desks = [HelperState(speculator, LARGE, str(number)) for number in range(30)]
    for state in desks:
        speculator.prepare(*state.place)
    await speculator.idle()
    rollouts = [speculator.drain(state.audit).rollouts for state in desks]
    assert 0 < min(rollouts) <= rollouts[-1] < rollouts[0] / 3


async def test_the_oldest_result_is_dropped_when_the_cache_is_full(speculator, monkeypatch):
    monkeypatch.setattr(speculation, "MOST_KEPT", 2)
    desks = [HelperState(speculator, RIVALS, name) for name in "abc"]
    for state in desks:
        speculator.prepare(*state.place)
    await speculator.idle()
    for state in desks:
        speculator.choose(*state.place, "ann")
    assert [state.score() for state in desks] == [(0, 1), (1, 0), (1, 0)]


async def test_a_forgotten_audit_stops_and_leaves_nothing(speculator):
    await HelperState(speculator, LARGE).take()
    speculator.forget("audit")
    await speculator.idle()
    assert speculator.drain("audit") == MachineTime()


async def test_there_is_no_search_without_rules_or_while_compiling(speculator, monkeypatch):
    cold = Speculator()
    compiled = threading.Event()
    monkeypatch.setattr("kgaudit.helper.search.speculation.compile_kernels", compiled.wait)
    for state, first in (
        (HelperState(speculator, InferenceGraph((triple(0), triple(1)))), 0),
        (HelperState(cold, RIVALS), 3),
    ):
        assert (await state.take()).triple == first
        await state.speculator.idle()
        assert state.speculator.drain("audit").rollouts == 0
    compiled.set()
    await cold.close()
