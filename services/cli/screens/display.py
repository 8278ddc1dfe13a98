"""An audit's figures on a terminal. Anywhere else, they come as a line now and then."""

from collections.abc import Iterable

from rich.console import Console, Group
from rich.live import Live
from rich.table import Table
from rich.text import Text

from ...collector.reporting.schemas import Report
from ...collector.schemas import EstimateView
from ...domain.comparison_wording import comparison_stop
from ...domain.estimates import Estimate
from ...domain.judge_wording import trouble_in_words
from ...domain.judging import JudgeStatus
from ...domain.waiting import Waiting
from ...domain.wording import NOUNS, STOPS, duration, stated, time_basis
from ...sampler.schemas import AuditView
from ..terminal import GATE_CODES, TROUBLE, UNFINISHED, inert
from .breakdowns import where_errors_are
from .comparison import NO_WINNER, WINNER_CODES, comparison_lines
from .judge import progress_line, settings_line, trust_lines

BAR = 32
LINE_EVERY = 25
VERDICTS_A_LINE = 200

console = Console(markup=False, highlight=False, emoji=False)


def exit_code(estimate: EstimateView) -> int:
    if estimate.status != "finished":
        return UNFINISHED
    if estimate.compares:
        found = estimate.triples and estimate.triples.comparison
        return WINNER_CODES.get(found.winner or "", NO_WINNER) if found else NO_WINNER
    if estimate.unattended and (judge := estimate.judge):
        if judge.state == "unreachable":
            return TROUBLE
        return GATE_CODES.get(judge.decision or "", 0) if judge.enough else UNFINISHED
    return GATE_CODES.get(estimate.decision or "", 0)


def describe(audit: AuditView, baseline_asked: bool) -> str:
    """Its settings, since a resumed audit keeps the margin and the budget that are not given again."""
    spec = audit.spec
    targets = " and ".join(f"{measure} to ±{100 * spec.margin_of(measure):g}%" for measure in audit.measures)
    said = [f"It measures {targets}, at {100 * spec.confidence:g}% confidence."]
    if spec.keep_accuracy:
        aim = f"{100 * spec.keep_accuracy:g}% accurate, at {100 * spec.confidence:g}% confidence"
        said = [f"It looks for the largest part that is {aim}."]
    if audit.population.pair:
        early = "" if spec.to_margin else ", and stops sooner if the winner is clear"
        said = [
            f"It measures the difference to ±{100 * spec.margin:g}%, at {100 * spec.confidence:g}% confidence{early}."
        ]
    if spec.unattended:
        said = [f"It asks no one, and ends with a model's opinion of the triples to ±{100 * spec.margin:g}%."]
    if spec.unattended and audit.labels:
        said.append("Your labels play no part in that opinion: they wait until you run it again without --unattended.")
    if spec.judge:
        said.append(inert(settings_line(spec.judge)))
    if caps := spec.budget.model_dump(include={"answers", "seconds", "money"}, exclude_none=True):
        said.append(f"Budget: {', '.join(f'{name} {cap:,g}' for name, cap in caps.items())}.")
    if audit.baseline or baseline_asked:
        said.append(f"It builds on audit {audit.baseline}." if audit.baseline else "There is no audit to build on.")
    return " ".join(said)


def follow(estimates: Iterable[EstimateView]) -> EstimateView:
    """Show each estimate as it comes, and return the last."""
    printed, waited_for, judge_log = -LINE_EVERY, None, JudgeLog()
    with Live(console=console, transient=True, refresh_per_second=10) as live:
        for estimate in estimates:
            if console.is_terminal:
                live.update(gauge(estimate))
            elif estimate.answers >= printed + LINE_EVERY and not estimate.unattended:
                printed = estimate.answers
                console.print(f"{estimate.answers:5,} answers  {in_a_line(estimate)}", soft_wrap=True)
            if not console.is_terminal:
                judge_log.note(estimate.judge)
            waiting = estimate.waiting
            if not console.is_terminal and waiting and (waiting.reason, printed) != waited_for:
                waited_for = waiting.reason, printed
                show_wait(waiting)
    return estimate


