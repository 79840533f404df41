"""Log lines as text or JSON. Neither shows the secret in a link."""

import json
import logging
import re
from datetime import UTC, datetime

# Whoever knows the rest of such a path can sign in or join.
SECRET_PATH = re.compile(r"(?<![\w/])((?:https?://[^/\s]+)?/(?:setup|enter|join|reset|study|return)/)\S+")
QUERY = re.compile(r"(?<=[\w/])\?\w+=\S*")


def hide_secrets(text: str) -> str:
    return QUERY.sub("?[hidden]", SECRET_PATH.sub(r"\1[hidden]", text))


def is_news(record: logging.LogRecord) -> bool:
    """A model that is loading or down refuses every click, and its own process says why."""
    path = getattr(getattr(record, "request", None), "path", "")
    return not (getattr(record, "status_code", None) == 503 and path.endswith("/assist/"))


class TextFormatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        return hide_secrets(super().format(record))


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": hide_secrets(record.getMessage()),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["exception"] = hide_secrets(self.formatException(record.exc_info))
        return json.dumps(line)
