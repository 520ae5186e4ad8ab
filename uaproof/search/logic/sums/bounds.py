"""Signs and bounds for one sum, product or maximum at a time."""

from uaproof.kernel.core.logic import at, is_whole
from uaproof.kernel.core.normal import Knowledge
from uaproof.kernel.core.polynomials import factors, monic
from uaproof.kernel.core.terms import (
    FOLDS,
    NEG,
    NIL,
    POS,
    Term,
    all_of,
    any_of,
    compare,
    functions_in,
    make,
    num,
)
from uaproof.search.logic import library
from uaproof.search.logic.context import Context, Strategy
from uaproof.search.logic.sums.terms import Terms, folds
from uaproof.search.logic.syntax import (
    closed_terms,
    inner_terms,
    is_whole_form,
    outer_terms,
)

MOST_EXTREMES = 4
"""Sums that get a largest and a least term. Each adds two indices to instantiate at."""


def add_plain_bounds(context: Context) -> None:
    """What needs no proof about the terms: a maximum's two properties, and signs by form."""
    instances = (fact.form for fact in context.facts.values() if fact.generation == 1)
    nested = {t: True for t in outer_terms(*instances) if t.op in library.EXTREMES}
    for atom, is_guess in (nested | dict(folds(context, *FOLDS))).items():
        if not context.is_new("plain", atom):
            continue
        terms, lemmas = Terms(context, atom), []
        signs = Knowledge().signs(terms.body)
        if atom.op in library.EXTREMES:
            lemmas = [library.EXTREMES[atom.op]]
        elif atom.op == "bigsum" and not signs & NEG:
            lemmas = [library.NONNEGATIVE]
            if signs == POS:
                lemmas.append(library.POSITIVE)
                if context.form(compare(terms.ends[0] + 1, "<=", terms.ends[1])) in context.facts:
                    lemmas.append(library.EXCEEDS_EACH)
        for lemma in lemmas:
            lemma.use(context, terms.of(terms.body), *terms.ends, guess=is_guess)
        if not is_guess:
            context.settle("plain", atom)


def add_signs(context: Context, prove: Strategy) -> None:
    """The sign of each sum or product whose terms can be shown to have one."""
    for atom, _ in list(folds(context, "bigsum", "bigprod")):
        terms = Terms(context, atom)
        if atom in context.equals or not context.is_new("sign", atom):
            continue
        summand = terms.of(terms.body), *terms.ends
        if atom.op == "bigprod":
            for bounds, lemma in library.PRODUCTS.items():
                inside = all_of(compare(terms.body, *bound) for bound in bounds)
                if context.establish(terms.each(inside), prove):
                    lemma.use(context, *summand)
        elif Knowledge().signs(terms.body) & NEG and _is_constrained(context, terms):
            for relation, lemma in ((">", library.POSITIVE), (">=", library.NONNEGATIVE)):
                if context.establish(terms.each(compare(terms.body, relation, 0)), prove):
                    lemma.use(context, *summand)
                    context.settle("sign", atom)
                    break


def _is_constrained(context: Context, terms: Terms) -> bool:
    """Whether the hypotheses could give a sign to every vector that has none by its form."""
    if "log" in terms.body.ops:
        return False
    stated = all_of(f.form for f in context.stated() if "forall" in f.form.ops)
    signless = [a for a, n in factors(terms.body) if n % 2 and Knowledge().signs(a) & NEG]
    return all(a.op != "bigsum" and (a.op != "apply" or a.data in stated.free) for a in signless)


def add_written_signs(context: Context, prove: Strategy) -> None:
    """The sign of each sum of squares or the like that the canonical form multiplies out."""
    stated = (fact.statement for fact in context.at_hand() if fact.is_stated)
    for written in list(outer_terms(*stated)):
        if written.op != "bigsum" or not _is_written_nonnegative(written.args[0]):
            continue
        form = context.form(written)
        if form.op != "bigsum" and form not in context.equals and context.is_new("sign", form):
            terms = Terms(context, written)
            if context.establish(terms.each(compare(terms.body, ">=", 0)), prove):
                library.NONNEGATIVE.use(context, terms.of(terms.body), *terms.ends)
                context.settle("sign", form)


def _is_written_nonnegative(t: Term) -> bool:
    """Whether a term has a square or an absolute value as a factor."""
    if t.op in ("guard", "total"):
        return _is_written_nonnegative(t.args[0])
    if t.op == "mul":
        pairs = zip(t.args, t.data, strict=True)
        return any(n % 2 == 0 or _is_written_nonnegative(base) for base, n in pairs)
    return t.op == "abs" or (t.op == "pow" and t.args[1] is num(2))


