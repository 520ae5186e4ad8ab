"""From the number of something to a claim about that number."""

from uaproof.kernel.claims.options import FAMILY, TASK
from uaproof.kernel.claims.propositions import Count, Not
from uaproof.kernel.core.functions import surely
from uaproof.kernel.core.normal import normal
from uaproof.kernel.core.steps import Goal, Step, Subgoals, number, require, stance
from uaproof.kernel.core.terms import FALSE, TRUE, Term, all_of, call, compare, num


def allows(count: Count, value: Term) -> Term:
    """TRUE if the value is within the count's bounds, FALSE if it is not, whatever the sizes."""
    return normal(surely(all_of(count.allowing(value, value))))


def require_number(goal: Goal, value: int | Term) -> None:
    """For a rule that has shown the goal's subject to have this number."""
    asserted, count = stance(goal, Count)
    value = num(value) if isinstance(value, int) else value
    require(allows(count, value) is (TRUE if asserted else FALSE), "the number is", value)


class CountBounds(Step):
    """What is known of a number settles another claim about it.

    `proof` shows that the number lies from `low` to `high`, where None is no bound. That proves a
    claim whose bounds are no tighter, and denies one whose bounds leave out that whole range.
    With `outside` it shows that there is no number in the range. That denies a claim which allows
    no whole number beyond it. With `upper`, each of the two bounds has its own proof.
    """

    covers = (*FAMILY, *TASK)

    low: Term | None
    high: Term | None
    proof: Step
    upper: Step | None = None
    outside: bool = False

    def reduce(self, goal: Goal) -> Subgoals:
        asserted, count = stance(goal, Count)
        low, high = (end and number(end) for end in (self.low, self.high))
        known = Count(count.subject, low, high)
        if self.outside:
            require(not (asserted or low or self.upper), "only an upper bound is denied so")
            within = not high or _shows(count.high, "<", call("floor", high) + 1)
            require(within, "the claim allows a larger number")
        elif asserted:
            require(not count.low or _shows(count.low, "<=", low), "the lower bound is too low")
            require(not count.high or _shows(high, "<=", count.high), "the upper bound is too high")
        else:
            apart = _shows(high, "<", count.low) or _shows(count.high, "<", low)
            require(apart, "the bounds do not contradict the claim")
        if self.upper:
            return [
                (Count(count.subject, low), self.proof),
                (Count(count.subject, None, high), self.upper),
            ]
        return [(Not(known) if self.outside else known, self.proof)]


def _shows(a: Term | None, relation: str, b: Term | None) -> bool:
    return a is not None and b is not None and normal(surely(compare(a, relation, b))) is TRUE
