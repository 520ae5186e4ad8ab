"""Proofs in the logic: a chain of facts that ends in the conclusion.

The kernel refutes the negated conclusion. Here the chain is told forwards: its steps state facts,
and its end says what they give. Library lemmas are named, and routine steps are left out.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from uaproof.errors import Rejected, TooLarge
from uaproof.kernel.analysis.rules.differentiate import Differentiate
from uaproof.kernel.analysis.rules.limits import LimitLaws
from uaproof.kernel.analysis.rules.textbook import Textbook
from uaproof.kernel.core.canonical import canonical
from uaproof.kernel.core.functions import ANALYTIC
from uaproof.kernel.core.logic import at, within
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.rules.ground import Assumption, Ground
from uaproof.kernel.core.rules.quantifiers import (
    Cut,
    Induct,
    Instantiate,
    Introduce,
    Recurse,
    instance,
)
from uaproof.kernel.core.rules.sequents import Deny
from uaproof.kernel.core.sequents import Sequent
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import (
    BINDERS,
    FOLDS,
    LOGICAL,
    NEG,
    NIL,
    POS,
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
from uaproof.present.document import Block, Case, Display, Grid, Inline, Paragraph, series, under
from uaproof.present.formulas import show
from uaproof.present.points import evaluation
from uaproof.present.proofs import Findings, Node, inner_steps, register
from uaproof.present.proofs.abbreviations import terms_of
from uaproof.present.proofs.aims import Aim, conjuncts, denial, rising
from uaproof.present.proofs.algebra import (
    by_linearity,
    is_by_laws,
    is_plain,
    with_factors_outside,
    with_powers,
    worked_out,
)
from uaproof.present.proofs.derivatives import rules_for
from uaproof.present.proofs.evident import evident
from uaproof.present.proofs.facts import Known, readable
from uaproof.present.proofs.routine import (
    ARITHMETIC,
    implication,
    innermost,
    is_positive,
    is_routine,
    opened,
)
from uaproof.present.proofs.sentences import MOST_FACTS, MOST_PARTS, SHORT, because, said
from uaproof.present.proofs.telling import Telling
from uaproof.present.rational import outermost, size
from uaproof.present.text import capital, listed
from uaproof.present.tidy import tidy
from uaproof.tactics.logic.equality import Congruence
from uaproof.tactics.logic.existence import Exhibit
from uaproof.tactics.logic.generalise import Generalise

# The labels that the search gives to lemmas, where they are told in a way of their own.
SIGNS = "the sign of a product"
EXPONENTS = "the laws of exp and log"
NONNEGATIVE = "a sum of nonnegative terms is at least 0, and at least each term"
VANISHING = "a sum of zeros is 0"
SINGLE_TERM = "a sum with one nonzero term is that term"
_OWN = ("an invariant", "step ")
"""How the labels start of what the search guessed and of what the author gave."""
_EACH_TERM = "a sum of nonnegative terms is at least each of them"
_EXCEEDS = "a sum of two or more positive terms exceeds each of them"
_OF_EACH = {NONNEGATIVE: _EACH_TERM, _EXCEEDS: _EXCEEDS}
"""What a lemma says of each term of its sum."""

_RECURSIONS = {"iterate": "By definition,", "bigprod": "Split off the last factor:"}
_TAKE_ANY = "Take any "
_UNHEADED = 3
"""Blocks up to which the proof of a statement needs no heading."""


def _chain(node: Node) -> list[Node]:
    """The steps that each add a fact, and the one that ends them."""
    found = [node]
    while not isinstance(found[-1].step, Assumption | Ground | Induct):
        found.append(found[-1].children[-1])
    return found


def _steps(node: Node) -> Iterator[Node]:
    """The steps of the logic in a proof."""
    yield node
    if not isinstance(node.step, Ground):
        for child in node.children:
            if isinstance(child.goal, Sequent):
                yield from _steps(child)


def _used(chain: list[Node], fact: Term, known: Known) -> Term:
    """The conjuncts of a fact that later steps use. Premises that get met are dropped."""
    needs = Known((u for n in chain for u in getattr(n.step, "using", ())), known.whole)
    rest = known.rest(fact)
    while rest.op == "or" and any(map(needs.has, conjuncts(rest.args[-1]))) and not needs.has(rest):
        rest = rest.args[-1]
    parts = list(rest.args) if rest.op == "and" else [rest]
    uses = {n.step.universal for n in chain if isinstance(n.step, Instantiate)}
    kept = [p for p in parts if needs.facts.issuperset(needs.parts(p)) or p in uses] or parts
    strict = {p.args for p in kept if p.op == "cmp" and not p.data & NIL}
    return all_of(p for p in kept if not (p.op == "cmp" and p.data & NIL and p.args in strict))


def _is_denial(node: Node, fact: Term, telling: Telling) -> bool:
    """Whether a fact is known only because the conclusion is supposed to fail."""
    sequent = expect(node.goal, Sequent)
    premises, conclusion = implication(sequent.conclusion)
    fair = Known((*sequent.hypotheses, *telling.ranges, *premises), sequent.whole)
    return not fair.has(fact) and Known([negation(conclusion)], sequent.whole).has(fact)


def _tell(node: Node, telling: Telling) -> list[Block]:
    chain, conclusion = _chain(node), expect(node.goal, Sequent).conclusion
    known, goals = telling.known(node), opened(conclusion)
    blocks = _assuming(conclusion, telling, known)
    goal = implication(conclusion)[1]
    if is_by_laws(telling.read(goal), telling.facts):
        return [*blocks, *telling.state([f"By {EXPONENTS},"], goal, known)]
    if lead := _by_an_entry(telling.read(goal), known):
        return [*blocks, *telling.state(lead, goal, known)]
    for index, link in enumerate(chain[:-1]):
        blocks = _joined(blocks, list(_link(link, chain[index + 1 :], goals, telling)))
        if telling.is_done:
            return blocks
    end = chain[-1]
    if isinstance(end.step, Induct):
        return [*blocks, *_induction(end, end.step, telling)]
    return [*blocks, *_conclusion(end, telling)]


def _by_an_entry(goal: Term, known: Known) -> list[Inline]:
    """For a minimum below a number, or a maximum above one: an early entry that is so already."""
    if goal.op != "cmp" or goal.data & ~NIL not in (NEG, POS):
        return []
    (low, high), signs = rising(goal).args, rising(goal).data
    extreme = low if low.op == "bigmin" else high
    if extreme.op != "bigmax" and extreme is not low:
        return []
    body, first, last = extreme.args
    other = high if extreme is low else low
    if any(t.ops & (LOGICAL | BINDERS) for t in (body, first, other)):
        return []
    for place in (normal(first + k) for k in range(MOST_PARTS)):
        entry = normal(substitute(body, {extreme.data[0]: place}))
        test = make("cmp", (entry, high) if extreme is low else (low, entry), signs)
        if not test.free and normal(test) is TRUE and known.has(compare(place, "<=", last)):
            return ["Entry number ", place, " is ", entry, ", so"]
    return []


def _taken(block: Block) -> tuple[Inline, ...]:
    """What a sentence "Take any ..." is about."""
    is_such = isinstance(block, Paragraph) and block.parts[:1] == (_TAKE_ANY,)
    return tuple(expect(block, Paragraph).parts[1:-1]) if is_such else ()


def _joined(blocks: list[Block], new: list[Block]) -> list[Block]:
    """With one sentence for arbitrary values that are taken in a row."""
    if blocks and len(new) == 1 and _taken(blocks[-1]) and _taken(new[0]):
        return [*blocks[:-1], Paragraph(_TAKE_ANY, *_taken(blocks[-1]), ", ", *_taken(new[0]), ".")]
    return [*blocks, *new]


def _assuming(goal: Term, telling: Telling, known: Known) -> list[Block]:
    """The premises of an implication, but for the range of an index."""
    premises = [p for p in implication(goal)[0] if p not in telling.ranges]
    kept = [p for p in premises if not (p.op == "and" and quantifiers.whole_range(p.args))]
    telling.ranges += premises
    is_news = telling.learn(all_of(kept), known)
    return said(["Assume that"], telling.read(all_of(kept))) if is_news else []


def _link(node: Node, later: list[Node], goals: list[Term], telling: Telling) -> Iterable[Block]:
    step, known = node.step, telling.known(node)
    match step:
        case Cut():
            return _cut(node, later, goals, telling)
        case Introduce():
            if _is_a_premise(node, step.universal):
                telling.unspoken[step.name] = step
                return ()
            return _introduction(step, known, goals, telling)
        case Generalise():
            telling.labels[step.fact()] = f"by the lemma {step.label}" if step.label else "so"
        case Textbook():
            telling.labels[expect(later[0].goal, Sequent).hypotheses[-1]] = f"by {step.name}"
        case Instantiate():
            return _instance(node, later, telling)
        case Differentiate() | LimitLaws():
            return _derivatives(step, known, telling)
        case Recurse():
            lead = _RECURSIONS.get(step.term.op, "Split off the last term:")
            return telling.state([lead], _recursion(step, known), known)
    return ()


def _instance(node: Node, later: list[Node], telling: Telling) -> list[Block]:
    """A general statement at some values."""
    step, known = expect(node.step, Instantiate), telling.known(node)
    label = telling.labels.get(step.universal, "")
    if step.universal in telling.wanted or _is_denial(node, step.universal, telling):
        others = [n.step for n in later if isinstance(n.step, Instantiate)]
        return _example([step, *(s for s in others if s.universal is step.universal)], telling)
    if label == SIGNS:
        return []
    hidden = [t.data for t in step.values if t.op == "var" and t.data in telling.unspoken]
    if label == _EACH_TERM and hidden:
        choice = _exception(telling.unspoken.pop(hidden[0]), known, telling)
        return [*choice, *_instance(node, later, telling)]
    if label.endswith("is increasing"):
        telling.give_reason(label)
        return []
    parts = conjuncts(_used(later, step.fact(), known))
    for part in parts:
        if part.op == "forall":
            telling.labels[part] = _OF_EACH.get(label, "")
    is_library = bool(label) and not label.startswith(("by ", "so"))
    fact = all_of(p for p in parts if not (is_library and "forall" in p.ops))
    if fact.op == "cmp" and fact.args[0].op == "bigsum" and is_positive(fact.args[0]):
        is_sign = fact.args[1].op == "num" and not fact.data & NIL
        return telling.state(["Each term is positive, so"], fact, known) if is_sign else []
    if is_routine(fact, known) or fact.free & telling.unspoken.keys():
        return []
    if not label:
        if telling.learn(fact, known) or telling.read(fact).op == "cmp":
            telling.give_reason(telling.read(fact))
        return []
    if label in (NONNEGATIVE, VANISHING) and fact.op == "cmp":
        return telling.state(["Summing over the index gives"], by_linearity(fact, known), known)
    if label == _EACH_TERM and fact.op == "cmp" and not _is_its_own(fact.args[1], known):
        lead = _of_its_terms(fact.args[1], telling) or [f"{capital(label)}, so"]
        return telling.state(lead, by_linearity(fact, known), known)
    if label == SINGLE_TERM and by_linearity(fact, known) is TRUE:
        return []  # It is told with the derivative.
    if is_library and label.endswith("inequality"):
        return telling.state([f"By {label},"], fact, known)
    lead_in = f"{capital(label)}, so" if is_library else f"{capital(label)},"
    return telling.state([lead_in], fact, known)


def _exception(step: Introduce, known: Known, telling: Telling) -> list[Block]:
    """An index at which the premise of a lemma fails, once the proof turns out to need it."""
    settled = said(["Summing over the index settles the case that"], telling.read(step.universal))
    return [*settled, *_introduction(step, known, [], telling)]


def _of_its_terms(total: Term, telling: Telling) -> list[Inline]:
    """Why a sum is at least one of its terms, which linearity will hide."""
    shown = telling.read(total)
    if shown.op != "bigsum" or size(shown) > SHORT:
        return []
    index = telling.inner().name(shown.data[0], "jlmp")
    term = substitute(shown.args[0], {shown.data[0]: index})
    rest = " is at least 0, so the sum of these is at least any one of them. That is,"
    return ["For each ", index, ", ", term, rest]


def _example(steps: list[Instantiate], telling: Telling) -> list[Block]:
    """The value that shows that there is one, and what it has to do."""
    step, name = steps[0], var(steps[0].universal.data[0])
    options = [series(map(telling.read, each.values)) for each in steps]
    if step.universal in telling.labels or options == [[name, ""]]:
        return []
    telling.labels[step.universal] = ""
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


def _is_its_own(total: Term, known: Known) -> bool:
    """Whether linearity leaves a sum as it is."""
    return canonical(total, known.whole).op not in ("sum", "mul", "num")


def _derivatives(
    step: Differentiate | LimitLaws, known: Known, telling: Telling
) -> Iterator[Block]:
    for law in conjuncts(step.law()[1]):
        if law.op != "cmp":
            continue
        derived, value = law.args
        is_limit = derived.op == "limit"
        lead = "By the laws of limits," if is_limit else f"Differentiating {rules_for(derived)},"
        if not is_limit and len(derived.args) > 2:  # Its order is a variable.
            lead = "By the chain rule, each derivative brings out the inner slope once more, so"
        sifted = by_linearity(value, known) if "bigsum" in value.ops else value
        with suppress(Rejected, TooLarge):
            sifted = min(sifted, readable(tidy(canonical(sifted, known.whole))), key=size)
        if "if" not in value.ops or size(sifted) >= size(readable(value)):
            yield from telling.state([lead], law, known)
            continue
        if size(readable(value)) <= SHORT:
            yield from telling.state([lead], law, known)
            lead = "Every other term of such a sum is 0, so"
        else:
            lead += " and keeping of each sum the term that has the variable,"
        yield from telling.state([lead], compare(derived, "==", sifted), known, is_repeated=True)


def _recursion(step: Recurse, known: Known) -> Term:
    """The defining equation, in the case that applies if that is plain."""
    fact, (_, low, high) = step.fact(), step.term.args
    left, value = (fact.args[-1] if fact.op == "or" else fact).args
    if step.term.op in FOLDS and known.has(compare(high, "<=", low)):
        return TRUE  # A reader knows a sum of one term or none.
    while value.op == "if":
        value = value.args[1 if known.has(value.args[0]) else 2]
    return compare(left, "==", value)


def _is_a_premise(node: Node, universal: Term) -> bool:
    """Whether a hypothesis needs it, so that a reader sees at once that it is met."""
    sequent = expect(node.goal, Sequent)
    premises = (
        p for h in sequent.hypotheses for part in conjuncts(h) for p in implication(part)[0]
    )
    return universal in (part for premise in premises for part in conjuncts(premise))


def _introduction(
    step: Introduce, known: Known, goals: list[Term], telling: Telling
) -> list[Block]:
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
        return [Paragraph(_TAKE_ANY, *words, ".")]
    witnessed = denial(substitute(body, {universal.data[0]: name}))
    telling.learn(witnessed, known)
    if place.op == "and" and over.kind != ".." and all(t.free for t in over.ends if t):
        words[:0] = [telling.read(name), " with "]
    return said(["Choose ", *words, " such that"], telling.read(witnessed))


def _is_law(step: Cut) -> bool:
    """Whether it names a fact of mathematics, and not one about this claim."""
    return bool(step.label) and not step.label.startswith(_OWN)


def _is_standard(step: Cut) -> bool:
    """Whether it is a lemma of the library."""
    return _is_law(step) and not step.statement.free and not step.using


def _law(step: Cut, later: list[Node], known: Known, telling: Telling) -> list[Block]:
    """An instance of a law, without its proof."""
    fact = implication(_used(later, step.statement, known))[1]
    if step.label == SIGNS:
        return []
    if step.label == EXPONENTS and "log" not in fact.ops:
        telling.give_reason("exp turns sums into products")
        return []
    if step.label == EXPONENTS and fact.op == "cmp" and _is_undone(telling.read(fact.args[0])):
        telling.give_reason("exp undoes log")
        return []
    if step.label.split()[0] in ANALYTIC:
        return telling.state([f"As {step.label},"], _inequality_of(fact), known)
    return telling.state([f"By {step.label},"], fact, known)


def _is_undone(t: Term) -> bool:
    return t.op == "exp" and t.args[0].op == "log"


def _inequality_of(fact: Term) -> Term:
    """a >= b, for a law which says that a > b but at one point, where the two are equal."""
    first = conjuncts(fact)[0]
    if first.op == "or" and len(first.args) == 2 and all(t.op == "cmp" for t in first.args):
        point, strict = first.args
        return make("cmp", strict.args, strict.data | NIL) if point.data == NIL else fact
    return fact


def _cut(node: Node, later: list[Node], goals: list[Term], telling: Telling) -> list[Block]:
    step, proof, known = expect(node.step, Cut), node.children[0], telling.known(node)
    statement = step.statement
    if _is_standard(step):
        telling.labels[statement] = step.label
        return []
    if _is_law(step):
        return _law(step, later, known, telling)
    is_goal = any(known.parts(goal) == known.parts(statement) for goal in goals)
    is_asked = is_goal and not is_routine(innermost(statement), Known((), known.whole), asked=True)
    if isinstance(proof.step, Assumption):
        return []
    if not (is_asked or step.label) and (is_routine(statement, known) or _is_off_one(statement)):
        return []
    if not (is_goal or step.label) and is_plain(telling.read(statement), telling.facts):
        return []
    is_last = is_goal and all(isinstance(n.step, Assumption) for n in later)
    if is_last and not _has_others(goals, known):
        return _tell(proof, telling)
    blocks: list[Block] = []
    if not telling.is_supposed and any(_is_denial(node, fact, telling) for fact in step.using):
        telling.is_supposed = True
        blocks.append(Paragraph("Suppose, for a contradiction, that the claim fails."))
    if isinstance(proof.step, Induct):
        return [*blocks, *_general_statement(proof, later, telling)]
    claim = known.rest(statement) if is_goal else _used(later, statement, known)
    return [*blocks, *_statement(proof, claim, step.label, telling)]


def _is_off_one(statement: Term) -> bool:
    """Whether it says that the terms of a sum are 0 off one index, which their tests show."""
    core = innermost(statement)
    is_such = statement.op == "forall" and core.op == "or" and "if" in core.ops
    return is_such and core.args[0].op == "cmp" and core.args[0].ops <= ARITHMETIC


def _has_others(goals: list[Term], known: Known) -> bool:
    """Whether the goal has another part, which has taken an argument already."""
    blank = Known((), known.whole)
    return any(known.has(goal) and not is_routine(goal, blank, asked=True) for goal in goals)


def _statement(proof: Node, claim: Term, label: str, telling: Telling) -> list[Block]:
    """A statement with its proof, which has a heading if it is long or has a name."""
    known, inner = telling.known(proof), telling.inner()
    blocks = _tell(proof, inner)
    if inner.conclusions == telling.conclusions and not label:
        return []
    telling.conclusions += 1
    is_local = inner.names != telling.names or inner.ranges != telling.ranges
    premises, conclusion = implication(claim)
    denied = [make("not", (telling.read(premise),)) for premise in premises]
    shown = any_of([*denied, telling.read(conclusion)])
    if not is_local and not label and len(blocks) <= _UNHEADED:
        telling.told, telling.facts = inner.told, inner.facts
        return blocks
    telling.learn(claim, known)
    if label:
        return [Case([f"{capital(label)}: ", shown, "."], blocks)]
    if claim.op == "forall":
        return _for_each(blocks)
    is_short = size(shown) <= 2 * SHORT
    return [Case(["We show that ", shown, "."] if is_short else ["Next:"], blocks)]


def _for_each(blocks: list[Block]) -> list[Block]:
    """A short proof that starts with "Take any", as one about each value."""
    first, *rest = blocks or [Paragraph()]
    if not _taken(first):
        return blocks
    return [under(["For each ", *_taken(first), ":"], rest)] if rest else []


def _general_statement(proof: Node, later: list[Node], telling: Telling) -> list[Block]:
    """An induction whose statement is then used at some value, by whose name it goes if it can."""
    step, known, inner = expect(proof.step, Induct), telling.known(proof), telling.inner()
    general = known.parts(step.conclusion())
    uses = [n.step for n in later if isinstance(n.step, Instantiate)]
    values = [use.values[0] for use in uses if known.parts(use.universal) == general]
    if len(values) == 1 and values[0].op == "var" and values[0].data not in step.statement.free:
        inner.names[step.variable] = telling.read(values[0])
    else:
        inner.name(step.variable, "kjim")
    if general in telling.proved:
        return []
    telling.proved.add(general)
    telling.conclusions += 1
    return list(_induction(proof, step, inner))


def _induction(node: Node, step: Induct, telling: Telling) -> Iterator[Block]:
    (base, following), known = node.children, telling.known(node)
    n, start = telling.read(var(step.variable)), telling.read(step.start)
    lead: list[Inline] = [
        "Use induction on ",
        n,
        " to show that, for ",
        compare(n, ">=", start),
        ",",
    ]
    yield from said(lead, telling.read(step.statement))
    plainly = said(["It is plain that"], telling.read(step.case(step.start)))
    yield under(["Base, ", compare(n, "==", start), ":"], _tell(base, telling.inner()) or plainly)
    inner = telling.inner()
    inner.learn(all_of([step.reached(), step.statement]), known)
    hypothesis = said(["The hypothesis is that"], telling.read(step.statement))
    inner.give_reason("the hypothesis holds")
    rest = _tell(following, inner) or [Paragraph("That gives the next case at once.")]
    yield Case(["Step, from ", n, " to ", n + 1, ":"], [*hypothesis, *rest])


def _linearity(goal: Term, known: Known, telling: Telling) -> list[Block]:
    """The sums of a goal that come apart."""
    equations = []
    for total in outermost(readable(goal), ["bigsum"]):
        if not _is_its_own(total, known):
            equations.append(compare(total, "==", with_factors_outside(total, known)))
    lines = [[with_powers(substitute(side, telling.names)) for side in e.args] for e in equations]
    news = [(left, right) for left, right in lines if show(left) != show(right)]
    shown = [Display(left, " == ", right) for left, right in news if size(right) <= 2 * SHORT]
    return [Paragraph("By the linearity of sums,"), *shown[:MOST_PARTS]] if shown else []


def _conclusion(node: Node, telling: Telling) -> list[Block]:
    """The end of a chain: its goal, with the small facts that give it."""
    known, goal = telling.known(node), implication(expect(node.goal, Sequent).conclusion)[1]
    blank = Known((), known.whole)
    for fact in getattr(node.step, "using", ()):
        is_given = not _is_denial(node, fact, telling) and not telling.told.issuperset(
            known.parts(fact)
        )
        is_given &= any(known.parts(fact) == known.parts(given) for given in telling.given)
        if is_given and fact.op == "cmp" and not is_routine(fact, blank):
            telling.give_reason(telling.read(fact))
    reasons = telling.take_reasons()
    lead: list[Inline] = (
        ["Since ", *series(reasons[:MOST_FACTS]), ", we get"] if reasons else ["So"]
    )
    if telling.is_supposed:
        telling.conclusions += 1
        return [Paragraph("That is a contradiction", *because(reasons), ".")]
    if isinstance(node.step, Assumption):
        return telling.state(lead, goal, known) if reasons else []
    if telling.told.issuperset(known.parts(goal)):
        return []
    if worked := worked_out(telling.read(goal), telling.facts):
        ending = telling.state(["So"], goal, known)
        return worked if any(isinstance(block, Grid) for block in worked) else [*worked, *ending]
    is_first = not reasons and not telling.conclusions and goal.op != "not"
    linear = _linearity(goal, known, telling)
    if linear and (worked := worked_out(telling.read(by_linearity(goal, known)), telling.facts)):
        return [*linear, *worked, *telling.state(["So"], goal, known)]
    return [
        *linear,
        *telling.state(["Simplifying gives"] if is_first and not linear else lead, goal, known),
    ]


def explain(node: Node) -> Iterable[Block]:
    if isinstance(node.step, Exhibit):
        values = series([var(n), " = ", readable(t)] for n, t in node.step.values.items())
        yield from [Paragraph("Take ", *values, ".")] * bool(values)
    root = node if isinstance(node.goal, Sequent) else node.children[0]
    sequent = expect(root.goal, Sequent)
    free = all_of([*sequent.hypotheses, sequent.conclusion]).free
    given = [part for h in sequent.hypotheses for part in conjuncts(readable(h))]
    steps = (t for t in subterms(*sequent.hypotheses, sequent.conclusion) if t.op == "step")
    ties = frozenset(t.data for t in steps)
    blocks = _tell(root, Telling(free, tuple(given), given, ties=ties))
    yield from blocks
    if len(blocks) == 1:
        yield from _of_the_lemma(root)
    claim = innermost(readable(sequent.conclusion))
    if canonical(claim, sequent.whole) is TRUE or not blocks:
        yield from _linearity(
            claim, Known(sequent.hypotheses, sequent.whole), Telling(free, (), [])
        )
        yield Paragraph("Multiplied out, and with the same names for indices, the two sides agree.")
    elif claim.op == "cmp" and "forall" not in sequent.conclusion.ops:
        yield from _restated(claim, blocks)


def _of_the_lemma(root: Node) -> Iterator[Block]:
    """The proof of a named inequality, for a claim that is no more than an instance of it."""
    for node in _chain(root):
        step = node.step
        if isinstance(step, Cut) and _is_standard(step) and step.label.endswith("inequality"):
            proof = _tell(node.children[0], Telling(frozenset(), (), []))
            yield Case(f"The proof of {step.label}:", proof)


def _restated(claim: Term, blocks: list[Block]) -> Iterator[Block]:
    """An end for a proof whose last fact is the claim in another form."""
    said_so_far = terms_of(blocks)
    if isinstance(blocks[-1], Case) or not terms_of(blocks[-1:]):
        return
    shown = with_powers(claim)
    if (size(shown), shown.ops) not in ((size(t), t.ops) for t in said_so_far):
        has_relu = "relu" not in claim.ops and any("relu" in t.ops for t in said_so_far)
        law = ", with abs(t) = 2*relu(t) - t" * (has_relu and "abs" in claim.ops)
        yield from said([f"Rearranged{law}, what we have shown is"], shown)


def findings(node: Node) -> Findings:
    """The inductions and lemmas of the claim's own proof, without those of the library."""
    waiting, has_induction, lemmas = [node.step], False, dict[str, None]()
    while waiting:
        step = waiting.pop()
        has_induction |= isinstance(step, Induct)
        if isinstance(step, Generalise | Textbook):
            lemmas[step.name if isinstance(step, Textbook) else f"the lemma {step.label}"] = None
        if isinstance(step, Generalise) or (isinstance(step, Cut) and _is_standard(step)):
            waiting.append(step.then)
        elif not isinstance(step, Ground):
            waiting += inner_steps(step)
    means = ["induction"] * has_induction + list(lemmas)
    return Findings(f"The proof uses {listed(means)}." if means else "")


register(
    *(Deny, Exhibit, Generalise, Cut, Introduce, Instantiate, Congruence, Recurse, Induct),
    *(Assumption, Ground, Differentiate, LimitLaws, Textbook),
    explain=explain,
    findings=findings,
    marks=lambda _: (),
)
