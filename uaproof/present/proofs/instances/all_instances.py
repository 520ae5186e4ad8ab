"""One argument for all the values of `for`, where the proof of each is the same in form."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from uaproof.errors import Rejected, TooLarge
from uaproof.kernel.claims.propositions import Claim, Contains, Count, Dense, Holds
from uaproof.kernel.claims.universal import Universal
from uaproof.kernel.core.steps import expect
from uaproof.kernel.networks.rules.density import FullRank
from uaproof.kernel.networks.rules.simulate import Simulate
from uaproof.present.document import Block, lines_of
from uaproof.present.parts import Part


def for_every_instance(claim: Claim, parts: Sequence[Part]) -> list[Block]:
    """The argument with the names left standing, if there are several parts; or nothing."""
    ranged = claim.notation.ranged if claim.notation else None
    if len(parts) < 2 or not isinstance(ranged, Universal) or ranged.parameters or ranged.functions:
        return []
    instances = [dict(part.instance.values) for part in parts]
    if {size.name for size in ranged.sizes} != instances[0].keys():
        return []
    if isinstance(ranged.body, Count):
        from uaproof.present.proofs.counting.greatest import at_listed_sizes
        from uaproof.present.proofs.counting.sizes import Sizes

        return at_listed_sizes(Sizes(ranged, instances))
    if isinstance(ranged.body, Holds) and ranged.body.formula.ops & {"iterate", "nth_diff"}:
        from uaproof.present.proofs.instances.every_order import for_every_order

        with suppress(Rejected, TooLarge):
            return [] if ranged.given else for_every_order(ranged.body, instances)
    nodes = [node for part in parts for node in part.nodes]
    if isinstance(ranged.body, Contains) and all(isinstance(n.step, Simulate) for n in nodes):
        from uaproof.present.proofs.families.simulation import simulation

        is_fixed = (ranged.body.family.activation + ranged.body.other.activation).free <= {"x"}
        return _if_all_alike(simulation(ranged.body, node) for node in nodes) if is_fixed else []
    if isinstance(ranged.body, Dense) and all(isinstance(n.step, FullRank) for n in nodes):
        from uaproof.present.proofs.families.density import by_monomials

        return _if_all_alike(
            by_monomials(expect(n.goal, Dense), ranged.body.activation) for n in nodes
        )
    return []


def _if_all_alike(arguments: Iterable[Iterable[Block]]) -> list[Block]:
    found = [list(blocks) for blocks in arguments]
    return found[0] if len({tuple(lines_of(blocks)) for blocks in found}) == 1 else []
