"""Tries an input just past each limit, under a cap on memory and CPU time, and prints what was said."""

import json
import os
import resource
import sys

MEMORY, CPU_SECONDS = 2**30, 60


def main():
    # Each thread of the numerical libraries would reserve memory.
    os.environ |= {"OPENBLAS_NUM_THREADS": "1", "DJANGO_SETTINGS_MODULE": "tests.settings"}
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    import django

    django.setup()
    from django.core.exceptions import SuspiciousOperation
    from rest_framework.exceptions import ParseError, ValidationError

    from annotation.errors import InputError
    from tests.frontend.past_limits.bodies import answers, orders
    from tests.frontend.past_limits.files import annotation_files, photos_and_zips, vocabularies

    attempts = photos_and_zips() | annotation_files() | vocabularies() | answers() | orders()
    os.chdir(sys.argv[1])
    said = dict.fromkeys(attempts, "It was taken.")
    for words, attempt in attempts.items():
        try:
            attempt()
        except (InputError, ParseError, SuspiciousOperation, ValidationError) as error:
            said[words] = str(error)
    print(json.dumps(said))


if __name__ == "__main__":
    main()
