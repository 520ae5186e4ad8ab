"""A slice of the campaign, and evidence that the campaign would notice a lie."""

import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from uaproof.errors import Rejected
from uaproof.kernel import check

from . import trial, workers
from .__main__ import main
from .cases import Case
from .instances import Instances
from .trial import TOPICS, Trial, draw, kind_of

SABOTAGE = """
import pathlib, signal
if not (marker := pathlib.Path(__file__).with_name("once")).exists():
    marker.touch()
    signal.setitimer = lambda *_: signal.raise_signal(signal.SIGPROF)
"""
"""Ends the first worker at its first claim, as if its time had run out."""


@pytest.mark.parametrize("name", TOPICS)
def test_no_verdict_is_wrong_and_no_forgery_passes(name, monkeypatch):
    monkeypatch.setattr(trial, "DAMAGES", 1)
    short = Trial(0, name, 0, seconds=0.1)
    short.cases = list({case.truth: case for case in short.cases}.values())
    result = short.run()
    assert result["claims"]
    assert result["faults"] == []


def test_every_kind_is_drawn_both_true_and_false():
    cases = [case for name in TOPICS for case in draw(0, name, 0)]
    cases += [case for number in range(5) for case in draw(0, "containments", number)]
    kinds = ["possible", "impossible", "min-width", "matches", "tabulates", "dense", "not-dense"]
    kinds += ["holds", "contains"]
    kinds += [f"count of {of}" for of in ("cells", "pieces", "labellings", "parameters")]
    drawn = {(kind_of(case.keys), case.truth) for case in cases}
    assert drawn >= {(kind, truth) for kind in kinds for truth in (True, False)}


def test_a_wrong_verdict_is_noticed():
    lying = Trial(0, "cells", 0, seconds=60)
    lying.cases = [replace(case, truth=not case.truth) for case in lying.cases]
    assert [fault["sort"] for fault in lying.run()["faults"]] == ["wrong"] * len(lying.cases)


@pytest.mark.parametrize(("error", "sort"), [(None, "accepted"), (KeyError, "traceback")])
def test_a_faulty_kernel_is_noticed(monkeypatch, error, sort):
    def faulty(claim, certificate):
        try:
            return check.check(claim, certificate)
        except Rejected:
            if error:
                raise error from None
            return replace(trial.prove(claim, trial.Budget()), certificate=certificate)

    monkeypatch.setattr(trial, "check", faulty)
    assert sort in {fault["sort"] for fault in Trial(0, "constants", 0, seconds=60).run()["faults"]}


def test_a_run_resumes_from_its_log(tmp_path, monkeypatch, request):
    monkeypatch.chdir(request.config.rootpath)
    log = tmp_path / "log"
    options = ["--topic", "cells", "--size", "150", "--seconds", "60", "--log", str(log)]
    whole = CliRunner().invoke(main, options)
    first, second, *_ = log.read_text().splitlines(keepends=True)
    log.write_text(first + second[:20])
    resumed = CliRunner().invoke(main, [*options, "--resume"])
    assert whole.exit_code == resumed.exit_code == 0
    assert log.read_text().startswith(first)
    assert json.loads(log.read_text().splitlines()[1])[0] == json.loads(second)[0]
    assert "| count of cells |" in whole.stdout
    assert resumed.stdout.split("The run took")[0] == whole.stdout.split("The run took")[0]


def test_a_worker_that_is_ended_costs_one_claim(tmp_path, monkeypatch, request):
    (tmp_path / "sitecustomize.py").write_text(SABOTAGE)
    monkeypatch.setitem(workers.ENVIRONMENT, "PYTHONPATH", str(tmp_path))
    monkeypatch.chdir(request.config.rootpath)
    [(_, result)] = workers.results(iter([(0, "parameters", 0, 60)]))
    assert [fault["sort"] for fault in result["faults"]] == ["overrun"]
    assert [claim["verdict"] for claim in result["claims"]].count("unknown") == 1


LIPSCHITZ = "(forall u, v in R: abs(f(u) - f(v)) <= abs(u - v))"
BOUNDED = {"for": {"n": "2.."}, "functions": ["f"], "given": [LIPSCHITZ], "domain": "x in [0, 1]^n"}


@pytest.mark.parametrize(
    ("size", "point", "function", "fails"),
    [
        ("2", {"x1": "1", "x2": "1/2"}, "x", True),
        ("2", {"x1": "1", "x2": "0"}, "x", False),
        ("2", {"x1": "2", "x2": "0"}, "x", False),
        ("2", {"x1": "1", "x2": "0"}, "2*x", False),
        ("1", {"x1": "1"}, "x + 1", False),
    ],
)
def test_a_counterexample_must_fail_within_the_hypotheses(size, point, function, fails):
    claim = Instances({"kind": "holds", "formula": "sum(f(x)) <= 1", **BOUNDED})
    findings = {"instance": {"n": size}, "point": point, "functions": {"f": function}}
    assert claim.is_counterexample(findings) is fails


def test_a_refutation_that_shows_a_true_instance_is_noticed(monkeypatch):
    keys = {"kind": "holds", "for": {"n": "1.."}, "formula": "sum(k, k, 1, n) == n"}
    monkeypatch.setattr(trial, "findings", lambda _: {"instance": {"n": "1"}, "reason": ""})
    lying = Trial(0, "closed_forms", 0, seconds=60)
    lying.cases = [Case(keys, False, oracle=Instances(keys))]
    assert [fault["sort"] for fault in lying.run()["faults"]] == ["wrong"]
