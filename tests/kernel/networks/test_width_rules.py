"""Forged certificates for lower bounds fail, one for each side condition."""

from dataclasses import replace

import pytest
from flint import fmpq
from support import assert_no_transplant

from uaproof.errors import Rejected
from uaproof.kernel.check import derive
from uaproof.kernel.claims.propositions import Not
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import never
from uaproof.kernel.core.terms import ANY, POS, ZERO, has_sign, num
from uaproof.kernel.geometry.rules.cuts import Cuts, Group
from uaproof.kernel.geometry.rules.kinks import Kinks
from uaproof.kernel.networks.rules.resolve import Conflict, Resolve
from uaproof.kernel.networks.rules.unroll import MonotoneChain, Scaled, Unroll
from uaproof.reading.claims import build
from uaproof.reading.formulas.meaning import parse
from uaproof.search.budget import Budget
from uaproof.search.construct import widths
from uaproof.search.formulas import conflicts
from uaproof.tactics.reals.absurd import Absurd

XOR = {"region": "a xor b", "domain": "a, b in {0, 1}"}
PARITY = {"region": "a xor b xor c", "domain": "a, b, c in {0, 1}"}
ZIGZAG = {"region": "x mod 2 == 1", "domain": "x in {0, 1, 2, 3, 4}"}
TRIANGLE = {"region": "x > 0 and y > 0 and x + y < 1"}


def keys(activation, width, task, **options):
    family = {"activation": activation, "width": width, **options}
    return {"kind": "impossible", "family": family, **task}


def goal(claim):
    return build(claim).instances[0].readings()[0]


def proof(claim, rule):
    answer = widths.attempt(goal(claim).inner, Budget())
    assert not answer.truth and isinstance(answer.proof, rule)
    derive(goal(claim), answer.proof)
    return answer.proof


def rejects(claim, step, why):
    with pytest.raises(Rejected, match=why):
        derive(goal(claim), step)


CUT_XOR = keys("step", 1, XOR)
BENT = keys("relu", 2, ZIGZAG)
MAX = keys("relu", 2, {"function": "max(x, y)"})


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (CUT_XOR, keys("step", 2, XOR)),
        (CUT_XOR, keys("step", 1, XOR, skip=True)),
        (CUT_XOR, keys("abs", 1, XOR)),
        (CUT_XOR, keys("if(0 < x < 1, 1, 0)", 1, XOR)),
        (CUT_XOR, keys("if(x == 0, 1, 0)", 1, XOR)),
        (CUT_XOR, keys("step", "any", XOR)),
        (keys("step", 2, TRIANGLE), keys("step", 3, TRIANGLE)),
        (keys("step", 2, TRIANGLE), keys("step", 2, TRIANGLE | {"within": 1})),
        (BENT, keys("relu", [2, 2], ZIGZAG)),
        (keys("relu", 2, PARITY), keys("relu", 2, PARITY, skip=True)),
        (keys("relu", 2, PARITY), keys("abs", 2, PARITY)),
        (keys("sigmoid", 1, XOR), keys("gelu", 1, XOR)),
        (keys("sigmoid", 1, XOR), keys("sigmoid", 1, XOR, skip=True)),
        (keys("relu", [1, 1], XOR), keys("relu", [1, 2], XOR)),
        (MAX, MAX | {"domain": "x, y in [0, 1]"}),
        (MAX, MAX | {"domain": "x < y", "inputs": ["x", "y"]}),
        (MAX, MAX | {"function": "max(x - y, 0)"}),
        (MAX, keys("relu", 2, {"function": "max(x, y)"}, skip=True)),
    ],
)
def test_a_lower_bound_does_not_carry_over_to_a_family_that_can(true, false):
    assert_no_transplant(true, false, tries=25)


def test_cuts_need_groups_that_are_wrong_when_uncut():
    step = proof(CUT_XOR, Cuts)
    first, *rest = step.groups

    def with_first(**changes):
        return replace(step, groups=(replace(first, **changes), *rest))

    rejects(CUT_XOR, with_first(members=(0, 3)), "contradict")
    rejects(CUT_XOR, with_first(members=(-1, 1)), "no such probe")
    rejects(CUT_XOR, with_first(weights=(fmpq(1), fmpq(2))), "do not cancel")
    rejects(CUT_XOR, with_first(bend=-first.bend), None)
    rejects(CUT_XOR, replace(step, groups=(first,)), "all can be cut")
    rejects(CUT_XOR, replace(step, groups=()), "no groups")


def test_a_bend_must_be_a_convex_combination_of_the_right_sign():
    step = proof(BENT, Cuts)
    first, *rest = step.groups
    assert first.bend
    turned = replace(first, weights=tuple(-w for w in first.weights), bend=-first.bend)
    rejects(BENT, replace(step, groups=(turned, *rest)), "not a parallelogram")
    rejects(BENT, replace(step, groups=(replace(first, bend=-first.bend), *rest)), None)


