"""A direct try at an `Unroll` step: a short case analysis at the most informative points."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import combinations, product

from uaproof.errors import GaveUp, Rejected
from uaproof.kernel.claims.propositions import Possible
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import Term, subterms
from uaproof.kernel.networks.activations import breaks, is_flat
from uaproof.kernel.networks.probes import Site, ordinary_sites
from uaproof.kernel.networks.rules.resolve import Resolve
from uaproof.kernel.networks.rules.unroll import Scaled, Unroll
from uaproof.search.budget import Answer, Budget
from uaproof.search.formulas import conflicts
from uaproof.search.tools.data import Data

_EFFORT, MOST_POINTS, _MOST_UNITS = 2_000, 64, 4


def focuses(goal: Possible) -> list[tuple[int, ...]]:
    """With several outputs the constraints are linear only for one at a time, or for steps."""
    outputs = range(goal.task.outputs)
    if not breaks(goal.family.activation) or None in goal.family.widths:
        return []
    parts = list(combinations(outputs, 2 if goal.task.classes else 1))
    return [*parts[:10], ()] if len(outputs) > 1 else [()]


def is_linear(scaled: Scaled) -> bool:
    return all(scaled.scales) or is_flat(scaled.net.family.activation)


def usable(goal: Possible, data: Data, places: Iterable[int]) -> dict[int, Site]:
    """Those of the points that the kernel takes as probes."""
    found = {}
    for i in places:
        with suppress(Rejected):
            [found[i]] = ordinary_sites(goal, [data.probe(i)])
    return found


def refute(goal: Possible, data: Data, budget: Budget) -> Answer | None:
    if sum(width or 0 for width in goal.family.widths) > _MOST_UNITS or not focuses(goal):
        return None
    choices = [data.informative[: MOST_POINTS // k] for k in (2, 1)]
    if len(data) <= MOST_POINTS:
        choices = [list(range(len(data)))]
    for places, focus in product(choices, focuses(goal)):
        with suppress(Rejected, GaveUp):
            if is_linear(scaled := Scaled(goal, focus)):
                step = _step(scaled, data, sites := usable(goal, data, places), budget)
                with suppress(GaveUp):
                    if len(fewer := _used(scaled, step, sites)) < len(sites):
                        step = _step(scaled, data, fewer, budget)
                return Answer(False, step)
    return None


def _step(scaled: Scaled, data: Data, sites: Mapping[int, Site], budget: Budget) -> Unroll:
    proofs, cases = {}, scaled.cases()
    for case in cases[len(cases) // 2 :] + cases[: len(cases) // 2]:  # mixed signs fail soonest
        rows = [scaled.demand(case, site) for site in sites.values()]
        proofs[case] = conflicts.refute(
            State.of([*scaled.conditions(case), *rows]), _EFFORT, budget
        )
    return Unroll(
        tuple(map(data.probe, sites)), tuple(map(proofs.__getitem__, cases)), scaled.focus
    )


def _used(scaled: Scaled, step: Unroll, sites: Mapping[int, Site]) -> dict[int, Site]:
    """The sites whose units play a part in the proof."""

    def units(*conditions: Term) -> set[Term]:
        return {t for t in subterms(*conditions) if t.op in ("relu", "if")}

    proofs = [proof for proof in step.proofs if isinstance(proof, Resolve)]
    used = units(
        *(c for proof in proofs for conflict in proof.conflicts for c in conflict.conditions)
    )
    [case, *_] = scaled.cases()
    return {i: s for i, s in sites.items() if units(normal(scaled.demand(case, s))) & used}
