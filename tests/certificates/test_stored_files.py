"""Files of versions 1 and 2 open in every later release, so these samples are never made anew."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import uaproof as ua
from uaproof.certificates import files, version1
from uaproof.certificates.names import STEPS

STORED = Path(__file__).parents[1] / "stored" / "version1"
BY_RULE = (STORED / "rules.jsonl").read_text("utf-8").splitlines()
"""A certificate on each line. Together they use each rule of version 1."""
SAMPLE = (STORED / "sample.jsonl").read_text("utf-8").splitlines()
"""More, for each rule with the kinds of claim, the options and the verdicts that it served."""
SINCE = (STORED.with_name("version2") / "rules.jsonl").read_text("utf-8").splitlines()
"""Certificates of version 2. A change to a subgoal of a rule that they use would lose them."""
NETWORKS = json.loads((STORED / "networks.json").read_text("utf-8"))
"""What the release that wrote each file found when it read it back."""


def test_certificates():
    verdicts = sorted(ua.verify(path).verdict for path in STORED.rglob("*.cert.json"))
    assert verdicts == ["proved", "proved", "proved", "refuted"]


@pytest.mark.parametrize("line", range(len(BY_RULE + SINCE)))
def test_each_rule(line, tmp_path):
    text = (BY_RULE + SINCE)[line]
    (path := tmp_path / "stored.cert.json").write_text(text, "utf-8")
    assert ua.verify(path).verdict == json.loads(text)["verdict"]


@pytest.mark.parametrize("line", range(len(SAMPLE)))
def test_a_migrated_certificate_proves_the_same_and_is_saved_in_version_2(line, tmp_path):
    (path := tmp_path / "stored.cert.json").write_text(SAMPLE[line], "utf-8")
    saved = files.load(path)
    theorem = files.establish(saved)
    assert files.verdict_of(theorem) == json.loads(SAMPLE[line])["verdict"]
    again = json.loads(files.dump(saved.claim, theorem))
    assert again["version"] == 2
    assert len(again["certificate"]["steps"]) == len(saved.certificate["steps"])


def test_the_samples_use_every_rule_of_version_1():
    names = {step["rule"] for line in BY_RULE for step in json.loads(line)["certificate"]["steps"]}
    assert len(names) == 68
    assert {version1.RENAMED.get(name, name) for name in names} <= set(STEPS)


@pytest.mark.parametrize("steps", [None, [3], [{}], [{"rule": []}], [{"rule": "Meaning"}]])
def test_a_damaged_file_of_version_1_is_rejected(steps, tmp_path):
    saved = json.loads(SAMPLE[0])
    saved["certificate"]["steps"] = steps
    (path := tmp_path / "stored.cert.json").write_text(json.dumps(saved), "utf-8")
    with pytest.raises(ua.Rejected, match="malformed"):
        files.establish(files.load(path))


@pytest.mark.parametrize("name", NETWORKS)
def test_each_stored_network_is_the_same_function(name):
    network, known = ua.Network.load(STORED / "networks" / name), NETWORKS[name]
    assert (network.inputs, network.widths) == (known["inputs"], known["widths"])
    values = network(np.array([[0.5, 1.5], [-2, 0.25], [1, 0]]))
    assert values == pytest.approx(np.array(known["values"]), abs=1e-5)


def test_claim_file():
    assert [result.verdict for result in ua.check(STORED)] == [
        "proved",
        "proved",
        "refuted",
        "proved",
    ]


def test_network():
    assert ua.Network.load(STORED / "hat.json")([Fraction(2, 3)]) == Fraction(2, 3)
