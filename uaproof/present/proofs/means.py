"""The kinds of argument that a proof of a formula uses, for the one line of its verdict."""

from uaproof.kernel.core.steps import Step
from uaproof.tactics.tactic import inner_steps

_MEANS = {
    "Split": "case analysis",
    "Expand": "expansions near a point or far out",
    "Squeeze": "squeezing between two limits",
    "Integrate": "antiderivatives",
    "Comparison": "comparing integrands",
    "Identity": "the definitions and laws of its functions",
    "MeanValue": "the sign of a derivative",
    "WholeCut": "the gaps between whole numbers",
    "Combine": "adding up inequalities",
    "Enclose": "interval arithmetic",
}
"""By the names of the steps, so that no module is loaded for one that a proof does not use."""
_SILENT = frozenset({"Absurd", "Lemma", "Rewrite", "Integrable", "CutIntegral"})
_MOST_STEPS = 2000


def means_of(proof: Step) -> list[str]:
    """Nothing if some step of it is of another kind, which has a reason of its own."""
    kinds, waiting = set[str](), [proof]
    for _ in range(_MOST_STEPS):
        step = waiting.pop()
        kinds.add(type(step).__name__)
        if not kinds <= _SILENT | _MEANS.keys():
            return []
        if not (waiting := [*waiting, *inner_steps(step)]):
            return [means for kind, means in _MEANS.items() if kind in kinds]
    return []
