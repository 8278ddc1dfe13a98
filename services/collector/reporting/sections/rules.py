"""What each rule inferred, and how it fared where people's answers put it to the test."""

from collections import Counter, defaultdict

from ....domain.inference_graphs import NONE, RuleInstance, Verdict
from ..findings import Findings
from ..schemas import RuleRecord


def rules(findings: Findings) -> list[RuleRecord]:
    state, tests = findings.state, _tests(findings)
    inferred = Counter(label.rule for label in findings.labels.values())
    drawn = {rule for triple in findings.labels for rule, _ in state.facts[triple].concluded_by}
    records = [
        RuleRecord(
            rule=card,
            checked=len(tests[rule]),
            held=sum(tests[rule].values()),
            inferred=inferred[rule],
            contradicted=rule in state.effort.distrusted,
        )
        for rule, card in state.rules.items()
        if rule in drawn or inferred[rule] or rule in state.effort.distrusted
    ]
    return sorted(records, key=lambda record: (not record.contradicted, -record.inferred - record.checked))


def _tests(findings: Findings) -> defaultdict[int, dict[int, bool]]:
    """By rule, whether each conclusion held. A rule says nothing where a premise is wrong or was not judged."""
    state, groups = findings.state, findings.groups
    judged = {
        triple: label.verdict == Verdict.CORRECT
        for triple, label in findings.labels.items()
        if label.rule == NONE and label.verdict != Verdict.UNSURE
    }

    def applies(instance: RuleInstance) -> bool:
        mislinked = any(a in groups and b in groups and groups[a] != groups[b] for a, b in instance.links)
        return not mislinked and all(judged.get(triple) == correct for triple, correct in instance.body)

    instances = [instance for facts in state.facts.values() for instance in facts.instances]
    instances += [instance for draw in state.draws.values() for instance in draw.ig.instances]
    tests: defaultdict[int, dict[int, bool]] = defaultdict(dict)
    for instance in filter(applies, instances):
        conclusion, correct = instance.head
        if conclusion in judged:
            tests[instance.rule][conclusion] = judged[conclusion] == correct
    return tests
