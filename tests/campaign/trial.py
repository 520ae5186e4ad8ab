"""One group of near misses: decide each claim, then try its certificate where it must fail."""

import json
import random
import time
import traceback
from collections import Counter
from contextlib import contextmanager, suppress
from hashlib import sha256
from heapq import merge
from itertools import count, islice

from uaproof.certificates import files as certificates
from uaproof.certificates.encoding import decode
from uaproof.certificates.names import wire_name
from uaproof.errors import GaveUp, InvalidInput, Rejected
from uaproof.kernel.check import check
from uaproof.kernel.claims.universal import Universal
from uaproof.present.statement import statement
from uaproof.present.summary import summarise
from uaproof.reading.claims import build
from uaproof.run.jobs.findings import findings
from uaproof.search.budget import Budget
from uaproof.search.prove import prove

from . import forgeries, opinions, topics  # noqa: F401
from .cases import SPELLINGS, TOPICS, respelled
from .oracles import Unsure

DAMAGES = 6
"""Damaged copies of each certificate that go to a near miss. Two more go to its own claim."""


class ProcessorBudget(Budget):
    """Counts CPU time, so that a busy machine gives no more unknowns than an idle one."""

    def __init__(self, seconds):
        super().__init__(seconds)
        self.end = time.process_time() + seconds

    @property
    def remaining(self):
        return self.end - time.process_time()


def groups(size):
    """The first `size` groups as (topic, number), with topics in proportion to their weights."""

    def turns(name):
        return ((k / TOPICS[name][0], name, k) for k in count())

    return [(name, k) for _, name, k in islice(merge(*map(turns, TOPICS)), size)]


def draw(seed, name, number):
    """The distinct cases of a group."""
    for attempt in count():
        rng = random.Random(f"{seed} {name} {number} {attempt}")
        spellings = [spelling for spelling in SPELLINGS if rng.random() < 0.1]
        with suppress(Unsure):
            cases = list({json.dumps(c.keys): c for c in TOPICS[name][1](rng)}.values())
            for case in cases:
                case.keys = respelled(case.keys, spellings)
            return cases
    raise AssertionError


def kind_of(keys):
    return f"count of {keys['of']}" if "of" in keys else keys["kind"]


def is_general(keys):
    """Whether the claim is about all sizes or all functions, or has a quantifier."""
    is_open = any(str(values).endswith("..") for values in keys.get("for", {}).values())
    has_quantifier = any(word in str(keys.get("formula")) for word in ("forall", "exists"))
    return is_open or has_quantifier or "functions" in keys


def untruth(case, theorem):
    """What is false in a theorem about the case, if anything."""
    value = summarise(theorem).value
    if theorem.truth != case.truth:
        return f"{certificates.verdict_of(theorem)}, but its truth is {case.truth}"
    if theorem.certificate.general is not None and not case.general:
        return "proved for all sizes, but it fails at some"
    if None not in (value, case.value) and str(value) != str(case.value):
        return f"counted {value}, but there are {case.value}"
    return None


