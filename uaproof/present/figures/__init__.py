"""Pictures of a theorem, drawn in floating point from its claim and its checked proof."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from uaproof.errors import UaproofError
from uaproof.kernel.check import Theorem
from uaproof.kernel.claims.networks import Net
from uaproof.present.figures import diagram
from uaproof.present.figures.canvas import style
from uaproof.present.figures.choice import choose, of_functions
from uaproof.present.figures.instances import Shown, shown
from uaproof.present.layout import in_a_proof
from uaproof.present.naming import as_written
from uaproof.present.parts import example, parts_of
from uaproof.present.picture import Figure
from uaproof.present.statement import assignment, naming_networks

__all__ = ["Figure", "figures", "network_svg"]


@in_a_proof()
def figures(theorem: Theorem) -> list[Figure]:
    """The figures of a claim: none, if there is no good picture or floats cannot hold it."""
    part = example(parts_of(theorem))
    instance = f"For {assignment(part.instance)}. " if part.instance.values else ""
    found = []
    with (
        style(),
        as_written(theorem.claim.notation),
        naming_networks(theorem.claim),
        suppress(UaproofError, OverflowError),
    ):
        if (about := shown(part.nodes[0])) is not None:
            for figure in _of(about):
                found.append(replace(figure, caption=instance + about.start + figure.caption))
    return found


def _of(about: Shown) -> Iterator[Figure]:
    """If a refuted claim has no picture, the functions that refute it may have one."""
    is_drawn = False
    if about.goal is not None:
        for figure in filter(None, choose(about.goal, about.found, about.marks)):
            is_drawn = True
            yield figure
    if not is_drawn and (functions := of_functions(about.found.functions)):
        yield functions


def network_svg(net: Net) -> str:
    with style():
        return diagram.network(net).svg
