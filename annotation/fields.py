import json
from typing import Any

from django.db import models


class JSONText(models.JSONField):
    """JSON that no query looks into. As jsonb, each number is parsed going in and printed coming out."""

    def get_internal_type(self) -> str:
        return "TextField"

    def get_db_prep_value(self, value: Any, connection: object, prepared: bool = False) -> str:
        return json.dumps(value, separators=(",", ":"))
