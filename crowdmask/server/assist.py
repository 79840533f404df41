"""The model's process, as `serve` starts it: at the address that the web server has been given."""

from urllib.parse import urlsplit

import django
from django.conf import settings

from crowdmask.server.children import stop_with_parent

if __name__ == "__main__":
    stop_with_parent()
    django.setup()
    from pipeline.assist.server import serve_model

    serve_model("127.0.0.1", urlsplit(settings.ASSIST_URLS[0]).port or 0, lambda url: None)
