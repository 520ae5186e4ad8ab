"""Claims about all sizes: a proof for all at once, and a failing instance."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

from uaproof.errors import Rejected
from uaproof.kernel.claims.instances import UNDEFINED, Choice
from uaproof.kernel.claims.propositions import (
    Count,
    Holds,
    Matches,
    Not,
    Parameters,
    Proposition,
    terms_in,
)
from uaproof.kernel.claims.rules.definitions import parameters
from uaproof.kernel.claims.rules.universal import Pointwise, Specialise, WriteOut, all_sizes
from uaproof.kernel.claims.rules.witness import Point
from uaproof.kernel.claims.universal import Universal, as_universal
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.logic import at as value_at
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.rules.sequents import Deny
from uaproof.kernel.core.steps import denied, expect
from uaproof.kernel.core.terms import FALSE, LOGICAL, TRUE, ZERO, Term, X, all_of, make, subterms
from uaproof.present.document import Block, Case, Paragraph
from uaproof.present.formulas import show
from uaproof.present.layout import with_functions
from uaproof.present.naming import has_matrix_product, has_vector_notation, named
from uaproof.present.points import at, exact_part, failure
from uaproof.present.proofs import Coordinate, Findings, Node, register
from uaproof.present.proofs.abbreviations import terms_of
from uaproof.present.proofs.aims import Aim, assuming, denial
from uaproof.present.proofs.algebra.by_hand import by_hand
from uaproof.present.proofs.counting.parameters import for_all_sizes, layer_by_layer
from uaproof.present.proofs.facts import readable
from uaproof.present.proofs.sentences import stated
from uaproof.present.quantifiers import head
from uaproof.present.text import listed, plural
from uaproof.present.tidy import tidy
from uaproof.present.vectors import grows, with_vectors
from uaproof.present.wording import clause, sentence

_BEST = {"argmax": "largest", "argmin": "smallest"}
_FEW = 8
_ROWS = "An entry of a matrix times a vector is the dot product of that row with the vector."
_QUANTIFIED = "the formula is false"


def _refuted(node: Node) -> Universal:
    return as_universal(denied(node.goal, Proposition))


def _choice(node: Node) -> tuple[dict[str, Term], dict[str, Term], dict[str, Term]]:
    """The sizes, the functions as formulas in x, and the other values."""
    claim, values = _refuted(node), expect(node.step, Specialise).values
    sizes = {size.name: values[size.name] for size in claim.sizes}
    functions = {name: value_at(values[name], X) for name in claim.functions}
    rest = {name: t for name, t in values.items() if name not in sizes and name not in functions}
    if isinstance(claim.body, Holds) and isinstance(point := node.children[1].step, Point):
        functions |= point.functions  # The smooth ones are chosen with the point.
    return sizes, functions, rest


def _chosen(*groups: Mapping[str, Term], functions: Mapping[str, Term]) -> str:
    formulas = (f"{name}(x) = {show(f)}" for name, f in functions.items())
    return listed([*(at(group) for group in groups if group), *formulas])


def _counterexample(node: Node) -> tuple[dict[str, Coordinate], str]:
    """The point at which a formula fails, and how it does."""
    claim, step = _refuted(node), expect(node.step, Specialise)
    body, child, given = expect(claim.body, Holds), node.children[1], _choice(node)[2]
    choice = Choice(claim, step.values)
    found = {**given, **(child.findings().point if isinstance(child.step, Point) else {})}
    point = {
        name: found.get(name, ZERO) for name in choice.names((*claim.parameters, *body.inputs))
    }
    witnesses = {
        name.rstrip("'") + "'" * (name.rstrip("'") in point): v
        for name, v in found.items()
        if name not in point
    }
    if len(point) <= _FEW:  # Then the sentence can name the variables.
        with suppress(Rejected):
            choice = Choice(claim, {k: v for k, v in step.values.items() if k not in given})
    formula = _written_out(body.formula, choice)
    if formula.ops & LOGICAL:
        where = f", as {at(witnesses)} shows" if witnesses else ""
        return point, f"{_QUANTIFIED}{' or undefined' * (defined(formula) is not TRUE)}{where}"
    wrong = failure(formula, exact_part(point))
    if wrong != f"{show(UNDEFINED)} is undefined":
        return point, wrong
    if normal(defined(formula)) is not FALSE:
        return point, _tie(body.formula)
    may_be_empty = not body.formula.ops.isdisjoint({"bigmax", "bigmin"})
    cause = "an index is out of range" + ", or a maximum or minimum is empty" * may_be_empty
    return point, f"the formula is undefined: {cause}"


def _tie(formula: Term) -> str:
    written = show(formula)
    used = [pair for pair in _BEST.items() if pair[0] in written] or _BEST.items()
    names, words = (" or ".join(column) for column in zip(*used, strict=True))
    return f"two entries tie, and {names} is only defined where a single entry is the {words}"


def _written_out(formula: Term, choice: Choice) -> Term:
    """The formula at the chosen sizes. A comparison of two numbers keeps its sides."""
    if formula.op in ("cmp", "and", "or", "not"):
        return make(formula.op, tuple(_written_out(a, choice) for a in formula.args), formula.data)
    return choice.term(formula)


def _denied(formula: Term) -> Term:
    """The negation, moved inside the quantifiers that say "there is"."""
    if formula.op != "not" or formula.args[0].op != "forall":
        return denial(formula)
    return formula.args[0]


def _is_plainly_true(formula: Term) -> bool:
    """Whether it says of all values something that has already been worked out to be true."""
    if formula.op != "forall":
        return False
    return assuming(Aim((), formula.args[0]))[0].goal in (TRUE, make("not", (FALSE,)))


def _opposite(node: Node) -> Iterable[Block]:
    """For a formula with quantifiers: its opposite, and the proof of that."""
    claim = _refuted(node)
    formula = Choice(claim, expect(node.step, Specialise).values).term(
        expect(claim.body, Holds).formula
    )
    opposite = _denied(readable(formula))
    if _is_plainly_true(opposite):
        yield Paragraph("With that choice, its condition is false at every value of the variable.")
        return
    yield from stated(["We show the opposite of the formula, which is that"], opposite)
    for proof in node.children[0].children[-1:]:
        is_logic = isinstance(proof.step, Deny)
        yield from proof.explain() if is_logic else _for_any_value(opposite, proof)


def _for_any_value(opposite: Term, proof: Node) -> list[Block]:
    """A statement about all values, whose proof has no quantifier left."""
    if opposite.op == "forall":
        blocks, rest = by_hand(assuming(Aim((), opposite.args[0]))[0])
        if blocks and rest is None:
            return blocks
    return [Paragraph("Suppose that it failed."), *proof.explain()]


def _advice(claim: Universal) -> str:
    """For a hypothesis on an arbitrary function at one number, where all were likely meant."""
    calls = (t for t in subterms(*claim.given) if t.op == "apply" and len(t.args) == 1)
    used = expect(claim.body, Holds).formula.free | {size.name for size in claim.sizes}
    unused = all_of(claim.given).free - used
    names = [t.args[0].data for t in calls if t.args[0].op == "var" and t.args[0].data in unused]
    if not names:
        return ""
    return (
        f" The hypothesis is about one number {names[0]}. If it is meant for every {names[0]}, "
        f"start it with `forall {names[0]} in R:`."
    )


def _with_vectors(node: Node, point: Mapping[str, Coordinate]) -> str:
    """Such as "b = 1 and x = (x1, x2) = (0, 2)". The names of the entries are for the formula."""
    claim = _refuted(node)
    choice, rest = Choice(claim, expect(node.step, Specialise).values), dict(point)
    exact, vectors = exact_part(point), list[str]()
    for name, shape in claim.shapes:
        entries = choice.names((name,))
        if len(shape) == 1 and 1 < len(entries) <= _FEW and exact.keys() >= set(entries):
            named = f"({', '.join(entries)}) = " * (len(point) <= _FEW)
            vectors.append(f"{name} = {named}({', '.join(show(exact[e]) for e in entries)})")
            rest = {key: value for key, value in rest.items() if key not in entries}
    return listed([*vectors, *[at(rest)] * bool(rest)])


def explain_instance(node: Node) -> Iterable[Block]:
    claim, (sizes, functions, rest) = _refuted(node), _choice(node)
    if isinstance(claim.body, Holds):
        point, wrong = _counterexample(node)
        if sizes or functions:
            yield Paragraph(f"Take {_chosen(sizes, functions=functions)}.")
        meets = "That meets the hypotheses. " * bool(claim.given)
        if wrong == _QUANTIFIED and not point:
            yield from [Paragraph(meets.strip())] * bool(meets)
            yield from _opposite(node)
            return
        place = f"Take {_with_vectors(node, point)}. {meets}There, " if point else f"{meets}Then "
        yield Paragraph(f"{place}{wrong}.{_advice(claim)}")
        return
    if chosen := _chosen(sizes, rest, functions=functions):
        meets = ", which meets the hypotheses" * bool(claim.given)
        yield Paragraph(f"Take {chosen}{meets}. The claim is false there.")
    yield from node.children[1].explain()


def instance_findings(node: Node) -> Findings:
    claim, (sizes, functions, rest) = _refuted(node), _choice(node)
    if isinstance(claim.body, Holds):
        point, wrong = _counterexample(node)
        reason = f"At {at(point)}, {wrong}." if point else f"There {wrong}."
        found, rest = Findings(reason + _advice(claim), point=point), {}
    else:
        found = node.children[1].findings()
        found = replace(found, point={**rest, **found.point} if found.point else {})
    chosen = _chosen(sizes, rest, functions=functions)
    reason = f"It fails for {chosen}. {found.reason}" if chosen else found.reason
    return replace(found, reason=reason.strip(), instance=sizes | rest, functions=functions)


def explain(node: Node) -> Iterable[Block]:
    claim, child = expect(node.goal, Universal), node.children[0]
    if isinstance(node.step, WriteOut):
        count = len(all_sizes(claim))
        sample = " Each is checked on its own. Here is one." * (count > 1 and bool(child.children))
        yield Paragraph(f"Write the claim out, in {plural(count, 'instance')}.{sample}")
        if child.children:
            shown = child.children[-1] if count == 1 else child.children[min(2, count - 1)]
            yield Case(sentence(clause(expect(shown.goal, Proposition))), shown.explain())
        return
    if isinstance(claim.body, Matches) and claim.functions:
        from uaproof.present.proofs.general.staircase_errors import by_staircase

        if blocks := by_staircase(claim, claim.body.task, claim.body.outputs[0]):
            yield from in_its_notation(blocks, claim)
            return
    if isinstance(claim.body, Matches) and claim.shapes and not claim.body.outputs[1:]:
        from uaproof.present.proofs.general.bit_counts import by_counting_ones

        if blocks := by_counting_ones(claim.body.task, claim.body.outputs[0]):
            yield from in_its_notation(blocks, claim)
            return
    is_logic = isinstance(child.step, Deny) or not isinstance(child.goal, Not)
    blocks = child.explain() if is_logic else child.forwards()
    if isinstance(claim.body, Count) and isinstance(claim.body.subject, Parameters):
        low, high, subject = claim.body.low, claim.body.high, claim.body.subject
        is_identity = low and low is high and normal(low - parameters(subject)) is ZERO
        blocks = for_all_sizes(claim.body) if is_identity else [*layer_by_layer(subject), *blocks]
    yield from in_its_notation(blocks, claim)


def in_its_notation(blocks: Iterable[Block], claim: Universal) -> list[Block]:
    """With x[i] for the claim's vectors, and f(t) for its functions."""
    quantified = (t for t in terms_in(claim) if t.op == "forall" and t.data[1] == "function")
    shapes = {t.data[0]: shape for t in quantified if (shape := head(t)[0].shape)}
    shapes, is_entrywise = shapes | dict(claim.shapes), has_vector_notation()
    blocks = list(blocks)
    if grows(terms_of(blocks), shapes):
        shapes = {}

    def written(t: Term) -> Term:
        if t.op == "with_functions":
            return t
        shown = with_vectors(named(t), shapes, is_entrywise=is_entrywise)
        return with_functions(shown, claim.functions)

    found = [block.mapped(written) for block in blocks]
    dots = (t for t in subterms(*terms_of(found)) if (t.op, t.data) == ("named", "dot"))
    has_rows = has_matrix_product() and any("entry" in t.args[0].ops for t in dots)
    return [Paragraph(_ROWS), *found] if has_rows else found


def findings(node: Node) -> Findings:
    claim = expect(node.goal, Universal)
    if isinstance(node.step, WriteOut):
        count = len(all_sizes(claim))
        return Findings(f"It is written out and checked, in {plural(count, 'instance')}.")
    if isinstance(claim.body, Count):
        value = tidy(parameters(expect(claim.body.subject, Parameters)))
        return Findings(f"{for_all(claim)} The number is {show(value)}.".strip(), value=value)
    inner = node.children[0].findings().reason
    return Findings(f"{for_all(claim)} {inner}".strip() if claim.sizes else inner)


def for_all(claim: Universal) -> str:
    """The first sentence of the reason for a claim that is proved at all its sizes."""
    return f"It is proved for all {listed(size.name for size in claim.sizes)} at once." * bool(
        claim.sizes
    )


register(Specialise, explain=explain_instance, findings=instance_findings, marks=lambda _: ())
register(Pointwise, WriteOut, explain=explain, findings=findings, marks=lambda _: ())
