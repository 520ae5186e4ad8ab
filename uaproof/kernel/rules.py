"""The closed list of trusted rules. A module is loaded when a certificate first needs it.

Each package in `THEORIES` has a table `RULES`, from the name of a step in a certificate to its
module and class.
"""

from functools import cache
from importlib import import_module

from uaproof.errors import Rejected
from uaproof.kernel.claims.options import options
from uaproof.kernel.core.grammar import require_hints
from uaproof.kernel.core.steps import Goal, Step, require

THEORIES = ("core", "claims", "analysis", "geometry", "networks")

RULES: dict[str, str] = {
    name: f"{package}.{place}"
    for package in (f"{__package__}.{theory}.rules" for theory in THEORIES)
    for name, place in import_module(package).RULES.items()
}
_PLACES = frozenset(RULES.values())


@cache
def load(place: str) -> type[Step]:
    """The class at a place that a table gives."""
    module, _, name = place.rpartition(".")
    found: type[Step] = getattr(import_module(module), name)
    return found


def place_of(kind: type) -> str:
    return f"{kind.__module__}.{kind.__name__}"


def is_rule(kind: type) -> bool:
    return (place := place_of(kind)) in _PLACES and load(place) is kind


def admit(goal: Goal, step: Step) -> None:
    """Reject unless the step is a trusted rule with well-formed hints, and covers the options."""
    kind = type(step)
    require(is_rule(kind), "no such rule", kind.__name__)
    require_hints(step)
    if beyond := options(goal).difference(kind.covers):
        raise Rejected(f"the rule {kind.__name__} does not cover {', '.join(sorted(beyond))}")
