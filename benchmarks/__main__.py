import typer

from benchmarks.assist.command import assist
from benchmarks.browser.command import browser
from benchmarks.duplicates import duplicates
from benchmarks.faults.command import faults
from benchmarks.files.command import files
from benchmarks.loop import loop
from benchmarks.pages import pages
from benchmarks.peer.command import peer
from benchmarks.quality.guards import guards
from benchmarks.quality.votes import votes
from benchmarks.scale.command import scale

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(loop)
app.command()(files)
app.command()(pages)
app.command()(scale)
app.command()(faults)
app.command()(peer)
app.command()(votes)
app.command()(guards)
app.command()(browser)
app.command()(duplicates)
app.command()(assist)


@app.callback()
def benchmarks() -> None:
    """Measure Crowdmask. Each benchmark starts and stops the services that it needs."""


app(prog_name="python -m benchmarks")
