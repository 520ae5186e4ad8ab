"""A forgery is a false goal, with one step that would prove it if a single check were gone.

The kernel catches it by rejecting the step, or by leaving a subgoal that is false. The search
shows the latter, so a forgery needs no inner proofs: `OPEN` stands for each.
"""

from dataclasses import dataclass, replace

import pytest
from flint import fmpq

from uaproof.errors import GaveUp, InvalidInput, Rejected
from uaproof.kernel.check import derive
from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import Not, meaning, opposite_of
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import Goal, Macro, never
from uaproof.kernel.rules import admit
from uaproof.reading.claims import build
from uaproof.reading.formulas.meaning import parse
from uaproof.search.budget import Budget, Sample
from uaproof.search.formulas.cases import solve
from uaproof.search.plan import decide
from uaproof.search.tools.layers import layer

NOUGHT = "(sqrt(3 + 2*sqrt(2)) - sqrt(2) - 1)"
"""0, though neither balls nor the laws show it."""
TINY = f"({NOUGHT} + exp(-100000))"
"""A positive number whose sign the kernel cannot tell."""
XOR = {"region": "a xor b", "domain": "a, b in {0, 1}"}
_FAMILY_KEYS = ("hidden", "skip", "bias", "output_bias", "weights")


@dataclass
class Denial:
    """The opposite of a true goal."""

    goal: object


def family(activation=None, width=None, **options):
    return {
        k: v for k, v in {"activation": activation, "width": width}.items() if v is not None
    } | options


def about(kind, activation=None, width=None, **keys):
    """A claim about a family, whose options are given among the other keys."""
    options = {key: keys.pop(key) for key in _FAMILY_KEYS if key in keys}
    return {"kind": kind, "family": family(activation, width, **options), **keys}


def possible(*args, **keys):
    return about("possible", *args, **keys)


def impossible(*args, **keys):
    return about("impossible", *args, **keys)


def matches(network, **keys):
    return {"kind": "matches", "network": network, **keys}


def exact(*values):
    return tuple(map(fmpq, values))


def terms(*texts):
    return tuple(parse(str(text)) for text in texts)


def net(*layers, inputs=("x",), features=None):
    """Each layer is a `Layer`, or its rows: the weights of a unit, then its bias."""
    return Net(inputs, tuple(layer(r) if isinstance(r, list) else r for r in layers), features)


def goal_of(goal):
    """From a claim's keys, a list of conditions said to have no solution, or a function."""
    if isinstance(goal, Goal):
        return goal
    if isinstance(goal, Denial):
        return opposite_of(goal_of(goal.goal))
    if isinstance(goal, dict):
        return meaning(build(goal).instances).parts[0].parts[0]
    return never(*terms(*goal)) if isinstance(goal, list) else goal()


def with_task(keys, **changes):
    """A claim that the reader would refuse."""

    def changed(goal):
        if isinstance(goal, Not):
            return Not(changed(goal.inner))
        return replace(goal, task=replace(goal.task, **changes))

    return lambda: changed(goal_of(keys))


def is_false(goal):
    try:
        if isinstance(goal, State):
            return isinstance(solve(goal, Budget()), Sample)
        return not decide(goal, Budget()).truth
    except GaveUp:
        return False


def left_open(goal, step):
    """The subgoals of a rule, or of the rule that a tactic's expansion starts with."""
    while isinstance(step, Macro):
        step = step.expand(goal)
    admit(goal, step)
    return list(step.reduce(goal))


def is_caught(goal, step):
    goal = goal_of(goal)
    try:
        subgoals = left_open(goal, step)
    except (Rejected, InvalidInput):
        return True
    return any(is_false(subgoal) for subgoal, _ in subgoals)


def each(forgeries):
    """Run a test on each goal and step of a table, which says what is wrong with each."""
    names = [f"{type(step).__name__}: {why}" for why, _, step in forgeries]
    return pytest.mark.parametrize(("goal", "step"), [row[1:] for row in forgeries], ids=names)


def all_caught(forgeries):
    """The test of a table of steps whose inner proofs are open."""

    @each(forgeries)
    def test(goal, step):
        assert is_caught(goal, step)

    return test


def all_fail(forgeries):
    """The test of a table of whole proofs."""

    @each(forgeries)
    def test(goal, step):
        with pytest.raises(Rejected):
            derive(goal, step)

    return test


def all_outside(steps):
    """The test of a table of steps that their rules refuse before any subgoal is looked at."""

    @each(steps)
    def test(goal, step):
        goal = goal_of(goal)
        with pytest.raises(Rejected):
            left_open(goal, step)

    return test
