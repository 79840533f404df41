"""Commands and servers run here as users run them: in processes of their own, on data of their own."""

import json
import shutil
import subprocess
from contextlib import contextmanager

import psutil
import pytest
from PIL import Image

from benchmarks.harness import services


class Installation:
    def __init__(self, folder, **variables):
        self.folder = folder
        self.home = folder / "home"
        self.environment = services.environment_for(self.home, **variables)

    def run(self, *arguments, status=0, typed=""):
        done = subprocess.run(
            [*services.CROWDMASK, *map(str, arguments)],
            env=self.environment,
            cwd=self.folder,
            input=typed,
            capture_output=True,
            text=True,
            # With no terminal, a prompt reads what is typed here.
            start_new_session=True,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    @contextmanager
    def serving(self, *arguments):
        with (
            (self.folder / "server.log").open("w") as log,
            services.crowdmask(self.environment, *arguments, stderr=log, cwd=self.folder) as server,
        ):
            yield server

    @property
    def log(self):
        return (self.folder / "server.log").read_text()

    def photo(self, name, colour):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        Image.new("RGB", (200, 150), colour).save(path)
        return path


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture(scope="session")
def migrated_home(tmp_path_factory):
    first = Installation(tmp_path_factory.mktemp("first-use"))
    first.run("audit")
    return first.home


@pytest.fixture
def crowdmask(tmp_path, migrated_home):
    """An embedded installation with no projects."""
    shutil.copytree(migrated_home, tmp_path / "home")
    return Installation(tmp_path)
