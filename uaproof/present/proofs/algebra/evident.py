"""Why a goal is true once it is simplified by what is known: the last step of most proofs."""

from collections.abc import Iterator
from dataclasses import replace

from uaproof.kernel.core.derivatives import is_smooth
from uaproof.kernel.core.functions import ANALYTIC, defined
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.polynomials import monic
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import (
    BINDERS,
    FALSE,
    NEG,
    NIL,
    POS,
    TRUE,
    ZERO,
    Term,
    all_of,
    compare,
    has_sign,
    make,
    subterms,
    var,
)
from uaproof.present.document import (
    WIDTH,
    Block,
    Display,
    Inline,
    Line,
    Paragraph,
    series,
)
from uaproof.present.formulas import show
from uaproof.present.naming import defining, has_a_name, named
from uaproof.present.points import evaluation, value_text
from uaproof.present.proofs.aims import Aim, assuming, conjuncts, denial, margin
from uaproof.present.proofs.algebra.grounds import bounded, grounds, since
from uaproof.present.proofs.calculus.derivatives import derivatives
from uaproof.present.proofs.laws import BY_RELU, MIRROR, WITH_CASES
from uaproof.present.proofs.sentences import (
    LONGEST,
    MOST_FACTS,
    RELATIONS,
    SHORT,
    because,
    equal_forms,
    said,
    verdict_on,
)
from uaproof.present.rational import outermost, plainest, size, up_to_order
from uaproof.present.text import listed
from uaproof.present.tidy import tidy


def resolved(test: Term, known: State) -> list[Term]:
    """Equations for the functions with cases whose case is known."""
    values = ((t, known.normal(t)) for t in outermost(test, WITH_CASES) if size(t) <= SHORT)
    return [compare(t, "==", plainest(v)) for t, v in values if not v.ops & WITH_CASES]


def _put_in(t: Term, known: State) -> Term:
    """With the value of each solved variable, derivative and integral, and nothing worked out."""
    if t.op in BINDERS or (t.op == "var" and t.data in known.solved):
        return plainest(known.normal(t))
    if t.op in ANALYTIC or t.op == "smooth":
        return make(t.op, (tidy(known.normal(t.args[0])),), t.data)
    return make(t.op, tuple(_put_in(a, known) for a in t.args), t.data) if t.args else t


def _equation(test: Term, known: State) -> Iterator[Block]:
    left, right = (known.normal(side) for side in test.args)
    if left is not right:
        yield from said(["So"], test)
        return
    if test.args[0].op in BINDERS and not test.args[1].ops & {*BINDERS, *WITH_CASES}:
        if known.solved and not known.values:
            there = _put_in(plainest(normal(test.args[0])), known)
            lead = "With the equations that are given, that is "
            yield Paragraph(lead, *equal_forms(there, test.args[1]), ".")
        elif up_to_order(plainest(left)) != up_to_order(test.args[1]):
            yield from said(["Multiplied out, that is the same as"], test.args[1])
        return
    cases = outermost(test, WITH_CASES)
    if any("relu" in known.normal(t).ops for t in cases):
        laws = [law for op, law in BY_RELU.items() if op in test.ops]
        relus = [normal(t.args[0]) for t in subterms(test) if t.op == "relu"]
        laws += [MIRROR] * (bool(laws) or any(p.op != "num" and monic(p)[0] < 0 for p in relus))
        if laws:
            yield Paragraph("Whatever the signs, ", *series(laws), ".")
    value = plainest(left)
    if "net" in test.ops and (size(value) > SHORT or value.ops & ANALYTIC.keys()):
        yield Paragraph(
            "Write the target out, and collect the terms that have the same unit. That leaves "
            "just the units of this network, each with its weight."
        )
    elif size(value) > LONGEST:
        yield Paragraph("Multiplied out, the two sides have the same terms.")
    elif test.args[0] in cases and test.args[1].op in ("num", "var") and resolved(test, known):
        return
    elif (
        test.args[0].op == "var" and test.args[1].op == "num" and test.args[0].data in known.solved
    ):
        yield Paragraph("That gives the claim.")
    elif not cases and size(test) <= SHORT and (test.ops & {*BINDERS, *ANALYTIC} or known.solved):
        forms = [test.args[0], _put_in(test.args[0], known), value, test.args[1]]
        if value is ZERO and not test.ops & {*BINDERS, *ANALYTIC}:
            del forms[1]
        distinct = {show(form): form for form in forms}
        yield Paragraph("We get ", *series(distinct.values(), " == ", " == "), ".")
    elif not test.args[1].args and not cases:
        yield from said(["Simplifying gives" if not known.solved else "So"], test)
    else:
        lead = "So" if cases or test.ops & BINDERS else "Multiplied out,"
        yield from said([f"{lead} both sides equal"], value)


