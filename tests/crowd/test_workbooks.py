import asyncio
import io
import random
import subprocess
import zipfile

import pytest
from python_calamine import CalamineWorkbook
from typer.testing import CliRunner

from kgaudit.cli.main import app
from kgaudit.collector.reporting.export import Export
from kgaudit.helper.tasks import as_task, parse_task_id
from kgaudit.verification import agree, recompute
from tests.crowd.outside import Platform, votes
from tests.crowd.spreadsheet import Sheet, every_third_wrong, number
from tests.harness import ADMIN, Oracle


async def hand_out(api, audit_id, **options):
    reply = await api.post("/v1/workbooks", json={"audit_id": audit_id, **options})
    assert reply.status_code == 200, reply.text
    return Sheet(reply.content)


async def send(api, audit_id, content, **params):
    return await api.post("/v1/workbooks/answers", params={"audit_id": audit_id, **params}, content=content)


async def counts(api, audit_id, content, **params):
    reply = await send(api, audit_id, content, **params)
    assert reply.status_code == 200, reply.text
    return {name: count for name, count in reply.json().items() if count and name != "status"}


def as_votes(sheet, name="workbook"):
    return {(f"t{number(row)}", name): row["Verdict"].lower() for row in sheet.rows if row["Verdict"]}


@pytest.fixture
async def audit_id(local):
    return await local.audit(local.plain, design="srs", margin=0.1)


async def test_verdicts_on_a_copy_of_the_sheet_count_too(local, audit_id):
    sheet = await hand_out(local, audit_id)
    copy, column = sheet.book.copy_worksheet(sheet.book.active), sheet.headings.index("Verdict") + 1
    copy.cell(3, column).value = sheet.rows[0]["Verdict"] = "Correct"
    assert (await counts(local, audit_id, sheet.xlsx()))["stored"] == 2


async def test_two_workbooks_finish_an_audit_and_every_answer_is_used(local, audit_id):
    for status in ("running", "finished"):
        sheet = (await hand_out(local, audit_id)).fill(every_third_wrong)
        assert (await send(local, audit_id, sheet.xlsx())).json()["status"] == status
    estimate = await local.estimate(audit_id)
    found = estimate["triples"]
    assert found["draws"] == estimate["answers"]
    assert found["high"] - 0.199 < found["low"] < 2 / 3 < found["high"]

    export = Export.model_validate(await local.call("GET", f"/v1/estimates/{audit_id}/export"))
    assert agree(export.estimates["triples"], recompute(export)["triples"])
    assert (await local.post("/v1/workbooks", json={"audit_id": audit_id})).status_code == 409


async def test_filling_in_only_the_right_rows_cannot_end_an_audit(local, audit_id):
    sheet = (await hand_out(local, audit_id)).fill(lambda row: "Correct" if number(row) % 3 else None)
    blank = [row["Claim"] for row in sheet.rows if not row["Verdict"]]
    assert await counts(local, audit_id, sheet.xlsx()) == {"stored": len(sheet.rows) - len(blank), "blank": len(blank)}
    estimate = await local.estimate(audit_id)
    first_blank = [row["Verdict"] for row in sheet.rows].index(None)
    assert (estimate["status"], (estimate["triples"] or {"draws": 0})["draws"]) == ("running", first_blank)

    again = await hand_out(local, audit_id)
    assert [row["Claim"] for row in again.rows[: len(blank)]] == blank
    await send(local, audit_id, sheet.fill(every_third_wrong).xlsx())
    assert (await counts(local, audit_id, again.fill(every_third_wrong).xlsx()))["unchanged"] == len(blank)


