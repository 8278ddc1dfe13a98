"""Which audit a second run carries on."""

import shutil
import zipfile

import pytest

from kgaudit import ImportOptions, Verdict, example
from kgaudit.common.settings import Settings
from kgaudit.server.embedded import embedded
from tests.released.test_released import AUDITS, HERE

BARE = "subject,predicate,object\na,p,b\nc,p,d\n"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with embedded(Settings(data=tmp_path_factory.mktemp("data"))) as running:
        yield running


def imported(server, text):
    """From inside the data folder, where a change is as real as anywhere."""
    (server.data / "t.csv").write_text(text)
    return server.graph([server.data / "t.csv"], ImportOptions()).id


def test_a_graph_is_the_same_only_if_all_of_it_is(server):
    bare = imported(server, BARE)
    assert imported(server, BARE.replace(",", ";")) == bare
    assert imported(server, "subject,predicate,object,text\na,p,b,a p b\nc,p,d,c p d\n") != bare


def test_settings_decide_between_resuming_and_starting_anew(server):
    graph = imported(server, BARE)
    first, _ = server.audit(graph, {"margin": 0.1, "budget": {"answers": 5}})
    for settings in ({}, {"measure": "triples"}, {"baseline": "last"}, {"margin": 0.05, "budget": {"hourly_rate": 30}}):
        resumed, _ = server.audit(graph, settings)
        assert (resumed.id, resumed.spec.budget.answers) == (first.id, 5)
    for settings in (
        {"margin": 0.2},
        {"design": "srs"},
        {"confidence": 0.9},
        {"threshold": 0.5},
        {"seed": first.seed + 1},
    ):
        other, new = server.audit(graph, settings)
        assert new
        server.client.delete_audit(other.id)
    server.audit(graph, {"design": "kgeval"})
    assert server.audit(graph, {})[0].id == first.id


def test_answers_follow_files_that_were_renamed_or_moved_and_edited(server, tmp_path):
    (first := tmp_path / "first.csv").write_text(BARE + "moved,p,f\n")
    graph = server.graph([first], ImportOptions()).id
    audit, _ = server.audit(graph, {})
    server.client.answer(next(server.client.tasks(audit.id)), Verdict.CORRECT)
    renamed = first.rename(tmp_path / "second.csv")
    assert server.graph([renamed], ImportOptions()).id == graph
    (tmp_path / "elsewhere").mkdir()
    renamed.rename(moved := tmp_path / "elsewhere" / "first.csv").write_text(BARE)
    assert server.earlier_audit(moved).id == audit.id


def test_a_graph_whose_copy_has_lost_its_files_is_imported_again(server):
    first = imported(server, BARE + "e,p,f\n")
    shutil.rmtree(server.data / "graphs" / first)
    again = server.graph([server.data / "t.csv"], ImportOptions()).id
    assert (again, server.opened(again).population.triples) == (first, 3)


def test_the_same_files_resume_an_audit_that_the_last_release_began(tmp_path):
    with zipfile.ZipFile(HERE / "data.zip") as archive:
        archive.extractall(tmp_path)
    with embedded(Settings(data=tmp_path)) as upgraded:
        graph = upgraded.graph([example.FOLDER], ImportOptions())
        assert upgraded.audit(graph.id, {"measure": "triples", "margin": 0.15})[0].id == AUDITS["channel"]
