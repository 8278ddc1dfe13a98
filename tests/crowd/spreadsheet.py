"""An expert with a workbook."""

import csv
import io

import openpyxl


class Sheet:
    """A workbook as an expert has it open."""

    def __init__(self, content):
        self.book = openpyxl.load_workbook(io.BytesIO(content))
        self.headings, *rows = self.book.active.values
        self.rows = [dict(zip(self.headings, row, strict=True)) for row in rows]

    def fill(self, verdict):
        for row in self.rows:
            row["Verdict"] = verdict(row)
        return self

    def xlsx(self):
        for number, row in enumerate(self.rows, 2):
            for column, heading in enumerate(self.headings, 1):
                cell = self.book.active.cell(number, column)
                if cell.value != row[heading]:
                    cell.value = row[heading]
        self.book.save(file := io.BytesIO())
        return file.getvalue()

    def csv(self, delimiter=",", encoding="utf-8"):
        writer = csv.DictWriter(text := io.StringIO(), self.headings, delimiter=delimiter)
        writer.writeheader()
        writer.writerows(self.rows)
        return text.getvalue().encode(encoding, errors="replace")


def number(row):
    """Of the triple in a plain graph."""
    return int(row["Claim"].split()[0][1:])


def every_third_wrong(row):
    return "Correct" if number(row) % 3 else "Incorrect"
