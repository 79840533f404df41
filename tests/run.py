"""Run every Python test on SQLite while those that use the database also run on a throwaway PostgreSQL."""

import os
import subprocess
import sys
from tempfile import TemporaryFile

from benchmarks.harness.services import postgres, running

PYTEST = [sys.executable, "-m", "pytest", "-q"]


def main():
    os.environ.pop("DATABASE_URL", None)
    # Tests roll back, so autovacuum would tell the planner that every table is empty.
    with (
        postgres(fsync="off", max_connections="200", autovacuum="off", jit="off") as url,
        TemporaryFile("w+") as log,
    ):
        command = [*PYTEST, "--database-only", "-p", "no:cacheprovider"]
        with running(command, env=os.environ | {"DATABASE_URL": url}, stdout=log, stderr=log) as on_postgres:
            print("On SQLite:", flush=True)
            on_sqlite = subprocess.run([*PYTEST, "--numprocesses", "2", "--dist", "worksteal"])
            print("On PostgreSQL:", flush=True)
            on_postgres.wait()
        log.seek(0)
        print(log.read())
    return on_sqlite.returncode or on_postgres.returncode


if __name__ == "__main__":
    sys.exit(main())
