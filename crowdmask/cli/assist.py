import signal
from typing import Annotated

import typer

from annotation.errors import InputError
from crowdmask.cli.common import AsJson, Port, load_django, report


def assist(
    host: Annotated[str, typer.Option(help="An address that the web servers can reach.")] = "127.0.0.1",
    port: Port = 8100,
    as_json: AsJson = False,
) -> None:
    """Run the click-to-mask model alone, for servers that name it in CROWDMASK_ASSIST_URL."""
    load_django()
    from pipeline.assist.client import is_installed

    if not is_installed():
        raise InputError("Click-to-mask is not installed. Run `make assist`, or install crowdmask[assist].")
    from pipeline.assist.server import serve_model

    # There is nothing to save, and Python's own exit would abort in the middle of an encoding.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    serve_model(host, port, lambda url: report({"url": url}, f"The model is loading at {url}", as_json))