def _comparison(test: Term, known: State) -> Iterator[Block]:
    if all(side.op == "num" for side in test.args):
        if test.data == NIL:
            yield Paragraph("Doing the arithmetic, both sides come to ", test.args[0], ".")
        else:
            yield Paragraph("Doing the arithmetic, the two sides come to ", test, ".")
        return
    if not test.free and not test.ops & BINDERS and (values := evaluation(test)):
        yield Paragraph(f"By calculation, {values}", *verdict_on(test))
        return
    if test.data == NIL:
        yield from _equation(test, known)
        return
    left = known.normal(test.args[0])
    if test.args[0].op in BINDERS and left.op == "num" and known.values:
        return  # Its value has just been given.
    if (
        not left.free
        and test.args[0].op != "num"
        and test.args[1].op == "num"
        and (near := value_text(left, test.args[1]))
    ):
        yield Paragraph("So ", test.args[0], f" is {near}", *verdict_on(test))
        return
    gap, signs = margin(test)
    value = known.normal(gap)
    facts = grounds(value, known)
    only = facts[0] if len(facts) == 1 and isinstance(facts[0], Term) else TRUE
    is_given = only is not TRUE and normal(only) is normal(has_sign(value, signs)) is not TRUE
    is_bare = not any(side.op in ("sum", "mul", *WITH_CASES, *BINDERS) for side in test.args)
    if only is not TRUE and is_bare and not all(side.free for side in test.args):
        yield from said(["We know that"], only)
    elif is_given and up_to_order(named(gap)) != up_to_order(value) and not gap.ops & WITH_CASES:
        plain = defining(tidy(value)) if has_a_name(tidy(value)) else tidy(value)
        chain = [*equal_forms(gap, plain), RELATIONS[signs]]
        yield Paragraph("We have ", *chain, ", because ", only, ".")
    elif is_given or gap.op == "num" or size(value) > LONGEST:
        yield from said(["So"], test, *because([] if is_given else facts), ".")
    else:
        sharper = known.signs(value) if signs == NEG | POS else signs
        yield from _difference(gap, value, sharper, facts)


def _difference(gap: Term, value: Term, signs: int, facts: list[Line]) -> Iterator[Block]:
    chain = [*equal_forms(gap, tidy(value)), RELATIONS.get(signs, "") * (value is not ZERO)]
    if size(gap) + size(value) <= SHORT:
        yield Paragraph("We have ", *chain, *since(facts, value), ".")
    else:
        yield Paragraph("The difference of the two sides is")
        yield Display(*chain if size(gap) <= SHORT else [tidy(value), chain[-1]])
        yield from [Paragraph("That sign is right", *since(facts, value), ".")] * bool(facts)


def _part(part: Term, known: State) -> Iterator[Block]:
    if part.op == "cmp":
        yield from _comparison(part, known)
    elif part.op == "or" and (true := [a for a in part.args if known.normal(a) is TRUE]):
        for inner in conjuncts(true[0]):
            if inner.ops - {"cmp", "var", "num", "sum", "mul"}:
                yield from _part(inner, known)
    elif part.op in ("exists", "continuous"):
        body = part.args[0].args[0] if part.op == "exists" else part.args[0]
        if is_smooth(body):
            names = listed(["polynomials", *sorted(body.ops & ANALYTIC.keys())])
            yield Paragraph(
                "The formula ",
                body if size(body) <= SHORT else "itself",
                f" is built from {names}, which are smooth, by sums, products and composition. "
                "So it is smooth too.",
            )
        elif part.op == "exists" and size(part) <= SHORT and not known.values:
            yield from said(["So"], part)
    elif part.op == "xor":
        yield Paragraph("Then ", *series([a, " is ", known.normal(a)] for a in part.args), ".")
    elif part.op == "not" and part.args[0].op == "xor":
        sides = [known.normal(side) for side in part.args[0].args]
        if sides[0] in (TRUE, FALSE):
            yield Paragraph(*series(part.args[0].args), " are then both ", sides[0], ".")
        else:
            yield from said(["Both conditions come to"], tidy(sides[0]))
    else:
        yield from said(["So"], part)


def _is_the_same_value(goal: Term, cases: list[Term], known: State) -> bool:
    """Whether one side has just been worked out, and a known case gives the other."""
    if goal.op != "cmp" or goal.data != NIL or len(cases) != 1:
        return False
    left, right = goal.args
    return left.op in BINDERS and right is cases[0].args[0] and known.normal(left - right) is ZERO


