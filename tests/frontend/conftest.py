import pytest

from frontend.people import accounts
from pipeline.projects import create_project
from tests.frontend.samples import PASSWORD, script_of


@pytest.fixture(autouse=True)
def own_storage(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"


@pytest.fixture
def lead(db):
    return accounts.create_first_lead("Lead", PASSWORD)


@pytest.fixture
def project(lead):
    project = create_project("björk", rules="team")
    accounts.adopt(project)
    return project


@pytest.fixture
def api(lead):
    return script_of(lead)
