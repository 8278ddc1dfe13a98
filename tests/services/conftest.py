import pytest

from tests.harness import plain_graph


@pytest.fixture(scope="module")
async def single_id(api):
    return (await api.upload(plain_graph(1)))["id"]


@pytest.fixture(scope="module")
async def twins_id(api):
    files = {
        "triples.tsv": "id\tsubject\tpredicate\tobject\nab\ta\tspouse\tb\nba\tb\tspouse\ta\n",
        "rules.txt": "certain: spouse(X, Y) -> spouse(Y, X)\n",
    }
    return (await api.upload(files))["id"]
