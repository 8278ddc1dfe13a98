"""The panels of `--help`. What most users need comes first."""

MAIN = "Audit a graph"
FILES = "Prepare, and try it out"
SERVER = "With a server"
UPKEEP = "Upkeep"

COMMANDS = {
    MAIN: ("audit", "compare", "clean", "check", "demo"),
    FILES: ("inspect", "rules", "simulate", "generate"),
    SERVER: ("serve", "start", "invite", "watch", "list", "report", "export", "merges", "workbook", "label-studio"),
    UPKEEP: ("verify", "backup", "restore", "migrate"),
}

AUDIT = "The audit"
JUDGE = "The judge"
BUDGET = "Budget"
READING = "Reading the files"
MEASURES = "Each measure on its own"
METHOD = "Method"
CONSOLE = "The console and the data folder"

OPTIONS = (None, AUDIT, JUDGE, BUDGET, READING, MEASURES, METHOD, CONSOLE)
"""In the order shown. The common options are in no named panel."""
