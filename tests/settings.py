import os
import tempfile

os.environ["CROWDMASK_HOME"] = tempfile.mkdtemp(prefix="crowdmask-test-")

from crowdmask.settings import *  # noqa: F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
