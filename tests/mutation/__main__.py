"""Mutation-test the kernel: python -m tests.mutation. See docs/mutation.md."""

import ast
import json
import os
import pkgutil
import sys
import tomllib
from collections import Counter
from importlib import import_module
from importlib.machinery import PathFinder, SourceFileLoader
from pathlib import Path
from zlib import crc32

import click
import pytest

from tests.mutation.mutants import Weakener
from tests.mutation.trials import NO_END, Trials

ROOT = Path(__file__).parents[2]
RESULTS = ROOT / "out" / "mutation.json"
UNRELATED = (
    "cli",
    "api",
    "run",
    "certificates",
    "test_docs.py",
    "present",
    "campaign",
    "test_library.py",
    "test_readme.py",
)
"""Tests that start processes, take long, or would notice a lost subgoal only in the wording."""
MUTANTS = {}


class Loader(SourceFileLoader):
    """Imports each kernel module with its sites in place."""

    @classmethod
    def find_spec(cls, name, path, target=None):
        spec = PathFinder.find_spec(name, path) if name.startswith("uaproof.kernel.") else None
        if spec:
            spec.loader = cls(name, spec.origin)
        return spec

    def exec_module(self, module):
        tree = ast.parse(self.get_source(self.name))
        found = Weakener(self.name.split(".", 3)[-1], tree)
        module.SITES, MUTANTS[Path(self.path)] = found.sites, found.mutants
        exec(compile(found.tree, self.path, "exec"), vars(module))


def load():
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    sys.meta_path.insert(0, Loader)
    for package in map(import_module, ("uaproof.kernel", "uaproof.tactics", "uaproof.search")):
        for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
            import_module(module.name)


def reasons():
    """For each start of a name in spared.toml, why such a mutant may survive."""
    spared = tomllib.loads(Path(__file__).with_name("spared.toml").read_text("utf-8"))
    return {
        f"{place}: {start}": reason
        for reason, places in spared.items()
        for place, starts in places.items()
        for start in starts
    }


def report(killers, files):
    """Print the figures and each survivor that has no reason. Returns whether there is none."""
    entries, counts, used = reasons(), Counter(), set()
    for path in sorted(files or MUTANTS):
        for mutant in sorted(MUTANTS.get(path, ()), key=lambda m: m.line):
            outcome = "killed" if mutant.name in killers else "not run"
            if (killer := killers.get(mutant.name, True)) in (None, NO_END):
                entry = max(filter(mutant.name.startswith, entries), key=len, default=None)
                outcome = "timed out" if killer else entries.get(entry, "unexplained")
                used.add(entry)
            if outcome == "unexplained":
                print(f"{path.relative_to(ROOT)}:{mutant.line} {mutant.name}")
            counts[outcome] += 1
    for entry in sorted(entries.keys() - used) if not (files or counts["not run"]) else ():
        print("spares no survivor:", entry)
    print(counts.total(), "mutants:", ", ".join(f"{n} {what}" for what, n in counts.most_common()))
    return not counts["unexplained"]


@click.command(help=__doc__)
@click.argument("files", nargs=-1, type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--survivors", is_flag=True, help="Skip the mutants that an earlier run killed.")
@click.option("--tests", multiple=True, default=[ROOT / "tests"], type=str, help="Tests to use.")
@click.option("--seconds", default=0.7, help="CPU time for a test, and for a spared mutant.")
@click.option("--share", default=1.0, help="The share of mutants to try, drawn by their names.")
def main(files, survivors, tests, seconds, share):
    load()
    killers = json.loads(RESULTS.read_text("utf-8")) if RESULTS.exists() else {}
    chosen = [
        mutant
        for path, mutants in sorted(MUTANTS.items())
        for mutant in mutants
        if (not files or path in files) and not (survivors and killers.get(mutant.name))
        if crc32(mutant.name.encode()) < share * 2**32
    ]
    options = ["-qq", "--tb=no", "--assert=plain", "-pno:cacheprovider", "-pno:faulthandler"]
    options += [f"--ignore={ROOT / 'tests' / name}" for name in UNRELATED]
    trials = Trials(chosen, killers, seconds, spared=tuple(reasons()))
    status = pytest.main([*options, *tests], plugins=[trials])
    RESULTS.parent.mkdir(exist_ok=True)
    RESULTS.write_text(json.dumps(killers, indent=0), "utf-8")
    sys.exit(status or not report(killers, files))


if __name__ == "__main__":
    main()
