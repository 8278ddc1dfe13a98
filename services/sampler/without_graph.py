"""An audit whose graph has lost files. It can be paused, cancelled and deleted, but nothing can be drawn for it."""

from collections.abc import Iterator

from ..domain.baselines import Baseline
from ..domain.draws import AnyDraw
from ..domain.facts import FactsQuestion
from ..domain.given_labels import GivenLabels
from ..domain.messages import AnnotatorRevoked, AuditChanged, AuditCreated, AuditFinished
from ..domain.plans import Plan
from .graph import Graph
from .integrity import DamagedGraph
from .state import SamplerEvent, SamplerState


class StateWithoutGraph(SamplerState):
    """It serves one turn only, so the next one looks for the files again."""

    def __init__(self, created: AuditCreated, cause: str) -> None:
        self.created, self.controls, self.stopped_by = created, created.controls, None
        self.revoked, self.wants_check = set(), False
        self.draws = {}
        self._cause, self.judging, self.cleaning = cause, None, None

    def apply(self, event: SamplerEvent) -> None:
        if isinstance(event, AnnotatorRevoked | AuditChanged | AuditFinished):
            super().apply(event)

    @property
    def owes_draws(self) -> bool:
        return self.running

    def stretches_to_propose(self) -> list[FactsQuestion]:
        return []

    def owed_draws(self) -> Iterator[AnyDraw]:
        raise DamagedGraph(self._cause)

    def as_baseline(
        self, graph: Graph, plan: Plan, same_files: bool = False, given: GivenLabels | None = None
    ) -> Baseline:
        raise DamagedGraph(self._cause)
