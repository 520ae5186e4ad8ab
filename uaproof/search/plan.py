"""Which methods are tried on which goal, and in what order. `methods` runs the tables."""

from contextlib import suppress
from operator import attrgetter

from uaproof.errors import GaveUp, Rejected, TooLarge
from uaproof.kernel.check import derive
from uaproof.kernel.claims import propositions as claims
from uaproof.kernel.claims.propositions import All, Count, Not, Proposition
from uaproof.kernel.claims.rules.definitions import Definition, definition
from uaproof.kernel.claims.rules.logic import Each, Pick
from uaproof.kernel.claims.universal import Universal, is_general
from uaproof.kernel.core.sequents import Sequent
from uaproof.kernel.core.steps import Step
from uaproof.kernel.core.terms import BINDERS
from uaproof.search import guards
from uaproof.search.budget import Answer, Budget
from uaproof.search.methods import Method, first_answer

Table = tuple[Method, ...]

_DEFINITION = Method("definition", "plan:by_definition")
_ENUMERATION = Method("enumeration", "formulas.enumeration:attempt")
_MEAN_ERROR = Method("mean error", "matches.averages:attempt", guards.has_mean_error)
_CELL_COUNT = Method("cell count", "counting.cells:attempt")
_CAPACITY = Method("capacity", "counting.capacity:attempt")


def _invariant(name: str, source: str) -> Method:
    seeks = "an obstacle of growth, jumps or rank"
    return Method(name, f"obstruct.{source}", guards.may_break_an_invariant, seeks=seeks)


LOGIC: Table = (Method("logic", "logic:attempt", seeks="a proof by instances and induction"),)
"""For a `Sequent`, and for any goal with a `LOGICAL` operator, which no other method may see."""

WHOLE_FAMILIES: Table = (
    Method("whole families", "sizes.dispatch:decide_in_general"),
    Method("one depth", "sizes.reductions:at_one_depth", seeks="a network of some small depth"),
)
"""For a goal about any depth or every domain, which no other method may see."""

UNIVERSAL: Table = (Method("sizes", "sizes.dispatch:attempt"),)

_WANTS_REFUTATION = attrgetter("wants_refutation")

ALL_SIZES: Table = (
    Method("small instances", "sizes.counterexamples:at_small_sizes"),
    Method("all sizes", "sizes.dispatch:prove_in_general", seeks="a proof for all sizes"),
    Method(
        "larger instances",
        "sizes.counterexamples:at_larger_sizes",
        _WANTS_REFUTATION,
        seeks="a failing size",
    ),
    Method("size by size", "sizes.formulas:size_by_size", seeks="a proof at each size"),
    Method(
        "small instances",
        "sizes.counterexamples:by_deciding_instances",
        _WANTS_REFUTATION,
        seeks="a failing size",
    ),
    Method("all sizes", "sizes.dispatch:prove_in_general", attrgetter("is_interrupted")),
)
"""For a `sizes.problem.Problem`, which is a `Universal` with its author's advice."""

_ANOTHER_FAMILY = Method("containment", "sizes.containment:by_another_family")
_POINTWISE = Method("logic", "sizes.formulas:pointwise")
_UNIVERSALITY = Method("density", "sizes.density:universality")
_POLYNOMIAL_ACTIVATION = Method("polynomial degree", "sizes.polynomials:polynomial_activation")

IN_GENERAL: dict[object, Table] = {
    claims.Holds: (_POINTWISE,),
    claims.Matches: (Method("logic", "sizes.formulas:matches"),),
    claims.Possible: (Method("hint", "sizes.hints:construct"), _UNIVERSALITY, _ANOTHER_FAMILY),
    (Not, claims.Possible): (
        _POLYNOMIAL_ACTIVATION,
        Method("polynomial pieces", "sizes.polynomials:no_polynomial_target"),
        Method("piece count", "sizes.pieces:few_pieces"),
        Method("facets", "sizes.facets:attempt"),
        Method("invariant", "sizes.reductions:by_invariant"),
        Method("separation", "sizes.laws:by_inequality"),
        Method("separation", "sizes.laws:by_boundedness"),
        _ANOTHER_FAMILY,
        Method("fewer inputs", "sizes.reductions:with_fewer_inputs"),
    ),
    claims.Dense: (_UNIVERSALITY,),
    (Not, claims.Dense): (_POLYNOMIAL_ACTIVATION,),
    claims.HoldsForAll: (Method("every network", "sizes.every_network:every_network"),),
    claims.Contains: (Method("containment", "sizes.containment:containment"),),
    Count: (_POINTWISE, Method("count formula", "sizes.pieces:count"), _UNIVERSALITY),
}
"""For a `sizes.problem.Problem`, by the kind of its body. Each gives a proof for all sizes."""

