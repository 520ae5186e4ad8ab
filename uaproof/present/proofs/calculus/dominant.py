"""The limit of a formula in several exponentials, by taking out the one that dominates.

Which does depends on the differences of their exponents alone. The search asks for more signs.
"""

from contextlib import suppress

from uaproof.errors import Rejected
from uaproof.kernel.analysis.sides import beside
from uaproof.kernel.core.state import State
from uaproof.kernel.core.terms import NIL, ONE, ZERO, Term, call, compare, make, rewrite
from uaproof.present.document import Block, Display, Paragraph, series, under
from uaproof.present.proofs.aims import Aim
from uaproof.present.proofs.sentences import said
from uaproof.present.rational import factored, outermost
from uaproof.present.tidy import tidy

_TERMS = 2
"""Of the expansion that gives a limit."""


def by_dominant_term(aim: Aim) -> list[Block]:
    """For the value of a limit, which may be the larger of two formulas. Else nothing."""
    goal = aim.goal
    if goal.op != "cmp" or goal.data != NIL or goal.args[0].op != "limit" or aim.values:
        return []
    value = goal.args[1]
    if value.op not in ("max", "min"):
        return _one_case(goal, aim.known)
    tests = [compare(value.args[0], relation, value.args[1]) for relation in (">", "<", "==")]
    cases = [(test, _one_case(goal, aim.knowing(test).known)) for test in tests]
    if not all(blocks for _, blocks in cases):
        return []
    return [under(["If ", test, ":"], blocks) for test, blocks in cases]


def _limit(t: Term, like: Term, known: State) -> Term | None:
    """The limit of a formula at the place where another limit is taken."""
    body, germs = beside(known, make("limit", (known.normal(t), *like.args[1:]), like.data), _TERMS)
    with suppress(Rejected):
        first, *others = (germ.limit(body) for germ in germs)
        return first if all(other is first for other in others) else None
    return None


def _taken_out(body: Term, leader: Term, known: State) -> Term | None:
    """The body with each exponential divided by the leader, if that is sure to keep its value."""

    def divided(t: Term) -> Term:
        gap = known.normal(t.args[0] - leader.args[0])
        return ONE if gap is ZERO else call("exp", factored(gap))

    def is_sum_of_exps(t: Term) -> bool:
        return t.op == "exp" or (t.op == "sum" and all(a.op == "exp" for a in t.args))

    def log_of(t: Term) -> Term:
        return leader.args[0] + call("log", rewrite(t.args[0], "exp", divided))

    logs = outermost(body, ["log", "exp"])
    if len(logs) == 1 and logs[0].op == "log" and is_sum_of_exps(logs[0].args[0]):
        return rewrite(body, "log", log_of)
    if body.op == "mul" and sum(body.data) == 0 and all(map(is_sum_of_exps, body.args)):
        return rewrite(body, "exp", divided)
    return None


def _one_case(goal: Term, known: State) -> list[Block]:
    limit, body = goal.args[0], goal.args[0].args[0]
    exps = outermost(body, ["exp"])
    if len(exps) < 2 or any(t.args[0].ops & {"exp", "log"} for t in exps):
        return []
    for leader in exps:
        form = _taken_out(body, leader, known)
        rest = outermost(form, ["exp"]) if form else []
        if form is None or any(_limit(t, limit, known) is not ZERO for t in rest):
            continue
        without = rewrite(form, "exp", lambda _: ZERO)
        value = known.normal(goal.args[1])
        if _limit(without, limit, known) is not value:
            continue
        vanishing = series([t, " tends to 0"] for t in rest)
        why = ["Each exponent that is left tends to -∞, so ", *vanishing, ". "] if rest else []
        return [
            Paragraph("Take the factor ", leader, " out of the sum:"),
            Display(body, " == ", form),
            *said([*why, "So the limit is"], tidy(value)),
        ]
    return []
