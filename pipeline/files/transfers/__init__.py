"""Uploads and exports, as jobs. Their files wait in storage, which web and Celery processes share."""

from pipeline.files.transfers import cleaning
from pipeline.files.transfers.exporting import (
    EXPORT,
    EXPORTS_KEPT,
    archive_name,
    exports,
    open_export,
    start_export,
)
from pipeline.files.transfers.importing import GOLD_UPLOAD, import_checked, imports, start_import
from pipeline.files.transfers.staging import CLEAN_UP, fetched, stored
from pipeline.files.transfers.uploading import received, start_upload, unfinished_uploads

__all__ = [
    "CLEAN_UP",
    "EXPORT",
    "EXPORTS_KEPT",
    "GOLD_UPLOAD",
    "archive_name",
    "cleaning",
    "exports",
    "fetched",
    "import_checked",
    "imports",
    "open_export",
    "received",
    "start_export",
    "start_import",
    "start_upload",
    "stored",
    "unfinished_uploads",
]
