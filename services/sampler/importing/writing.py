"""Writes the screened rows as the graph's columns."""

import hashlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...domain.inference_graphs import NONE
from ...domain.plans import Population
from ..columns import Strings, flush, flush_file, open_array, save_array, save_manifest
from ..graph import Groups, Rows
from ..rules.instances import Grounding
from .hashing import Hashes, mix, string_hashes
from .numbering import Columns, find_mentions, number_entities, number_kept, number_sources, unlink_strays
from .screening import Screened
from .workspace import Progress, Workspace

MOST_ROWS_TOGETHER = 30_000_000
"""Past this, a second hash table would take more than about half a GiB, so one is built at a time."""
_PARTS = ("arrays", "words", "by_subject", "by_source", "by_entity", "grounding", "kept", "origins")


class Encoder:
    """Each column goes to disk as soon as it is known, and is mapped from there when it is needed again."""

    def __init__(self, work: Workspace, screened: Screened, folder: Path) -> None:
        self.work, self.screened, self.folder = work, screened, folder
        self.counts = {kind: work.count(f"read_{kind}") for kind in ("triples", "mentions")}
        self.fingerprint = hashlib.sha256()
        self.repeats = 0
        for part in _PARTS:
            (folder / part).mkdir()

    def encode(self, scores: int, progress: Progress) -> None:
        progress("Numbering entities and sources", 0.45)
        self._write_codes()
        self.counts |= {dictionary: self.work.count(dictionary) for dictionary in ("entities", "predicates", "sources")}
        progress("Writing the graph", 0.65)
        self._write_words()
        self._write_numbers(scores)
        self._write_optional()
        self._leave_for_rules()

    def index(self, ground: Callable[[Workspace], Grounding]) -> Grounding:
        """Hashing and grouping need no database, so the rules are grounded meanwhile, and the disk catches up."""
        written = [file for part in ("arrays", "words") for file in (self.folder / part).iterdir()]
        with ThreadPoolExecutor(1) as disk:
            flushed = disk.map(flush_file, written)
            grounding, _ = self.work.together(ground, lambda _: self._index())
            list(flushed)
        assert grounding is not None
        return grounding

    def _write_codes(self) -> None:
        """Each step keeps one core busy, and holds a hash table of all its names. The entities take longest."""

        def entities(work: Workspace) -> Columns:
            self._save_all(number_entities(work))
            return {}

        def sources_and_mentions(work: Workspace) -> Columns:
            self._save_all(number_sources(work))
            return find_mentions(work)

        if sum(self.counts.values()) <= MOST_ROWS_TOGETHER:
            _, columns = self.work.together(entities, sources_and_mentions)
        else:
            columns = entities(self.work) | sources_and_mentions(self.work)
        for name, mentions in columns.items():
            entity = self._load(name.removesuffix("_mention"))
            unlink_strays(self.work, name, mentions, entity, self._load("mention_entity"))
        self._save_all(columns)

    def _save_all(self, columns: Columns) -> None:
        for name, codes in columns.items():
            self._save(name, codes)

    def _index(self) -> None:
        entities = self._hashes("entity_name", self.counts["entities"])
        self._hash_triples(entities)
        self._hash_mentions(entities)
        self._write_groups()

    def finish(self, score_names: list[str], grounding: Grounding) -> None:
        for field in fields(grounding):
            if field.name != "rules":
                save_array(self.folder / "grounding", field.name, getattr(grounding, field.name))
        sizes = np.diff(open_array(self.folder / "by_entity", "starts"))
        population = Population(
            triples=self.counts["triples"],
            mentions=self.counts["mentions"],
            linked_mentions=int(sizes[sizes > 1].sum()),
            pairs=int((sizes * (sizes - 1) // 2).sum()),
            has_sources=any((self._load(name) != NONE).any() for name in ("source", "mention_source")),
        )
        for part in _PARTS:
            flush(self.folder / part)
        manifest = {
            "population": asdict(population),
            "fingerprint": self.fingerprint.hexdigest()[:32],
            "score_names": score_names,
            "kept": self.work.options.by,
            "rules": [asdict(rule) for rule in grounding.rules],
        }
        save_manifest(self.folder, manifest)

    def _save(self, name: str, array: NDArray[Any]) -> None:
        save_array(self.folder / "arrays", name, array)

    def _load(self, name: str) -> NDArray[Any]:
        return open_array(self.folder / "arrays", name)

    def _flag(self, name: str) -> NDArray[np.bool_]:
        return self._load(name) if (self.folder / "arrays" / f"{name}.npy").exists() else np.empty(0, np.bool_)

    def _id(self, kind: str) -> str:
        """SQL for a row's id. An update would keep every id that is made up in memory."""
        if "id" in self.screened.present[kind]:
            return f"if(id IS NULL, {self.screened.file_name()} || ':' || line, id)"
        return f"'{kind[0]}' || rowid"

    def _write_words(self) -> None:
        self._write_strings("triple_id", self._id("triples"), "read_triples")
        for name in ("description", "qualifiers"):
            self._write_strings(name, name, "read_triples", name in self.screened.present["triples"])
        self._write_strings("mention_id", self._id("mentions"), "read_mentions")
        self._write_strings("surface", "surface", "read_mentions")
        self._write_strings("source_id", "name", "sources")
        self._write_joined("source_text", "text", "sources", "read_sources", "id")
        for name, dictionary in (("entity", "entities"), ("predicate", "predicates")):
            self._write_strings(f"{name}_name", "name", dictionary)
            self._write_joined(f"{name}_label", name, dictionary, "labels", "name")
        for name in ("type", "description"):
            self._write_joined(f"entity_{name}", name, "entities", "nodes", "name")
        self.work.db.execute("""
            CREATE TABLE source_documents AS
            SELECT source, arg_min(coalesce(labels.document, given.document), rank) AS document FROM (
                SELECT id AS source, document, 0 AS rank FROM read_sources WHERE document IS NOT NULL
                UNION SELECT source, document, 1 FROM read_triples WHERE document IS NOT NULL
                UNION SELECT *, 2 FROM documents
            ) AS given LEFT JOIN labels ON name = given.document GROUP BY source
        """)
        self._write_joined("source_document", "document", "sources", "source_documents", "source")

    def _write_optional(self) -> None:
        """An origin is a file's number and a line, as one integer."""
        work = self.work
        for flag in ("negated", "undirected"):
            if flag in self.screened.present["triples"] and work.count(f"read_triples WHERE {flag}"):
                self._save(flag, work.column(f"SELECT {flag} IS TRUE FROM read_triples"))
        if work.count("nodes WHERE declared"):
            declared = np.zeros(self.counts["entities"], np.bool_)
            declared[work.column("SELECT entities.rowid FROM entities JOIN nodes USING (name) WHERE declared")] = True
            self._save("declared", declared)
        for number in range(len(work.options.by)):
            for name, codes in number_kept(work, number).items():
                save_array(self.folder / "kept", name, codes)
            self._write_strings(f"values_{number}", "name", f"kept_values_{number}", part="kept")
        for name, table, prefix in (
            ("triple", "read_triples", ""),
            ("attached", "attached", ""),
            ("attached_to", "attached", "to_"),
        ):
            origins = work.column(f"SELECT ({prefix}file::BIGINT << 32) + {prefix}line FROM {table}")
            save_array(self.folder / "origins", name, origins)

    def _write_joined(self, name: str, column: str, dictionary: str, table: str, key: str) -> None:
        if present := bool(self.work.count(f"{table} WHERE {column} IS NOT NULL")):
            self.work.db.execute(f"""
                CREATE TABLE joined AS SELECT {column} FROM {dictionary} AS known
                LEFT JOIN {table} AS given ON known.name = given.{key} ORDER BY known.rowid
            """)
        self._write_strings(name, column, "joined", present)
        self.work.db.execute("DROP TABLE IF EXISTS joined")

    def _write_strings(self, name: str, column: str, table: str, present: bool = True, part: str = "words") -> None:
        file = Strings.packed_file(self.folder / part, name)
        lengths = self.work.pack_strings(column, table, file) if present else np.empty(0, np.int32)
        starts = np.zeros(len(lengths) + 1, np.int64)
        if lengths.any():
            np.cumsum(lengths + 1, out=starts[1:], dtype=np.int64)
        save_array(self.folder / part, name, starts)

    def _write_numbers(self, count: int) -> None:
        scores = np.empty((count, self.counts["triples"]), np.float32)
        for number in range(count):
            scores[number] = self.work.column(f"SELECT coalesce(score_{number}, 'NaN') FROM read_triples")
        self._save("scores", scores)
        for end in ("start", "end"):
            self._save(f"mention_{end}", self.work.column(f'SELECT greatest("{end}", {NONE}) FROM read_mentions'))

    def _hashes(self, name: str, count: int) -> Hashes:
        return string_hashes(Strings.open(self.folder / "words", name), count)

    def _hash_triples(self, entities: Hashes) -> None:
        """What few triples have is mixed into theirs alone, so the others keep the hashes of earlier releases."""
        content, objects = entities[self._load("subject")], entities[self._load("object")]
        flags = {name: np.flatnonzero(self._flag(name)) for name in ("negated", "undirected")}
        either = flags["undirected"]
        content[either], objects[either] = np.sort([content[either], objects[either]], axis=0)
        mix(content, self._hashes("predicate_name", self.counts["predicates"])[self._load("predicate")])
        mix(content, objects)
        mix(content, self._hashes("description", self.counts["triples"]))
        content ^= self._hashes("qualifiers", self.counts["triples"])
        for number, rows in enumerate(flags.values(), 1):
            content[rows] += np.uint64(number)
        self._save("content", content)
        content.sort()
        self.repeats = int((content[1:] == content[:-1]).sum())
        self.fingerprint.update(content.data)

    def _hash_mentions(self, entities: Hashes) -> None:
        sources = np.append(self._hashes("source_id", self.counts["sources"]), np.uint64(0))
        content = sources[self._load("mention_source")]
        for end in ("start", "end"):
            mix(content, self._load(f"mention_{end}").view(np.uint32))
        mix(content, self._hashes("surface", self.counts["mentions"]))
        self._save("mention_content", content)
        mix(content, entities[self._load("mention_entity")])
        content.sort()
        self.fingerprint.update(content.data)

    def _write_groups(self) -> None:
        entities, sources = self.counts["entities"], self.counts["sources"]
        for name, codes, groups in (
            ("by_subject", "subject", entities),
            ("by_source", "source", sources),
            ("by_entity", "mention_entity", entities),
        ):
            for part, array in grouped(self._load(codes), groups)._asdict().items():
                save_array(self.folder / name, part, array)

    def _leave_for_rules(self) -> None:
        """Swap the strings for the tables that grounding joins.

        A rule speaks of plain claims, so one that is negated, qualified or undirected matches no predicate.
        """
        modified = "negated OR undirected OR qualifiers IS NOT NULL"
        names = {"s": "subject", "p": "predicate", "o": "object", "sm": "subject_mention", "om": "object_mention"}
        self.work.db.execute("DROP TABLE read_mentions; DROP TABLE read_sources")
        with self.work.arrays("codes", **{short: self._load(name) for short, name in names.items()}):
            self.work.db.execute(f"""
                CREATE TABLE triples AS SELECT * EXCLUDE (modified) REPLACE (if(modified, {NONE - 1}, p) AS p) FROM (
                    SELECT rowid::INT AS row, {self._id("triples")} AS id, {modified} AS modified FROM read_triples
                ) POSITIONAL JOIN codes
            """)
        self.work.db.execute("DROP TABLE read_triples")
        for dictionary in ("entities", "predicates"):
            self.work.db.execute(f"""
                ALTER TABLE {dictionary} RENAME TO {dictionary}_named;
                CREATE VIEW {dictionary} AS SELECT rowid::INT AS row, name FROM {dictionary}_named
            """)


def grouped(codes: Rows, groups: int) -> Groups:
    """Sorting group and row as one integer is several times faster than a stable argsort."""
    keys = codes.astype(np.int64)
    keys <<= 32
    keys |= np.arange(len(codes), dtype=np.int32)
    keys.sort()
    starts = keys.searchsorted(np.arange(groups + 1) << 32)
    return Groups(starts - starts[0], keys[starts[0] :].astype(np.int32))
