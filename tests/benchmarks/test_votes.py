import json
import subprocess
import sys

import pytest

from annotation.errors import InputError
from benchmarks.quality.vote_sets import VoteSet, read_vote_set


def folder_with(folder, votes, truth="item,truth\na,1\nb,0\n"):
    (folder / "votes.csv").write_text(votes, encoding="utf-8")
    (folder / "truth.csv").write_text(truth, encoding="utf-8")
    return folder


@pytest.mark.parametrize(
    "votes",
    [
        "item,worker,answer\na,w,1\nb,w,0\nno truth,w,1\n",
        "\ufeffMy votes\r\n\r\nAnswer;Item;Worker;Note\r\nTRUE;a;w\r\n;;\r\nno; b ;w;x\r\n1;z;w",
    ],
)
def test_votes_are_read_as_people_save_them(tmp_path, votes):
    truth = {"a": True, "b": False}
    assert read_vote_set(folder_with(tmp_path, votes)) == VoteSet(truth, {"w": truth}, 1)


@pytest.mark.parametrize(
    ("votes", "message"),
    [
        ("item,worker,answer\na,w,2\n", "line 2: the answer must be 1 or 0"),
        ("item,worker,answer\na,,1\n", "line 2 has no worker"),
        ("item,worker,answer\nz,w,1\n", "no item in votes.csv"),
        ("a,w,1\n", "columns item, worker, answer"),
    ],
)
def test_bad_votes_are_refused_with_the_cause(tmp_path, votes, message):
    with pytest.raises(InputError, match=message):
        read_vote_set(folder_with(tmp_path, votes))


def test_faultless_voters_make_no_errors_and_need_fewer_answers_when_weighed(tmp_path):
    votes = "".join(f"{item},{worker},{item % 2}\n" for item in range(200) for worker in range(6))
    truth = "".join(f"{item},{item % 2}\n" for item in range(200))
    folder_with(tmp_path, "item,worker,answer\n" + votes, "item,truth\n" + truth)
    output = subprocess.check_output([sys.executable, "-m", "benchmarks", "votes", tmp_path, "--json"])
    paper, adaptive = (json.loads(output)[rules] for rules in ("paper", "adaptive"))
    assert {rules[error] for rules in (paper, adaptive) for error in ("false_accept", "false_reject")} == {0}
    assert paper["answers_per_item"] == pytest.approx(3, abs=0.1)
    assert adaptive["answers_per_item"] < 2.5 and adaptive["gold_per_item"] > 0