METHODS: dict[type, Table] = {
    claims.Exists: (
        Method(
            "branch and bound",
            "trained.bounds:attempt",
            lambda goal: any("net" in c.ops for c in goal.conditions),
            seeks="a bound or a counterexample",
        ),
        Method("centre", "trained.centres:attempt", lambda goal: len(goal.conditions) == 1),
        _ENUMERATION,
        Method("self-similarity", "formulas.self_similarity:attempt"),
        Method(
            "case analysis",
            "formulas.cases:attempt",
            seeks="a proof or a counterexample, case by case",
        ),
    ),
    claims.Holds: (_DEFINITION,),
    claims.Matches: (
        _ENUMERATION,
        Method("row by row", "matches.rows:attempt", guards.has_rows),
        _MEAN_ERROR,
        Method(
            "cell by cell", "construct.exact.identity:attempt", guards.is_identity_of_two_layers
        ),
        Method(
            "largest error",
            "matches.errors:attempt",
            guards.has_largest_error,
            seeks="the largest error",
        ),
        _DEFINITION,
        Method("almost everywhere", "matches.edges:attempt"),
    ),
    claims.Possible: (
        Method(
            "contradictory rows",
            "obstruct.contradictory_rows:attempt",
            guards.has_free_units_on_a_table,
        ),
        _MEAN_ERROR,
        Method("linear program", "construct.linear:attempt", seeks="output weights"),
        Method("as written", "construct.transcription:attempt", guards.has_values),
        Method("alternation", "obstruct.alternation:attempt", guards.has_curved_units),
        Method(
            "polynomial degree",
            "construct.polynomial:attempt",
            guards.has_free_units,
            seeks="a polynomial that fits, or a bound on degree",
        ),
        _invariant("homogeneity", "invariants:by_homogeneity"),
        _invariant("growth or jump", "invariants:by_growth_or_jump"),
        _invariant("convexity", "invariants:by_convexity"),
        _invariant("rank", "invariants:by_rank"),
        Method("separation", "sizes.laws:at_fixed_sizes", guards.ends_in_one_unit),
        _invariant("piece count", "piece_count:attempt"),
        Method("oscillation", "obstruct.oscillation:attempt", guards.has_few_pieces_on_a_line),
        Method("bounded component", "obstruct.bounded_component:attempt", guards.has_free_units),
        Method("restricted weights", "obstruct.restricted:attempt", guards.has_restricted_weights),
        Method("monotone units", "obstruct.monotone_units:attempt", guards.has_restricted_weights),
        Method(
            "as written",
            "construct.regions.transcription:attempt",
            guards.is_region_of_linear_pieces,
        ),
        Method(
            "region obstruction",
            "construct.regions.obstacles:attempt",
            guards.is_region_of_linear_pieces,
            seeks="an obstacle at the region's corners and edges",
        ),
        Method(
            "region construction",
            "construct.regions:attempt",
            guards.is_region_of_linear_pieces,
            seeks="a drawing of the region",
        ),
        Method(
            "smooth region",
            "construct.regions.smooth:attempt",
            guards.is_region_of_curved_units,
            seeks="a drawing of the region",
        ),
        Method(
            "exact representation",
            "construct.exact:attempt",
            guards.has_values,
            seeks="an obstacle at the target's kinks, then a construction",
        ),
        Method(
            "fixed widths",
            "construct.widths:attempt",
            guards.has_free_units,
            seeks="weights by fitting and by z3, and a lower bound on these widths",
        ),
        Method(
            "approximation",
            "construct.approximate:attempt",
            guards.has_free_units,
            seeks="a network by interpolation and fitting",
        ),
    ),
    claims.Dense: (Method("density", "families.density:attempt"),),
    claims.Tabulates: (_CELL_COUNT,),
    claims.HoldsForAll: (Method("every network", "families.every:attempt"),),
    claims.Contains: (Method("containment", "families.contains:attempt"),),
    claims.Cells: (_CELL_COUNT,),
    claims.Pieces: (_CELL_COUNT,),
    claims.Parameters: (Method("parameter count", "counting.counts:parameter_count"),),
    claims.LeastWidth: (Method("least width", "counting.least_width:least_width"),),
    claims.Labellings: (_CAPACITY,),
    claims.MostLabellings: (_CAPACITY,),
    claims.MostPieces: (_CAPACITY,),
}
"""By the kind of goal, or of what it counts. Each gives an `Answer`."""

