"""The weights and biases of a network, counted layer by layer."""

from uaproof.kernel.claims.propositions import Count, Parameters
from uaproof.kernel.claims.rules.definitions import parameters
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import ONE, Term, make, num
from uaproof.present.document import Block, Grid, Line, Paragraph
from uaproof.present.formulas import show
from uaproof.present.tidy import tidy
from uaproof.present.wording import bounds


def layer_by_layer(subject: Parameters) -> list[Block]:
    lead = "Count layer by layer. Each unit has one weight for each value that it sees"
    biases = ", and its bias if it has one." if subject.family.bias else "."
    return [Paragraph(lead, biases), _table(subject)]


def for_all_sizes(count: Count) -> list[Block]:
    """For a true claim with names for its sizes."""
    subject = expect(count.subject, Parameters)
    total, end = tidy(parameters(subject)), Paragraph("So the number is ", *bounds(count), ".")
    if count.low and count.low is count.high and show(count.low) != show(total):
        end = Paragraph("Multiplied out, ", count.low, " is that same total, whatever the sizes.")
    return [*layer_by_layer(subject), end]


def _times(*factors: Term) -> Term:
    """A product that is left as it is written, but for factors of 1."""
    kept = tuple(factor for factor in factors if factor is not ONE) or (ONE,)
    return make("mul", kept, (1,) * len(kept)) if kept[1:] else kept[0]


def _table(subject: Parameters) -> Grid:
    family, before = subject.family, subject.inputs
    rows: list[list[Line]] = []

    def add(name: Line, layers: Term, units: Term, sources: Term, *, bias: bool) -> None:
        weights, biases = _times(layers, units, sources), _times(layers, units)
        in_all = tidy(normal(weights + biases * int(bias)))
        rows.append([name, weights, biases if bias else "none", in_all])

    for width, depth in subject.blocks if family.hidden is None else ():
        add(["hidden, width ", width], ONE, width, before, bias=family.bias)
        if depth is not ONE:
            more = tidy(normal(depth - 1))
            add([more, " more of width ", width], more, width, width, bias=family.bias)
        before = width
    before = before if family.hidden is None else num(len(family.hidden))
    if family.skip and (subject.blocks or family.hidden is not None):
        before = make("sum", (before, subject.inputs), (ONE.data, ONE.data))
    add("output", ONE, subject.outputs, before, bias=family.has_output_bias)
    total: list[Line] = ["total", "", "", tidy(parameters(subject))]
    return Grid(["layer", "weights", "biases", "in all"], [*rows, total] if rows[1:] else rows)
