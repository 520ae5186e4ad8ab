"""The author's steps, each proved in the generality that later ones need."""

from collections.abc import Sequence

from uaproof.kernel.core.functions import surely
from uaproof.kernel.core.logic import forall, implies
from uaproof.kernel.core.terms import Term, all_of, functions_in, var
from uaproof.search.logic.context import Context
from uaproof.search.logic.instances import instantiate
from uaproof.search.logic.prover import prove
from uaproof.search.logic.syntax import inner_terms


def establish_step(root: Context, step: Term, later: Sequence[Term], label: str) -> bool:
    """Add a step, if it can be proved. `later` is what remains to be proved after it."""
    statement = surely(step)
    names = _names_to_generalise(root.form(step), [root.form(t) for t in later])
    if not names:
        return root.establish(statement, prove, label, deeper=False)
    premises = all_of(
        fact.statement for fact in root.hypotheses() if not fact.form.free.isdisjoint(names)
    )
    general = implies(premises, statement)
    for name in reversed(names):
        general = forall(name, "whole" if name in root.whole else "real", general)
    if not root.establish(general, prove, label, deeper=False):
        return False
    instantiate(root, general, *map(var, names))
    return True


def _names_to_generalise(step: Term, later: Sequence[Term]) -> list[str]:
    """The counts and starts of its iterates, for which later iterates have other values."""
    others = [t for t in inner_terms(*later) if t.op == "iterate"]
    names = set()
    for own in (t for t in inner_terms(step) if t.op == "iterate"):
        for other in (t for t in others if t.args[0] is own.args[0]):
            differing = (a for a, b in zip(own.args, other.args, strict=True) if a is not b)
            names |= {a.data for a in differing if a.op == "var"}
    return sorted(names & step.free - functions_in(step))
