"""Find the programs that the tests need. `python -m tests.tools` installs those that are missing."""

import os
import shutil
import subprocess
import sys

from benchmarks.services import find_postgres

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


def find_chromium():
    return next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None)


def missing(names=("Chromium", "the PostgreSQL server", "Redis")):
    found = find_chromium(), find_postgres(), shutil.which("redis-server")
    return [name for name, path in zip(names, found, strict=True) if not path]


def install():
    if not missing():
        return
    needed = f"The tests need {' and '.join(missing())}."
    manager = next(filter(shutil.which, MANAGERS), None)
    if manager is None:
        sys.exit(f"{needed} Install what is missing with your package manager, so that it is on the PATH.")

    verb, packages = MANAGERS[manager]
    steps = [f"{manager} {verb} {' '.join(missing(packages))}"]
    if manager == "apt-get":
        steps.insert(0, "apt-get update")
    if manager != "brew" and os.geteuid() != 0:
        steps = [f"sudo {step}" for step in steps]
    print(needed, "Installing.", flush=True)
    for step in steps:
        # With -n, sudo fails where it would have asked for a password.
        command = step.replace("sudo", "sudo -n").split()
        if shutil.which(command[0]):
            subprocess.run(command, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"})
    if missing():
        sys.exit(f"{needed} Run this, then try again:\n\n    {' && '.join(steps)}\n")


if __name__ == "__main__":
    install()
