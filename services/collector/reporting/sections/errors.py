"""The wrong triples and the wrong links that the audit met."""

from ....domain.inference_graphs import Verdict
from ..findings import Findings
from ..schemas import WrongLink, WrongTriple


def errors(findings: Findings) -> list[WrongTriple]:
    cards = findings.state.triples
    found = [
        WrongTriple(triple=cards[triple], rule=findings.rule_text(label), **findings.remarks(triple)._asdict())
        for triple, label in findings.labels.items()
        if label.verdict == Verdict.INCORRECT and triple not in findings.given
    ]
    return sorted(found, key=lambda error: (error.triple.predicate, error.triple.subject))


def wrong_links(findings: Findings) -> list[WrongLink]:
    cards = findings.state.mentions
    split = [[[cards[mention] for mention in thing] for thing in things] for things in findings.things if things[1:]]
    return [WrongLink(entity=groups[0][0].entity, groups=groups) for groups in split]