# A case analysis runs these tables on each `State`. These give a refutation or a `Sample`.

BEFORE_RELAXING: Table = (
    Method("branch and bound", "trained.bounds:for_many_relus", guards.mentions("net", "relu")),
)
BEFORE_SPLITTING: Table = (
    Method("calculus", "formulas.calculus:attempt", guards.mentions(*BINDERS)),
    Method("boxes", "formulas.boxes:for_long_sums", guards.is_analytic_on_an_interval),
    Method("squaring", "formulas.roots:of_two_lengths", guards.compares_two_roots),
    Method("term by term", "formulas.termwise:attempt"),
    Method("powers", "formulas.powers:attempt", guards.mentions("exp")),
    Method("logsumexp", "formulas.logsumexp:attempt", guards.mentions("log")),
)
WITH_WIDE_FLOORS: Table = (Method("whole numbers", "formulas.whole:attempt"),)
WITHOUT_CASES: Table = (
    Method("equal arguments", "formulas.congruence:attempt", guards.is_analytic),
    Method("completed squares", "formulas.algebra:by_completed_squares"),
    Method("squaring", "formulas.roots:attempt", guards.mentions("sqrt")),
    Method("conics", "formulas.conics:attempt"),
    Method("real algebra", "formulas.algebra:attempt"),
    Method("sums of squares", "formulas.squares:attempt", lambda s: not guards.is_analytic(s)),
    Method("identity", "formulas.boxes:by_identity"),
    Method("example functions", "formulas.boxes:with_examples", guards.mentions("smooth")),
    Method("boxes", "formulas.boxes:attempt"),
    Method("sums of squares", "formulas.squares:attempt", guards.is_analytic),
)

AFTER_FEW_BOXES: Table = (
    Method("local search", "formulas.boxes:by_local_search"),
    Method("extreme points", "formulas.boxes.extremes:find"),
    Method("analytic lemmas", "formulas.boxes:by_lemmas"),
    Method("many boxes", "formulas.boxes:by_many_boxes", effort=60_000),
)
"""For a `boxes.Unsettled` state. Each gives a refutation or a `Sample`."""

ANALYTIC_LEMMAS: Table = (
    Method("Bernstein bounds", "formulas.boxes.bernstein:by_ranges"),
    Method("laws of exp and log", "formulas.boxes.lemmas:by_laws_alone"),
    Method("multiple angles", "formulas.boxes.lemmas:on_the_circle"),
    Method("substitution", "formulas.boxes.lemmas:in_logarithms"),
    Method("substitution", "formulas.boxes.lemmas:by_inner_value"),
    Method("asymptotics", "formulas.boxes.half_lines:by_tail"),
    Method("monotonicity", "formulas.boxes.mean_value:by_order"),
    Method("mean value theorem", "formulas.boxes.mean_value:by_slope"),
    Method("laws of exp and log", "formulas.boxes.lemmas:by_laws"),
)
"""For a `mean_value.Inequality`. Each gives a refutation."""

REGION_DRAWINGS: Table = (
    Method("cell program", "construct.regions:by_cells", lambda r: r.partitions),
    Method("logic of rectifiers", "construct.regions:by_logic", lambda r: not r.is_any_width),
    Method("as written", "construct.regions:as_written", lambda r: not r.partitions),
    Method("raster fit", "construct.regions:by_raster", lambda r: r.fits_a_raster),
    Method("separating polytope", "construct.regions:by_polytope", lambda r: r.may_have_gaps),
    Method(
        "polygons", "construct.regions:by_polygons", lambda r: r.may_have_gaps and r.is_any_width
    ),
)
"""For a `regions.Region`. Each gives a `Network` step."""

_STAGES = "construct.widths.stages:Stages"
_IS_EXACT = attrgetter("is_exact")

