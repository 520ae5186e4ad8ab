"""The steps that take a value: an arbitrary one, one that exists, or one for an instance."""

from uaproof.kernel.core.canonical import canonical
from uaproof.kernel.core.logic import applied, at, within
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.rules.ground import Assumption
from uaproof.kernel.core.rules.quantifiers import (
    Cut,
    Instantiate,
    Introduce,
    instance,
)
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import (
    BINDERS,
    LOGICAL,
    NIL,
    TRUE,
    Term,
    all_of,
    any_of,
    compare,
    make,
    negation,
    substitute,
    subterms,
    var,
)
from uaproof.present import quantifiers
from uaproof.present.document import (
    Block,
    Inline,
    Line,
    Paragraph,
    series,
)
from uaproof.present.points import evaluation
from uaproof.present.proofs import Node
from uaproof.present.proofs.aims import Aim, conjuncts, denial
from uaproof.present.proofs.algebra.evident import evident
from uaproof.present.proofs.facts import Known
from uaproof.present.proofs.sentences import SHORT, said, stated
from uaproof.present.proofs.sequents.algebra import (
    by_linearity,
    is_its_own,
)
from uaproof.present.proofs.sequents.lemmas import Kind
from uaproof.present.proofs.sequents.links import is_denial, used_later
from uaproof.present.proofs.sequents.routine import (
    ARITHMETIC,
    implication,
    innermost,
    is_positive,
    is_routine,
    opened,
)
from uaproof.present.proofs.sequents.telling import Source, Telling
from uaproof.present.rational import size
from uaproof.present.tidy import tidy

TAKE_ANY = "Take any "
_EACH_TERM = Source("", "As a sum of nonnegative terms is at least each of them,", Kind.EACH_TERM)


def taken_in(block: Block) -> tuple[Inline, ...]:
    """What a sentence "Take any ..." is about."""
    is_such = isinstance(block, Paragraph) and block.parts[:1] == (TAKE_ANY,)
    return tuple(expect(block, Paragraph).parts[1:-1]) if is_such else ()


def introduction(step: Introduce, known: Known, goals: list[Term], telling: Telling) -> list[Block]:
    """An arbitrary value, for a goal about all; or one that is known to exist."""
    universal, name = step.universal, var(step.name)
    over, body = quantifiers.head(universal)
    stem = universal.data[0][0] * universal.data[0][0].isalpha()
    telling.name(step.name, stem + ("kjilm" if universal.data[1] == "whole" else "tuvs"))
    place = name
    if over.kind == "..":
        place = within(universal.args[1], name, universal.args[2])
    elif over.ends and over.shape == () and (split := quantifiers.implication(at(universal, name))):
        place = split[0][0]
    words: list[Inline] = [substitute(place, telling.names)]
    if place is not name:
        telling.ranges.append(place)
        telling.learn(place, known)
        words[:0] = [telling.read(name), " with "] if place.op == "cmp" else []
    if any(known.parts(goal) == known.parts(universal) for goal in goals):
        goals += opened(instance(universal, (name,)))
        return [Paragraph(TAKE_ANY, *words, ".")]
    witnessed = denial(substitute(body, {universal.data[0]: name}))
    is_told = universal.data[1] != "function" and negation(universal) in telling.cited
    telling.learn(witnessed, known)
    if value := named_value(universal):
        return [Paragraph("Write ", telling.read(name), " = ", telling.read(value), ".")]
    if test := _last_with(witnessed, name, universal):
        start: list[Inline] = [
            "Let ",
            telling.read(name),
            " be the largest number in ",
            telling.read(over.written()),
        ]
        return said(
            [*start, " with"], telling.read(test), ", or ", universal.args[1], " if there is none."
        )
    if place.op == "and" and over.kind != ".." and all(t.free for t in over.ends if t):
        words[:0] = [telling.read(name), " with "]
    if is_told:
        return [Paragraph("Take such a number ", telling.read(name), ".")]
    return stated(["Choose ", *words, " such that"], telling.read(witnessed))