def name_positive_terms(context: Context) -> None:
    """For a strict conclusion: a sum that is given as a positive number has a positive term."""
    if not any(goal.form.op == "cmp" and goal.form.data & NIL for goal in context.goals):
        return
    for fact in context.stated():
        if fact.form.op == "cmp" and fact.form.data == NIL:
            _, atom, shift = monic(fact.form.args[0])
            if atom.op == "bigsum" and shift < 0 and context.is_new("positive term", atom):
                terms = Terms(context, atom)
                library.NONNEGATIVE.use(context, terms.of(-terms.body), *terms.ends, guess=True)


def add_wholeness(context: Context, prove: Strategy) -> None:
    """That a sum under a floor is whole, if its terms are."""
    for floor in [t for t in outer_terms(*context.facts) if t.op == "floor"]:
        for atom in outer_terms(floor):
            if atom.op == "bigsum" and context.is_new("whole", atom):
                terms = Terms(context, atom)
                if context.establish(terms.each(is_whole(terms.body)), prove):
                    library.WHOLE_SUM.use(context, terms.of(terms.body), *terms.ends)


def count_discrete_terms(context: Context, prove: Strategy) -> None:
    """A sum of bits is whole, and a sum of signs has the parity of its length."""
    stated = [fact.form for fact in context.stated()]
    choices = (t for t in inner_terms(*stated) if t.op == "or")
    discrete = functions_in(all_of(t for t in choices if _is_choice_of_values(t)))
    for atom, is_guess in list(folds(context, "bigsum")):
        if is_guess or not functions_in(atom) or not functions_in(atom) <= discrete:
            continue
        terms = Terms(context, atom)
        for whole in ((terms.body + 1) / 2, terms.body) if context.is_new("count", atom) else ():
            if context.establish(terms.each(is_whole(whole)), prove):
                library.WHOLE_SUM.use(context, terms.of(whole), *terms.ends)
                break


def _is_choice_of_values(clause: Term) -> bool:
    return all(part.op == "cmp" and part.data == NIL for part in clause.args)


def bound_by_extremes(context: Context, prove: Strategy) -> None:
    """Compare each term of a sum with the one at which a maximum or minimum is attained."""
    places = []
    for universal, name in list(context.witnesses.items()):
        extremes = [t for t in closed_terms(universal) if t.op in library.EXTREMES]
        places += [(t, name) for t in extremes if t.args[1:] == universal.args[1:]]
    for atom, is_guess in list(folds(context, "bigsum")):
        for extreme, name in places if not (is_guess or atom in context.equals) else ():
            if extreme.args[1:] == atom.args[1:] and functions_in(extreme) & functions_in(atom):
                terms = Terms(context, atom)
                gap = at(atom, name) - terms.body
                for side in (gap, -gap)[:: 1 if extreme.op == "bigmax" else -1]:
                    if context.is_new("extreme", side) and context.establish(
                        terms.each(compare(side, ">=", 0)), prove
                    ):
                        library.NONNEGATIVE.use(context, terms.of(side), *terms.ends)
                        break


def single_out_terms(context: Context, prove: Strategy) -> None:
    """At an index that the claim names: a sum that has no room for its other terms, or no other."""
    stated = [fact.form for fact in context.stated()]
    entries = [t for t in closed_terms(*stated) if t.op == "apply"]
    indices = list(
        dict.fromkeys(a for t in entries for a in t.args if is_whole_form(a, context.whole))
    )
    sums = [Terms(context, atom) for atom, is_guess in folds(context, "bigsum") if not is_guess]
    for index in indices[:2]:
        for terms in sums:
            if context.establish(terms.each(compare(terms.body, ">=", 0)), prove):
                library.TWO_TERMS.use(context, terms.of(terms.body), index, *terms.ends)
        for terms in sums:
            elsewhere = any_of([compare(terms.index, "==", index), compare(terms.body, "==", 0)])
            if context.establish(terms.each(elsewhere), prove):
                library.SINGLE_TERM.use(context, terms.of(terms.body), index, *terms.ends)


def add_extreme_terms(context: Context) -> None:
    """A sum is at least any one term plus its least term for each of the others; and so above."""
    sums = [atom for atom, is_guess in folds(context, "bigsum") if not is_guess]
    for atom in sums[:MOST_EXTREMES] if context.is_new("extremes") else ():
        terms = Terms(context, atom)
        for op, sign in (("bigmin", 1), ("bigmax", -1)):
            extreme = make(op, atom.args, atom.data)
            context.is_new("plain", extreme)
            library.EXTREMES[op].use(context, terms.of(terms.body), *terms.ends, guess=True)
            gap = terms.of(sign * (terms.body - extreme))
            library.NONNEGATIVE.use(context, gap, *terms.ends, guess=True)
