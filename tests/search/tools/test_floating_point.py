"""The tools that propose in floating point."""

import numpy as np
import pytest

from uaproof.search.tools.bisection import first_sign_change
from uaproof.search.tools.fitting import identity_weights
from uaproof.search.tools.highs import MarginProgram, Program

X = np.linspace(1, 10, 19)


def test_the_first_change_of_sign_is_found_from_before_it():
    assert 0 < np.pi - first_sign_change(np.sin, X, 33, 7) < 1e-9
    assert first_sign_change(np.exp, X, 33, 7) is None


def test_only_an_identity_has_weights():
    columns = np.column_stack([np.cos(X) ** 2, np.ones_like(X)])
    assert identity_weights(columns, np.cos(2 * X), 1e-9) == pytest.approx([2, -1])
    assert identity_weights(columns, np.cos(X), 1e-9) is None
    assert identity_weights(columns, X * np.inf, 1e-9) is None


def test_the_widest_margin_is_where_the_functions_meet():
    program = MarginProgram(np.zeros(1), np.full(1, 9.0))
    program.add_functions(np.array([[1.0], [-2.0]]), np.array([0.0, 6.0]))
    assert program.optimum() == pytest.approx([2, 2])
    assert program.prices() == pytest.approx([2 / 3, 1 / 3])


def test_a_program_with_no_solution_has_a_dual_ray():
    program = Program(np.zeros(2), np.ones(2))
    program.add_equation({0: 1, 1: 1}, 3)
    assert program.optimum() is None
    assert program.dual_ray().any()
