"""Each record of the function table, against mpmath. A new record is tested without a new line."""

from dataclasses import replace

import mpmath
import numpy as np
import pytest
from flint import arb, arb_series, fmpq

from uaproof.kernel.analysis.balls import Enclosures, enclose
from uaproof.kernel.analysis.laws import simplified
from uaproof.kernel.analysis.taylor import Models
from uaproof.kernel.core import intervals
from uaproof.kernel.core.analytic import ANALYTIC, Asymptote, Disc
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import TRUE, Term, X, apply, call, compare, num
from uaproof.numeric.functions import FORMS

each_function = pytest.mark.parametrize("op", ANALYTIC)
POINTS = [fmpq(n, 4) for n in (-80, -13, -4, -1, 1, 3, 4, 9, 41)]


def points(op):
    return [x for x in POINTS if x > 0 or ANALYTIC[op].domain is TRUE]


def value(t, x):
    low, high, *_ = enclose(apply(t, num(x)), bits=400)
    return (low + high) / 2


def is_near(a, b):
    return abs(a - b) < fmpq(1, 2**100)


@pytest.mark.parametrize("missing", ["taylor", "tails"])
def test_a_function_without_a_definition_needs_its_series_and_its_tails(missing):
    with pytest.raises(TypeError, match="Taylor series and its tails"):
        replace(ANALYTIC["arctan"], **{missing: None})
    with pytest.raises(TypeError, match="Taylor series and its tails"):
        replace(ANALYTIC["tanh"], definition=None)


def test_a_domain_that_the_rules_do_not_know_is_refused():
    with pytest.raises(TypeError, match="domain"):
        replace(ANALYTIC["arctan"], domain=compare(X, "<", 1))


def test_each_function_has_both_records():
    assert FORMS.keys() == ANALYTIC.keys()


def test_arctan_is_enclosed_to_many_digits_and_at_infinity():
    with mpmath.workdps(60):
        found = value(call("arctan", X), fmpq(7, 3))
        assert abs(mpmath.mpf(int(found.p)) / int(found.q) - mpmath.atan(mpmath.mpf(7) / 3)) < 1e-50
    low, high, *_ = enclose(call("arctan", X))
    assert -1.5708 < float(low) < -1.570796 and 1.570796 < float(high) < 1.5708


@each_function
def test_the_parts_of_a_record_agree(op):
    entry, f, h = ANALYTIC[op], call(op, X), fmpq(1, 2**80)
    for x in points(op):
        y = value(f, x)
        assert FORMS[op].floats(np.float64(x)) == pytest.approx(float(y))
        assert is_near((value(f, x + h) - value(f, x - h)) / (2 * h), value(entry.slope, x))
        assert entry.definition is None or is_near(value(entry.definition, x), y)
        assert entry.range.low is None or y >= entry.range.low
        assert entry.range.high is None or y <= entry.range.high
        assert not entry.keeps_sign or y * x > 0
        assert not entry.odd or is_near(value(f, -x), -y)
        assert abs(y) <= {"bounded": 2, "linear": 2 + abs(x), "faster": abs(y)}[entry.growth]
        tail = entry.tails and entry.tails[x > 0]
        if isinstance(tail, Term):
            assert is_near(value(tail, x), y)
        elif isinstance(tail, Asymptote) and abs(x) >= 1:
            gap = tail.side * (y - value(tail.line, x))
            assert -(h**4) <= gap <= value(call("exp", X), -abs(x)) + h**4


@each_function
def test_exact_values_are_right_and_in_normal_form(op):
    for at, known in ANALYTIC[op].exact.items():
        assert normal(at) is at and normal(known) is known
        assert FORMS[op].floats(np.float64(value(at, 0))) == pytest.approx(float(value(known, 0)))


@each_function
@pytest.mark.parametrize("order", [1, 2, 5])
def test_a_taylor_model_holds_the_function(op, order):
    f = call(op, X)
    for centre in [*points(op), *[fmpq(0)] * (ANALYTIC[op].domain is TRUE)]:
        for radius in (fmpq(1, 50), fmpq(1, 5)):
            side = centre - radius, centre + radius
            with intervals.precision(128):
                plain = Enclosures({"x": intervals.between(*side)})
                model = Models({"x": side}, order, plain).of(f)
                for u, x in zip((-1, 1), side, strict=True):
                    assert sum(c * u**k for k, c in enumerate(model)).overlaps(arb(value(f, x)))


@pytest.mark.parametrize("op", [op for op, entry in ANALYTIC.items() if entry.taylor])
def test_a_remainder_bounds_what_the_series_misses(op):
    """Without the intervals around it, which would hide a bound that is too small."""
    taylor, h = ANALYTIC[op].taylor, fmpq(1, 64)
    with intervals.precision(400):
        for c in [*points(op), *[fmpq(0)] * (ANALYTIC[op].domain is TRUE)]:
            disc = Disc(arb(c), arb(h), arb(max(abs(c) - h, 0)))
            series = taylor.series(arb_series([c, 1], prec=8))
            for n in range(1, 7):
                missed = value(call(op, X), c + h) - sum(series[k] * h**k for k in range(n + 1))
                assert abs(missed) < taylor.remainder(disc, n) * h ** (n + 1), (c, n)


def test_the_image_of_arctan_is_rounded_outwards():
    for x in POINTS:
        with intervals.precision(10):
            low, high = ANALYTIC["arctan"].image((arb(x), arb(x)))
        with intervals.precision(200):
            assert low < arb(x).atan() < high


@pytest.mark.parametrize("op", ["sigmoid", "erf", "softplus"])
def test_an_image_is_rounded_outwards(op):
    for x in POINTS:
        with intervals.precision(20):
            low, high = ANALYTIC[op].image(intervals.between(x, x))
        with intervals.precision(400):
            assert low <= arb(value(call(op, X), x)) <= high


@pytest.mark.parametrize("x", [fmpq(-1, 3), fmpq(1, 3)])
def test_the_ends_of_an_interval_are_rounded_outwards(x):
    with intervals.precision(20):
        low, high = intervals.between(x, x)
    with intervals.precision(400):
        assert low < arb(x) < high


def test_a_model_of_a_function_of_a_curve_holds_its_values():
    f, side = normal(call("exp", X**2 + X)), (fmpq(0), fmpq(1, 2))
    with intervals.precision(400):
        model = Models({"x": side}, 6, Enclosures({"x": intervals.between(*side)})).of(f)
        assert sum(model).overlaps(arb(value(f, side[1])))


@pytest.mark.parametrize("argument", [X, -X])
def test_only_an_exponential_is_mirrored_in_a_denominator(argument):
    assert "exp" not in simplified(1 / (2 + call("floor", argument))).ops
