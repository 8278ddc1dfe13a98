"""The README, the changelog and the manual show only commands, code, routes, files and links that exist."""

import ast
import re
import shlex
import shutil
from dataclasses import fields
from functools import cache
from inspect import signature
from pathlib import Path
from typing import NamedTuple

import pandas
import pytest
import typer.main
from markdown_it import MarkdownIt
from typer.testing import CliRunner

import kgaudit
from kgaudit import example
from kgaudit.cli.audit_options import AuditFlags
from kgaudit.cli.import_options import ImportFlags
from kgaudit.cli.main import app
from kgaudit.cli.terminal import UNFINISHED
from kgaudit.common.settings import Settings
from kgaudit.server.app import create_app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
CODE = [
    file
    for folder in ("services", "benchmarks", "deploy", "tests")
    for file in (ROOT / folder).rglob("*")
    if file.is_file() and "__pycache__" not in file.parts and "node_modules" not in file.parts
]
CLI = typer.main.get_command(app)

GRAPHS = ("my-graph/", "my-graphrag/", "build-41/", "build-42/", "build-43/", "new-prompt/", "FOLDER", "PATH")
"""The names that the pages give to a reader's graph. Each stands for the example."""
SHORTENED = {
    **dict.fromkeys(("audit", "compare", "clean"), ("--terminal", "--port", "0")),
    **dict.fromkeys(("inspect", "check", "rules", "generate"), ()),
    "simulate": ("--runs", "1", "--jobs", "1", "--max-answers", "20"),
}
"""The commands that need no server, and what is added to make each quick."""
NEEDS_MORE = re.compile(r"MODEL|kgaudit\.Client|facts\.xlsx|run\.json|dump\.ttl")
"""A model, a running server, or another tool's files."""


class Page(NamedTuple):
    blocks: list[tuple[str, str]]
    """The language and text of each fenced block."""
    spans: list[str]
    links: list[str]
    anchors: list[str]

    @property
    def shell(self):
        return [line for language, text in self.blocks if language == "sh" for line in text.splitlines()]


@cache
def read(path):
    page, tokens = Page([], [], [], []), MarkdownIt().enable("table").parse(path.read_text(encoding="utf-8"))
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type == "fence":
            page.blocks.append((token.info, token.content))
        if before and before.type == "heading_open":
            page.anchors.append(re.sub(r"[^\w\- ]", "", token.content.lower()).replace(" ", "-"))
        for child in token.children or ():
            page.spans.extend([child.content] if child.type == "code_inline" else [])
            page.links.extend(child.attrs[name] for name in ("href", "src") if name in child.attrs)
    return page


def shown(pattern):
    """Every match in the pages' code spans and shell blocks."""
    texts = (text for path in PAGES for text in read(path).spans + read(path).shell)
    found = sorted({match for text in texts for match in re.findall(pattern, text)})
    assert found
    return found


@cache
def source():
    texts = (file.read_text(encoding="utf-8") for file in CODE if file.suffix in (".py", ".yaml", ".sql"))
    return "\n".join(texts)


def commands(lines):
    found = (re.search(r"(?:^|\$\(|exec sampler )kgaudit (?!is )([^)]*)", line) for line in lines)
    return [shlex.split(match[1], comments=True) for match in found if match]


def parse(words):
    """Raises what the command would for an unknown name, a missing argument or an impossible value."""
    command = CLI
    while words and hasattr(command, "commands") and not words[0].startswith("-"):
        command, words = command.commands[words[0]], words[1:]
    if hasattr(command, "commands"):
        assert set(words) <= flags_of(command)
        return
    given = command.make_context(command.name, list(words)).params
    for group, check in ((AuditFlags, AuditFlags.settings), (ImportFlags, ImportFlags.options)):
        values = {flag.name: given[flag.name] for flag in fields(group) if given.get(flag.name)}
        for design in values.pop("design") if isinstance(values.get("design"), tuple | list) else ():
            AuditFlags(design=design).settings()
        check(group(**values | ({"rules": Path(values["rules"])} if "rules" in values else {})))


