"""A claim in English, printed from what the kernel checks.

This is trusted: it is how a reader learns what a certificate establishes. Where something is too
long to print, an ellipsis shows it, and a fingerprint of the whole claim follows.
"""

import re
from collections.abc import Sequence
from contextlib import AbstractContextManager
from itertools import chain, count, product
from typing import NamedTuple

from uaproof.kernel.claims import propositions as claims
from uaproof.kernel.claims.graphs import Model
from uaproof.kernel.claims.propositions import Claim, Instance, Not, Notation, Proposition, terms_in
from uaproof.kernel.claims.tasks import Task
from uaproof.kernel.claims.universal import Universal
from uaproof.kernel.core.terms import CONDITIONS, Term, make, subterms, var
from uaproof.present.document import plain, series
from uaproof.present.fingerprints import fingerprint
from uaproof.present.formulas import show
from uaproof.present.layout import beside_networks, net_name
from uaproof.present.naming import as_written, defining, named, syntax_of
from uaproof.present.networks import described, is_float, is_small, written_out
from uaproof.present.text import listed, uncapital
from uaproof.present.wording import Words, clause, clause_in, sentence

FLOATS = "The model's binary floats are read at their exact values in real arithmetic."

LONG = 700
"""Characters after which further instances are left out."""

_LOGIC = ("and", "or", "xor", "implies", "iff")
_FORMS: dict[str, Words] = {
    r"\biterate\(": ["iterate(f, k, x) is f applied k times, starting from x"],
    r"\bconvex\(.*, ": ["convex(f, x) means that f is a convex function of x"],
    r" @ \w+( [+-] \w+)? [<>]": ["an inequality between vectors is meant for every entry"],
}
"""Notation that is not the usual one of mathematics."""
_NUMBER = re.compile(r"(?<![\w.])(\d+(?:\.\d+)?)(?!\w)")
_PLURAL = re.compile(r"\b(unit|layer|input|output|point|dimension|row)s\b(?= [a-z(]|[,:] )")


class _Statement(NamedTuple):
    sentence: Words
    text: str
    """The sentence as text, which takes milliseconds for a long formula."""
    notes: Words


def statement(claim: Claim) -> str:
    with naming_networks(claim):
        found = _stated(claim, claim.notation)
        return found.text + plain(found.notes)


def statement_words(claim: Claim) -> Words:
    """The statement in the author's notation, with its formulas apart for typesetting."""
    found = _stated(claim, claim.notation)
    return [*found.sentence, *found.notes]


def expanded_words(claim: Claim) -> Words:
    """The statement as the kernel has it: each instance, with its definitions written out."""
    found = _stated(claim, None)
    return [*found.sentence, *found.notes]


def _stated(claim: Claim, notation: Notation | None) -> _Statement:
    instances = claim.instances
    with as_written(notation):
        if notation is None or notation.ranged is None:
            words = _every_instance(instances)
        else:
            names = [name for name, _ in instances[0].values]
            words = _for(instances, clause_in(names, notation.ranged))
        text = plain(words)
        notes = [*_definitions(notation, text), *_truth(claim)] if notation else []
    # Only outside the notation is a definition printed as its formula, which may be abridged.
    return _Statement(words, text, [*notes, *_notes(claim, text + plain(notes))])


def _every_instance(instances: Sequence[Instance]) -> Words:
    if instances[0].values or instances[1:]:
        return _instances(instances)
    return sentence(clause(instances[0].proposition))


def _for(instances: Sequence[Instance], words: Words) -> Words:
    """The sentence that says the words of these instances."""
    goes_on = plain(words).startswith(("for all ", "for every "))
    return [f"For {extent(instances)}{', and' if goes_on else ':'} ", *words, "."]


def _truth(claim: Claim) -> Words:
    """How a variable is read as a condition, if one is that is no bit."""
    terms = list(terms_in(tuple(instance.proposition for instance in claim.instances)))
    written = subterms(*filter(None, map(syntax_of, terms)))
    junctions = (t for t in written if t.op == "not" or (t.op == "infix" and t.data[0] in _LOGIC))
    as_conditions = {a for t in junctions for a in t.args if a.op == "var"}
    values = {t.args[1] for t in terms if t.op == "cmp" and t.args[0] in as_conditions}
    is_other = any(t.op == "num" and t.data not in (0, 1) for t in values)
    return [" A variable counts as true if it is positive."] * is_other


