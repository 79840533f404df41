"""Files in an S3 bucket, behaving as the rest of Crowdmask expects of files on a disk."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile
from typing import Any

from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.conf import settings
from django.core.files import File
from storages.backends.s3 import S3Storage

MOST_IN_MEMORY = 16 * 2**20
# The reply to a HEAD request has no body, so its code is the status.
MISSING = ("NoSuchKey", "404")


@contextmanager
def _as_os_errors() -> Iterator[None]:
    try:
        yield
    except (BotoCoreError, ClientError) as error:
        if isinstance(error, ClientError) and error.response["Error"].get("Code") in MISSING:
            raise FileNotFoundError(errno.ENOENT, "The bucket has no such file") from error
        raise ConnectionError(errno.EIO, f"The S3 storage could not be used: {error}") from error


class Bucket(S3Storage):  # type: ignore[misc]
    def __init__(self, **options: Any) -> None:
        patience = Config(connect_timeout=3, read_timeout=30, retries={"mode": "standard", "max_attempts": 2})
        # Two runs of one job must not write over each other's files.
        super().__init__(client_config=patience, file_overwrite=False, **options)

    @_as_os_errors()
    def _open(self, name: str, mode: str = "rb") -> "File[bytes]":
        """One request where the library makes three, and a large file goes to disk, not memory."""
        if mode != "rb":
            raise ValueError("A file in the bucket can only be opened for reading bytes.")
        body = self.bucket.Object(self._normalize_name(name)).get()["Body"]
        copy = SpooledTemporaryFile(MOST_IN_MEMORY, dir=str(settings.FILE_UPLOAD_TEMP_DIR))  # noqa: SIM115
        shutil.copyfileobj(body, copy)
        copy.seek(0)
        return File(copy, name)

    _save = _as_os_errors()(S3Storage._save)
    delete = _as_os_errors()(S3Storage.delete)
    exists = _as_os_errors()(S3Storage.exists)
    get_modified_time = _as_os_errors()(S3Storage.get_modified_time)
    listdir = _as_os_errors()(S3Storage.listdir)
    size = _as_os_errors()(S3Storage.size)
