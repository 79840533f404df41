"""The real settings in a throwaway home: on SQLite, or in a test database beside DATABASE_URL's."""

import atexit
import os
import shutil
import tempfile

os.environ.pop("REDIS_URL", None)
for name in ("URL", "HOSTS", "SECRET_KEY", "S3_BUCKET", "PROXIES", "METRICS_TOKEN", "LOG_FORMAT"):
    os.environ.pop(f"CROWDMASK_{name}", None)
os.environ["CROWDMASK_ASSIST"] = "off"
os.environ["CROWDMASK_HOME"] = tempfile.mkdtemp(prefix="crowdmask-test-")
atexit.register(shutil.rmtree, os.environ["CROWDMASK_HOME"], ignore_errors=True)

from crowdmask.settings import *  # noqa: E402, F403
from crowdmask.settings import ALLOWED_HOSTS, DATABASES, HOME  # noqa: E402

# It names a database that is not the tests' own, so no subprocess may inherit it.
if not os.environ.pop("DATABASE_URL", None):
    # A file, so that threads lock and wait for each other as they do in a server.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
# The live server's threads come and go, and would leave their connections open.
DATABASES["default"]["CONN_MAX_AGE"] = 0

# The browser tests reach the server under this name to get an origin that is not a secure context.
OFFICE_HOST = "office.test"
ALLOWED_HOSTS.append(OFFICE_HOST)

CELERY_BROKER_URL, CELERY_BROKER_TRANSPORT = "memory://", "memory"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