def flags_of(command):
    own = {flag for parameter in command.params for flag in (*parameter.opts, *parameter.secondary_opts)}
    return own.union({"--help"}, *map(flags_of, getattr(command, "commands", {}).values()))


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    """Holds the files that the pages name."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", "unused")
    for name in (*GRAPHS, "old-prompt"):
        shutil.copytree(example.FOLDER, name)
    triples = pandas.read_csv(example.FOLDER / "triples.tsv", sep="\t")[["id", "subject", "predicate", "object"]][:30]
    triples.to_csv("triples.tsv", sep="\t", index=False)
    triples.assign(reviewed=["yes"] + [""] * (len(triples) - 1)).to_csv("triples.csv", index=False)
    triples[:5].assign(label="correct").to_excel("checked.xlsx", index=False)
    older = Path("old-prompt/triples.tsv")
    older.write_text("".join(older.read_text(encoding="utf-8").splitlines(keepends=True)[:-40]), encoding="utf-8")
    for name in ("export.json", "tasks.xlsx", "2027-01-31.zip"):
        Path(name).touch()
    return triples


def test_every_command_parses(readers_folder):
    for path in PAGES:
        for words in commands(read(path).shell):
            parse(words)
        for words in commands(read(path).spans):
            try:
                parse(words)
            except Exception as error:  # a sentence may name a command without its arguments
                assert type(error).__name__ == "MissingParameter", (path.name, words, error)  # noqa: PT017


@pytest.mark.parametrize("wrong", ["audit g --max-tasks 2", "audit g --measure recall", "audit g --margin 5", "audit"])
def test_a_wrong_command_would_not_parse(wrong):
    with pytest.raises(Exception, match=r"(?i)no such option|give one or more|less than|missing"):
        parse(wrong.split())


def test_the_commands_that_need_no_server_run(readers_folder):
    lines = dict.fromkeys(line for path in PAGES for line in read(path).shell if not NEEDS_MORE.search(line))
    runnable = [words for words in commands(lines) if words[0] in SHORTENED]
    assert {words[0] for words in runnable} == set(SHORTENED)
    for words in runnable:
        result = CliRunner().invoke(app, [*words, *SHORTENED[words[0]]], input="q\n", catch_exceptions=False)
        expected = UNFINISHED if "--terminal" in SHORTENED[words[0]] else 0
        faults_found = words[0] == "check" and "FAILS" in result.output
        assert result.exit_code == (3 if faults_found else expected), (words, result.output)


def test_the_python_blocks_run(readers_folder):
    names = {
        "kgaudit": kgaudit,
        "pandas": pandas,
        "frame": readers_folder,
        **dict.fromkeys(("label", "ask", "my_model"), lambda *_: True),
    }
    blocks = [text for path in PAGES for language, text in read(path).blocks if language == "python"]
    assert blocks
    for text in blocks:
        for call in (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Call)):
            owner, _, name = ast.unparse(call.func).partition(".")
            if owner in ("kgaudit", "client"):
                function = getattr(kgaudit if owner == "kgaudit" else kgaudit.Client, name)
                arguments = [None] * (len(call.args) + (owner == "client"))
                signature(function).bind(*arguments, **{keyword.arg: None for keyword in call.keywords})
        if not NEEDS_MORE.search(text):
            exec(text, dict(names))


def test_the_python_names_exist():
    assert [name for name in shown(r"^kgaudit\.(?!db|env|example)(\w+)") if not hasattr(kgaudit, name)] == []
    assert [name for name in shown(r"^client\.(?!py)(\w+)") if not hasattr(kgaudit.Client, name)] == []


def test_the_flags_and_variables_exist():
    assert set(shown(r"^(--[a-z][a-z-]+)")) - flags_of(CLI) == set()
    settings = {f"KGAUDIT_{name.upper()}" for name in Settings.model_fields}
    assert [name for name in shown(r"KGAUDIT_[A-Z_]+") if name not in settings and name not in source()] == []


def test_the_make_targets_and_scripts_exist():
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(encoding="utf-8"), re.MULTILINE)
    targets += [f"bench-{file.stem}" for file in (ROOT / "benchmarks").glob("*.py")]
    assert set(shown(r"^make ([\w-]+)")) - set(targets) == set()
    for module, arguments in shown(r"^python -m ([\w.]+)(.*)"):
        script = (ROOT / f"{module.replace('.', '/')}.py").read_text(encoding="utf-8")
        for flag in set(re.findall(r"--([a-z-]+)", arguments)) - {"help"}:
            assert re.search(rf'"--{flag}"|\b{flag.replace("-", "_")}: ', script), (module, flag)


def test_the_routes_exist(tmp_path):
    served = create_app(Settings(data=tmp_path)).openapi()["paths"] | {"/v1/estimates/{id}/stream": ["ws"]}
    routes = {re.sub(r"{\w+}", "*", path): methods for path, methods in served.items()}
    for method, path in shown(r"(?:([A-Z]+) )?(/v1/[\w/{}-]+)"):
        path = re.sub(r"{\w+}|(?<=/)([A-Z]+|\d+)\b", "*", path)
        found = method.lower() in routes.get(path, ()) if method else any(route.startswith(path) for route in routes)
        assert found, (method, path)


def test_the_source_files_exist():
    paths = "\n".join(f"/{file.relative_to(ROOT).as_posix()}" for file in CODE)
    assert [name for name in shown(r"^[\w/.]+\.(?:py|js|sql|conf)$") if f"/{name}\n" not in f"{paths}\n"] == []
    tree = [span for span in read(ROOT / "docs/architecture.md").spans if re.fullmatch(r"[a-z_/]+/", span)]
    assert [folder for folder in tree if f"/{folder}" not in paths] == []


def test_the_links_lead_somewhere():
    broken = []
    for path in PAGES:
        for link in read(path).links:
            name, _, anchor = link.partition("#")
            target = (path.parent / name).resolve() if name else path
            if "://" not in link and not (target.exists() and (not anchor or anchor in read(target).anchors)):
                broken.append((path.name, link))
    assert broken == []
    assert [name for name in set(re.findall(r"docs/[\w/-]+\.md", source())) if not (ROOT / name).exists()] == []
    listed = {ROOT / link.partition("#")[0] for link in read(ROOT / "README.md").links}
    assert set(PAGES[1:]) - listed == set()