def _bounds_on_arguments(cases: list[Term], known: State) -> list[Term]:
    """The ranges that settle these cases, where they come from those of several variables."""
    units = (equation.args[0] for equation in cases if len(equation.args[0].args) == 1)
    sums = (known.normal(unit.args[0]) for unit in units if len(unit.free) > 1)
    derived = [p for p in sums if p.op == "sum" and monic(p)[1] not in known.bounds]
    return [test for p in derived if (test := bounded(tidy(p), known.range(p))) is not TRUE]


def evident(aim: Aim) -> list[Block]:
    """The argument for a goal that `follows`."""
    known, parts = aim.known, aim.parts()
    goal, blocks = all_of(parts), list[Block]()
    cases = resolved(goal, known) if goal.free else []
    if known.values and _is_the_same_value(goal, cases, known):
        return [Paragraph("Here ", cases[0], " too.")]
    if 0 < len(cases) <= MOST_FACTS:
        is_one_test = len(aim.facts) == 1 and aim.facts[0].op == "cmp"
        given = [tidy(aim.facts[0])] if is_one_test else _bounds_on_arguments(cases, known)
        start: list[Inline] = ["As ", *series(given), ", "] if given else ["Here "]
        blocks.append(Paragraph(*start, *["we have "] * (len(given) > 1), *series(cases), "."))
    for part in parts[:MOST_FACTS]:
        new = list(_part(part, known))
        if [b.lines(WIDTH) for b in new] != [b.lines(WIDTH) for b in blocks[-len(new) :]]:
            blocks += new
    if len(parts) > MOST_FACTS:
        blocks.append(Paragraph("The other parts go the same way."))
    return blocks


def supposition(aim: Aim) -> list[Block]:
    """The start of a proof by contradiction, for a step that cannot be told forwards."""
    goal = all_of(aim.parts())
    if size(goal) > LONGEST or aim.known.normal(defined(goal)) is not TRUE:
        return [Paragraph("Suppose, for a contradiction, that the claim fails here.")]
    return said(["Suppose, for a contradiction, that"], denial(goal))


def closing(aim: Aim) -> list[Block]:
    """The end of a proof whose conditions are absurd."""
    if aim.known.absurd:
        return [Paragraph("That cannot happen.")]
    if aim.follows(aim.goal):
        return evident(aim)
    goal = all_of(aim.parts())
    if goal.op == "continuous":
        return []  # The step before has said just that.
    if goal.op == "or":
        for i, option in reversed(list(enumerate(goal.args))):
            others = all_of(denial(a) for k, a in enumerate(goal.args) if k != i)
            inner = Aim((*aim.facts, others), option, aim.values)
            if not inner.known.absurd and inner.follows(option):
                return [
                    *said(["Otherwise there is nothing to show, so let"], others),
                    *evident(inner),
                ]
    if all(aim.known.normal(make("not", (part,))) is FALSE for part in aim.parts()):
        return evident(aim)
    if size(goal) > LONGEST:
        return [Paragraph("Together, these facts give the claim.")]
    return said(["Together, these facts give"], goal)


def _given_equations(aim: Aim) -> list[Block]:
    """The equations among the facts, simplified and then solved."""
    solved = [compare(var(name), "==", tidy(value)) for name, value in aim.known.solved.items()]
    facts = conjuncts(all_of(aim.facts))
    if not 0 < len(solved) <= MOST_FACTS or set(solved) <= set(facts):
        return []
    equations = [fact for fact in facts if fact.op == "cmp" and fact.data == NIL]
    rest = [tidy(c) for c in aim.known.literals() if c.data == NIL]
    blocks: list[Block] = []
    if any(equation.ops & WITH_CASES for equation in equations):
        simple = (
            compare(tidy(normal(e.args[0])), "==", tidy(normal(e.args[1]))) for e in equations
        )
        blocks.append(Paragraph("Written out, the hypotheses say that ", *series(simple), "."))
    return [*blocks, Paragraph("Solving the given equations, ", *series([*solved, *rest]), ".")]


def opening(aim: Aim) -> tuple[Aim, list[Block]]:
    """The start of a proof: an implication's premises are assumed, and derivatives are taken."""
    goal, (aim, premises) = aim.goal, assuming(aim)
    blocks, shown = derivatives(goal, State.of(aim.facts[:1]))
    aim = replace(aim, shown=aim.shown.union(shown))
    if shown and not aim.parts():
        return aim, blocks
    blocks[:0] = _given_equations(aim)
    return aim, [*(said(["Assume that"], all_of(premises)) if premises else []), *blocks]
