"""How an unfinished search stands, in a sentence: its best bound, and the best value found."""

from collections.abc import Container, Sequence

import numpy as np

from uaproof.kernel.claims.graphs import Model
from uaproof.kernel.core.polynomials import monic
from uaproof.search.trained.attack import Attack
from uaproof.search.trained.gradients import GradientSearch
from uaproof.search.trained.protocol import Search


def progress(searches: Sequence[Search], attack: Attack | None, models: Container[Model]) -> str:
    """It is empty if there is no bound yet. It may speak of an output of one of `models`."""
    bound = min((search.bound for search in searches), default=np.inf)
    on_values = _on_values(bound, attack, models) if attack else ""
    on_slopes = _on_slopes([search for search in searches if isinstance(search, GradientSearch)])
    return " ".join(filter(None, [on_slopes, on_values]))


def _on_slopes(searches: Sequence[GradientSearch]) -> str:
    best = min(searches, key=lambda search: search.slope, default=None)
    if best is None or not np.isfinite(best.slope):
        return ""
    sentence = f"The slope against the claim is at most {best.slope:.4g}"
    found = best.steepest.slope
    return f"{sentence}; the steepest found is {found:.4g}." if found else f"{sentence}."


def _on_values(bound: float, attack: Attack, models: Container[Model]) -> str:
    if not np.isfinite([bound, attack.best]).all():
        return ""
    (test, way), *others = attack.circuit.objectives
    _, core, shift = monic(test.args[0])
    if not others and core.op == "net" and core.data[0] in models:
        end, value = (way * margin - float(shift) for margin in (bound, attack.best))
        side, extreme = ("most", "largest") if way > 0 else ("least", "smallest")
        return f"The output is at {side} {end:.6g}; the {extreme} value found is {value:.6g}."
    sentence = f"It fails by at most {bound:.4g}, if at all"
    if attack.best < 0:
        return f"{sentence}; the closest point found passes by {-attack.best:.4g}."
    return f"{sentence}."