@pytest.mark.parametrize(
    "save",
    [Sheet.xlsx, Sheet.csv, lambda sheet: sheet.csv(";", "cp1252"), lambda sheet: sheet.csv("\t", "utf-16")],
    ids=["xlsx", "csv", "excel-csv-in-europe", "excel-unicode-text"],
)
async def test_a_sorted_and_half_filled_file_can_be_sent_again_and_again(local, audit_id, save):
    sheet = (await hand_out(local, audit_id, max_rows=10)).fill(every_third_wrong)
    random.Random(1).shuffle(sheet.rows)
    for row in sheet.rows[6:]:
        row["Verdict"] = None
    sheet.rows[0]["Note"] = 'Réfléchi, "déjà"; à vérifier\nplus tard'
    assert await counts(local, audit_id, save(sheet)) == {"stored": 6, "blank": 4}
    assert await counts(local, audit_id, save(sheet)) == {"unchanged": 6, "blank": 4}
    assert await votes(local, audit_id) == as_votes(sheet)
    asked = await local.call("GET", f"/v1/work/{audit_id}/answers")
    assert [vote["note"] for entry in asked for vote in entry["votes"] if vote["note"]] == [sheet.rows[0]["Note"]]

    sheet.rows[1]["Verdict"], sheet.rows[6]["Verdict"] = "Unsure", "Correct"
    expected = as_votes(sheet)
    sheet.rows[2]["Verdict"] = None
    assert await counts(local, audit_id, save(sheet)) == {"stored": 1, "changed": 1, "unchanged": 4, "blank": 4}
    assert await votes(local, audit_id) == expected


@pytest.mark.libreoffice
@pytest.mark.parametrize("format", ["xlsx", "ods", "xls", "csv"])
async def test_saved_by_libreoffice(local, audit_id, tmp_path, format):
    sheet = (await hand_out(local, audit_id, max_rows=10)).fill(every_third_wrong)
    (tmp_path / "tasks.xlsx").write_bytes(sheet.xlsx())
    profile = f"-env:UserInstallation={(tmp_path.parent / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", format, "--outdir", "saved", "tasks.xlsx"]
    await asyncio.to_thread(subprocess.run, command, cwd=tmp_path, check=True, capture_output=True)
    assert await counts(local, audit_id, (tmp_path / "saved" / f"tasks.{format}").read_bytes()) == {"stored": 10}
    assert await votes(local, audit_id) == as_votes(sheet)


async def test_rows_that_cannot_be_used_are_named_and_the_rest_are_stored(local, audit_id):
    sheet = await hand_out(local, audit_id, max_rows=5)
    for row, verdict in zip(sheet.rows, [" YES ", "maybe", "Correct", "Correct", "0"], strict=True):
        row["Verdict"] = verdict
    sheet.rows[2]["Task"] = (await local.task(audit_id))["id"]
    sheet.rows.append(sheet.rows[3] | {"Verdict": "Incorrect"})
    receipt = await counts(local, audit_id, b"Checked by Ana\r\n\r\n" + sheet.csv(), annotator="Ana")
    assert [rejected["row"] for rejected in receipt["rejected"]] == [5, 6, 7, 9]
    assert "Correct, Incorrect, Unsure" in receipt["rejected"][0]["error"]
    kept = {(f"t{number(sheet.rows[0])}", "Ana"): "correct", (f"t{number(sheet.rows[4])}", "Ana"): "incorrect"}
    assert await votes(local, audit_id) == kept


async def test_a_file_that_would_give_wrong_labels_is_refused_whole(local, audit_id):
    sheet = (await hand_out(local, audit_id, max_rows=5)).fill(every_third_wrong)
    whole, other = sheet.xlsx(), await local.audit(local.plain)
    assert "right file" in (await send(local, other, whole)).json()["detail"]
    sheet.rows[0]["Task"], sheet.rows[1]["Task"] = sheet.rows[1]["Task"], sheet.rows[0]["Task"]
    sheet.book.active["XFD1048576"] = "stray"
    files = {"some columns": sheet.csv(), "damaged": whole[:2000], "no sheet": b"", "nearly empty": sheet.xlsx()}
    for cause, content in files.items():
        assert cause in (await send(local, audit_id, content)).json()["detail"]
    assert await votes(local, audit_id) == {}


