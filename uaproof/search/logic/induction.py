"""Recursion and induction: unfolding, induction on the goal, and on guessed invariants."""

from collections.abc import Iterator

from uaproof.kernel.core.logic import implies
from uaproof.kernel.core.rules.quantifiers import Induct, Instantiate, Recurse
from uaproof.kernel.core.terms import (
    FOLDS,
    NEG,
    NIL,
    POS,
    ZERO,
    Term,
    all_of,
    negation,
    substitute,
    var,
)
from uaproof.search.logic.context import LATER, Context, Fact, Strategy, Written
from uaproof.search.logic.syntax import (
    bare,
    inner_terms,
    is_whole_form,
    outer_terms,
    slope_and_rest,
)

SHORT = 8
"""A recursion of at most this many turns, or this many more than another, is written out."""
_RECURSIONS = FOLDS | {"iterate"}


def turns(atom: Term) -> Term:
    """How many terms a fold has, or how often an iterate repeats."""
    return atom.args[1] if atom.op == "iterate" else atom.args[2] - atom.args[1] + 1


def _beginning(atom: Term) -> tuple[object, ...]:
    """What two recursions share if one is the other continued."""
    return atom.op, atom.args[0], atom.args[2 if atom.op == "iterate" else 1]


def unfold(context: Context) -> None:
    """The last turn of each recursion that is short, or goes a little further than another."""
    for _ in range(SHORT):
        atoms = [t for t in outer_terms(*context.facts) if t.op in _RECURSIONS]
        size = len(context.facts)
        for atom in atoms:
            others = [
                turns(t) for t in atoms if t is not atom and _beginning(t) == _beginning(atom)
            ]
            gaps = [context.form(turns(atom) - other) for other in (*others, -ZERO - 1)]
            is_near = any(gap.op == "num" and 0 < gap.data <= SHORT + 1 for gap in gaps)
            if is_near or any(_is_between_names(context, atom, gap) for gap in gaps[:-1]):
                _recurse(context, atom)
        if size == len(context.facts):
            return


def _is_between_names(context: Context, atom: Term, gap: Term) -> bool:
    """Whether two sums end at two indices that the proof has named, which may be neighbours."""
    is_named = atom.args[2].op == "var" and gap.free <= context.introduced.keys()
    return is_named and len(gap.free) == len(gap.args) == 2


def unfold_once(context: Context) -> None:
    """The last turn of every recursion that is more than a guess."""
    if context.is_new("unfold once"):
        for t in list(outer_terms(*(f.form for f in context.facts.values() if not f.is_guess))):
            if t.op in _RECURSIONS:
                _recurse(context, t, generation=2)


def _recurse(context: Context, atom: Term, generation: int = 0) -> None:
    if context.is_new("recurse", atom):
        context.add_step(Recurse(atom, LATER), generation=generation, guess=True)


def induct(
    context: Context,
    name: str,
    start: Term,
    statement: Term,
    prove: Strategy,
    label: str = "",
    value: Term | None = None,
) -> bool:
    """Add that a statement holds whenever `name` is at least `start`, if induction proves it.

    It is then used at `value`, by default the name itself.
    """
    variable = context.fresh("whole", "m")
    rule = Induct(variable, start, substitute(statement, {name: var(variable)}), LATER, LATER)
    given, following_case = (rule.reached(), rule.statement), rule.case(var(variable) + 1)
    with context.hiding(fact for fact in context.facts.values() if name in fact.form.free):
        base = context.child(rule.case(start), deeper=False)
        step = context.child(following_case, deeper=False, assuming=given, whole=[variable])
    base.role, step.role = "base", "step"
    if not ((first := prove(base)) and (following := prove(step))):
        failed = step if first else base
        context.open_case = None if label else failed
        return False

    def proof() -> Written:
        proofs = base.write(first), step.write(following)
        needs = tuple(dict.fromkeys(fact for written in proofs for fact in written.needs))
        return Written(Induct(variable, start, rule.statement, *(w.step for w in proofs)), needs)

    general = rule.conclusion()
    for fact in context.add_proved(general, proof, label):
        context.add_step(Instantiate(general, (value or var(name),), False, LATER), (fact,))
    if context.form(statement).op == "cmp" and context.form(statement).data == NIL:
        context.forget(general)  # A closed form would bring new terms at each count, without end.
    return True


def induct_on_goal(context: Context, prove: Strategy) -> Iterator[None]:
    """Induct on each size in turn, and yield whenever that works."""
    stated = context.stated()
    for name in sizes(context, all_of(fact.form for fact in context.goals)):
        about = [fact for fact in stated if name in fact.form.free]
        for bound, start in _lower_bounds(context, name, about)[:1]:
            *premises, last = [fact.statement for fact in about if fact is not bound]
            if induct(context, name, start, implies(all_of(premises), negation(last)), prove):
                yield


def sizes(context: Context, form: Term) -> list[str]:
    """The whole variables on which a recursion or a power depends."""
    places = []
    for t in map(bare, inner_terms(form)):
        if t.op in _RECURSIONS:
            places.append(t.args[1] if t.op == "iterate" else t.args[2])
        elif t.op in ("pow", "exp", "cos", "nth_diff"):
            places.append(t.args[-1])
    found = (name for place in places for name in sorted(place.free & context.whole))
    return list(dict.fromkeys(found))


def _lower_bounds(context: Context, name: str, facts: list[Fact]) -> list[tuple[Fact, Term]]:
    """The facts that give the variable a least value, each with that value. The best is first."""
    found = []
    for fact in facts:
        line = slope_and_rest(fact.form.args[0], var(name)) if fact.form.op == "cmp" else None
        if line is None or line[0].op != "num":
            continue
        slope, rest = line
        if fact.form.data & ~NIL == (POS if slope.data > 0 else NEG):
            is_strict = not fact.form.data & NIL
            start = context.form(-rest / slope + int(is_strict))
            if is_whole_form(start, context.whole):
                found.append((fact, start))
    numbers = [pair for pair in found if pair[1].op == "num"]
    numbers.sort(key=lambda pair: -pair[1].data)
    return numbers + [pair for pair in found if pair not in numbers]
