"""Small files that would fill the memory are read in little of it, or refused at once."""

import io
import json
import struct
import subprocess
import sys
import zipfile

import pytest

from kgaudit.domain.errors import TooLarge
from kgaudit.domain.workbook_size import check_size
from tests.importing.saving import xlsx, zipped

SPO = ("subject", "predicate", "object")
PASSAGE = "word " * 6_500
CAP_MIB = 600
"""An import of a few rows peaks near 250 MiB, and each of these files took over 900."""
SCRIPT = f"""
import json, os, re, sys, threading, time
from pathlib import Path
from kgaudit.domain.errors import TooLarge
from kgaudit.sampler.importing.pipeline import import_graph

def over():
    return int(re.search("VmHWM:(.*)kB", Path("/proc/self/status").read_text("ascii"))[1]) > {CAP_MIB} << 10

def watch():
    while not over():
        time.sleep(0.01)
    os._exit(3)

threading.Thread(target=watch, daemon=True).start()
outcomes = {{}}
for file in list(Path(sys.argv[1]).iterdir()):
    try:
        outcomes[file.name] = import_graph([file], file.with_name(file.name + ".graph")).triples
    except TooLarge as error:
        outcomes[file.name] = str(error)
print(json.dumps(outcomes))
sys.exit(over())
"""


def workbook(rows):
    """A sheet whose cells are given as XML, with `PASSAGE` as its shared text."""
    with zipfile.ZipFile(io.BytesIO(xlsx(Data=[SPO]))) as book:
        members = {name: book.read(name) for name in book.namelist()}
    members["xl/sharedStrings.xml"] = f"<sst><si><t>{PASSAGE}</t></si></sst>"
    members["xl/worksheets/sheet1.xml"] = f"<worksheet><sheetData>{''.join(rows)}</sheetData></worksheet>"
    return zipped(members)


def xls(cells):
    """The records of an `.xls` whose cells all use one shared text."""

    def record(kind, body=b""):
        return struct.pack("<HH", kind, len(body)) + body

    def start(kind):
        return record(0x809, struct.pack("<HH12x", 0x600, kind))

    shared = record(0xFC, struct.pack("<IIHB", 1, 1, 8_000, 0) + b"w" * 8_000)
    sheet_at = len(start(5) + shared) + 13 + 4
    book = start(5) + shared + record(0x85, struct.pack("<IHBB", sheet_at, 0, 1, 0) + b"S") + record(0xA)
    uses = b"".join(record(0xFD, struct.pack("<HHHI", *cell, 0, 0)) for cell in cells)
    return book + start(0x10) + uses + record(0xA)


def xlsb(cells):
    uses = b"".join(struct.pack("<BBIBBIII", 0, 4, row, 7, 12, column, 0, 0) for row, column in cells)
    return zipped({"xl/sharedStrings.bin": b"\x13\x80\x7d" + b"w\0" * 8_000, "xl/worksheets/sheet1.bin": uses})


@pytest.mark.parametrize("saved", [xls, xlsb])
def test_binary_workbooks_are_measured_too(saved):
    def table(rows):
        return io.BytesIO(saved([(row, column) for row in range(rows) for column in range(3)]))

    check_size("book", table(1_000))
    with pytest.raises(TooLarge, match="repeats"):
        check_size("book", table(23_000))
    with pytest.raises(TooLarge, match="row 65,536 and column 256"):
        check_size("book", io.BytesIO(saved([(0, 0), (65_535, 255)])))


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere a process inherits its parent's peak memory.")
def test_under_a_cap(tmp_path):
    cell = '<row r="{1}"><c r="{0}{1}" t="s"><v>0</v></c></row>'.format
    filled = '<table:table-cell office:value-type="float" office:value="1" table:number-columns-repeated="90"/>'
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    files = {
        "deep.jsonld": '{"x:p":' * 2_000 + "1" + "}" * 2_000,
        "deep.json": '{"triples":' * 20_000 + "1" + "}" * 20_000,
        "entities.rdf": f'<?xml version="1.0"?><!DOCTYPE r [<!ENTITY e0 "ha">{entities}]><r/>',
        "far.xlsx": workbook([cell("A", 1), cell("AF", 1_048_576)]),
        "shared.xlsx": workbook(cell("A", row) for row in range(1, 100_001)),
        "runs.ods": zipped(
            {"content.xml": f'<table:table-row table:number-rows-repeated="999999">{filled}</table:table-row>'}
        ),
        "shared.jsonl": json.dumps({"text": PASSAGE, "triples": [["Ann", "has", f"cat {n}"] for n in range(30_000)]}),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    done = subprocess.run([sys.executable, "-c", SCRIPT, tmp_path], capture_output=True, encoding="utf-8", check=True)
    outcomes = json.loads(done.stdout)
    assert outcomes.pop("shared.jsonl") == 30_000
    causes = {
        "deep": "nested",
        "entities": "XML entity",
        "far": "row 1,048,576",
        "shared": "repeats",
        "runs": "nearly empty",
    }
    assert [name for name, message in outcomes.items() if causes[name.partition(".")[0]] not in message] == []
