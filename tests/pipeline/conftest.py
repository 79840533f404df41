import pytest

from tests.pipeline.cast import Cast


@pytest.fixture
def cast(db):
    """Makes projects, and audits each of them once the test is over."""
    made = []

    def make(*args, **options):
        made.append(Cast(*args, **options))
        return made[-1]

    yield make
    for each in made:
        each.check()