async def test_a_workbook_keeps_its_tasks_until_it_is_back_or_cancelled(local, audit_id):
    ana = await hand_out(local, audit_id, annotator="Ana", max_rows=5)
    ben = await hand_out(local, audit_id, annotator="Ben", max_rows=6)
    assert not {*map(number, ana.rows)} & {*map(number, ben.rows)}
    assert (await hand_out(local, audit_id, annotator="Ana", max_rows=5)).rows == ana.rows
    await local.call("DELETE", "/v1/workbooks", audit_id=audit_id, annotator="Ana")
    assert await local.call("GET", "/v1/workbooks", audit_id=audit_id) == [{"annotator": "Ben", "rows": 6}]
    assert (await local.task(audit_id))["triple"]["id"] == f"t{number(ana.rows[0])}"

    await send(local, audit_id, ben.csv())
    assert await local.call("GET", "/v1/workbooks", audit_id=audit_id) == []
    await send(local, audit_id, ana.fill(every_third_wrong).csv())
    assert await votes(local, audit_id) == as_votes(ana, "Ana")


async def test_text_stays_text_and_all_of_a_long_source_is_within_reach(local):
    names = ["=1+1", "+SUM(A1)", "@x", "007", "1/2", "_x0041_", "bell\a", "北京 😀"]
    source = "Filler comes first. " * 2000 + "The last words."
    files = {
        "triples.tsv": "subject\tpredicate\tobject\tsource\n" + "".join(f"{name}\tis\tlast\td\n" for name in names),
        "sources.jsonl": f'{{"id": "d", "text": "{source}"}}\n',
    }
    audit_id = await local.audit((await local.upload(files))["id"], instructions="=HYPERLINK(1)", measure="triples")
    content = (await local.post("/v1/workbooks", json={"audit_id": audit_id})).content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        assert not any(b"<f>" in archive.read(name) for name in archive.namelist())
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    tasks, instructions, sources = (
        book.get_sheet_by_index(index, load_merged_cells=False).to_python() for index in range(3)
    )
    assert {row[2].split("→")[0].strip() for row in tasks[1:]} == {name.strip("\a") for name in names}
    assert ["=HYPERLINK(1)"] in instructions
    assert " ".join(row[0] for row in sources).count("words.") == len(names)
    (drop_down,) = Sheet(content).book.active.data_validations.dataValidation
    assert drop_down.formula1 == '"Correct,Incorrect,Unsure"'


async def test_triples_and_mentions_from_the_command_line(local, tmp_path):
    oracle, audit_id = Oracle(), await local.audit(local.example, margin=0.15, measure="both")

    async def run(*arguments):
        line = ["workbook", *map(str, arguments), "--url", str(local.base_url), "--token", ADMIN]
        return await asyncio.to_thread(CliRunner().invoke, app, line)

    def truth(row):
        task = as_task(state, state.leases.tasks[parse_task_id(row["Task"])[1]]).model_dump()
        said, ids = oracle(task), [candidate["id"] for candidate in task.get("candidates", ())]
        same = said.get("same_as") and f"Same as candidate {ids.index(said['same_as']) + 1}"
        return said.get("verdict") or same or "Something else"

    for trip in range(6):
        file = tmp_path / f"tasks-{trip}.xlsx"
        assert (await run("out", audit_id, "-o", file, "--annotator", "Ana")).exit_code == 0
        async with local.app.state.helper.actions(audit_id) as actions:
            state = actions.state
        file.write_bytes(Sheet(file.read_bytes()).fill(truth).xlsx())
        assert "already exists" in (await run("out", audit_id, "-o", file)).output
        back = await run("back", audit_id, file)
        assert back.exit_code == 0, back.output
        if "needs more" not in back.output:
            break
    estimate = await local.estimate(audit_id)
    assert (estimate["status"], estimate["linking"]["stopped_by"] is None) == ("finished", False)
    await local.assert_follows(audit_id, oracle)


async def test_a_platform_gets_as_large_a_batch_as_a_workbook(local):
    audits = [await local.audit(local.plain, design="srs") for _ in range(2)]
    batch = await (await Platform.opened(local, audits[0], trusted=True)).batch(200)
    assert len(batch["assignments"]) == len((await hand_out(local, audits[1])).rows) == 139
