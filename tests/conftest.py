import pytest

from kgaudit.domain.kernels import always_compile
from tests.harness import folder_files, plain_graph, serving

always_compile()


@pytest.fixture(scope="session")
async def api(tmp_path_factory):
    """One server for all the tests that only need audits of their own."""
    async with serving(tmp_path_factory.mktemp("data")) as client:
        yield client


@pytest.fixture(scope="session")
async def example_id(api):
    return (await api.upload(folder_files()))["id"]


@pytest.fixture(scope="session")
async def plain_id(api):
    """A graph of 5,000 unrelated triples."""
    return (await api.upload(plain_graph(5000)))["id"]