def named_value(scope: Term) -> Term | None:
    """t, if to deny the statement is only to say that there is a number which equals t."""
    if scope.op != "forall" or scope.args[1:]:
        return None
    name, equation = var(scope.data[0]), denial(scope.args[0])
    if equation.op != "cmp" or equation.data != NIL or name not in equation.args:
        return None
    value = equation.args[equation.args[0] is name]
    is_of_its_sort = scope.data[1] == "real" or value.op == "floor"
    return value if is_of_its_sort and name.data not in value.free else None


def _last_with(witnessed: Term, index: Term, scope: Term) -> Term | None:
    """The test, if the index is to pass it and the next is not, but at the ends of the range."""
    if [t.op for t in witnessed.args] != ["or", "or"] or not scope.args[1:]:
        return None
    (first, *here), (last, *following) = (option.args for option in witnessed.args)
    test = any_of(here)
    ends = compare(index, "<=", scope.args[1]), compare(index, ">=", scope.args[2])
    wanted = (*ends, negation(substitute(test, {index.data: index + 1})))
    pairs = zip((first, last, any_of(following)), wanted, strict=True)
    return test if all(canonical(a) is canonical(b) for a, b in pairs) else None


def instance_of(node: Node, later: list[Node], telling: Telling) -> list[Block]:
    """A general statement at some values."""
    step, known = expect(node.step, Instantiate), telling.known(node)
    source = telling.sources.get(step.universal)
    kind = source.kind if source else None
    if step.universal in telling.wanted or is_denial(node, step.universal, telling):
        others = [n.step for n in later if isinstance(n.step, Instantiate)]
        return _example([step, *(s for s in others if s.universal is step.universal)], telling)
    hidden = [t.data for t in step.values if t.op == "var" and t.data in telling.unspoken]
    if kind is Kind.EACH_TERM and hidden:
        choice = _exception(telling.unspoken.pop(hidden[0]), known, telling)
        return [*choice, *instance_of(node, later, telling)]
    if source and kind is Kind.INCREASING:
        telling.give_reason(source.name)
    if kind in (Kind.ARITHMETIC, Kind.INCREASING):
        return []
    parts = conjuncts(used_later(later, step.fact(), known))
    for part in (part for part in parts if part.op == "forall"):
        if source and kind and "bigsum" in part.ops:
            telling.sources[part] = _EACH_TERM if kind is Kind.TERMWISE else source
    fact = all_of(p for p in parts if not (kind and "forall" in p.ops))
    if fact.op == "cmp" and fact.args[0].op == "bigsum" and is_positive(fact.args[0]):
        is_sign = fact.args[1].op == "num" and not fact.data & NIL
        return telling.state(["Each term is positive, so"], fact, known) if is_sign else []
    if source and _is_concluded_later(step, later, known):
        telling.pending[known.parts(implication(step.fact())[1])] = source.lead
        return []
    if is_routine(fact, known) or fact.free & telling.unspoken.keys():
        return []
    if source:
        return _cited(source, fact, known, telling)
    is_news, core = telling.learn(fact, known), telling.read(implication(fact)[1])
    if (is_news or core.op == "cmp") and "forall" not in core.ops:
        telling.give_reason(core if _are_ranges(implication(fact)[0]) else telling.read(fact))
    return []


def _are_ranges(premises: list[Term]) -> bool:
    """Whether they only say that a value is one at which a general hypothesis applies."""
    return all(p.op == "forall" or p.ops <= ARITHMETIC | {"mul"} for p in premises)


def _is_concluded_later(step: Instantiate, later: list[Node], known: Known) -> bool:
    """Whether its premises are shown after it, and its conclusion is then drawn."""
    premises, last = implication(step.fact())
    if all(map(known.has, premises)):
        return False
    conclusion = known.parts(last)
    cuts = (n.step for n in later if isinstance(n.step, Cut))
    return any(
        isinstance(cut.proof, Assumption) and known.parts(cut.statement) == conclusion
        for cut in cuts
    )


