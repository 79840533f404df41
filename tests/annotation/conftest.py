import pytest

from annotation.models import Dataset


@pytest.fixture
def dataset(db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "storage"
    return Dataset.objects.create(name="björk")