def _definitions(notation: Notation, text: str) -> Words:
    """Such as " Here f(x) = x^2.", for the names that the text uses, directly or not."""
    found: dict[str, Words] = {}
    waiting, models = re.findall(r"\w+", text), _own_names(notation).values()
    while waiting:
        if (name := waiting.pop()) in notation.definitions and name not in (*found, *models):
            parameters, body = notation.definitions[name]
            head = make("named", tuple(map(var, parameters or ())), name)
            shown = body if isinstance(body, str) else written_out(named(defining(body)))
            is_condition = isinstance(body, Term) and _is_condition(body)
            found[name] = [head, " means " if is_condition else " = ", shown]
            waiting += re.findall(r"\w+", plain([shown]))
    lines = [found[name] for name in notation.definitions if name in found]
    text += plain(series(lines))
    lines += [line for pattern, line in _FORMS.items() if re.search(pattern, text)]
    return [" Here ", *series(lines), "."] if lines else []


def _is_condition(body: Term) -> bool:
    """Also of a formula that is only written, in which a matrix product is infix too."""
    return body.op in (*CONDITIONS, "prefix") or (body.op == "infix" and body.data != ("@",))


def _notes(claim: Claim, text: str) -> Words:
    """What follows the text of a statement: conventions, given networks and a fingerprint."""
    instances = claim.instances
    nets = networks_in(claim)
    by_ties: dict[str, list[Instance]] = {}
    for instance in instances:
        by_ties.setdefault(_ties(instance), []).append(instance)
    notes = dict.fromkeys(
        f"For {extent(group)}, {uncapital(note)}" if note and len(by_ties) > 1 else note
        for note, group in by_ties.items()
    )
    notes |= dict.fromkeys(_described(net) for net in nets if not is_small(net))
    notes |= dict.fromkeys(FLOATS for net in nets if is_float(net))
    found: Words = [f" {note}" for note in notes if note]
    if "…" in text + plain(found) or not all(map(is_small, nets)):
        found.append(f" The fingerprint of the claim in full is {fingerprint(instances)}.")
    return found


def networks_in(claim: Claim) -> list[Model]:
    terms = terms_in(tuple(instance.proposition for instance in claim.instances))
    return list(dict.fromkeys(t.data[0] for t in terms if t.op == "net"))


def naming_networks(claim: Claim) -> AbstractContextManager[None]:
    """Write each given network by a name that the claim does not use for anything else."""
    nets, taken = networks_in(claim), set(claim.notation.definitions if claim.notation else ())
    if nets:
        terms = terms_in(tuple(instance.proposition for instance in claim.instances))
        taken.update(*(t.free for t in terms))
    names = chain(["model"] * (len(nets) == 1), (f"model{k}" for k in count(1)))
    unused = (name for name in names if name not in taken)
    own = _own_names(claim.notation)
    return beside_networks({net: own.get(net) or next(unused) for net in nets})


def _own_names(notation: Notation | None) -> dict[Model, str]:
    """The first name that the author gave to each network that is not written out."""
    found: dict[Model, str] = {}
    for name, (_, body) in notation.definitions.items() if notation else ():
        first = body.args[0] if isinstance(body, Term) and body.op == "vector" else body
        if isinstance(first, Term) and first.op == "net" and not is_small(first.data[0]):
            found.setdefault(first.data[0], name)
    return found


def _described(net: Model) -> str:
    return f"Here {net_name(net)} is the given network with {described(net)}."


def task_of(proposition: Proposition) -> Task | None:
    found: Task | None = getattr(_topic(proposition), "task", None)
    return found


def _topic(p: object) -> object:
    """What a proposition quantifies, denies or counts."""
    p = p.body if isinstance(p, Universal) else p
    p = p.inner if isinstance(p, Not) else p
    return p.subject if isinstance(p, claims.Count) else p


def convention(proposition: Proposition, tie: int) -> str:
    """What a value of `at_zero` fixes in this proposition, if anything."""
    task = task_of(proposition)
    counted = _topic(proposition)
    fixed = [f"step(0) = {tie}"] * any(
        t.op == "step" and t.data is None for t in terms_in(proposition)
    )
    if (task and task.classifies and not task.classes) or isinstance(
        counted, claims.Labellings | claims.MostLabellings
    ):
        fixed.append(f"an output of 0 counted as class {tie}")
    return listed(fixed)


