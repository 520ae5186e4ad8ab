"""The short answer to a claim."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from uaproof.kernel.check import Derivation, Theorem
from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import Holds, Instance, terms_in
from uaproof.kernel.core.terms import Term, make, rewrite
from uaproof.present.layout import in_a_proof
from uaproof.present.naming import as_written
from uaproof.present.networks import is_float
from uaproof.present.parts import Part, example, parts_of
from uaproof.present.proofs import Findings, Node
from uaproof.present.statement import (
    FLOATS,
    assignment,
    convention,
    extent,
    naming_networks,
    networks_in,
)
from uaproof.present.text import plural, printable, uncapital


@dataclass(frozen=True)
class Summary(Findings):
    """The findings about a whole claim. Those of a range of instances are only a reason."""

    tie: int | None = None
    """The value of step(0) that a refutation needs, if it does not serve both."""


def summarise(theorem: Theorem) -> Summary:
    with in_a_proof(), as_written(theorem.claim.notation), naming_networks(theorem.claim):
        return _summary(theorem)


def _summary(theorem: Theorem) -> Summary:
    parts = parts_of(theorem)
    part = example(parts)
    tie = part.tie()
    found = _of_part(part, theorem.truth, tie)
    sentences = [found.reason]
    if not theorem.truth and part.instance.values:
        sentences.insert(0, f"It fails for {assignment(part.instance)}.")
    elif part.instance.values:
        sentences = [_range(theorem), f"For {assignment(part.instance)}, {uncapital(found.reason)}"]
        found = found if len(parts) == 1 else Findings()
    sentences += [FLOATS] * any(map(is_float, networks_in(theorem.claim)))
    return Summary(
        reason=printable(" ".join(sentences)),
        network=found.network and _as_claimed(found.network, part.instance),
        point=found.point,
        value=found.value,
        error=found.error,
        instance={} if theorem.truth else {**dict(part.instance.values), **found.instance},
        functions=found.functions,
        tie=tie,
    )


@in_a_proof()
def remarks(made: Mapping[str, Derivation | None]) -> list[str]:
    """The search's remarks on steps, lemmas and hints, each with its counterexample."""
    return [
        printable(f"{remark} {Node.of(refuted).findings().reason}" if refuted else remark)
        for remark, refuted in made.items()
    ]


def _range(theorem: Theorem) -> str:
    instances, general = theorem.claim.instances, theorem.claim.general
    checked = f"Checked for {extent(instances)} ({plural(len(instances), 'instance')})"
    if general is None or theorem.certificate.general is None:
        return f"{checked}, and no further."
    upwards = " from the least of these upwards" * isinstance(general.proposition, Holds)
    return f"{checked}, and also proved for all sizes{upwards}."


def _of_part(part: Part, truth: bool, tie: int | None) -> Findings:
    nodes = part.distinct() if truth else part.to_tell()
    found, *others = [node.findings() for node in nodes]
    fallback = f"The kernel checked a proof of {'the claim' if truth else 'its negation'}."
    reason = found.reason or fallback
    if tie is not None:
        reason += f" This is with {convention(part.instance.proposition, tie)}."
    for other in others:
        if other.value is not found.value:
            found = replace(found, value=None)
        if other.reason != found.reason:
            ending = "has a proof of its own" if truth else "fails there too"
            reason += f" This is with {convention(part.instance.proposition, 0)}"
            reason += f"; the other convention {ending}."
    if len(part.nodes) == 2 and found.error and (second := part.nodes[1].findings().error):
        found = replace(
            found, error=(min(found.error[0], second[0]), max(found.error[1], second[1]))
        )
    return replace(found, reason=reason)


def _as_claimed(net: Net, instance: Instance) -> Net:
    """The network with step(0) left open again, unless the claim has steps with their own."""
    if any(t.op == "step" and t.data is not None for t in terms_in(instance.proposition)):
        return net

    def opened(t: Term) -> Term:
        return rewrite(t, "step", lambda s: make("step", s.args))

    layers = tuple(replace(layer, activation=opened(layer.activation)) for layer in net.layers)
    return Net(net.inputs, layers, net.features and tuple(map(opened, net.features)))
