from typing import Annotated

import typer

from crowdmask.cli.common import AsJson, Port, report, start


def serve(
    host: Annotated[str, typer.Option(help="0.0.0.0 lets in others on your network.")] = "127.0.0.1",
    port: Port = 8000,
    as_json: AsJson = False,
) -> None:
    """Run the web server and the background workers until Ctrl+C."""
    start()
    from django.conf import settings

    from crowdmask import server
    from frontend.people.accounts import setup_link

    def announce(url: str) -> None:
        path = setup_link()
        lines = [f"Crowdmask is running at {url}", f"Its data is in {settings.HOME}"]
        if path:
            lines += ["", "Create the first lead with this link, which works once:", f"  {url}{path}"]
        result = {"url": url, "setup_link": path and url + path, "home": str(settings.HOME)}
        report(result, "\n".join([*lines, "", "Press Ctrl+C to stop."]), as_json)

    server.serve(host, port, announce)
