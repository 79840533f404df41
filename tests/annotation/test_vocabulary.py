import json

import pytest

from annotation.errors import InputError
from annotation.vocabulary import (
    AddedTerms,
    Term,
    add_vocabulary,
    categories_for,
    edit_category,
    read_vocabulary,
)
from tests.annotation.samples import DATA, needs_data

TERMS = [Term("café", "cafe.n.01", ("bistro", "diner"), "small, cheap"), Term("=1+1")]
CLEAN = 'name,synset,synonyms,definition\ncafé,cafe.n.01,bistro;diner,"small, cheap"\n=1+1,,,\n'
LVIS = [
    {"id": 7, "name": "=1+1", "synset": None},
    {"id": 0, "name": "café", "synset": "cafe.n.01", "synonyms": ["bistro", "diner"], "def": "small, cheap"},
]


@pytest.mark.parametrize(
    ("file_name", "data"),
    [
        ("v.csv", CLEAN.encode()),
        ("v.csv", CLEAN.replace("\n", "\r").encode()),
        ("v.csv", (CLEAN + CLEAN).encode()),
        (
            "V.CSV",
            "\ufeffOur words;;;\r\n;;;\r\nDefinition; Name ;Synset;Synonyms\r\n"
            "small, cheap;café;cafe.n.01;bistro, diner\r\n\r\n;=1+1;;\r\n".encode(),
        ),
        (
            "v.txt",
            "name\tsynset\tsynonyms\tdef\ncafé\tcafe.n.01\tbistro|diner\tsmall, cheap\n=1+1".encode("utf-16"),
        ),
        ("v.json", json.dumps(LVIS).encode()),
        ("v", json.dumps({"images": [], "categories": LVIS}).encode("utf-8-sig")),
    ],
    ids=["clean", "old Mac", "pasted twice", "spreadsheet", "Unicode text", "bare list", "LVIS"],
)
def test_every_way_of_saving_gives_the_same_vocabulary(file_name, data):
    assert read_vocabulary(data, file_name) == TERMS


def test_a_list_keeps_whole_lines_and_words_that_look_like_headings():
    terms = read_vocabulary(b'label\n\n tench, Tinca tinca \nname\n"big" dog\n12" ruler\nLabel\n', "v.txt")
    assert [term.name for term in terms] == ["label", "tench, Tinca tinca", "name", '"big" dog', '12" ruler']


@pytest.mark.parametrize(
    ("file_name", "data", "cause"),
    [
        ("v.csv", b"\n\n", "no categories"),
        ("v.csv", b"cat,a pet\ndog,a pet\n", "Line 1 has several columns"),
        ("v.csv", b"cat;a pet\n", "Line 1 has several columns"),
        ("v.csv", b"name,definition\ncat,small, furry\n", "Line 2 has 3 cells"),
        ("v.csv", b"name,definition\n,a pet\n", "Line 2: A category needs a name"),
        ("v.csv", b'name,definition\ncat,"a pet\ndog,a pet\n', "quotation marks"),
        ("v.csv", b"name,definition\nbat,a club\nbat,an animal\n", "Line 2 and line 3 differ"),
        ("v.csv", b"name,synset\nvan,car.n.01\ntaxi,car.n.01\n", "share the synset"),
        ("v.csv", "café".encode("cp1252"), "CSV UTF-8"),
        ("v.xlsx", b"PK", "CSV UTF-8"),
        ("v.txt", b"x" * 201, "limit of 200"),
        ("v.json", b'{"images": []}', "categories"),
        ("v.json", b'[{"id": 1}]', "name"),
    ],
)
def test_an_unclear_file_is_refused_with_the_cause(file_name, data, cause):
    with pytest.raises(InputError, match=cause):
        read_vocabulary(data, file_name)


def test_terms_match_by_synset_and_then_by_name(dataset):
    add_vocabulary(dataset, [Term("Hot dog"), Term("bat", "bat.n.01", definition="an animal")])
    terms = [
        Term("hot_dog", "frank.n.02"),
        Term("chiropteran", "bat.n.01", definition="?"),
        Term("bat", "bat.n.05"),
    ]

    assert add_vocabulary(dataset, terms) == AddedTerms(added=1, already_there=2)
    assert add_vocabulary(dataset, terms) == AddedTerms(added=0, already_there=3)
    assert [
        (each.number, each.name, each.synset, each.definition) for each in categories_for(dataset, terms)
    ] == [
        (1, "Hot dog", "frank.n.02", ""),
        (2, "bat", "bat.n.01", "an animal"),
        (3, "bat (bat.n.05)", "bat.n.05", ""),
    ]


def test_an_edit_changes_only_its_fields_and_cannot_take_another_s_name(dataset):
    add_vocabulary(dataset, TERMS)
    cafe, other = categories_for(dataset, TERMS)
    edit_category(cafe, name=" coffee  house ", synonyms=["café", ""])
    cafe.refresh_from_db()
    assert (cafe.number, cafe.name, cafe.synonyms, cafe.definition) == (
        1,
        "coffee house",
        ["café"],
        "small, cheap",
    )
    for fields in ({"name": "Coffee_House"}, {"synset": "cafe.n.01"}):
        with pytest.raises(InputError, match="coffee house"):
            edit_category(other, **fields)


@needs_data
def test_lvis_keeps_its_own_ids(dataset):
    data = (DATA / "lvis" / "categories_v1.json").read_bytes()
    add_vocabulary(dataset, read_vocabulary(data, "categories_v1.json"))
    assert dict(dataset.categories.values_list("number", "name")) == {
        c["id"]: c["name"] for c in json.loads(data)
    }
