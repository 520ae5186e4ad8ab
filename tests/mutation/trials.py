"""Run tests against mutants, each time in a fork of a process that has imported everything."""

import gc
import inspect
import os
import pickle
import resource
import signal
import time

from _pytest.runner import runtestprotocol

MEMORY = 4 << 30
NO_END = "no end"
"""Stands for the killer of a mutant that crashes the process, or runs a test far past its time."""


def forked(work, seconds):
    """What `work` returns in a child process; None if it crashes or uses up its CPU time."""
    source, sink = os.pipe()
    if not (child := os.fork()):
        try:
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
            signal.setitimer(signal.ITIMER_PROF, seconds)
            with open(sink, "wb") as pipe:
                pickle.dump(work(), pipe)
        finally:
            os._exit(0)
    os.close(sink)
    with open(source, "rb") as pipe:
        text = pipe.read()
    os.waitpid(child, 0)
    return pickle.loads(text) if text else None


def passes(test):
    return not any(report.failed for report in runtestprotocol(test, log=False))


def share_fixtures(tests):
    """Compute each plain module fixture once, with no mutant on, rather than in each fork."""
    fixtures = {f[-1] for test in tests for f in test._fixtureinfo.name2fixturedefs.values()}
    for fixture in fixtures:
        plain = not fixture.argnames and not inspect.isgeneratorfunction(fixture.func)
        if plain and fixture.scope == "module" and (value := forked(fixture.func, 60)):
            fixture.func = lambda value=value: value


class Trials:
    """A pytest plugin that takes over the loop of tests. `killers` gets a test or None for each.

    A mutant whose name starts with one of `spared` is expected to survive, so it gets only
    `seconds` in all. Any other meets each test that could notice it.
    """

    def __init__(self, mutants, killers, seconds, spared):
        self.mutants, self.killers, self.seconds, self.spared = mutants, killers, seconds, spared

    def pytest_runtestloop(self, session):
        if session.testsfailed:
            raise session.Failed("some tests cannot be collected")
        share_fixtures(session.items)
        gc.freeze()
        suspects = self._record(session.items)
        for mutant in self.mutants:
            self.killers[mutant.name] = self._killer(mutant, suspects[mutant])
        return True

    def _record(self, tests):
        """For each mutant, the tests in which it would change a value, the likeliest first."""
        suspects = {mutant: [] for mutant in self.mutants}
        for test in tests:
            found = forked(lambda test=test: self._watch(test), self.seconds)
            if found is None:
                continue
            passed, cost, touched = found
            if not passed:
                print("fails with no mutant:", test.nodeid, flush=True)
            for index in touched if passed else ():
                mutant = self.mutants[index]
                is_known = test.nodeid == self.killers.get(mutant.name)
                rank = not is_known, not hasattr(test.module, "FORGERIES"), cost * len(touched)
                suspects[mutant].append((rank, test))
        return {m: [t for _, t in sorted(ts, key=lambda p: p[0])] for m, ts in suspects.items()}

    def _watch(self, test):
        for mutant in self.mutants:
            mutant.site.unseen.append(mutant)
        start = time.process_time()
        passed = passes(test)
        touched = [i for i, m in enumerate(self.mutants) if m not in m.site.unseen]
        return passed, time.process_time() - start, touched

    def _killer(self, mutant, tests):
        def first_failure():
            mutant.site.act = mutant.act
            for test in tests:
                signal.setitimer(signal.ITIMER_PROF, 4 * self.seconds)
                if not passes(test):
                    return test.nodeid
                if mutant.name.startswith(self.spared) and time.process_time() > self.seconds:
                    break
            return ""

        found = forked(first_failure, 4 * self.seconds) if tests else ""
        return NO_END if found is None else found or None
