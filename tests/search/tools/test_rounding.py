"""Each rounding keeps the promise in its name."""

import numpy as np
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from uaproof.kernel.claims.networks import exact
from uaproof.search.tools import rounding

VALUES = st.floats(-1e6, 1e6).filter(lambda value: abs(value) > 1e-6)


@given(VALUES, st.integers(-8, 40))
def test_a_dyadic_number_is_within_half_a_unit(value, bits):
    near, unit = rounding.dyadic(value, bits), fmpq(2) ** -bits
    assert (near / unit).q == 1
    assert abs(near - exact(value)) <= unit / 2


@given(VALUES, st.integers(1, 12))
def test_significant_digits_are_those_that_python_prints(value, digits):
    printed = float(f"{value:.{digits}g}")
    unit = float(rounding.last_place(value, digits))
    assert abs(float(rounding.significant(value, digits)) - value) <= 0.501 * unit
    assert abs(printed - value) <= 0.501 * unit


@given(st.integers(-999, 999), st.integers(1, 999))
def test_a_small_fraction_is_recovered_from_its_float(top, bottom):
    assert rounding.simple_ratio(top / bottom, 1e-12) == fmpq(top, bottom)
    assert rounding.nearest_fraction(top / bottom, 1000) == fmpq(top, bottom)


def test_other_values_have_no_simple_ratio():
    assert [rounding.simple_ratio(v, 1e-12) for v in (2**0.5, float("nan"))] == [None, None]


@given(VALUES, VALUES)
def test_a_round_number_is_in_the_middle_half(start, length):
    low, width = exact(start), exact(abs(length))
    assert width / 4 <= rounding.round_between(low, low + width) - low <= 3 * width / 4


@given(VALUES, VALUES)
def test_the_multiples_below_and_above_are_neighbours(start, length):
    value, unit = exact(start), exact(abs(length))
    below, above = rounding.multiple_below(value, unit), rounding.multiple_above(value, unit)
    assert below <= value <= above
    assert above - below in (0, unit)


def test_a_size_lies_between_two_powers_of_2():
    sizes = (0.3, 0.5, 1, 5)
    assert [rounding.floor_log2(size) for size in sizes] == [-2, -1, 0, 2]
    assert [rounding.ceil_log2(size) for size in sizes] == [-1, -1, 0, 3]
    assert rounding.dyadic_near(0.4, 0.3) == fmpq(1, 2)


def test_each_whole_direction_has_its_scale_as_its_largest_entry():
    vectors = np.array([[0.3, -0.9], [4.0, 1.0]])
    found = [whole.tolist() for whole in rounding.whole_directions(vectors, (1, 12))]
    assert found == [[[0, -1], [1, 0]], [[4, -12], [12, 3]]]
