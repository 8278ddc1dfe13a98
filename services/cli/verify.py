"""`kgaudit verify`."""

from pathlib import Path
from typing import Annotated

import typer

from ..domain.errors import UserError
from .terminal import TROUBLE, inert, user_errors

commands = typer.Typer()


@commands.command()
def verify(
    export: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="An audit's export.json.")],
) -> None:
    """Recompute an estimate from its exported draws and answers.

    Exits with 1 if it differs.
    """
    from pydantic import ValidationError

    from ..collector.reporting.export import Export
    from ..domain.cleaning.wording import kept_in_words
    from ..domain.wording import NOUNS, stated
    from ..verification import agree, breakdowns_follow, opinion_follows, recompute

    with user_errors():
        try:
            exported = Export.model_validate_json(export.read_bytes())
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(map(str, fault["loc"][:2]))
            raise UserError(
                f"{export} is not what `kgaudit export --format json` writes ({place} {fault['msg']})."
            ) from None
        if exported.controls.plan.spec.unattended:
            follows = opinion_follows(exported)
            typer.echo(inert(exported.opinion or ""))
            typer.echo(f"The model's opinion {'follows' if follows else 'does not follow'} from the exported verdicts.")
            raise typer.Exit(0 if follows else TROUBLE)
        recomputed = recompute(exported)
    sound = True
    for measure, found in recomputed.items():
        claimed = exported.estimates.get(measure)
        verdict = "as the export says" if agree(claimed, found) else f"but the export says {stated(measure, claimed)}"
        typer.echo(f"{NOUNS[measure]} is {stated(measure, found)}, {verdict}.")
        if found.kept:
            plan = exported.controls.plan
            words = kept_in_words(found.kept, plan.population.triples, plan.spec.confidence, found.stopped_by)
            same = claimed and claimed.kept == found.kept
            typer.echo(f"{inert(words)} The export {'says the same' if same else 'says otherwise'}.")
        sound &= agree(claimed, found)
    if exported.breakdowns:
        follow = breakdowns_follow(exported)
        typer.echo(f"The breakdowns {'follow' if follow else 'do not follow'} from the answers.")
        sound &= follow
    raise typer.Exit(0 if sound else TROUBLE)
