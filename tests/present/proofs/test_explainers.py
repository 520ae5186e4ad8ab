"""Each step has one explainer, and `homes.py` says where."""

import runpy
from importlib import import_module
from pkgutil import walk_packages

import pytest

from uaproof.certificates.names import STEPS, step_class
from uaproof.present import proofs
from uaproof.present.proofs.homes import HOMES


def test_every_step_has_an_explainer():
    assert not [name for name in STEPS if not proofs.explainers(step_class(name))]


def test_each_step_is_registered_once_by_the_module_that_homes_names(monkeypatch):
    prefix = f"{proofs.__name__}."
    modules = [import_module(found.name) for found in walk_packages(proofs.__path__, prefix)]
    lines = []
    for module in modules:
        monkeypatch.setattr(proofs, "_EXPLAINERS", registered := {})
        runpy.run_path(module.__file__)
        lines += [(kind.__name__, module.__name__.removeprefix(prefix)) for kind in registered]
    missing, stale = set(lines) - HOMES.items(), HOMES.items() - set(lines)
    assert not missing | stale, f"in homes.py, add {sorted(missing)} and drop {sorted(stale)}"
    assert len(lines) == len(HOMES) == len(STEPS)


def test_a_wrong_home_is_an_error(monkeypatch):
    monkeypatch.setitem(HOMES, "Stray", "bare")
    with pytest.raises(LookupError, match="bare does not register Stray"):
        proofs.explainers(type("Stray", (), {}))
