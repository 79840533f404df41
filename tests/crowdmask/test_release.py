import hashlib


def test_a_release_is_made_listed_and_fetched_again(crowdmask):
    crowdmask.run("create", "pets")
    crowdmask.run("add-images", "pets", crowdmask.photo("a.jpg", "red"))
    made = crowdmask.json("release", "pets", "--out", "v1", "--format", "lvis", "--shares", "70/20/10")
    assert (made["number"], made["splits"]["train"], made["saved"]) == (1, 1, ["v1/pets-v1-lvis.zip"])
    assert crowdmask.json("releases", "pets")["releases"][0]["shares"] == {"train": 70, "val": 20, "test": 10}
    crowdmask.run("fetch-release", "pets", 1, "--out", "again")
    for folder in ("v1", "again"):
        saved = (crowdmask.folder / folder / "pets-v1-lvis.zip").read_bytes()
        assert hashlib.sha256(saved).hexdigest() == made["archives"][0]["sha256"]
