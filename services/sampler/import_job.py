"""One import. As a process of its own it cannot slow the server, and killing it frees all that it held.

The process reads a `Job` on standard input and prints a `JobNews` a line. It exits when its input closes, so it
dies with its parent.
"""

import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from pydantic import BaseModel

from ..domain.errors import UserError
from ..domain.plans import AuditQuestion
from .importing.options import ImportOptions
from .importing.report import ImportReport


class PairJob(BaseModel):
    names: tuple[str, str]
    question: AuditQuestion | None


class Job(BaseModel):
    paths: list[Path]
    destination: Path
    options: ImportOptions
    pair: PairJob | None = None
    """If given, the paths are the folders of two imported graphs: the new one and the old."""


class JobNews(BaseModel):
    stage: str
    progress: float
    report: ImportReport | None = None
    error: str | None = None


def _tell(news: JobNews) -> None:
    sys.stdout.buffer.write(news.model_dump_json().encode() + b"\n")
    sys.stdout.buffer.flush()


def _exit_with_parent() -> None:
    """Watch a copy of standard input: on Windows, a pending read of the original blocks libraries as they load."""
    pipe = os.dup(sys.stdin.fileno())
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())

    def watch() -> None:
        os.read(pipe, 1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def run(job: Job, tell: Callable[[JobNews], None]) -> JobNews:
    """Tells of its progress, and returns the news of its end."""
    from .designs.choice import prepare
    from .graph import Graph
    from .importing.pipeline import import_graph
    from .integrity import open_whole
    from .pairs import pair_graphs

    try:
        if job.pair:
            tell(JobNews(stage="Matching the claims", progress=0.1))
            new, old = map(open_whole, job.paths)
            report = pair_graphs(new, old, job.pair.names, job.destination, job.pair.question)
        else:
            report = import_graph(
                job.paths,
                job.destination,
                job.options,
                lambda stage, done: tell(JobNews(stage=stage, progress=0.9 * done)),
            )
        tell(JobNews(stage="Preparing to draw", progress=0.9))
        prepare(Graph.open(job.destination))
    except UserError as error:
        return JobNews(stage="Failed", progress=1, error=str(error))
    except OSError as error:  # NumPy gives no errno when the disk fills
        cause = error.strerror or "The disk is full"
        return JobNews(stage="Failed", progress=1, error=f"The import could not read or write a file. {cause}.")
    return JobNews(stage="Ready", progress=1, report=report)


def main() -> None:
    job = Job.model_validate_json(sys.stdin.buffer.readline())
    _exit_with_parent()
    _tell(run(job, _tell))


if __name__ == "__main__":
    if hasattr(os, "nice"):  # Windows has none
        os.nice(5)
    main()
