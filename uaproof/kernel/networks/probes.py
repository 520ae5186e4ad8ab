"""Probes: finitely many points at which a network that matches can be taken to be right.

A probe is the index of a row, or one coordinate for each input: a constant, or a Laurent
polynomial in `germs.EPSILON`. docs/rules/annihilate.md proves the lemmas that are named here.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from flint import fmpq, fmpq_mat

from uaproof.kernel.analysis.balls import enclose
from uaproof.kernel.analysis.germs import EPSILON, eventually, is_eventually, series
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.claims.tasks import Family, Table, Task
from uaproof.kernel.core.derivatives import derivative
from uaproof.kernel.core.functions import RIGID, defined, surely
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import affine_parts, factors, summands
from uaproof.kernel.core.state import State
from uaproof.kernel.core.steps import require
from uaproof.kernel.core.terms import (
    BINDERS,
    FALSE,
    NIL,
    ONE,
    TRUE,
    ZERO,
    Term,
    all_of,
    compare,
    make,
    negation,
    substitute,
    var,
)

Probe = int | tuple[Term, ...]
CONTINUOUS = RIGID - {"smooth"} | {"relu"}
"""A normal form with no other operators is continuous where it is defined."""


@dataclass(frozen=True)
class Site:
    """A point of the domain for all small ε, and the target there, as in `Task.row`."""

    point: Mapping[str, Term]
    wanted: tuple[Term, ...]

    @property
    def is_ordinary(self) -> bool:
        return all(c.op == "num" for c in self.point.values())

    def at(self, t: Term) -> Term:
        return substitute(t, self.point)

    def near(self, t: Term) -> Term:
        """A normal form that equals t on a neighbourhood of the point, where t is defined.

        A continuous function that is not 0 at the point keeps its sign nearby.
        """
        done: dict[Term, Term] = {}

        def visit(s: Term) -> Term:
            if s.ops <= RIGID or s.op in BINDERS or s.op == "exists":
                return s
            if s not in done:
                args = tuple(map(visit, s.args))
                if s.op in ("cmp", "relu") and args[0].ops <= CONTINUOUS:
                    value = self.at(args[0])
                    if is_eventually(compare(value, "<", 0)):
                        args = (-ONE, *args[1:])
                    elif is_eventually(compare(value, ">", 0)):
                        if s.op == "relu":
                            return done.setdefault(s, args[0])
                        args = (ONE, ZERO)
                if s.op == "floor" and args[0].ops <= CONTINUOUS:
                    whole = eventually(self.at(s))
                    if is_eventually(compare(self.at(args[0]), ">", whole)):
                        return done.setdefault(s, whole)
                done[s] = normal(make(s.op, args, s.data))
            return done[s]

        return visit(normal(t))


def locate(task: Task, probe: Probe) -> Site:
    """Check that the probe is in the domain, and that its target is defined and its class plain."""
    if isinstance(probe, int):
        require(0 <= probe < (task.size or 0), "no such row", probe)
        site = Site(*task.row(probe))
    else:
        require(not isinstance(task.target, Table), "a table is probed at its rows")
        require(len(probe) == len(task.inputs), "a probe needs one coordinate for each input")
        point = dict(zip(task.inputs, map(laurent, probe), strict=True))
        require(is_eventually(substitute(task.domain, point)), "a probe is outside the domain")
        targets = [substitute(f, point) for f in task.formulas]
        require(all(is_eventually(defined(t)) for t in targets), "no target at a probe", probe)
        site = Site(point, tuple(map(eventually, targets)))
    if task.classifies:
        require(all(w in (TRUE, FALSE) for w in site.wanted), "a probe has no plain class", probe)
    return site


def laurent(hint: Term) -> Term:
    """The normal form of a Laurent polynomial in ε, rational but for its constant term."""
    plain = hint.ops <= RIGID - {"smooth"} and hint.free <= {EPSILON.data}
    parts = series(normal(hint)) if plain and is_eventually(defined(hint)) else None
    rational = parts is not None and all(c.op == "num" for k, c in parts.items() if k)
    require(rational, "no polynomial in ε", hint)
    return normal(hint)


def right_at(family: Family, task: Task, probes: Iterable[Probe]) -> list[Site]:
    """The sites of probes for which this is true. Raises Rejected for any others.

    If a network of the family matches the task, then one with the same widths is `Task.right` at
    all of the sites for all small ε. For a region apart from edges, the domain near each site
    must be all of space, a flat or a surface, and have one class. Then either every site is
    generic and the network piecewise linear, so that it has one class near each ("generic
    probes"), or every site is ordinary and the family can move ("moving off the edges").
    """
    sites = [locate(task, probe) for probe in probes]
    if task.is_pointwise:
        return sites
    require(task.classifies and task.within is ZERO, "the task is not about single points")
    equations = []
    for site in sites:
        around = surroundings(task, site)
        equations.append(around.args if around.op == "and" else (around,) if around.args else ())
        plain = (e.op == "cmp" and e.data == NIL for e in equations[-1])
        require(all(plain), "a probe is on the edge of the domain", site.point)
    surfaces = [[e.args[0] for e in group] for group in equations]
    if all(site.is_ordinary for site in sites):
        require(_can_move(family, task.inputs, sites, surfaces), "the network cannot be moved")
    else:
        units = [family.activation, *(family.hidden or ())]
        require(all(map(is_piecewise_linear, units)), "the network is not piecewise linear")
        require(all(map(_is_generic, sites, surfaces)), "a probe stays on one hyperplane")
    return sites


def surroundings(task: Task, site: Site) -> Term:
    """The domain near a site, which must have one class there."""
    around = site.near(surely(task.domain))
    state = State.of([around])
    for formula, wanted in zip(task.formulas, site.wanted, strict=True):
        same = site.near(surely(formula if wanted is TRUE else negation(formula)))
        require(state.normal(same) is TRUE, "a probe is on the edge of the region", site.point)
    return around


def is_piecewise_linear(t: Term) -> bool:
    """Whether t is defined everywhere, and affine between finitely many hyperplanes."""
    return normal(defined(t)) is TRUE and _degree(normal(t)) <= 1


def is_piecewise_constant(t: Term) -> bool:
    return is_piecewise_linear(t) and not _degree(normal(t))


def _degree(t: Term) -> int:
    """0 for a piecewise constant normal form, 1 for a piecewise linear one, else more."""
    if not t.free or t.op == "var":
        return len(t.free) + 2 * ("smooth" in t.ops)
    if "degree" not in t.memo:
        parts = [_degree(a) for a in t.args]
        if t.op == "mul":
            found = sum(d * n if n > 0 else 2 * d for d, n in zip(parts, t.data, strict=True))
        elif t.op in ("if", "cmp"):
            found = max(parts[1:]) if parts[0] <= 1 else 2
        else:
            found = max(parts) if t.op in ("sum", "relu", "and", "or") else 2
        t.memo["degree"] = found
    return int(t.memo["degree"])


def rank(rows: Sequence[Sequence[fmpq]]) -> int:
    return int(fmpq_mat(rows).rank()) if rows else 0


def coefficient_rows(polynomials: Sequence[Term]) -> list[list[fmpq]]:
    """One row for each monomial, with its coefficient in each of the normal forms."""
    columns = [dict(summands(p)) for p in polynomials]
    monomials = dict.fromkeys(m for column in columns for m in column)
    return [[column.get(m, fmpq()) for column in columns] for m in monomials]


def _is_generic(site: Site, equations: Sequence[Term]) -> bool:
    """Whether the equations are affine, and as ε varies the site spans the flat that they cut."""
    planes = [affine_parts(e, site.point) for e in equations]
    fixed = rank([plane[0] for plane in planes if plane])
    speeds = [normal(derivative(c, EPSILON.data)) for c in site.point.values()]
    return all(planes) and rank(coefficient_rows(speeds)) + fixed == len(site.point)


def _can_move(
    family: Family, inputs: Sequence[str], sites: Sequence[Site], surfaces: Sequence[Sequence[Term]]
) -> bool:
    """Whether the affine maps that keep the family and the equations move each site freely.

    Such maps are the flows of the vector fields whose components are combinations of `sources`.
    """
    if family.hidden is not None or family.activation.ops & {*BINDERS, "smooth"}:
        return False
    shifts = family.bias and (family.output_bias or not (family.skip or not family.widths))
    equations = list(dict.fromkeys(e for group in surfaces for e in group))
    turns = not family.nonnegative and (len(inputs) <= 12 or not equations)
    sources = [ONE] * shifts + [var(name) for name in inputs if turns]
    if not equations:
        return all(any(site.at(s) is not ZERO for s in sources) for site in sites)
    if not all(_is_polynomial(e, inputs) for e in equations):
        return False
    slopes = {e: [derivative(e, name) for name in inputs] for e in equations}
    changes = [[normal(s * slope) for slope in slopes[e] for s in sources] for e in equations]
    kept = [row for change in changes for row in coefficient_rows(change)]
    for site, group in zip(sites, surfaces, strict=True):
        normals = [[normal(slope, site.point).data for slope in slopes[e]] for e in group]
        values = [site.at(s).data for s in sources]
        speeds = [[v * (a == b) for a in inputs for v in values] for b in inputs]
        if rank(kept + speeds) - rank(kept) + rank(normals) != len(inputs):
            return False
    return True


def _is_polynomial(p: Term, inputs: Sequence[str]) -> bool:
    parts = (part for monomial, _ in summands(p) for part in factors(monomial))
    return all(atom.op == "var" and atom.data in inputs and n > 0 for atom, n in parts)


def ordinary_sites(possible: Possible, probes: Sequence[Probe]) -> list[Site]:
    """Rational points at which some network of the family is right, if any matches."""
    require(possible.family.hidden is None, "the hidden units are fixed")
    sites = right_at(possible.family, possible.task, probes)
    require(all(site.is_ordinary for site in sites), "a probe is not a rational point")
    return sites


def right_or_near(task: Task, outputs: Sequence[Term], wanted: Sequence[Term]) -> Term:
    """A condition that right outputs meet, with each irrational value widened to an interval."""
    if task.classifies or all(t.op == "num" or t.free for t in (*wanted, normal(task.tolerance))):
        return task.right(outputs, wanted)
    found = []
    for output, want in zip(outputs, wanted, strict=True):
        low = enclose(want - task.tolerance, bits=32).low
        high = enclose(want + task.tolerance, bits=32).high
        ends = ((">=", low), ("<=", high))
        found += [compare(output, side, end) for side, end in ends if end is not None]
    return all_of(found)
