"""Terms without what only the kernel needs, and with the reader's abbreviations put back."""

from functools import cache
from itertools import chain, count
from typing import Literal

from flint import fmpq

from uaproof.kernel.analysis.integrals import Integral
from uaproof.kernel.core.functions import defined
from uaproof.kernel.core.terms import (
    FOLDS,
    LOGICAL,
    NIL,
    ONE,
    SCOPES,
    ZERO,
    Term,
    all_of,
    combination,
    compare,
    make,
    num,
    rewrite,
    substitute,
    subterms,
    var,
)
from uaproof.present.quantifiers import whole_range

_UNDEFINED = ZERO / ZERO

Place = Literal["asserted", "denied", "other"]
"""Where a condition stands: where being undefined counts as being false; in the forall whose
negation is written as an exists; or elsewhere."""


def without_definedness(root: Term, everywhere: bool = False) -> Term:
    """A term of the logic with no guards, no `total`, and no conditions of being defined.

    Those go only where the reader would put them back, as in what a quantifier says, unless they
    are to go everywhere.
    """

    @cache
    def visit(t: Term, place: Place) -> Term:
        if not t.ops & {*LOGICAL, "and"}:
            return t
        if t.op in ("guard", "total") and not _is_count_of_best(t):
            return visit(t.args[0], place)
        is_surely = t.op == "and" and len(t.args) == 2 and t.args[0] is defined(t.args[1])
        if is_surely and (everywhere or place == "asserted"):
            return visit(t.args[1], place)
        return make(t.op, tuple(map(visit, t.args, _places(t, place))), t.data)

    return visit(root, "asserted") if root.ops & LOGICAL else root


def _places(t: Term, place: Place) -> list[Place]:
    found: list[Place] = ["other"] * len(t.args)
    if t.op == "forall":
        found[0] = "denied" if place == "denied" else "asserted"
    elif t.op == "not" and place == "denied":
        found[0] = "asserted"
    elif t.op == "not" and t.args[0].op == "forall":
        found[0] = "denied"
    elif t.op == "or":
        found[-1] = place
    elif t.op == "and" and place == "asserted":
        found = [place] * len(t.args)
    return found


def plain(root: Term, is_in_a_proof: bool) -> Term:
    """The term to lay out. It may have the operators argmax, argmin, vector and entry, which no
    other term has, and a `lambda` with a length is a vector."""
    root = without_definedness(root, is_in_a_proof)
    if not root.ops & (SCOPES | {"if"}):
        return root
    done: dict[Term, Term] = {}
    for t in subterms(root):
        rebuilt = make(t.op, tuple(done[a] for a in t.args), t.data)
        if t.op == "and" and _only_asks_for_values(t.args[0]):
            rebuilt = all_of(rebuilt.args[1:])
        elif _is_count_of_best(t):
            rebuilt = _place_of_best(rebuilt)
        elif (picked := _picked(rebuilt)) is not None:
            rebuilt = picked
        elif t.op == "sum" and "limit" in t.ops:
            rebuilt = _with_whole_lines(rebuilt)
        elif t.op in SCOPES and _is_confusing(t, root):
            rebuilt = _renamed(rebuilt, root.free)
        done[t] = rebuilt
    return done[root]


def _with_whole_lines(t: Term) -> Term:
    """A sum in which an integral's two halves, on each side of 0, are one integral."""
    pairs: list[tuple[Term, fmpq]] = []
    for part, scale in zip(t.args, t.data, strict=True):
        left, right = Integral.of(pairs[-1][0]) if pairs else None, Integral.of(part)
        is_pair = right and right[2:] == (ZERO, None) and left == (*right[:2], None, ZERO)
        if right and is_pair and pairs[-1][1] == scale:
            whole = right.body, var(right.variable), make("-inf"), make("inf")
            pairs[-1] = make("named", whole, "integral"), scale
        else:
            pairs.append((part, scale))
    return t if len(pairs) == len(t.args) else combination(pairs)


def _only_asks_for_values(t: Term) -> bool:
    """What the reader puts before a comparison of vectors whose entries may be undefined."""
    if t.op != "cmp" or t.args[0] is not t.args[1] or t.data != NIL:
        return False
    parts = t.args[0].args if t.args[0].op == "sum" else t.args[:1]
    return all(part.op == "if" and part.args[1:] == (ONE, ONE) for part in parts)


def _tests(t: Term) -> list[Term]:
    """The summands of a sum of if(entry == best, ..., 0); none for any other term."""
    parts = t.args[:1] if t.op == "bigsum" else t.args if t.op == "sum" else ()
    is_weighed = t.op == "sum" and any(c != 1 for c in t.data)
    is_such = not is_weighed and all(
        p.op == "if" and p.args[2] is ZERO and p.args[0].op == "cmp" and p.args[0].data == NIL
        for p in parts
    )
    return list(parts) if is_such else []