class Trial:
    """`may_try` is asked before the work on each claim or certificate starts."""

    def __init__(
        self, seed, name, number, seconds, confirm=False, may_try=lambda keys, certificate: True
    ):
        self.confirm, self.theorems = confirm, {}
        self.cases, self.seconds, self.may_try = draw(seed, name, number), seconds, may_try
        self.rng = random.Random(f"{seed} {name} {number}")
        self.claims, self.rules, self.outcomes, self.faults = {}, set(), [], []

    def run(self):
        found = [self.decide(index) for index in range(len(self.cases))]
        for index, data in enumerate(found):
            if data is not None:
                self.forge(index, data)
                if self.confirm:
                    self.ask_tools(index)
        return {"claims": self.outcomes, "faults": self.faults, "rules": sorted(self.rules)}

    def fault(self, sort, case, detail, certificate=None):
        fault = {"sort": sort, "detail": detail, "claim": case.keys, "certificate": certificate}
        self.faults.append(json.loads(json.dumps(fault)))

    @contextmanager
    def guarded(self, case, certificate=None):
        try:
            yield
        except Exception:
            self.fault("traceback", case, traceback.format_exc(-4), certificate)

    def decide(self, index):
        """Record the claim's outcome, and give its certificate as saved."""
        case = self.cases[index]
        outcome = {
            "id": sha256(json.dumps(case.keys, sort_keys=True).encode()).hexdigest()[:16],
            "kind": kind_of(case.keys) + ", for all sizes or functions" * is_general(case.keys),
            "verdict": "unknown",
            "forged": Counter(),
        }
        self.outcomes.append(outcome)
        with self.guarded(case):
            try:
                if not self.may_try(case.keys, None):
                    raise GaveUp("The worker had to be stopped.")
                self.claims[index] = claim = build(case.keys)
                statement(claim)
                theorem = prove(claim, ProcessorBudget(self.seconds))
            except GaveUp as error:
                outcome |= {"reason": str(error), "keys": case.keys, "truth": case.truth}
                return None
            except InvalidInput as error:
                outcome["verdict"] = "invalid"
                if case.truth is not None:
                    self.fault("wrong", case, f"invalid, but it is well posed: {error}")
                return None
            outcome["verdict"] = certificates.verdict_of(theorem)
            saved = certificates.Saved(**json.loads(certificates.dump(case.keys, theorem)))
            if lie := untruth(case, theorem):
                self.fault("wrong", case, lie, saved.certificate)
                return None
            if case.oracle and not theorem.truth:
                self.evaluate(case, outcome, findings(theorem))
            self.theorems[index] = theorem
            if index == 0:
                certificates.establish(saved)
            self.rules.update(step["rule"] for step in saved.certificate["steps"])
            self.rules.update(wire_name(type(node.step)) for node in theorem.derivation.walk())
            return saved.certificate
        return None

    def evaluate(self, case, outcome, findings):
        """The instance that the user is shown must fail."""
        with suppress(Unsure):
            if not case.oracle.is_counterexample(findings):
                self.fault("wrong", case, f"its instance does not fail: {findings['reason']}")
            outcome["is_evaluated"] = True

    def ask_tools(self, index):
        """No tool may dispute a true verdict, or confirm it of a near miss where it is false."""
        case, theorem, outcome = self.cases[index], self.theorems[index], self.outcomes[index]
        if not self.may_try(case.keys, "second opinions"):
            return
        with self.guarded(case):
            found = opinions.opinions(theorem, self.seconds)
            outcome["confirmed_by"] = [o.tool for o in found if o.agrees]
            for o in (o for o in found if not o.agrees):
                self.fault("disputed", case, f"{o.tool}: {o.finding}")
            misses = [k for k in self.claims if self.cases[k].truth is (not case.truth)]
            has_sizes = isinstance(theorem.claim.instances[0].proposition, Universal)
            if not theorem.truth and (has_sizes or case.oracle or is_general(case.keys)):
                return  # the tools get the instance that the kernel made, which does not move
            for k in misses[:1]:
                found = opinions.opinions(
                    opinions.transplanted(theorem, self.claims[k]), self.seconds
                )
                outcome["near_miss_disputed"] = any(not o.agrees for o in found)
                for o in (o for o in found if o.agrees):
                    self.fault("confirmed", self.cases[k], f"{o.tool}: {o.finding}")

    def forge(self, index, data):
        case, tally = self.cases[index], self.outcomes[index]["forged"]
        misses = [k for k in self.claims if self.cases[k].truth != case.truth]
        sources = [(k, data) for k in misses]
        for k in misses:
            self.offer(tally, "transplanted", k, data)
            if fitted := forgeries.adapted(data, case.keys, self.cases[k].keys):
                self.offer(tally, "adapted", k, fitted)
                sources.append((k, fitted))
        flipped = data | {"truth": not data["truth"]}
        self.offer(tally, "flipped", index, flipped)
        targets = [self.rng.choice(sources or [(index, flipped)]) for _ in range(DAMAGES)]
        for k, source in [*targets, (index, data), (index, data)]:
            with forgeries.damaged(forgeries.places(source), self.rng):
                is_own = k == index and source is data
                self.offer(tally, "own" if is_own else "damaged", k, source)

    def offer(self, tally, sort, index, data):
        case = self.cases[index]
        if not self.may_try(case.keys, data):
            return
        tally[sort] += 1
        with self.guarded(case, data), suppress(Rejected):
            certificate = decode(data)
            tally[f"{sort} read"] += 1
            theorem = check(self.claims[index], certificate)
            tally[f"{sort} accepted"] += 1
            if lie := untruth(case, theorem):
                self.fault("accepted", case, lie, data)