def _ties(instance: Instance) -> str:
    fixed = convention(instance.proposition, instance.at_zero or 0)
    if not fixed or instance.at_zero is not None:
        return fixed and f"This is claimed with {fixed}."
    if "step" not in fixed:
        return "This is claimed whether an output of 0 counts as positive or as negative."
    if "class" not in fixed:
        return "This is claimed whether step(0) is 0 or 1."
    return (
        "This is claimed whether a value of exactly 0, in a step or at the output, counts as "
        "positive or as negative."
    )


def assignment(instance: Instance) -> str:
    """Such as "n = 4, k = 1"."""
    return ", ".join(f"{name} = {show(value)}" for name, value in instance.values)


def extent(instances: Sequence[Instance]) -> str:
    """Exactly which values of `for` these instances have."""
    names = [name for name, _ in instances[0].values]
    rows = [tuple(value for _, value in instance.values) for instance in instances]
    columns = [list(dict.fromkeys(column)) for column in zip(*rows, strict=True)]
    if rows == list(product(*columns)):
        return listed(
            f"{name} {_values(column)}" for name, column in zip(names, columns, strict=True)
        )
    tuples = ", ".join(f"({', '.join(map(show, row))})" for row in rows)
    return f"({', '.join(names)}) in {{{tuples}}}"


def _values(column: Sequence[Term]) -> str:
    whole = [int(t.data) for t in column if t.op == "num" and t.data.q == 1]
    if len(column) > 2 and whole and whole == list(range(whole[0], whole[0] + len(column))):
        return f"from {whole[0]} to {whole[-1]}"
    return f"in {{{', '.join(map(show, column))}}}" if len(column) > 1 else f"= {show(column[0])}"


def _instances(instances: Sequence[Instance]) -> Words:
    """One sentence for each group of instances that differ only in numbers."""
    groups: dict[tuple[str, ...], list[tuple[Instance, list[str]]]] = {}
    for instance in instances:
        pieces = _NUMBER.split(plain(clause(instance.proposition)))
        frame = tuple(_PLURAL.sub(r"\1", piece) for piece in pieces[::2])
        groups.setdefault(frame, []).append((instance, pieces))
    found: Words = []
    left_out: list[Instance] = []
    for index, members in enumerate(groups.values()):
        covered = [instance for instance, _ in members]
        if index < len(groups) - 1 and (left_out or len(plain(found)) > LONG):
            left_out += covered
            continue
        if left_out:
            found.append(f" … (The claim is also made for {extent(left_out)}.)")
        words = _merged(members) if len(members) > 1 else clause(covered[0].proposition)
        found += [" " * bool(found), *_for(covered, words)]
    return found


def _merged(members: Sequence[tuple[Instance, list[str]]]) -> Words:
    """The common text, in which a number that varies is a name of `for` or a listed blank."""
    places = list(zip(*(pieces for _, pieces in members), strict=True))
    frame = [max(versions, key=len) for versions in places[::2]]
    used = set(re.findall(r"\w+", " ".join(frame)))
    ranges = zip(*([(n, show(v)) for n, v in i.values] for i, _ in members), strict=True)
    names = {
        tuple(v for _, v in column): column[0][0] for column in ranges if column[0][0] not in used
    }
    blanks: dict[tuple[str, ...], str] = {}
    text = frame[0]
    for column, after in zip(places[1::2], frame[1:], strict=True):
        if len(set(column)) == 1:
            text += column[0] + after
            continue
        name = names.get(column) or _shifted(column, names)
        text += (name or blanks.setdefault(column, f"‹{len(blanks) + 1}›")) + after
    for index, (column, blank) in enumerate(blanks.items()):
        values = ", ".join(column if len(column) <= 100 else [*column[:20], "…", column[-1]])
        text += f", {'and' if index else 'where'} {blank} is {values} in turn"
    return [text]


def _shifted(column: Sequence[str], names: dict[tuple[str, ...], str]) -> str | None:
    """Such as "(n + 1)", if that is the whole number in each of three or more instances."""
    for values, name in names.items():
        if len(set(values)) > 2 and all(
            re.fullmatch("0|[1-9][0-9]{0,8}", v) for v in (*values, *column)
        ):
            shift, *others = {int(a) - int(b) for a, b in zip(column, values, strict=True)}
            if not others:
                return f"({name} {'+' if shift > 0 else '-'} {abs(shift)})"
    return None
