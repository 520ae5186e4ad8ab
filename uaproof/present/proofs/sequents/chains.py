"""A chain of facts, told forwards, with the proofs of its statements and its inductions."""

from collections.abc import Iterable

from uaproof.kernel.analysis.rules.differentiate import Differentiate
from uaproof.kernel.analysis.rules.limits import LimitLaws
from uaproof.kernel.analysis.rules.textbook import Textbook
from uaproof.kernel.core.canonical import canonical
from uaproof.kernel.core.rules.ground import Assumption
from uaproof.kernel.core.rules.quantifiers import (
    Cut,
    Induct,
    Instantiate,
    Introduce,
    Recurse,
)
from uaproof.kernel.core.sequents import Sequent
from uaproof.kernel.core.steps import expect
from uaproof.kernel.core.terms import (
    NIL,
    ZERO,
    Term,
    all_of,
    any_of,
    make,
    substitute,
    var,
)
from uaproof.present import quantifiers
from uaproof.present.connectives import spoken
from uaproof.present.document import Block, Case, Paragraph, under
from uaproof.present.proofs import Node
from uaproof.present.proofs.aims import rising
from uaproof.present.proofs.direct.forms import outer
from uaproof.present.proofs.direct.induction import outline
from uaproof.present.proofs.direct.order import is_inequality
from uaproof.present.proofs.facts import Known
from uaproof.present.proofs.sentences import SHORT, stated
from uaproof.present.proofs.sequents.algebra import (
    is_by_laws,
    is_plain,
)
from uaproof.present.proofs.sequents.endings import ending
from uaproof.present.proofs.sequents.laws import by_law, derivatives_of, recursion
from uaproof.present.proofs.sequents.lemmas import is_from_library, is_law, kind_of, lead_of
from uaproof.present.proofs.sequents.links import chain_from, is_a_premise, is_denial, used_later
from uaproof.present.proofs.sequents.routine import (
    ARITHMETIC,
    implication,
    innermost,
    is_routine,
    opened,
)
from uaproof.present.proofs.sequents.telling import Source, Telling
from uaproof.present.proofs.sequents.values import (
    TAKE_ANY,
    instance_of,
    introduction,
    named_value,
    taken_in,
    witness_of,
)
from uaproof.present.rational import size
from uaproof.present.text import capital
from uaproof.tactics.logic.generalise import Generalise

_RECURSIONS = {"iterate": "By definition,", "bigprod": "Split off the last factor:"}
_UNHEADED = 3
"""Blocks up to which the proof of a statement needs no heading."""


def told(node: Node, telling: Telling, *, is_tried: bool = False) -> list[Block]:
    """The proof of a sequent. If `is_tried`, it is known to have no direct one."""
    chain, conclusion = chain_from(node), expect(node.goal, Sequent).conclusion
    known, goals = telling.known(node), opened(conclusion)
    blocks = _assuming(conclusion, telling, known)
    goal = implication(conclusion)[1]
    if not (is_tried or _cites(chain, telling)) and (direct := telling.directly(goal, known)):
        return [*blocks, *direct]
    if is_by_laws(telling.read(goal), telling.facts):
        return [*blocks, *telling.state(["By the laws of exp and log,"], goal, known)]
    blocks += witness_of(chain, telling)
    for index, link in enumerate(chain[:-1]):
        blocks = _joined(blocks, list(_link(link, chain[index + 1 :], goals, telling)))
        if telling.is_done:
            return blocks
    end = chain[-1]
    if isinstance(end.step, Induct):
        return [*blocks, *_induction(end, end.step, telling)]
    return [*blocks, *ending(end, telling)]


def _cites(chain: list[Node], telling: Telling) -> bool:
    """Whether it rests on a theorem or on a lemma of the author's, which is then to be named."""
    used = (link.step.universal for link in chain if isinstance(link.step, Instantiate))
    return any(t in telling.sources and telling.sources[t].kind is None for t in used)


def _joined(blocks: list[Block], new: list[Block]) -> list[Block]:
    """With one sentence for arbitrary values that are taken in a row."""
    if blocks and new and taken_in(blocks[-1]) and taken_in(new[0]):
        return [
            *blocks[:-1],
            Paragraph(TAKE_ANY, *taken_in(blocks[-1]), ", ", *taken_in(new[0]), "."),
            *new[1:],
        ]
    return [*blocks, *new]


def _assuming(goal: Term, telling: Telling, known: Known) -> list[Block]:
    """The premises of an implication, but for the range of an index."""
    premises = [p for p in implication(goal)[0] if p not in telling.ranges]
    kept = [p for p in premises if not (p.op == "and" and quantifiers.whole_range(p.args))]
    telling.ranges += premises
    is_news = telling.learn(all_of(kept), known)
    return stated(["Assume that"], telling.read(all_of(kept))) if is_news else []


