import json
import stat
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

from PIL import Image

from benchmarks.harness.services import free_port
from tests.crowdmask.conftest import Installation
from tests.frontend.samples import trusted_file
from tests.pipeline.cast import HEIGHT, WIDTH


def test_first_use_from_several_processes_makes_one_private_installation(tmp_path):
    fresh = Installation(tmp_path)

    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: fresh.run("create", name), "abc"))

    assert sorted(fresh.json("audit")["projects"]) == ["a", "b", "c"]
    for path in (fresh.home, fresh.home / "secret-key", fresh.home / "crowdmask.sqlite3"):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0


def test_each_installation_keeps_a_secret_key_of_its_own(crowdmask, tmp_path):
    def key_of(installation):
        code = "from crowdmask.settings import SECRET_KEY; print(SECRET_KEY)"
        return subprocess.check_output([sys.executable, "-c", code], env=installation.environment)

    other = Installation(tmp_path / "other")

    assert key_of(other) == key_of(other) != key_of(crowdmask)
    assert len(key_of(other)) > 50


def test_listing_the_commands_loads_nothing_heavy():
    code = "import sys, crowdmask.cli.main; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())

    assert not loaded & {"django", "celery", "numpy", "shapely", "PIL", "scipy"}


def test_trusted_annotations_become_gold_and_stay_out_of_the_dataset(crowdmask):
    Image.new("RGB", (WIDTH, HEIGHT)).save(crowdmask.folder / "a.png")
    file = trusted_file(crowdmask.folder, "a.png", "lost.png")
    crowdmask.run("create", "dogs")
    assert "has no gold" in crowdmask.run("status", "dogs").stdout

    added = crowdmask.json("add-annotations", "dogs", file, "--images", "a.png", "--as", "gold", status=1)

    assert (added["images"], added["refused"]) == (1, ["image 2: There is no photo named lost.png."])
    status = crowdmask.json("status", "dogs")
    assert status["images"] == 0
    assert any(stage["gold"] for stage in status["stages"])


def test_a_project_is_filled_and_exported(crowdmask):
    crowdmask.photo("photos/café 1.jpg", "red")
    with zipfile.ZipFile(crowdmask.folder / "more.zip", "w") as archive:
        archive.write(crowdmask.photo("blue.png", "blue"), "blue.png")
    (crowdmask.folder / "names.txt").write_text("cat\ndog\n")

    assert crowdmask.json("create", "björk [b]", "--rules", "solo")["smallest_crew"] == 1
    assert crowdmask.json("add-images", "björk [b]", "photos", "more.zip")["added"] == 2
    assert "2 already there" in crowdmask.run("add-images", "björk [b]", "photos", "more.zip").stdout
    assert crowdmask.json("add-vocabulary", "björk [b]", "names.txt") == {"added": 2, "already_there": 0}
    assert "björk [b]" in crowdmask.run("status", "björk [b]").stdout

    invited = crowdmask.run("invite", "björk [b]")
    assert (len(invited.stdout.split()), "this computer only" in invited.stderr) == (1, True)

    early = crowdmask.run("export", "björk [b]", "--format", "lvis", "--out", "out", "--no-images")
    assert "Work on 2 images is not finished" in early.stdout
    export = "export", "björk [b]", "--format", "coco", "--out", "out"
    assert "Left out 2 incomplete images" in crowdmask.run(*export).stdout
    assert crowdmask.json(*export, "--partial")["images"] == 2
    images = json.loads((crowdmask.folder / "out/annotations.json").read_text())["images"]
    assert all((crowdmask.folder / "out/images" / image["file_name"]).exists() for image in images)
    crowdmask.run(*export, "--partial", "--no-images")
    assert not (crowdmask.folder / "out/images").exists()

    crowdmask.run("retire-category", "björk [b]", "Cat")
    assert crowdmask.json(*export, "--partial")["retired_categories"] == [1]
    crowdmask.run("retire-category", "björk [b]", "cat", "--undo")
    merged = crowdmask.json("merge-category", "björk [b]", "cat", "--into", "dog")
    assert merged == {"merged": "cat", "into": "dog"}


def test_refused_files_are_listed_and_the_rest_are_added(crowdmask):
    crowdmask.photo("photos/good.jpg", "red")
    broken = crowdmask.photo("photos/half.jpg", "blue")
    broken.write_bytes(broken.read_bytes()[:700])
    crowdmask.run("create", "p")

    done = crowdmask.run("add-images", "p", "photos", "--json", status=1)

    result = json.loads(done.stdout)
    assert (result["added"], [file["name"] for file in result["refused"]]) == (1, ["half.jpg"])
    assert "Refused half.jpg" in done.stderr


def test_mistakes_get_a_plain_message(crowdmask):
    crowdmask.run("create", "pets")
    (crowdmask.folder / "empty").mkdir()

    for arguments, message in [
        ("create pets", "pets"),
        ("create other --rules strict", "no rules named “strict”"),
        ("status pest", "no project named “pest”. The latest are: pets."),
        ("add-images pets empty", "no images in empty"),
        ("add-vocabulary pets missing.csv", "missing.csv: No such file"),
        ("export pets --format voc --out out", "Choose from: lvis, coco"),
        ("reset-password", "no lead yet"),
    ]:
        done = crowdmask.run(*arguments.split(), "--json", status=1)
        assert message in done.stderr
        assert message in json.loads(done.stdout)["error"]


def test_a_database_that_is_down_gets_a_plain_message(tmp_path):
    installation = Installation(tmp_path, DATABASE_URL=f"postgres://me:hunter2@127.0.0.1:{free_port()}/db")

    message = installation.run("status", "p", status=1).stderr

    assert "The database could not be used" in message
    assert "hunter2" not in message
