"""The log of a sum of exponentials lies just above the largest exponent."""

from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.terms import (
    ONE,
    POS,
    ZERO,
    Term,
    all_of,
    call,
    compare,
    fresh,
    make,
    rewrite,
    subterms,
    var,
)
from uaproof.present.document import Block, Display, Inline, Paragraph
from uaproof.present.proofs.aims import Aim
from uaproof.present.proofs.algebra.signs import why
from uaproof.present.proofs.laws import by_definition
from uaproof.present.rational import factored, has_fractions, outermost, replaced
from uaproof.present.tidy import tidy


def _exponents(t: Term) -> list[Term]:
    """Those of log(exp(a) + exp(b) + ...), where 1 is exp(0). None for any other term."""
    if t.op != "log" or t.args[0].op != "sum" or set(t.args[0].data) != {1}:
        return []
    terms = t.args[0].args
    is_such = all(term is ONE or term.op == "exp" for term in terms)
    return [ZERO if term is ONE else term.args[0] for term in terms] if is_such else []


def _entries(t: Term) -> list[Term]:
    if t.op == "relu":
        return [t.args[0], ZERO]
    return [entry for a in t.args for entry in _entries(a)] if t.op == "max" else [t]


def _scale(exponents: list[Term], entries: list[Term], aim: Aim) -> Term | None:
    """The positive factor that turns the entries of the maximum into the exponents."""
    wanted = set(map(normal, exponents))
    for exponent, entry in zip(exponents, entries, strict=False):
        scale = normal(factored(exponent / entry)) if exponent.free and entry.free else ONE
        if aim.known.signs(scale) == POS and {normal(scale * t) for t in entries} == wanted:
            return scale
    return None


def by_largest_exponent(aim: Aim) -> list[Block]:
    """Nothing unless the goal compares one such log with the maximum of its exponents."""
    goal = rewrite(all_of(aim.parts()) if aim.shown else aim.goal, "softplus", by_definition)
    logs, maxima = [t for t in subterms(goal) if _exponents(t)], outermost(goal, ["max", "relu"])
    if len(logs) != 1 or len(maxima) != 1 or (count := len(_exponents(logs[0]))) < 2:
        return []
    log, largest = logs[0], maxima[0]
    if (scale := _scale(_exponents(log), _entries(largest), aim)) is None:
        return []
    m, excess = (var(fresh(name, goal, *aim.facts)) for name in ("M", "r"))
    top, most = tidy(normal(scale * m)), call("log", count)
    plain = replaced(replaced(goal, log, top + excess), largest, m)
    bounded = Aim((*aim.facts, compare(excess, ">", 0), compare(excess, "<=", most)), plain)
    if not all(test.op == "cmp" and why(test, bounded.known) for test in bounded.parts()):
        return []
    listed = make("named", tuple(_entries(largest)), "max")
    meaning: list[Inline] = [largest, " = ", listed] if largest.op == "relu" else [largest]
    peak = call("exp", top)
    return [
        Paragraph(
            "Let ",
            m,
            " = ",
            *meaning,
            f". The {count} terms of ",
            log.args[0],
            " are positive and at most ",
            peak,
            ", and one of them equals that. So",
        ),
        Display(peak, " < ", log.args[0], " <= ", count * peak),
        Paragraph("As log is increasing,"),
        Display(top, " < ", log, " <= ", top + most),
        _rearranged(scale),
    ]


def _rearranged(scale: Term) -> Block:
    if scale is ONE:
        return Paragraph("That gives the claim.")
    if has_fractions(scale):
        return Paragraph("Multiplying by ", tidy(normal(1 / scale)), " > 0 gives the claim.")
    return Paragraph("Dividing by ", tidy(scale), " > 0 gives the claim.")
