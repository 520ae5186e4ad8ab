"""Claims about every network of a family: a proof for all weights, or one network that decides."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from flint import fmpq_mat

from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import (
    Contains,
    Count,
    Holds,
    HoldsForAll,
    MostPieces,
    Not,
    Proposition,
)
from uaproof.kernel.claims.rules.witness import about, member
from uaproof.kernel.claims.tasks import Family
from uaproof.kernel.claims.universal import as_universal
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import affine_parts
from uaproof.kernel.core.steps import expect, stance
from uaproof.kernel.core.terms import (
    BINDERS,
    FALSE,
    LOGICAL,
    TRUE,
    Term,
    apply,
    compare,
    make,
    rewrite,
    substitute,
    subterms,
    var,
)
from uaproof.kernel.networks.activations import breaks
from uaproof.kernel.networks.rules.additivity import Additivity
from uaproof.kernel.networks.unrolling import unroll
from uaproof.present.document import Block, Case, Display, Paragraph, series
from uaproof.present.formulas import show
from uaproof.present.networks import equations, in_brief, outputs, shape
from uaproof.present.points import at, exact_part, value_text
from uaproof.present.proofs import Findings, Node, proves, register
from uaproof.present.proofs.sentences import SHORT, said
from uaproof.present.rational import size
from uaproof.present.text import natural, plural
from uaproof.present.wording import Words, network
from uaproof.tactics.claims.families import Member, SymbolicWeights

_LETTERS = {"w": "wvupqrs", "b": "bcdgh", "s": "aem"}
"""For the weights and the biases of the layers in turn, and for a skip connection."""


def _member(node: Node) -> Net:
    claim, hint = stance(node.goal, Proposition)[1], expect(node.step, Member).network
    if isinstance(claim, HoldsForAll | Contains):
        family = claim.other if isinstance(claim, Contains) else claim.family
        return member(family, claim.inputs, claim.outputs, hint)
    most = expect(expect(claim, Count).subject, MostPieces)
    return member(most.family, most.inputs, 1, hint)


def _calls(claim: HoldsForAll) -> list[Term]:
    return [t for t in subterms(claim.statement.formula) if t.op == "member"]


def _by_its_values(claim: HoldsForAll, net: Net, proof: Node) -> list[Block]:
    """A counterexample to one comparison, by the network's values in it."""
    formula, found = claim.statement.formula, proof.findings().point
    point = exact_part(found)
    if formula.op != "cmp" or formula.ops & {*BINDERS, *LOGICAL} or net.outputs > 1:
        return []
    if len(point) < len(found) or "member" in claim.statement.domain.ops:
        return []

    def at_numbers(call: Term) -> Term:
        return make("member", tuple(map(normal, call.args)), call.data)

    there = rewrite(substitute(formula, point), "member", at_numbers)
    calls = [t for t in subterms(there) if t.op == "member"]
    values = {t: normal(net.unfolded(t.args)[0]) for t in calls}
    sides = [normal(rewrite(side, "member", values.__getitem__)) for side in there.args]
    numbers = make("cmp", tuple(sides), there.data)
    texts = [value_text(value) for value in values.values()]
    left, right = (value_text(a, b) for a, b in (sides, sides[::-1]))
    if not (all(texts) and left and right) or normal(numbers) is not FALSE:
        return []
    false: Words = [f"its left side is {left} and its right side is {right}, and it is false"]
    if all(side.op == "num" for side in sides):
        false = ["it says that ", numbers, ", which is false"]
    general = make("member", tuple(map(var, net.inputs)), 0)
    allowed: Words = [", so that ", claim.statement.domain] * (claim.statement.domain is not TRUE)
    named: list[Block] = [Display(general, " = ", outputs(net)[0])]
    if len(net.layers) > 2:
        named = [*equations(net), Paragraph("Call its output ", general, ".")]
    return [
        *named,
        *[Paragraph(f"Take {at(point)}", *allowed, ".")] * bool(point),
        *said(["Then the claim says that"], there),
        Paragraph(
            *("But ", *series([t, f" is {text}"] for t, text in zip(values, texts, strict=True))),
            *(". So ", *false, "."),
        ),
    ]


def explain_member(node: Node) -> Iterable[Block]:
    net, claim, proof = _member(node), stance(node.goal, Proposition)[1], node.children[0]
    yield Paragraph(f"Take this network, with {shape(net)}:")
    if isinstance(claim, HoldsForAll) and (blocks := _by_its_values(claim, net, proof)):
        yield from blocks
        return
    yield from equations(net)
    if isinstance(claim, Contains):
        yield Paragraph(
            "Call it the target. We show that no ", *network(claim.family), " equals it."
        )
        if blocks := _too_narrow(claim.family, net):
            yield from blocks
            return
    elif isinstance(claim, HoldsForAll):
        proof = _without_zero_weights(claim, net, proof)
    yield from proof.explain()


def _without_zero_weights(claim: HoldsForAll, net: Net, proof: Node) -> Node:
    """The same refutation of the statement with the network as it is printed, if that serves."""

    def printed(arguments: Sequence[Term]) -> list[Term]:
        return [substitute(t, dict(zip(net.inputs, arguments, strict=True))) for t in outputs(net)]

    goal = Not(about(claim, printed))
    return Node(goal, proof.step) if proves(proof.step, goal) else proof


