"""From the audit of one version of a graph to the inheritance of the next. docs/every-build.md gives the reasoning."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtrc

from ....domain.baselines import ADDED, WHOLE, Generation, Heir, Inheritance, LinkSurvey, Remains, Survey
from ....domain.draws import Draw, DrawKey
from ....domain.inference_graphs import NONE, InferenceGraph, Outcome, TripleNode, Verdict
from ....domain.plans import Measure, Plan
from ...graph import Graph, Rows
from ..linking.frame import LinkingFrame
from ..tags import mention_tags, reseeded, successors, triple_tags
from .mentions import Relinking

WEEDING_LEVEL = 0.025
"""Errors that an audit found count as weeded out if chance would remove as many less often than this."""


@dataclass(frozen=True, slots=True)
class Earlier:
    """The audit that a re-audit names. It need not have finished."""

    graph: Graph
    plan: Plan
    inheritance: Inheritance | None
    draws: Mapping[DrawKey, Draw]
    outcomes: Mapping[DrawKey, Outcome | None]

    def completed(self, measure: Measure) -> Iterator[tuple[Draw, Outcome]]:
        """Up to the first draw that is still open: hard ones finish late, so any beyond it are no fair sample."""
        for number in count():
            key = DrawKey(measure, number)
            if (outcome := self.outcomes.get(key)) is None:
                return
            yield self.draws[key], outcome


def inherit(graph: Graph, plan: Plan, earlier: Earlier) -> Inheritance:
    """Match the two versions by content. This reads both graphs whole, and stores one array with the new one."""
    rows = successors(triple_tags(earlier.graph), triple_tags(graph))
    generations, comparable = _generations(earlier)
    if np.all(rows == NONE):
        generations = ()
    lineage = f"{earlier.graph.fingerprint} {earlier.inheritance and earlier.inheritance.births} {len(generations)}"
    name = f"births-1-{hashlib.sha256(lineage.encode()).hexdigest()[:24]}"
    born = graph.derived(name, lambda: {"births": _births(graph, earlier, rows, len(generations))})["births"]

    relinking = Relinking(earlier.graph, graph, successors(mention_tags(earlier.graph), mention_tags(graph)))
    groups = relinking.groups(earlier.inheritance.placed if earlier.inheritance else (), earlier.outcomes.values())
    seed = earlier.inheritance.linking_seed if earlier.inheritance else earlier.plan.seed
    coupled = earlier.plan.spec.design == plan.spec.design == "auto" and not _weeded(*relinking.mended(groups))
    return Inheritance(
        labels=_labels(graph, earlier, rows),
        placed=relinking.carry(groups),
        generations=_aged(generations, rows, np.bincount(born, minlength=len(generations)).tolist()),
        comparable=comparable,
        births=name,
        linking_seed=seed if coupled else reseeded(seed, plan.seed),
        linking=_link_survey(graph, plan, earlier, relinking.rows if coupled else None),
    )


def births(graph: Graph, inheritance: Inheritance) -> NDArray[np.uint16]:
    """Each triple's generation. Those added by this version have the number of the inherited generations."""

    def missing() -> dict[str, NDArray[np.uint16]]:
        raise FileNotFoundError(f"{inheritance.births} is missing from {graph.folder}")

    return graph.derived(inheritance.births, missing)["births"]


def _generations(earlier: Earlier) -> tuple[tuple[Generation, ...], bool]:
    """The earlier audit's own generation follows those that it inherited, unless it has no estimate."""
    size, inheritance = earlier.graph.population.triples, earlier.inheritance
    inherited = inheritance.generations if inheritance else ()
    added = size - inherited[-1].whole.now.size if inherited else 0
    completed = [(draw, outcome) for draw, outcome in earlier.completed("triples") if draw.units]
    if not completed and (added or not inherited):
        return inherited, False
    own = Generation(_survey(size, completed, WHOLE), _survey(added, completed, ADDED))
    return (*inherited, own), True


