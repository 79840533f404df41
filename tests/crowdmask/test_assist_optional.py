"""Crowdmask does without click-to-mask."""

import os
import subprocess
import sys

from benchmarks.harness.services import environment_for, wait_until
from crowdmask.server.children import OptionalChild

WITHOUT_THE_EXTRA = """
import sys
sys.modules.update(torch=None, transformers=None)
import crowdmask.cli.main, crowdmask.server.web, crowdmask.server.worker, crowdmask.urls, pipeline.tasks
from pipeline.assist.client import status
print(status(), crowdmask.server._model({}))
"""


def test_the_base_install_neither_needs_nor_imports_pytorch(tmp_path):
    environment = environment_for(tmp_path, CROWDMASK_ASSIST="on")
    printed = subprocess.check_output([sys.executable, "-c", WITHOUT_THE_EXTRA], env=environment, text=True)
    assert printed == "not_installed []\n"


def test_a_model_that_keeps_dying_does_not_stop_the_server(caplog):
    child = OptionalChild("model", "this", os.environ)
    wait_until(lambda: child.keep_running() or child.given_up, "the restarts to end")
    assert "Going on without it" in caplog.text
