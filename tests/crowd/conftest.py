import pytest

from kgaudit.collector.webhooks import sender as courier
from kgaudit.helper.platforms.label_studio import api as studio_api
from kgaudit.helper.platforms.label_studio import poller
from tests.crowd import mock_studio
from tests.crowd.outside import listening
from tests.crowd.studio import EMAILS, Studio
from tests.harness import folder_files, plain_graph, serving


@pytest.fixture(scope="package", autouse=True)
def quick_sweeps():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(courier, "SWEEP_SECONDS", 0.05)
        patch.setattr(courier, "FIRST_PAUSE", 0.05)
        patch.setattr(poller, "SWEEP_SECONDS", 0.05)
        patch.setattr(poller, "REST_SECONDS", 0.01)
        patch.setattr(studio_api, "IMPORT_POLL_SECONDS", 0.02)
        patch.setattr(studio_api, "RATE_LIMIT_SECONDS", 0.05)
        yield


@pytest.fixture(scope="package")
async def local(tmp_path_factory, quick_sweeps):
    """A server that may call the tests' own listeners, with the ids of two graphs as `plain` and `example`."""
    async with serving(tmp_path_factory.mktemp("data"), allow_private_targets=True) as api:
        api.plain = (await api.upload(plain_graph(2000)))["id"]
        api.example = (await api.upload(folder_files()))["id"]
        yield api


@pytest.fixture(scope="module")
async def mock():
    inside = mock_studio.MockStudio()
    async with listening(inside.app) as url:
        yield Studio(
            url, {email: mock_studio.legacy_token(email) for email in EMAILS}, mock_studio.PERSONAL_TOKEN, inside
        )