def _too_narrow(family: Family, net: Net) -> list[Block]:
    """If both are affine, and the target's rank is above the width of a layer."""
    width = min(filter(None, family.widths), default=None)
    if width is None or family.skip or breaks(family.activation) != ():
        return []
    parts = [affine_parts(normal(output), net.inputs) for output in outputs(net)]
    matrix = [list(found[0]) for found in parts if found]
    if len(matrix) < len(parts) or (rank := fmpq_mat(matrix).rank()) <= width:
        return []
    return [
        Paragraph(
            "The activation is affine, so such a network is a composition of affine maps. Its "
            "output is an affine function of its narrowest layer, which has "
            f"{plural(width, 'unit')}. So its outputs fill a set of dimension at most {width}."
        ),
        Paragraph(
            f"But the target's matrix of weights has the rank {rank}, so its outputs fill a set of "
            f"dimension {rank}."
        ),
    ]


def member_findings(node: Node) -> Findings:
    net, claim = _member(node), stance(node.goal, Proposition)[1]
    if isinstance(claim, Count):
        return Findings(f"One network has {show(claim.low)}." if claim.low else "", net)
    if isinstance(claim, Contains):
        return Findings(f"Nothing in the family equals {in_brief(net)}.", net)
    inner = _without_zero_weights(expect(claim, HoldsForAll), net, node.children[0]).findings()
    return Findings(f"It fails for {in_brief(net)}. {inner.reason}".strip(), net, inner.point)


def explain_law(node: Node) -> Iterable[Block]:
    from uaproof.present.proofs.families.inherited import by_inheritance

    claim = expect(as_universal(node.goal).body, HoldsForAll)
    if blocks := by_inheritance(claim):
        yield from blocks
    elif isinstance(node.step, SymbolicWeights):
        lead = "Write the network out, with its weights and biases as variables:"
        yield from _with_unknown_weights(lead, claim, claim.family, node.children[0])
    else:
        yield from _unit_by_unit(claim, node.children)


def _unit_by_unit(claim: HoldsForAll, proofs: list[Node]) -> Iterable[Block]:
    family, (base, *steps) = claim.family, proofs
    yield Paragraph(
        "If two functions obey the statement, then so does their sum: add the two statements, "
        "which are linear in the function's values."
    )
    lead = (
        "A network with one hidden layer is a sum of networks with one hidden unit each. So it is "
        "enough to take one of those:"
    )
    one = replace(family, widths=(1,), output_bias=family.output_bias or bool(steps), stack=None)
    blocks = _with_unknown_weights(lead, claim, one, base)
    if not steps:
        yield from blocks
        return
    yield Paragraph("Use induction on the number of hidden layers.")
    yield Case("Base, one hidden layer:", blocks)
    yield Case("Step, one layer more:", _one_layer_more(claim, steps[0]))


def _one_layer_more(claim: HoldsForAll, proof: Node) -> Iterable[Block]:
    f, v = var("f"), var("v")
    sign: Words = [" with ", compare(v, ">=", 0)] * claim.family.nonnegative
    yield Paragraph(
        *(
            "Apart from a network with one hidden layer, the output is a sum of terms ",
            v * apply(claim.family.activation, f),
        ),
        *(*sign, ". Here ", f, " is what a last hidden unit sees. It is a network with one layer "),
        "fewer, so it obeys the statement.",
    )
    holds = as_universal(proof.goal).body
    if isinstance(holds, Holds) and "f@0" in holds.inputs:
        values: list[Words] = [
            [var(f"f@{k}"), " = ", make("named", call.args, "f")]
            for k, call in enumerate(_calls(claim))
        ]
        yield Paragraph("Write ", *series(values), ". So we know that ", holds.domain, ".")
        yield from said(["We show that"], holds.formula)
    yield from proof.explain()


def _with_unknown_weights(
    lead: str, claim: HoldsForAll, family: Family, proof: Node
) -> Iterable[Block]:
    """The claim about one network whose weights are variables, under short names."""
    holds, inputs = proof.goal, tuple(map(var, claim.inputs))
    if not isinstance(holds, Holds):
        yield Paragraph(f"{lead[:-1]}, with each weight and bias as a variable.")
        yield from proof.explain()
        return
    general = unroll(family, claim.inputs, claim.outputs)
    names = _short_names(
        holds.formula.free | holds.domain.free | {*general.unknowns, *claim.inputs}
    )
    blocks: list[Block] = [Paragraph(lead)]
    blocks += [
        Display(make("member", inputs, k), " = ", output)
        for k, output in enumerate(general.at(inputs))
    ]
    if general.conditions:
        blocks.append(Paragraph("Here ", *series(general.conditions), "."))
    if size(holds.formula) <= 2 * SHORT:
        blocks += said(["Then the claim reads"], holds.formula)
    for block in (*blocks, *proof.explain()):
        yield block.mapped(lambda t: substitute(t, names))


def _short_names(names: frozenset[str]) -> dict[str, Term]:
    """A letter for the weights of each layer and one for its biases, numbered only if need be."""
    groups: dict[tuple[str, ...], list[str]] = {}
    for name in sorted((name for name in names if "@" in name), key=natural):
        groups.setdefault(tuple(re.split("[@_]", name)[:2]), []).append(name)
    taken, found = {name[0] for name in names if "@" not in name}, dict[str, Term]()
    for (kind, _), members in sorted(groups.items()):
        letter = next((c for c in _LETTERS.get(kind, "") if c not in taken), None)
        if letter is None:
            return {}
        taken.add(letter)
        found |= {
            name: var(letter + str(k) * (len(members) > 1)) for k, name in enumerate(members, 1)
        }
    return found


def law_findings(node: Node) -> Findings:
    if isinstance(node.step, Additivity):
        layers = " and each further layer" * (node.step.step is not None)
        return Findings(f"It holds for one hidden unit, and survives sums of units{layers}.")
    return Findings("It holds with every weight and bias as a variable.")


register(Member, explain=explain_member, findings=member_findings)
register(SymbolicWeights, Additivity, explain=explain_law, findings=law_findings)
