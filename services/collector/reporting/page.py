"""The report as one HTML file that fetches nothing and runs nothing."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from ...domain import comparison_wording, excerpts, group_wording, groups, judge_wording, wording
from ...domain.measures import MEASURES
from .schemas import Report
from .sections import SECTIONS

_pages = Environment(
    loader=PackageLoader(__name__, "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_pages.filters |= {
    "percent": wording.percent,
    "points": wording.points,
    "duration": wording.duration,
    "time_basis": wording.time_basis,
    "usage": judge_wording.usage_in_words,
    "trouble": judge_wording.trouble_in_words,
    "stated": wording.stated,
    "noun": groups.noun,
    "named_worse": groups.named_worse,
    "worse_groups": group_wording.worse_groups,
    "undivided": group_wording.undivided,
    "after_edits": group_wording.after_edits,
    "telling": group_wording.telling,
    "accuracy": group_wording.accuracy,
    "errors_held": group_wording.errors_held,
    "faults": group_wording.faults,
    "thousands": "{:,}".format,
    "openings": excerpts.openings,
    "split_at_names": excerpts.split_at_names,
    "citation": excerpts.citation,
    "side_by_side": comparison_wording.side_by_side,
    "overlap": comparison_wording.overlap_in_words,
    "comparison_stop": comparison_wording.comparison_stop,
    "short": excerpts.short_id,
}


def for_notebook(report: Report) -> str:
    return _pages.get_template("comparison_notebook.html" if report.comparison else "notebook.html").render(
        dict(report), nouns=wording.NOUNS
    )


def as_html(report: Report) -> str:
    page = _pages.get_template("report.html")
    sections = ["comparison", "method"] if report.comparison else list(SECTIONS)
    return page.render(dict(report), sections=sections, measures=MEASURES, stops=wording.STOPS)


def section_html(report: Report, name: str) -> str:
    """One section by itself, for a notebook. It must need no macros and no style sheet."""
    return _pages.get_template(f"sections/{name}.html").render(dict(report))
