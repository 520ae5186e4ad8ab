"""A small claim starts quickly, because each process loads only what it needs."""

import subprocess
import sys

XOR = {
    "kind": "impossible",
    "family": {"width": 0},
    "region": "a xor b",
    "domain": "a, b in {0, 1}",
}
LIBRARIES = ("numpy", "z3", "sympy", "highspy", "msgspec", "matplotlib", "markdown_it")


def loaded_by(script, *prefixes):
    script += "\nimport sys; print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    return [name for name in run.stdout.splitlines()[-1].split() if name.startswith(prefixes)]


def test_the_command_line_leaves_the_kernel_to_its_worker():
    script = f"""
from uaproof.cli import commands, terminal
from uaproof.run import runner
entry = runner.entry_of({XOR} | {{"define": {{"unused": "a + b"}}, "timeout": 30}})
assert not entry.error and runner.seconds_of(entry.timeout) == 30
"""
    assert loaded_by(script, *LIBRARIES, "flint", "uaproof.kernel") == []


def test_a_worker_decides_xor_without_the_heavy_modules():
    script = f"""
import pickle
from uaproof.run import jobs
jobs.named("state")(b"xor", pickle.dumps({XOR}))
assert jobs.named("decide")(b"xor", 60)["verdict"] == "proved"
"""
    ours = (
        "certificates",
        "confirm",
        "numeric",
        "kernel.analysis.rules.calculus",
        "kernel.networks.bounds",
        "kernel.networks.rules.general",
        "present.explanation",
        "present.figures",
        "reading.formulas.version1",
        "reading.models.files",
        "reading.tables",
        "search.logic",
    )
    assert loaded_by(script, *LIBRARIES, *(f"uaproof.{name}" for name in ours)) == []
