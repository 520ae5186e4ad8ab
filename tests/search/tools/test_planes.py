"""The parts of a polyhedron."""

from flint import fmpq

from uaproof.kernel.geometry.polyhedra import Polyhedron
from uaproof.search.tools.planes import clearance, corners, face

SLANTED = (-1, -1, 3)
TRIANGLE = Polyhedron.within(2, [(1, 0, 0), (0, 1, 0), SLANTED])


def test_a_face_has_the_corners_on_its_hyperplane():
    assert sorted(corners(TRIANGLE)) == [(0, 0), (0, 3), (3, 0)]
    assert sorted(corners(face(TRIANGLE, SLANTED))) == [(0, 3), (3, 0)]


def test_the_largest_cube_touches_a_wall_if_there_is_one():
    centre = (fmpq(1), fmpq(1))
    assert clearance(TRIANGLE, centre) == fmpq(1, 2)
    assert clearance(Polyhedron.within(2), centre) is None
