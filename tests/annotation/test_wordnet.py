import json
from pathlib import Path

import pytest

from annotation.errors import InputError
from annotation.wordnet import FILES, wordnet
from tests.tools import has_wordnet

needs_wordnet = pytest.mark.skipif(not has_wordnet(), reason="WordNet 3.0 is not installed")
LVIS = Path(__file__).parents[3] / "shared/data/lvis/categories_v1.json"


@needs_wordnet
@pytest.mark.skipif(not LVIS.exists(), reason="The LVIS categories are not here")
def test_every_lvis_synset_resolves_but_the_one_that_lvis_made_up():
    names = {each["synset"] for each in json.loads(LVIS.read_text())}
    found = {each.name for name in names for each in wordnet().search(name)}
    assert names - found == {"stop_sign.n.01"}
    assert len(found) == 1202


@needs_wordnet
@pytest.mark.parametrize(
    ("typed", "first"),
    [("Dogs", "dog.n.01"), ("geese", "goose.n.01"), (" traffic  light", "traffic_light.n.01")],
)
def test_a_noun_is_found_however_it_is_typed(typed, first):
    assert wordnet().search(typed)[0].name == first


@needs_wordnet
def test_a_branch_holds_every_kind_once_up_to_a_limit():
    terms = {term.synset: term for term in wordnet().terms(["poodle.n.01", "dog.n.01"], branches=True)}
    assert len(terms) == wordnet().look_up("dog.n.01")[0]["branch"] == 190
    assert terms["dog.n.01"].synonyms == ["domestic dog", "Canis familiaris"]
    assert terms["dog.n.01"].definition.endswith("occurs in many breeds")
    with pytest.raises(InputError, match="limit of 20,000"):
        wordnet().terms(["entity.n.01"], branches=True)
    for name in ("dog.n.00", "dog.n.99", "dog", "run.v.01"):
        with pytest.raises(InputError, match="no noun synset"):
            wordnet().named(name)


def test_a_missing_or_other_wordnet_is_refused(settings, tmp_path):
    settings.WORDNET = tmp_path
    with pytest.raises(InputError, match="apt-get install wordnet-base"):
        wordnet()
    for name in FILES:
        (tmp_path / name).write_text("  14 WordNet 3.1 Copyright 2011 by Princeton University.")
    with pytest.raises(InputError, match=r"not version 3\.0"):
        wordnet()