def _cited(source: Source, fact: Term, known: Known, telling: Telling) -> list[Block]:
    if source.kind is Kind.TERMWISE and fact.op == "cmp":
        return telling.state(["Summing over the index gives"], by_linearity(fact, known), known)
    if source.kind is Kind.EACH_TERM and fact.op == "cmp" and not is_its_own(fact.args[1], known):
        lead = _of_its_terms(fact.args[1], telling) or [source.lead]
        return telling.state(lead, by_linearity(fact, known), known)
    if source.kind is Kind.SINGLE_TERM and by_linearity(fact, known) is TRUE:
        return []  # It is told with the derivative.
    if fact.op == "not" and fact.args[0].op == "and":
        premises, conclusion = implication(fact)
        fact = conclusion if all(map(known.has, premises)) else fact
    if fact.op == "not" and (scope := fact.args[0]).op == "forall":
        if _last_with(denial(scope.args[0]), var(scope.data[0]), scope):
            return []  # The choice of that index speaks for itself.
        telling.cited.add(fact)
    return telling.state([source.lead], fact, known)


def witness_of(chain: list[Node], telling: Telling) -> list[Block]:
    """The value for what is to exist, ahead of the steps about it, if it needs no other name."""
    steps = [
        link.step
        for link in chain
        if isinstance(link.step, Instantiate) and is_denial(chain[0], link.step.universal, telling)
    ]
    if len(steps) != 1 or not all_of(steps[0].values).free <= telling.taken | telling.names.keys():
        return []
    return _example(steps, telling)


def _exception(step: Introduce, known: Known, telling: Telling) -> list[Block]:
    """An index at which the premise of a lemma fails, once the proof turns out to need it."""
    settled = said(["Summing over the index settles the case that"], telling.read(step.universal))
    return [*settled, *introduction(step, known, [], telling)]


def _of_its_terms(total: Term, telling: Telling) -> list[Inline]:
    """Why a sum is at least one of its terms, which linearity will hide."""
    shown = telling.read(total)
    if shown.op != "bigsum" or size(shown) > SHORT:
        return []
    index = telling.inner().name(shown.data[0], "jlmp")
    term = substitute(shown.args[0], {shown.data[0]: index})
    rest = " is at least 0, so the sum of these is at least any one of them. That is,"
    return ["For each ", index, ", ", term, rest]


def _value(name: Term, value: Term) -> Line:
    if value.op != "lambda" or value.args[0].op == "lambda":
        return value
    entry = applied(name.data, var(value.data[0]))
    return ["the one with ", compare(entry, "==", value.args[0])]


def _example(steps: list[Instantiate], telling: Telling) -> list[Block]:
    """The value that shows that there is one, and what it has to do."""
    step, name = steps[0], var(steps[0].universal.data[0])
    options = [series(_value(name, telling.read(t)) for t in each.values) for each in steps]
    if step.universal in telling.sources or options == [[name, ""]]:
        return []
    telling.sources[step.universal] = Source("", "")
    telling.conclusions += 1
    if options[1:]:
        return [Paragraph("For ", name, ", at least one of ", *series(options), " serves.")]
    blocks: list[Block] = [Paragraph("For ", name, ", take ", *options[0], ".")]
    if inner := [t for t in subterms(implication(step.fact())[1]) if t.op == "forall"]:
        telling.wanted.update(inner)
        return blocks
    needed = telling.read(denial(innermost(step.fact())))
    if needed.op == "cmp" and not needed.ops & (LOGICAL | BINDERS):
        simple = make("cmp", tuple(tidy(normal(side)) for side in needed.args), needed.data)
        if worth := evaluation(simple):
            blocks += said(["What is needed then comes to"], simple, f", and indeed {worth}.")
            telling.is_done = normal(simple) is TRUE
        elif size(needed) <= SHORT:
            blocks += said(["What is needed is then"], needed)
            aim = Aim(tuple(telling.facts), needed)
            blocks += evident(aim) if aim.follows(needed) else []
    return blocks
