"""A fingerprint tells apart what a statement leaves out."""

from itertools import product

from flint import fmpq

from uaproof.kernel.claims.matrices import Matrix
from uaproof.present.fingerprints import fingerprint


def test_exact_matrices_have_one_fingerprint_only_if_they_are_equal():
    entries = [fmpq(1), fmpq(-1), fmpq(17), fmpq(1, 17), fmpq(17, 2), fmpq(10) ** 5000]
    pairs = list(product(entries, repeat=2))
    shapes = [[pair] for pair in pairs] + [[[a], [b]] for a, b in pairs]
    assert len({fingerprint(Matrix(rows)) for rows in shapes}) == len(shapes)
    assert fingerprint(Matrix([[2, fmpq(2, 4)]])) == fingerprint(Matrix([[fmpq(2), fmpq(1, 2)]]))
