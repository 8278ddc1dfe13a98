"""From a user's files to a graph on disk: recognise, screen, encode, ground, report."""

import errno
import os
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import duckdb
import numpy as np

from ...domain.errors import TooLarge, UserError
from ..graph import Graph
from ..rdf_files import SUFFIXES as RDF_SUFFIXES
from ..rules.grounding import ground
from ..rules.reading import is_rules_file, read_rules
from ..rules.syntax import Rule
from .files import Files, InputFile
from .guesses import check_guesses, note_unused_differences
from .joining import join
from .layouts.recognition import is_graph_file, read_graph
from .options import ImportOptions
from .quoting import excerpt, listing, literal
from .report import ROWS_LISTED, SKIPPED_FILE, ImportReport, PreviewTriple, SkippedRow
from .screening import Screened, load, screen
from .workspace import Progress, Workspace, workspace
from .writing import Encoder

PREVIEW_TRIPLES = 10
PREVIEW_CHARACTERS = 300
_NOTHING_SAID = ImportOptions()


class RulesAlone(UserError):
    """Nothing to audit, though it is worth telling how the rules were read."""

    def __init__(self, files: list[str], rules: int) -> None:
        super().__init__(files, rules)
        self.report = ImportReport(
            triples=0, mentions=0, rules=rules, skipped=0, preview=[], layout=None, files=files, notes=[str(self)]
        )

    def __str__(self) -> str:
        return f"Found rules in {listing(self.args[0])}, but no graph to apply them to."


def import_graph(
    paths: Sequence[Path],
    destination: Path,
    options: ImportOptions = _NOTHING_SAID,
    progress: Progress = lambda stage, done: None,
) -> ImportReport:
    """Import files or folders into `destination`, which must be new or empty and also holds every scratch file."""
    existed = destination.exists()
    if existed and any(destination.iterdir()):
        raise FileExistsError(destination)
    destination.mkdir(parents=True, exist_ok=True)
    scratch = destination / "scratch"
    try:
        with workspace(scratch, options) as work:
            report = _import(work, paths, destination, progress)
        shutil.rmtree(scratch)
    except BaseException as error:
        shutil.rmtree(destination, ignore_errors=True)
        if existed:
            destination.mkdir()
        if isinstance(error, duckdb.OutOfMemoryException) or os.strerror(errno.ENOSPC) in str(error):
            raise TooLarge("The graph does not fit in this machine's memory and disk.") from error
        raise
    progress("Done", 1.0)
    return report


def _import(work: Workspace, paths: Sequence[Path], destination: Path, progress: Progress) -> ImportReport:
    progress("Recognising the files", 0.0)
    files = Files(work, paths)
    rules = take_rules(work, files)
    if rules and not files.left:
        raise RulesAlone(files.taken, len(rules))
    reading = read_graph(work, files)
    files.pass_over(list(files.left))
    if files.unread:
        work.note(f"Not read: {listing(files.unread)}.")
    progress("Reading the rows", 0.1)
    screened = load(work, reading)
    join(work, screened, reading)
    check_guesses(work, reading)
    progress("Looking for duplicates", 0.4)
    screen(work, screened, reading)
    if screened.duplicates:
        note_unused_differences(work, reading)
    skipped_rows = _list_skipped(work, screened, destination / SKIPPED_FILE)
    _refuse_if_empty(work, screened, bool(reading.triples), skipped_rows)
    encoder = Encoder(work, screened, destination)
    encoder.encode(len(reading.score_names), progress)
    progress("Indexing, and grounding the rules", 0.8)
    encoder.finish(list(reading.score_names), encoder.index(lambda own: ground(own.db, rules)))
    graph = Graph.open(destination)
    _note_rules(work, graph)
    return ImportReport(
        triples=graph.population.triples,
        mentions=graph.population.mentions,
        rules=len(rules),
        skipped=work.count("skipped"),
        preview=[_preview(graph, triple) for triple in range(min(PREVIEW_TRIPLES, graph.population.triples))],
        layout=reading.layout,
        files=files.taken,
        columns=list(reading.columns),
        mapping=dict(reading.mapping),
        entities=work.count("entities"),
        predicates=work.count("predicates"),
        sources=work.count("sources"),
        rule_instances=len(graph.grounding.rule),
        duplicates=screened.duplicates,
        repeats=encoder.repeats,
        filtered=screened.filtered,
        skipped_rows=skipped_rows,
        notes=work.notes,
    )


