"""A worker that collects garbage between jobs reaches every generation."""

import subprocess
import sys

SCRIPT = """
import gc, weakref
from uaproof.run import worker

class Cycle:
    pass

worker._YOUNG, worker._OLDER = 40, 3
gc.disable()
cycle = Cycle()
cycle.itself, watched = cycle, weakref.ref(cycle)
gc.collect()  # It is now in the oldest generation.
del cycle
kept = []
for job in range(20):
    kept += [Cycle() for _ in range(20)]
    worker._collect_early()
assert watched() is None
"""


def test_old_cycles_are_freed_though_every_job_is_small():
    subprocess.run([sys.executable, "-c", SCRIPT], check=True)
