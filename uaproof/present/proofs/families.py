"""Claims about every network of a family."""

import re
from collections.abc import Iterable

from uaproof.kernel.claims.networks import Net
from uaproof.kernel.claims.propositions import (
    Contains,
    Count,
    Holds,
    HoldsForAll,
    MostPieces,
    Proposition,
)
from uaproof.kernel.claims.rules.witness import member
from uaproof.kernel.claims.universal import as_universal
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import expect, stance
from uaproof.kernel.core.terms import ONE, Term, X, apply, combination, compare, substitute, var
from uaproof.kernel.networks.rules.additivity import Additivity
from uaproof.kernel.networks.rules.simulate import Simulate, unit_family
from uaproof.present.document import Block, Case, Display, Line, Paragraph, plain
from uaproof.present.formulas import show
from uaproof.present.networks import equations, in_brief, outputs, shape, written_out
from uaproof.present.proofs import Findings, Node, register
from uaproof.present.proofs.sentences import SHORT, said
from uaproof.present.rational import size
from uaproof.present.text import article, natural, plural
from uaproof.present.tidy import tidy
from uaproof.present.wording import clause, network
from uaproof.tactics.claims.families import Member, SymbolicWeights

_LETTERS = {"w": "wvupqrs", "b": "bcdgh"}


def _member(node: Node, step: Member) -> Net:
    claim = stance(node.goal, Proposition)[1]
    if isinstance(claim, HoldsForAll | Contains):
        family = claim.other if isinstance(claim, Contains) else claim.family
        return member(family, claim.inputs, claim.outputs, step.network)
    most = expect(expect(claim, Count).subject, MostPieces)
    return member(most.family, most.inputs, 1, step.network)


def _copies(claim: Contains, step: Simulate, node: Node) -> list[Net]:
    """The small networks that the proof uses, in the order of its subgoals."""
    hints = [step.unit] * bool(claim.other.layers.widths) + [step.wire]
    nets = [hint[0] for hint in hints if hint][: len(node.children)]
    return [member(unit_family(claim, len(net.layers) - 1), ("x",), 1, net) for net in nets]


def _replacement(claim: Contains, unit: Net, proof: Node) -> Iterable[Block]:
    """How units of the family stand in for one of the other's."""
    activation, formula = claim.other.activation, outputs(unit)[0]
    if len(unit.layers) == 1:
        yield Paragraph(
            "A unit sends ",
            X,
            " to ",
            tidy(normal(activation)),
            ", which is affine. Each layer is thus an affine map, and a composition of affine "
            "maps is affine: A(Bx + b) + a = (AB)x + (Ab + a).",
        )
    elif formula is activation:
        yield Paragraph("The two families have the same units, so keep each hidden unit as it is.")
    else:
        yield Case(
            ["For every ", X, ", ", compare(activation, "==", formula), ":"],
            (block.mapped(written_out) for block in proof.explain()),
        )
        yield from _substitution(unit, formula)


def _substitution(unit: Net, formula: Term) -> Iterable[Block]:
    """What becomes of the weights and biases around a unit that is replaced."""
    w, b, v, x = map(var, "wbvx")
    old = substitute(formula, {X.data: w * x + b})
    parts = zip(old.args, old.data, strict=True) if old.op == "sum" else [(old, 1)]
    new = combination((v if t is ONE else v * t, scale) for t, scale in parts)
    yield Paragraph(
        "A hidden unit sees a weighted sum of the layer before and a bias, which we write ",
        w * x + b,
        ". A later unit or the output takes its value times a weight v. By the identity, that is",
    )
    yield Display(new)
    count = len(unit.layers[0].bias)
    those = "one unit" if count == 1 else f"{count} units"
    constant = " The constant term goes into the bias of that later unit or output."
    yield Paragraph(
        f"This is what {those} of the other kind can give, with new weights and biases that can "
        f"be read off.{constant * any(unit.layers[-1].bias)} Do that for every hidden unit."
    )


def _what_is_carried(claim: Contains, step: Simulate) -> str:
    if step.repeats:
        return "Each extra layer must pass on the values of the last hidden layer unchanged."
    if not claim.other.layers.widths:
        return (
            "So the hidden layers need only pass values on unchanged: the map's outputs, which "
            "the first layer's weights work out, or its inputs if those are fewer."
        )
    if claim.other.skip and not claim.family.skip:
        return (
            "The skip connection adds an affine function of the inputs to each output. Let the "
            "first layer's weights work that out, and let extra units pass it on unchanged."
        )
    return (
        "Let the weights into the first extra layer work out the old output. The extra layers "
        "then need only pass it on unchanged."
    )


