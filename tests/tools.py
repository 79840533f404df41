"""Find the programs that the tests need. `python -m tests.tools` installs those that are missing."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.harness.services import find_postgres

CHROMIUM_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
# Each package manager's install command, and its names for Chromium, PostgreSQL and Redis.
MANAGERS = {
    "apt-get": ("install -y --no-install-recommends", ["chromium", "postgresql", "redis-server"]),
    "dnf": ("install -y", ["chromium", "postgresql-server postgresql-contrib", "redis"]),
    "brew": ("install", ["google-chrome", "postgresql@17", "redis"]),
}
# The programs that the deployment's test runs, and their packages on conda-forge.
FROM_CONDA = {"caddy": "caddy", "docker-compose": "docker-compose", "weed": "seaweedfs"}
CONDA_FOLDER = Path(__file__).parents[1] / ".venv" / "tools"


def find_program(name):
    return shutil.which(name, path=CONDA_FOLDER / "bin") or shutil.which(name)


def missing_from_conda():
    return [package for program, package in FROM_CONDA.items() if not find_program(program)]


def install_from_conda():
    if (packages := missing_from_conda()) and shutil.which("micromamba"):
        print(f"The tests need {' and '.join(packages)}. Installing.", flush=True)
        verb = "install" if (CONDA_FOLDER / "conda-meta").exists() else "create"
        options = ["--quiet", "--yes", "--override-channels", "--channel", "conda-forge"]
        subprocess.run(["micromamba", verb, *options, "--prefix", CONDA_FOLDER, *packages])
    if packages := missing_from_conda():
        sys.exit(
            f"The tests need {' and '.join(packages)}. Put what is missing on the PATH, "
            "or install micromamba so that it can be fetched from conda-forge. Then try again."
        )


def find_chromium():
    return next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None)


def missing(names=("Chromium", "the PostgreSQL server", "Redis")):
    found = find_chromium(), find_postgres(), shutil.which("redis-server")
    return [name for name, path in zip(names, found, strict=True) if not path]


def install_wordnet():
    """Only Debian's package is known to hold version 3.0. Elsewhere its tests are skipped."""
    if has_wordnet() or not shutil.which("apt-get"):
        return
    print("The tests need WordNet. Installing.", flush=True)
    run_steps(steps_for("apt-get", ["wordnet-base"]))
    if not has_wordnet():
        sys.exit("The tests need WordNet. Run `sudo apt-get install wordnet-base`, then try again.")


def has_wordnet():
    return Path(os.environ.get("CROWDMASK_WORDNET") or "/usr/share/wordnet", "data.noun").exists()


def steps_for(manager, packages):
    steps = [f"{manager} {MANAGERS[manager][0]} {' '.join(packages)}"]
    if manager == "apt-get":
        steps.insert(0, "apt-get update")
    return [f"sudo {step}" for step in steps] if manager != "brew" and os.geteuid() != 0 else steps


def run_steps(steps):
    for step in steps:
        # With -n, sudo fails where it would have asked for a password.
        command = step.replace("sudo", "sudo -n").split()
        if shutil.which(command[0]):
            subprocess.run(command, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"})


def install():
    if not missing():
        return
    needed = f"The tests need {' and '.join(missing())}."
    manager = next(filter(shutil.which, MANAGERS), None)
    if manager is None:
        sys.exit(f"{needed} Install what is missing with your package manager, so that it is on the PATH.")

    steps = steps_for(manager, missing(MANAGERS[manager][1]))
    print(needed, "Installing.", flush=True)
    run_steps(steps)
    if missing():
        sys.exit(f"{needed} Run this, then try again:\n\n    {' && '.join(steps)}\n")


if __name__ == "__main__":
    install()
    install_wordnet()
    install_from_conda()