FIXED_WIDTHS: Table = (
    Method("kink count", f"{_STAGES}.by_kinks", lambda s: s.is_exact and not s.is_finite),
    Method("width construction", f"{_STAGES}.constructed", _IS_EXACT),
    Method("training", f"{_STAGES}.trained", attrgetter("is_wide"), effort=range(2)),
    Method("set cover", f"{_STAGES}.by_cuts", effort=300_000),
    Method("monotone unit", f"{_STAGES}.by_monotony"),
    Method("any width", f"{_STAGES}.at_any_width", _IS_EXACT),
    Method(
        "narrow region", f"{_STAGES}.by_narrow_region", lambda s: s.is_exact and not s.is_finite
    ),
    Method("training", f"{_STAGES}.trained", lambda s: s.is_exact and not s.is_wide, range(2)),
    Method("set cover", f"{_STAGES}.by_symmetric_cuts", attrgetter("is_finite"), 2_500_000),
    Method("training", f"{_STAGES}.trained", attrgetter("is_large"), effort=range(2, 20)),
    Method("unrolling", f"{_STAGES}.by_unrolling", _IS_EXACT),
    Method("z3 on weights", f"{_STAGES}.solved", _IS_EXACT, effort=10_000_000),
    Method("training", f"{_STAGES}.trained", lambda s: s.is_exact and not s.is_large, range(2, 20)),
    Method("set cover", f"{_STAGES}.by_cuts", _IS_EXACT, effort=7_000_000),
    Method("z3 on weights", f"{_STAGES}.solved", _IS_EXACT, effort=160_000_000),
)
"""For `Stages`: witnesses and lower bounds, each kind cheaply and then in earnest.

The efforts count random starts, dichotomies, and z3's own units of work.
"""

APPROXIMATION_THEOREMS: Table = (
    Method("closure", "construct.approximate.closure:attempt", guards.has_tolerance),
    Method("derivatives", "construct.limits:by_derivatives", guards.has_tolerance),
    Method("density", "families.approximation:by_density"),
    Method("steep units", "construct.limits:by_rescaling", guards.has_tolerance),
)
"""For `Possible`: answers without a network, which stand unless one is found as well."""


def decide(goal: Proposition | Sequent, budget: Budget) -> Answer:
    """Look for a proof of the goal or of its negation. Raises GaveUp."""
    budget.tick()
    if isinstance(goal, Not):
        return decide(goal.inner, budget).negated()
    if isinstance(goal, All):
        return _each(goal, budget)
    if isinstance(goal, Universal):
        table = UNIVERSAL
    elif isinstance(goal, Sequent):
        table = LOGIC
    elif is_general(goal):
        table = LOGIC if guards.is_logical(goal) else WHOLE_FAMILIES
    else:
        table = METHODS[type(goal.subject if isinstance(goal, Count) else goal)]
    answer: Answer | None = first_answer(table, goal, budget)
    if answer is not None:
        return answer
    if isinstance(goal, claims.Possible):
        raise GaveUp(
            "No network was built, and no obstacle of degree, growth, rank or shape was found. "
            "Try a `hint`, a number for `within`, or a finite domain."
        )
    raise GaveUp("No method covers this claim; try a bounded or a finite domain.")


def proof_of(goal: Proposition | Sequent, budget: Budget) -> Step | None:
    """A proof of the goal, or None if it is false or undecided."""
    with suppress(GaveUp, TooLarge):
        answer = decide(goal, budget)
        return answer.proof if answer.truth else None
    return None


def accepts(goal: Proposition, proof: Step) -> bool:
    """Whether the kernel would accept this proof of this goal."""
    try:
        derive(goal, proof)
    except Rejected:
        return False
    return True


def _each(goal: All, budget: Budget) -> Answer:
    proofs, failure = [], None
    for index, part in enumerate(goal.parts):
        try:
            answer = decide(part, budget)
        except GaveUp as error:
            failure = error
            continue
        if not answer.truth:
            return Answer(False, Pick(index, answer.proof))
        proofs.append(answer.proof)
    if failure is not None:
        raise failure
    return Answer(True, Each(tuple(proofs)))


def by_definition(goal: Proposition, budget: Budget) -> Answer | None:
    if (same := definition(goal)) is None:
        return None
    answer = decide(same, budget)
    return Answer(answer.truth, Definition(answer.proof))