def _survey(size: int, completed: list[tuple[Draw, Outcome]], part: int) -> Survey:
    completed = [(draw, outcome) for draw, outcome in completed if draw.part == part]
    verdicts = {unit.triple: outcome.triples[unit.triple].verdict for draw, outcome in completed for unit in draw.units}
    draws = tuple(replace(draw, ig=InferenceGraph(), reach=None, last=False) for draw, _ in completed)
    intact = Remains(size, {triple: triple for triple in verdicts})
    return Survey(size, draws, verdicts, intact, intact)


def _births(graph: Graph, earlier: Earlier, rows: Rows, generations: int) -> NDArray[np.uint16]:
    """Triples that came with a version whose audit has no estimate count as added still."""
    born = np.full(graph.population.triples, generations, np.uint16)
    kept = rows != NONE
    born[rows[kept]] = births(earlier.graph, earlier.inheritance)[kept] if earlier.inheritance else 0
    return born


def _aged(generations: tuple[Generation, ...], rows: Rows, sizes: list[int]) -> tuple[Generation, ...]:
    """Carry each survey into the new version, given how many triples of each generation that has."""
    surveys = [survey for generation in generations for survey in generation]
    errors = {row for s in surveys for triple, row in s.now.rows.items() if s.verdicts[triple] == Verdict.INCORRECT}
    deleted = np.count_nonzero(rows == NONE) / max(1, len(rows))
    weeded = _weeded(sum(rows.item(row) == NONE for row in errors), len(errors), deleted)

    def aged(survey: Survey, size: int) -> Survey:
        left = {triple: rows.item(row) for triple, row in survey.now.rows.items() if rows.item(row) != NONE}
        return replace(survey, before=survey.now, now=Remains(size, left, weeded or survey.now.weeded))

    return tuple(
        Generation(aged(whole, sum(sizes[: age + 1])), aged(added, sizes[age] if added.size else 0))
        for age, (whole, added) in enumerate(generations)
    )


def _weeded(removed: int, found: int, chance: float) -> bool:
    return removed > 0 and bool(bdtrc(removed - 1, found, chance) < WEEDING_LEVEL)


def _labels(graph: Graph, earlier: Earlier, rows: Rows) -> tuple[tuple[TripleNode, Verdict], ...]:
    """What people said. What a rule inferred can be inferred again, if the rule is still there."""
    verdicts = {node.triple: verdict for node, verdict in earlier.inheritance.labels} if earlier.inheritance else {}
    for outcome in filter(None, earlier.outcomes.values()):
        verdicts.update((triple, label.verdict) for triple, label in outcome.triples.items() if label.rule == NONE)
    return tuple(
        (TripleNode(row, graph.subject.item(row), graph.source.item(row), 0.5), verdict)
        for triple, verdict in sorted(verdicts.items())
        if (row := rows.item(triple)) != NONE
    )


def _link_survey(graph: Graph, plan: Plan, earlier: Earlier, rows: Rows | None) -> LinkSurvey | None:
    """Without `rows` the two audits draw independently."""
    unit, completed = plan.spec.linking_unit, list(earlier.completed("linking"))
    if not completed or "linking" not in plan.measures or unit != earlier.plan.spec.linking_unit:
        return None
    groups = {mention: group for _, outcome in completed for mention, group in outcome.groups.items()}
    heirs = {}
    if rows is not None:
        old, new = LinkingFrame(earlier.graph, unit), LinkingFrame(graph, unit)
        sampled: dict[int, list[int]] = {}
        for mention in groups:
            sampled.setdefault(earlier.graph.mention_entity.item(mention), []).append(rows.item(mention))
        places = successors(old.anchors[old.entities.searchsorted(list(sampled))], new.anchors).tolist()
        for (entity, mentions), place in zip(sampled.items(), places, strict=True):
            if place != NONE:
                heirs[entity] = Heir(new.entities.item(place), tuple(mentions))
    return LinkSurvey(earlier.graph.population.linked_mentions, tuple(draw for draw, _ in completed), groups, heirs)
