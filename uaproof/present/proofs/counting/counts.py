"""Counts, least widths and parameters."""

from collections.abc import Iterable

from uaproof.kernel.claims import propositions as claims
from uaproof.kernel.claims.propositions import Count, LeastWidth, Parameters
from uaproof.kernel.claims.rules.definitions import parameters
from uaproof.kernel.core.normal import is_true
from uaproof.kernel.core.steps import expect, stance
from uaproof.present.document import Block, Case, Paragraph, plain
from uaproof.present.formulas import show
from uaproof.present.proofs import Findings, Mark, Node, register
from uaproof.present.proofs.counting.parameters import layer_by_layer
from uaproof.present.proofs.lower_bounds.affine import no_hidden_layer
from uaproof.present.text import capital, listed, plural, uncapital
from uaproof.present.wording import bounds
from uaproof.tactics.claims.counts import Between, Exactly, ParameterCount, Widths

_NOUNS = {
    claims.Cells: "number of cells",
    claims.Pieces: "number of pieces",
    claims.MostPieces: "greatest number of pieces",
    claims.Labellings: "number of labellings",
    claims.MostLabellings: "greatest number of labellings",
    Parameters: "number of parameters",
    LeastWidth: "least width",
}


def _conclusion(node: Node, number: str) -> str:
    """Such as "the number of cells is 6, not 7"."""
    asserted, count = stance(node.goal, Count)
    claimed = "" if asserted else ", not " + plain(bounds(count)).removeprefix("exactly ")
    return f"the {_NOUNS[type(count.subject)]} is {number}{claimed}"


def _number(step: Exactly | Between) -> str:
    if isinstance(step, Exactly):
        return show(step.value)
    ends = (("at least", step.low, step.lower), ("at most", step.high, step.upper))
    return listed(f"{words} {end}" for words, end, proof in ends if end is not None and proof)


def what_widths_show(step: Widths) -> list[str]:
    """What the witness and the impossibility show, in the order of the subgoals."""

    def units(width: int) -> str:
        if width == 0:
            return "a network with no hidden layer is"
        return f"{plural(width, 'hidden unit')} {'is' if width == 1 else 'are'}"

    found = []
    if step.witness:
        found.append(f"{'some width is' if step.enough is None else units(step.enough)} enough")
    if step.impossible:
        found.append(
            "no width is enough" if step.too_few is None else f"{units(step.too_few)} not enough"
        )
    return found


def _grounds(node: Node) -> list[Node]:
    """The proofs under a step, past any that only restate the number."""
    restating = (Exactly, Between)
    return [
        n for c in node.children for n in (_grounds(c) if isinstance(c.step, restating) else [c])
    ]


def explain(node: Node) -> Iterable[Block]:
    step = node.step
    if isinstance(step, Widths):
        for claim, child in zip(what_widths_show(step), node.children, strict=False):
            yield Case(f"{capital(claim)}.", child.explain())
        if len(node.children) > len(what_widths_show(step)):
            yield no_hidden_layer(node.children[-1])
    elif isinstance(step, Exactly | Between):
        yield from _counted(node, step)
    else:
        yield from layer_by_layer(expect(stance(node.goal, Count)[1].subject, Parameters))


def _counted(node: Node, step: Exactly | Between) -> Iterable[Block]:
    from uaproof.present.proofs.counting.greatest import by_bounds

    (asserted, count), grounds = stance(node.goal, Count), _grounds(node)
    if isinstance(count.subject, claims.MostPieces | claims.MostLabellings):
        needed = _needed(count, asserted, [expect(child.goal, Count) for child in grounds])
        yield from by_bounds(needed, grounds)
        number = plain(bounds(needed)).removeprefix("exactly ")
    else:
        yield from (block for child in grounds for block in child.explain())
        number = _number(step)
    yield Paragraph(f"So {_conclusion(node, number)}.")


def _needed(claim: Count, asserted: bool, proved: list[Count]) -> Count:
    """The bounds that settle a claim. They may have a simpler argument than the best ones."""
    low = next((count.low for count in proved if count.low), None)
    high = next((count.high for count in proved if count.high), None)
    if asserted:
        return claim if claim.low or claim.high else Count(claim.subject, low, high)
    is_too_high = high and claim.low and is_true(high, "<", claim.low)
    return Count(claim.subject, None, high) if is_too_high else Count(claim.subject, low, None)


def findings(node: Node) -> Findings:
    step = node.step
    if isinstance(step, Widths):
        found = node.children[0].findings()
        claim = capital(", and ".join(what_widths_show(step)))
        if step.witness and step.impossible and step.enough and step.too_few:
            verb = "is" if step.too_few == 1 else "are"
            claim = f"{what_widths_show(step)[0]}, and {step.too_few} {verb} not"
        both = "" if step.witness and step.impossible else found.reason
        return Findings(f"{claim}. {both}".strip(), found.network, error=found.error)
    if not isinstance(step, Exactly | Between):
        value = parameters(expect(stance(node.goal, Count)[1].subject, Parameters))
        return (
            Findings()
            if isinstance(node.goal, Count)
            else Findings(f"Counted by layers, {_conclusion(node, show(value))}.")
        )
    grounds = [child.findings() for child in _grounds(node)]
    support = ", and ".join(uncapital(g.reason).rstrip(".") for g in grounds if g.reason)
    reason = capital(_conclusion(node, _number(step))) + (f": {support}." if support else ".")
    exact = step.value if isinstance(step, Exactly) else None
    return Findings(reason, grounds[0].network, value=exact, error=grounds[0].error)


def marks(node: Node) -> Iterable[Mark]:
    """Those of the proofs that are shown."""
    shown = len(what_widths_show(node.step)) if isinstance(node.step, Widths) else None
    return [mark for child in node.children[:shown] for mark in child.marks()]


register(Exactly, Between, Widths, ParameterCount, explain=explain, findings=findings, marks=marks)
