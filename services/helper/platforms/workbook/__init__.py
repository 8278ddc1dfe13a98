"""Experts who work in a spreadsheet: one workbook out, and one back."""