def test_a_false_symmetry_only_adds_sets():
    claim = keys("step", 3, {"region": "x mod 2 == 1", "domain": "x in {0, 1, 2, 3}"})
    pairs = [(0, 1), (1, 2), (2, 3), (0, 3)]
    groups = tuple(Group(pair, (fmpq(1), fmpq(-1)), Absurd()) for pair in pairs)
    groups = tuple(
        replace(g, proof=conflicts.refute(State.of(sub.inner.conditions), 10, Budget()))
        for g, (sub, _) in zip(groups, Cuts((0, 1, 2, 3), groups).reduce(goal(claim)), strict=False)
    )
    rejects(claim, Cuts((0, 1, 2, 3), groups, ((3, 1, 2, 0),)), "all can be cut")
    rejects(claim, Cuts((0, 1, 2, 3), groups, ((0, 0, 2, 3),)), "no permutation")
    rejects(claim, Cuts((0, 1, 2, 3), groups, ((2, 1, 0, 3),)), "all can be cut")


def test_kinks_must_cross_the_domain():
    step = proof(MAX, Kinks)
    [kink] = step.kinks
    rejects(MAX, replace(step, kinks=(replace(kink, point=(fmpq(0), fmpq(1))),)), "not on")
    rejects(MAX, replace(step, kinks=(replace(kink, radius=fmpq(0)),)), "not on")
    rejects(MAX, replace(step, kinks=()), "does not fit")
    rejects(MAX, replace(step, formula=parse("max(x, y) + y")), None)
    rejects(MAX | {"within": 1}, step, "not one exact function")
    rejects(keys("relu", [2, 2], {"function": "max(x, y)"}), step, "not one free hidden layer")
    rejects(keys("max(0, min(x, 1))", 2, {"function": "max(x, y)"}), step, "just one kink")
    rejects(keys("relu", 1, {"function": "max(x, y)", "domain": "x <= y"}), step, None)


def test_unroll_needs_every_case_and_real_probes():
    claim = keys("relu", 2, PARITY)
    step = proof(claim, Unroll)
    rejects(claim, replace(step, proofs=step.proofs[1:]), "one proof for each case")
    rejects(claim, replace(step, proofs=step.proofs[::-1]), "not among the facts")
    rejects(claim, replace(step, probes=step.probes[1:]), "not among the facts")
    rejects(claim, replace(step, probes=(*step.probes, (num(2), ZERO, ZERO))), "outside")
    rejects(claim, replace(step, focus=(-1,)), "no such focus")
    rejects(claim, replace(step, focus=(0, 0)), "no such focus")
    rejects(keys("relu", "any", PARITY), step, "no fixed width")
    fixed = claim | {"family": {"activation": "relu", "hidden": ["a + b + c - 1"]}}
    rejects(fixed, step, None)


def test_scaling_sees_through_a_product_with_a_step():
    def output(activation):
        scaled = Scaled(goal(keys(activation, 1, XOR)).inner)
        return scaled.outputs((1,), [num(1), num(2)])

    assert output("x*step(x)") == output("relu")


def test_several_outputs_are_not_scaled():
    task = {"function": ["a", "-2*a"], "domain": "a in {0, 1}"}
    assert Scaled(goal(keys("relu", 1, task)).inner).scales == [False]


def test_monotone_needs_a_level_for_values_and_checks_its_direction():
    claim = keys("tanh", 1, XOR)
    step = proof(claim, MonotoneChain)
    rejects(claim, replace(step, rising=False), None)
    rejects(keys("tanh", 2, XOR), step, "single units")
    rejects(keys("tanh", 1, {"function": "a*b", "domain": XOR["domain"]}), step, "about fmpq")
    rejects(keys("log", 1, XOR), step, "undefined")


def test_resolve_takes_only_true_conflicts_among_the_facts():
    conditions = [parse("relu(x) + relu(y) < 1"), parse("relu(x) - relu(-y) > 1 + relu(x - 2*y)")]
    step = conflicts.refute(State.of(conditions), 100, Budget())
    derive(never(*conditions), step)
    with pytest.raises(Rejected, match="not among the facts"):
        derive(never(conditions[1]), step)

    positive = has_sign(parse("x"), POS)
    state = never(positive, parse("y > 1 or y < 0"))
    [clause] = State.of(state.inner.conditions).pending
    forged = [
        (),
        (Conflict((positive,), (fmpq(1),)),),
        (Conflict((positive,), (fmpq(0),)),),
        (Conflict((), ()),),
        (Conflict((positive, positive), (fmpq(1), fmpq(-1))),),
        (Conflict((has_sign(ZERO, ANY & ~2),), (fmpq(1),)),),
        (Conflict((clause,), earlier=(0, 0)),),
        (Conflict((has_sign(ZERO, POS),), (fmpq(1),)), Conflict((clause,), earlier=(0,))),
        (Conflict((has_sign(ZERO, POS),), (fmpq(1),)), Conflict((clause,), earlier=(-1, 0))),
        (Conflict((has_sign(ZERO, POS),), (fmpq(1),)), Conflict((positive,), earlier=(0, 0))),
    ]
    for attempt in forged:
        with pytest.raises(Rejected):
            derive(state, Resolve(attempt))


def test_no_rule_here_proves_that_something_is_possible():
    step = proof(CUT_XOR, Cuts)
    with pytest.raises(Rejected):
        derive(goal(CUT_XOR).inner, step)
    assert isinstance(goal(CUT_XOR), Not)
