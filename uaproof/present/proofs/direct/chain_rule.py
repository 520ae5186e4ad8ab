"""The chain rule itself, which a proof of it must not cite."""

from uaproof.kernel.core.logic import applied, at
from uaproof.kernel.core.terms import Term, compare, make, substitute
from uaproof.present.document import Inline
from uaproof.present.proofs.direct.board import Board, Proof
from uaproof.present.proofs.direct.calculation import by_calculation
from uaproof.present.proofs.sentences import said


def by_chain_rule(board: Board, goal: Term) -> Proof:
    """For the derivative of f(g(x)), where both are arbitrary differentiable functions."""
    derived = goal.args[0]
    if derived.op != "diff" or derived.data[1] != 1 or (x := derived.args[1]).op != "var":
        return None
    body = at(derived, x)
    if body.op != "apply" or [(t.op, t.args) for t in body.args] != [("apply", (x,))]:
        return None
    if not by_calculation(board, goal):
        return None
    board, h = board.with_name("h", "hs")
    board, u = board.with_name("u", "uv")
    _, ratio = board.with_name("Q", "QR")
    inside, moved = body.args[0], substitute(body.args[0], {x.data: x + h})
    slope = make("diff", (applied(body.data, u), inside), (u.data, 1))
    at_u, at_moved = (make("named", (t,), ratio.data) for t in (u, moved))
    quotient = (applied(body.data, moved) - body) / h
    defining: list[Inline] = ["Let ", at_u, " be ", slope, " if ", compare(u, "==", inside)]
    continuous: list[Inline] = [
        "By the definition of the derivative, ",
        ratio,
        " is continuous at ",
    ]
    tending: list[Inline] = ["As ", h, " tends to 0, ", moved, " tends to ", inside, ", since a "]
    tending += ["differentiable function is continuous. So ", at_moved, " tends to ", slope]
    return [
        *said([*defining, ", and otherwise"], (applied(body.data, u) - body) / (u - inside)),
        *said(
            [*continuous, inside, ". For every ", compare(h, "!=", 0), ","],
            compare(quotient, "==", at_moved * ((moved - inside) / h)),
        ),
        *said([*tending, ", and in the limit"], goal),
    ]