def _link(node: Node, later: list[Node], goals: list[Term], telling: Telling) -> Iterable[Block]:
    step, known = node.step, telling.known(node)
    match step:
        case Cut():
            return _cut(node, later, goals, telling)
        case Introduce():
            if is_a_premise(node, step.universal):
                telling.unspoken[step.name] = step
                return ()
            return introduction(step, known, goals, telling)
        case Generalise():
            name = f"the lemma {step.label}"
            telling.sources[step.fact()] = Source(name, f"By {name}," if step.label else "So")
        case Textbook():
            theorem = expect(later[0].goal, Sequent).hypotheses[-1]
            telling.sources[theorem] = Source(step.name, f"By {step.name},")
        case Instantiate():
            return instance_of(node, later, telling)
        case Differentiate() | LimitLaws():
            return derivatives_of(step, known, telling)
        case Recurse():
            lead = _RECURSIONS.get(step.term.op, "Split off the last term:")
            return telling.state([lead], recursion(step, known), known)
    return ()


def _cut(node: Node, later: list[Node], goals: list[Term], telling: Telling) -> list[Block]:
    step, proof, known = expect(node.step, Cut), node.children[0], telling.known(node)
    statement = step.statement
    if is_from_library(step):
        telling.sources[statement] = Source(step.label, lead_of(step.label), kind_of(statement))
        return []
    if is_law(step):
        return by_law(step, later, known, telling)
    is_goal = any(known.parts(goal) == known.parts(statement) for goal in goals)
    if not (is_goal or step.label) and statement.op == "not" and named_value(statement.args[0]):
        return []
    is_asked = is_goal and not is_routine(innermost(statement), Known((), known.whole), asked=True)
    if isinstance(proof.step, Assumption):
        lead = telling.pending.pop(known.parts(statement), None)
        return telling.state([lead], statement, known) if lead else []
    if not (is_asked or step.label) and (is_routine(statement, known) or _is_off_one(statement)):
        return []
    if not (is_goal or step.label) and is_plain(telling.read(statement), telling.facts):
        return []
    is_last = is_goal and all(isinstance(n.step, Assumption) for n in later)
    if is_last and not _has_others(goals, known):
        return told(proof, telling)
    blocks: list[Block] = []
    if not telling.is_supposed and any(is_denial(node, fact, telling) for fact in step.using):
        telling.is_supposed = True
        blocks.append(Paragraph("Suppose, for a contradiction, that the claim fails."))
    if isinstance(proof.step, Induct):
        return [*blocks, *_general_statement(proof, later, telling)]
    claim = known.rest(statement) if is_goal else used_later(later, statement, known)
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
    blocks = told(proof, inner)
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
        blocks += [Paragraph("It is an instance of what is known.")] * all(map(taken_in, blocks))
        return [Case([f"{capital(label)}: ", *spoken(shown), "."], blocks)]
    if claim.op == "forall":
        return _for_each(blocks)
    is_short = size(shown) <= 2 * SHORT
    return [Case(["We show that ", *spoken(shown), "."] if is_short else ["Next:"], blocks)]


def _for_each(blocks: list[Block]) -> list[Block]:
    """A short proof that starts with "Take any", as one about each value."""
    first, *rest = blocks or [Paragraph()]
    if not taken_in(first):
        return blocks
    return [under(["For each ", *taken_in(first), ":"], rest)] if rest else []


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
    return _induction(proof, step, inner)


def _induction(node: Node, step: Induct, telling: Telling) -> list[Block]:
    (base, following), known = node.children, telling.known(node)
    plainly = stated(["It is plain that"], telling.read(step.case(step.start)))
    first, inner = told(base, telling.inner()) or plainly, telling.inner()
    inner.learn(all_of([step.reached(), step.statement]), known)
    inner.give_reason("the hypothesis holds")
    rest = told(following, inner) or [Paragraph("That gives the next case at once.")]
    n, start, statement = map(telling.read, (var(step.variable), step.start, step.statement))
    least = _least_value(n, start, telling)
    if least is not start and (later := telling.inner().directly(step.case(least), known)):
        return outline(n, least, statement, later, rest)
    is_undefined = divides_by_zero(substitute(statement, {n.data: start}))
    remark = [Paragraph("In what follows, read a quotient as 0 where its denominator is 0.")]
    return [*remark * is_undefined, *outline(n, start, statement, first, rest)]


def _least_value(n: Term, start: Term, telling: Telling) -> Term:
    """Where the claim has the variable start. The certificate may start earlier, even at 0/0."""
    bounds = (rising(fact) for fact in telling.given if is_inequality(fact) and fact.data & NIL)
    lows = [low for low, high in (fact.args for fact in bounds) if high is n and low.op == "num"]
    later = [t for t in lows if t.data.q == 1 and start.op == "num" and t.data > start.data]
    return max(later, key=lambda t: t.data, default=start)


def divides_by_zero(statement: Term) -> bool:
    """Whether it does so outside its sums, which may be empty."""
    products = (t for t in outer(statement) if t.op == "mul")
    below = (a for t in products for a, n in zip(t.args, t.data, strict=True) if n < 0)
    return any(canonical(t) is ZERO for t in below)
