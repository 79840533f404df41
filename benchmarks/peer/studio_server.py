"""A throwaway Label Studio on loopback, set up for speed and with its outbound calls turned off."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.harness import services

WORKERS = 3
# Sentry's addresses must be empty: unset, they fall back to its makers' own.
OFFLINE = {
    "COLLECT_ANALYTICS": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
}
SETTINGS = """
# The second module reads settings while it loads, so the first one's must be here by then.
from core.settings.base import *
from core.settings.label_studio import *

DATABASES["default"]["CONN_MAX_AGE"] = None
# The community edition uses no Redis, yet greets whichever one is on the usual port.
for queue in RQ_QUEUES.values():
    queue["UNIX_SOCKET_PATH"] = "no-redis"
"""


def package_in(venv: Path) -> Path | None:
    """Label Studio's folder, if the virtual environment has both it and gunicorn."""
    found = next(venv.glob("lib/*/site-packages/label_studio"), None)
    return found if (venv / "bin/gunicorn").exists() else None


@contextmanager
def label_studio(venv: Path, folder: Path, database: str) -> Iterator[str]:
    """Migrate the empty database and serve it. Yields the server's URL."""
    (folder / "peer_settings.py").write_text(SETTINGS)
    postgres = urlsplit(database)
    # Nothing is inherited, because its LABEL_STUDIO_ variables would override these.
    environment = OFFLINE | {
        "PATH": os.defpath,
        "HOME": str(folder),
        "PYTHONPATH": f"{folder}{os.pathsep}{package_in(venv)}",
        "DJANGO_SETTINGS_MODULE": "peer_settings",
        "DJANGO_DB": "default",
        "POSTGRE_HOST": str(postgres.hostname),
        "POSTGRE_PORT": str(postgres.port),
        "POSTGRE_USER": str(postgres.username),
        "POSTGRE_PASSWORD": str(postgres.password),
        "POSTGRE_NAME": postgres.path.lstrip("/"),
        "LABEL_STUDIO_BASE_DATA_DIR": str(folder / "data"),
        "DEBUG": "false",
        "LOG_LEVEL": "WARNING",
    }
    migrate = [str(venv / "bin/python"), "-m", "django", "migrate"]
    migrated = subprocess.run(migrate, cwd=folder, env=environment, capture_output=True, text=True)
    if migrated.returncode:
        raise RuntimeError(f"Label Studio could not make its tables:\n{migrated.stderr[-2000:]}")
    address = f"127.0.0.1:{services.free_port()}"
    options = f"core.wsgi:application --bind {address} --workers {WORKERS} --timeout 600"
    command = [venv / "bin/gunicorn", *options.split()]
    with services.service(command, folder / "log", "Listening at", cwd=folder, env=environment):
        yield f"http://{address}"