def take_rules(work: Workspace, files: Files) -> list[Rule]:
    """An RDF file on its own is the graph. Named as the rules file too, it also gives its axioms."""
    if len(files.left) == 1 and files.left[0].suffix in RDF_SUFFIXES:
        return read_rules(files.unzipped(files.named(work.options.rules_file)).path) if work.options.rules_file else []
    named = [files.take(files.named(work.options.rules_file))] if work.options.rules_file else []
    found = [file for file in files.left if not is_graph_file(work, file) and _holds_rules(files, file)]
    if named:
        files.pass_over(found)
        return read_rules(named[0].path)
    return list(dict.fromkeys(rule for file in found for rule in _found_rules(work, files.take(file))))


def _found_rules(work: Workspace, file: InputFile) -> list[Rule]:
    """No one has vouched for an ontology that merely lies in the folder."""
    rules = read_rules(file.path)
    if file.suffix not in RDF_SUFFIXES or not rules:
        return rules
    work.note(f"{file.name} was found beside the graph, so its axioms settle no label. To vouch for it, use --rules.")
    return [replace(rule, certain=False) for rule in rules]


def _holds_rules(files: Files, file: InputFile) -> bool:
    """A packed file is unpacked for this only if its name says so: most are graphs, and large."""
    return is_rules_file((files.unzipped(file) if "rules" in file.stem else file).path)


def _list_skipped(work: Workspace, screened: Screened, file: Path) -> list[SkippedRow]:
    rows = f"SELECT {screened.file_name()} AS file, line, reason FROM skipped ORDER BY skipped.file, line"
    first = work.db.execute(f"{rows} LIMIT {ROWS_LISTED}").fetchall()
    as_text = r"regexp_replace(file, '^([-=+@\t\r])', '''\1') AS file"
    work.db.execute(f"COPY (SELECT {as_text}, line, reason FROM ({rows})) TO {literal(file)} (FORMAT csv)")
    return [SkippedRow(file=name, line=line, reason=reason) for name, line, reason in first]


def _refuse_if_empty(work: Workspace, screened: Screened, has_triples: bool, skipped: list[SkippedRow]) -> None:
    if work.count("read_triples") or (
        work.count("read_mentions") and not (has_triples and (skipped or screened.filtered))
    ):
        return
    if screened.filtered:
        raise UserError("The filter on predicates leaves no triples.")
    if skipped:
        raise UserError(f"No row can be used. {skipped[0].file}, line {skipped[0].line} {skipped[0].reason}.")
    raise UserError(f"{screened.files[0]} holds no {'triples' if has_triples else 'mentions'}.")


def _note_rules(work: Workspace, graph: Graph) -> None:
    rules = graph.grounding.rules
    if capped := [rule.text for rule in rules if rule.capped]:
        work.note(
            f"{len(capped):,} of the rules had too many instances and were capped, which may cost some answers "
            f"but cannot bias the estimate: {listing(capped, 5)}."
        )
    if idle := [rule.text for rule in rules if not rule.instances]:
        work.note(f"{len(idle):,} of the rules relate no triples in this graph, such as {excerpt(idle[0], 120)}.")


def _preview(graph: Graph, triple: int) -> PreviewTriple:
    card = graph.triple_card(triple)
    scores = [None if np.isnan(score) else float(str(score)) for score in graph.scores[:, triple]]
    passage = next(iter(card.passages), None)
    return PreviewTriple(
        id=card.id,
        subject=graph.entity_name(graph.subject[triple]),
        predicate=graph.predicate_name(graph.predicate[triple]),
        object=graph.entity_name(graph.object[triple]),
        shown_as=(card.subject, card.predicate, card.object),
        description=card.description,
        scores=dict(zip(graph.score_names, scores, strict=True)),
        source=passage.source if passage else None,
        text=passage.text[:PREVIEW_CHARACTERS] or None if passage else None,
    )