def _leaves(t: Term, op: str, size: int) -> list[Term]:
    if size == 1 or t.op != op:
        return [t]
    half = (size + 1) // 2
    return _leaves(t.args[0], op, half) + _leaves(t.args[1], op, size - half)


def _is_count_of_best(t: Term) -> bool:
    """Whether it is argmax or argmin as the reader writes them: the sum of the places of the
    best entry, provided that there is just one."""
    if t.op == "guard":
        places, once = t.args
    elif t.op == "if" and t.args[2] is _UNDEFINED:
        once, places, _ = t.args
    else:
        return False
    if once.op != "cmp" or once.data != NIL or once.args[1] is not ONE:
        return False
    parts, counted = _tests(places), _tests(once.args[0])
    if not parts or [(p.args[0], ONE) for p in parts] != [p.args[:2] for p in counted]:
        return False
    scores, best = [p.args[0].args[0] for p in parts], parts[0].args[0].args[1]
    if places.op == "bigsum":
        index = var(places.data[0])
        return (
            best.op in ("bigmax", "bigmin")
            and best.args[1:] == places.args[1:] == once.args[0].args[1:]
            and (parts[0].args[1], places.args[1]) == (index, ONE)
            and substitute(best.args[0], {best.data[0]: index}) is scores[0]
        )
    return (
        best.op in ("max", "min")
        and _leaves(best, best.op, len(scores)) == scores
        and all(p.args[1] is num(k) and p.args[0].args[1] is best for k, p in enumerate(parts, 1))
    )


def _place_of_best(t: Term) -> Term:
    places = t.args[t.op == "if"]
    tests = [part.args[0] for part in _tests(places)]
    if places.op == "bigsum":
        scores = make("lambda", (tests[0].args[0], places.args[2]), places.data)
    else:
        scores = make("vector", tuple(test.args[0] for test in tests))
    return make(f"arg{tests[0].args[1].op[-3:]}", (scores,))


def _picked(t: Term) -> Term | None:
    """[a, b, c][k], from the binary search for an index in range that the reader writes."""
    if t.op != "if" or t.args[2] is not _UNDEFINED or t.args[0].op != "and":
        return None
    index, low, high = whole_range(t.args[0].args) or (ZERO, ZERO, ZERO)
    if low is not ONE or high.op != "num" or high.data.q != 1 or high.data < 1:
        return None

    def entries(tree: Term, first: int, last: int) -> list[Term]:
        middle = (first + last) // 2
        if first == last or tree.op != "if" or tree.args[0] is not compare(index, "<=", middle):
            return [tree]
        return entries(tree.args[1], first, middle) + entries(tree.args[2], middle + 1, last)

    found = entries(t.args[1], 1, int(high.data))
    return make("entry", (make("vector", tuple(found)), index)) if len(found) == high.data else None


def _is_confusing(scope: Term, root: Term) -> bool:
    """A bound name with a prime looks like a derivative, and an index should not be free too."""
    is_index = scope.op in FOLDS or (scope.op == "forall" and len(scope.args) > 1)
    return bool(scope.data[0].endswith("'")) or (is_index and scope.data[0] in root.free)


def _renamed(scope: Term, others: frozenset[str]) -> Term:
    body, stem = scope.args[0], scope.data[0].rstrip("'")
    taken = others | scope.free | body.free | {t.data[0] for t in subterms(body) if t.op in SCOPES}
    letters = "ijklpq" if stem in ("i", "j", "k", "l") else "tuvz"
    name = next(
        n for n in chain([stem], letters, (f"{stem}{k}" for k in count(2))) if n not in taken
    )
    renamed = substitute(body, {scope.data[0]: var(name)})
    return make(scope.op, (renamed, *scope.args[1:]), (name, *scope.data[1:]))


def in_entry(derivative: Term) -> Term | None:
    """The body of a derivative in an entry of a vector, as a formula in that vector."""
    (body, at, *_), moving = derivative.args, var(derivative.data[0])
    if at.op != "apply":
        return None

    def restored(t: Term) -> Term:
        test, then, entry = t.args
        if then is not moving or (entry.op, entry.data) != ("apply", at.data):
            return t
        pairs = zip(entry.args, at.args, strict=False)
        same = [make("cmp", pair, NIL) for pair in pairs]
        return entry if list(test.args if test.op == "and" else [test]) == same else t

    found = rewrite(body, "if", restored)
    if found is body or (moving.data in found.free and at in subterms(body)):
        return None
    return substitute(found, {moving.data: at})