def _simulation(node: Node, step: Simulate) -> Iterable[Block]:
    claim = expect(as_universal(node.goal).body, Contains)
    copies = _copies(claim, step, node)
    if not claim.other.layers.widths:
        yield Paragraph("The networks to be matched are affine maps.")
    elif step.unit is None:
        yield Paragraph(
            "The two families have the same units. So keep each unit and weight as it is, and give "
            "any unit that is left over the weight 0."
        )
    else:
        yield from _replacement(claim, copies.pop(0), node.children[0])
    for wire in copies:
        carried = claim.family.activation if step.repeats else X
        yield Paragraph(_what_is_carried(claim, step))
        if (passed := apply(outputs(wire)[0], carried)) is carried:
            yield Paragraph("One unit with the weight 1 and no bias does that.")
        else:
            units = plural(len(wire.layers[0].bias), "unit")
            yield from said(
                [f"That takes {units} a layer for each value, since"],
                compare(carried, "==", passed),
            )
    if claim.other.has_output_bias and not claim.family.has_output_bias:
        yield Paragraph("One more unit, which ignores its inputs, gives the output its bias.")
    words = network(claim.family)
    yield Paragraph(f"The result is {article(plain(words))} ", *words, ".")


def explain(node: Node) -> Iterable[Block]:
    step = node.step
    if isinstance(step, Member):
        net = _member(node, step)
        yield Paragraph(f"Take this network, with {shape(net)}:")
        yield from equations(net)
        if isinstance(claim := stance(node.goal, Proposition)[1], Contains):
            yield Paragraph("No ", *network(claim.family), " equals it.")
        yield from node.children[0].explain()
    elif isinstance(step, Simulate):
        yield from _simulation(node, step)
    elif isinstance(step, Additivity):
        yield Paragraph(
            "The statement is linear in the network's values, so it holds of a sum of functions if "
            "it holds of each. A hidden layer gives a sum over its units, so one unit is enough."
        )
        yield from _with_unknown_weights(node.children[0], one_unit=True)
        for child in node.children[1:]:
            unit = var("v") * apply(
                expect(as_universal(node.goal).body, HoldsForAll).family.activation, var("f")
            )
            heading: Line = [
                "One layer more: if it holds of ",
                var("f"),
                ", it holds of ",
                unit,
                ".",
            ]
            yield Case(heading, [_given_of_f(child), *child.explain()])
    else:
        yield from _with_unknown_weights(node.children[0], one_unit=False)


def _given_of_f(node: Node) -> Block:
    words = clause(expect(node.goal, Proposition))
    start = (
        "Write f_0, f_1, … for the values of f at the points that the claim names. We need that "
    )
    return Paragraph(start, *words, ".")


def _with_unknown_weights(proof: Node, *, one_unit: bool) -> Iterable[Block]:
    """The claim about one network whose weights are variables, under short names."""
    holds = proof.goal if isinstance(proof.goal, Holds) else None
    if holds is None:
        yield Paragraph("Write the network out, with each weight and bias as a variable.")
        yield from proof.explain()
        return
    names = _short_names(holds.formula.free | holds.domain.free)
    subject = "one unit" if one_unit else "the network"
    lead = f"Write {subject} out, with its weights and biases as variables"
    blocks = (
        said([f"{lead}. The claim reads"], holds.formula)
        if size(holds.formula) <= 2 * SHORT
        else [Paragraph(f"{lead}.")]
    )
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


def findings(node: Node) -> Findings:
    step = node.step
    if isinstance(step, Member):
        net, claim = _member(node, step), stance(node.goal, Proposition)[1]
        if isinstance(claim, Count):
            return Findings(f"One network has {show(claim.low)}." if claim.low else "", net)
        if isinstance(claim, Contains):
            return Findings(f"Nothing in the family equals {in_brief(net)}.", net)
        inner = node.children[0].findings()
        return Findings(f"It fails for {in_brief(net)}. {inner.reason}".strip(), net, inner.point)
    if isinstance(step, Simulate):
        claim = expect(as_universal(node.goal).body, Contains)
        copies = _copies(claim, step, node)
        if not claim.other.layers.widths or (step.unit and len(copies[0].layers) == 1):
            return Findings("The other networks are affine maps, and the family has all of those.")
        unit = show(outputs(copies[0])[0], 60) if step.unit else None
        if unit in (None, show(claim.other.activation)):
            return Findings("The family has the same units, and room for all of them.")
        return Findings(
            f"Each unit can be replaced, since {show(claim.other.activation)} = {unit}."
        )
    if isinstance(step, Additivity):
        layers = " and each further layer" * (step.step is not None)
        return Findings(f"It holds for one hidden unit, and survives sums of units{layers}.")
    return Findings("It holds with every weight and bias as a variable.")


register(Member, SymbolicWeights, Additivity, Simulate, explain=explain, findings=findings)