class JudgeLog:
    """Prints a judge's progress now and then, and each kind of failure once."""

    def __init__(self) -> None:
        self._judged = 0
        self._told: set[str] = set()

    def note(self, judge: JudgeStatus | None) -> None:
        if judge and judge.judged >= self._judged + (VERDICTS_A_LINE if self._judged else 1):
            self._judged = judge.judged
            console.print(progress_line(judge), style="dim", soft_wrap=True)
        if judge and (trouble := trouble_in_words(judge)) and trouble not in self._told:
            self._told.add(trouble)
            console.print(inert(trouble), style="yellow", soft_wrap=True)


def show_wait(waiting: Waiting) -> None:
    console.print(inert(waiting.message), style="yellow", soft_wrap=True)


def in_a_line(view: EstimateView) -> str:
    if view.compares:  # the way in which an answer moved the difference would tell which graph its claim was from
        found = view.triples and view.triples.comparison
        return f"difference known to ±{50 * (found.difference.high - found.difference.low):.0f}%" if found else ""
    if view.triples and (kept := view.triples.kept):
        return f"{kept.triples:,} triples ({kept.share:.1%}) can be kept"
    return "  ".join(f"{measure} {stated(measure, getattr(view, measure))}" for measure in view.margins)


def gauge(view: EstimateView) -> Group:
    judge = [Text(progress_line(view.judge), style="dim")] if view.judge else []
    if view.judge and (trouble := trouble_in_words(view.judge)):
        judge.append(Text(inert(trouble), style="yellow"))
    if view.unattended:
        return Group(*judge)
    rows = Table.grid(padding=(0, 2))
    for measure in view.margins:
        found = getattr(view, measure)
        rows.add_row(*([in_a_line(view)] if view.compares else [NOUNS[measure], _bar(found), stated(measure, found)]))
        if found and found.kept:
            rows.add_row("So far", in_a_line(view))
    effort = f"{view.answers:,} answers, {view.inferred:,} labels inferred, {duration(view.cost_s)} of human time"
    effort += f" ({time_basis(view.timed, view.answers)})"
    if view.status == "running" and view.remaining_s:
        effort += f"; about {duration(view.remaining_s)} to go"
    waiting = [Text(inert(view.waiting.message), style="yellow")] if view.waiting else []
    return Group(rows, Text(effort + (" (paused)" if view.status == "paused" else ""), style="dim"), *judge, *waiting)


def print_findings(report: Report) -> None:
    view = report.result
    if view.unattended and view.judge:
        console.print(
            "", Text(inert(report.summary), style="bold"), progress_line(view.judge), sep="\n", soft_wrap=True
        )
        return
    details = [comparison_lines(report.comparison), ""] if report.comparison else []
    console.print("", Text(inert(report.summary), style="bold"), "", *details, gauge(view), sep="\n")
    if view.stopped_by:
        reason = comparison_stop(view.stopped_by) if view.compares else STOPS[view.stopped_by]
        console.print(f"The audit ended because {reason}.", style="dim")
    for found in (getattr(view, measure) for measure in view.margins):
        if found and found.note:
            console.print(found.note)
    if report.checks and report.checks.findings:
        console.print("", str(report.checks), "`kgaudit check` shows examples.", sep="\n", soft_wrap=True)
    if report.trust:
        console.print("", *map(inert, trust_lines(report.trust)), sep="\n")
    for part in where_errors_are(report):
        console.print(part)


def _bar(found: Estimate | None) -> Text:
    """The interval on a scale from 0 to 100%."""
    cells = [("─", "dim")] * BAR
    if found and found.estimate is not None:
        low, middle, high = (
            min(BAR - 1, int(BAR * (found.estimate if share is None else share)))
            for share in (found.low, found.estimate, found.high)
        )
        cells[low : high + 1] = [("━", "cyan")] * (high + 1 - low)
        cells[middle] = "●", "bold cyan"
    return Text.assemble(*cells)
