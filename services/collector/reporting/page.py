"""The report as one HTML file that fetches nothing and runs nothing."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from ...domain import excerpts, judge_wording, wording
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
    "thousands": "{:,}".format,
    "openings": excerpts.openings,
    "split_at_names": excerpts.split_at_names,
    "citation": excerpts.citation,
    "short": excerpts.short_id,
}


def as_html(report: Report) -> str:
    page = _pages.get_template("report.html")
    return page.render(dict(report), sections=list(SECTIONS), measures=MEASURES, stops=wording.STOPS)
