"""The processor time that the checks take, on generated graphs with sentences and with long chunks as sources."""

import tempfile
import time
from pathlib import Path

import duckdb
import typer

from kgaudit import example
from kgaudit.sampler.checks.report import check_report
from kgaudit.sampler.graph import Graph
from kgaudit.sampler.importing.pipeline import import_graph

FILLER = "and so it was that the people of the town came together on a winter evening to hear of the matter; "
SHAPES = {"sentences": (3, 1), "chunks": (22, 45)}
"""The triples of a source, and its length in fillers: as in open extraction, and as in GraphRAG."""
LEAKED = 100
"""One triple in this many has an object that its source lacks."""


def write_graph(folder: Path, triples: int, claims: int, fillers: int) -> None:
    folder.mkdir()
    with duckdb.connect() as db:
        db.execute(f"""
            SET enable_progress_bar = false;
            CREATE MACRO word(n) AS translate(substr(md5(n::TEXT), 1, 8), '0123456789', 'hiklmnoprt');
            CREATE TABLE rows AS SELECT n, word(n // 4) || ' ' || word(-(n // 4)) AS subject,
                'p' || n % 500 AS predicate, word(hash(n) % {triples // 3 + 1}) AS object,
                's' || n // {claims} AS source
            FROM range({triples}) AS numbers(n) ORDER BY n;
            COPY (SELECT * EXCLUDE (n) FROM rows) TO '{folder / "triples.tsv"}' (DELIMITER '\t');
            COPY (
                SELECT source AS id, repeat('{FILLER}', {fillers})
                    || string_agg(subject || ' ' || if(n % {LEAKED}, object, ''), '. ') AS text
                FROM rows GROUP BY source
            ) TO '{folder / "sources.jsonl"}';
        """)


def main(triples: int = 1_000_000) -> None:
    print("| Sources | Triples | Text | Import | Checks | In doubt |\n|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        import_graph([example.FOLDER], Path(scratch, "example"))
        check_report(Graph.open(Path(scratch, "example")))  # loads the kernels
        for name, shape in SHAPES.items():
            write_graph(files := Path(scratch, name), triples, *shape)
            started = time.process_time()
            import_graph([files], files.with_suffix(".graph"))
            graph, imported = Graph.open(files.with_suffix(".graph")), time.process_time()
            suspect = check_report(graph).suspect
            times = f"{imported - started:.1f} s | {time.process_time() - imported:.1f} s"
            megabytes = len(graph.words.source_text.packed) / 1e6
            print(f"| {name} | {triples:,} | {megabytes:,.0f} MB | {times} | {suspect:,} |")


if __name__ == "__main__":
    typer.run(main)
